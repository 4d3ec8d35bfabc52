// The peer in bench/server.py: a Durable Object that takes Knoll's raise and move edits, with the same
// integer brush, watches and storage. Each 16 ms tick writes one journal row and sends each client one
// message, which the runtime holds until the row is durable. Chunks, props and counters are stored now and
// then. It keeps no history and has no undo, so it does less than Knoll.
const TICK_MS = 16;
const SETTLE_MS = 10_000;
const [CELL_MM, SIDE, ONE, FULL] = [1000, 64, 32768, 1000];
const CLIENT = { hello: 0, edit: 1, watch: 2 };
const SERVER = { synced: 3, item: 4, edit: 5, saved: 7 };
const EDIT = { raise: 0, place: 8, move: 9 };

class Writer {
  bytes = new Uint8Array(256);
  size = 0;

  reserve(more) {
    if (this.size + more > this.bytes.length) {
      const grown = new Uint8Array(2 * (this.size + more));
      grown.set(this.bytes);
      this.bytes = grown;
    }
  }

  number(value) {
    this.reserve(10);
    let rest = value;
    for (; rest >= 128; rest >>>= 7) this.bytes[this.size++] = rest | 128;
    this.bytes[this.size++] = rest;
  }

  tag(tag) {
    this.number(2 * tag);
  }

  // For runs this short, a loop is quicker than making a view.
  copy(from, start, end) {
    this.reserve(end - start);
    const { bytes } = this;
    let { size } = this;
    for (let at = start; at < end; at++) bytes[size++] = from[at];
    this.size = size;
  }

  take() {
    const taken = this.bytes.slice(0, this.size);
    this.size = 0;
    return taken;
  }
}

class Reader {
  at = 0;

  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
  }

  number() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  signed() {
    const zigzag = this.number();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}

function squaredPart(offset, radius) {
  const part = Math.min(((Math.abs(offset) * ONE) / radius) | 0, ONE);
  return (part * part) >> 15;
}

const across = new Int32Array(SIDE);

export class Room {
  clients = [];
  chunks = new Map();
  props = new Map();
  dirtyChunks = new Set();
  journal = new Writer();
  message = new Writer();
  timer = null;
  settledMs = Date.now();

  constructor(state) {
    this.sql = state.storage.sql;
    this.sql.exec("CREATE TABLE IF NOT EXISTS journal (edits BLOB)");
    this.sql.exec("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value BLOB)");
  }

  fetch() {
    const [theirs, socket] = Object.values(new WebSocketPair());
    const client = { socket, id: this.clients.length, out: new Writer(), saved: 0, told: 0 };
    Object.assign(client, { west: 0, north: 0, east: -1, south: -1 });
    this.clients.push(client);
    socket.accept();
    socket.addEventListener("message", (event) => this.receive(client, new Reader(event.data)));
    return new Response(null, { status: 101, webSocket: theirs });
  }

  receive(client, reader) {
    while (reader.at < reader.bytes.length) {
      const tag = reader.signed();
      if (tag === CLIENT.edit) this.edit(client, reader);
      else if (tag === CLIENT.watch) this.watch(client, reader);
      else {
        reader.at += 1 + 32; // the version and the secret
        reader.number();
        reader.number();
      }
    }
    this.timer ??= setTimeout(() => this.tick(), TICK_MS);
  }

  watch(client, reader) {
    const [x, z, width, height] = Array.from({ length: 9 }, () => reader.signed());
    Object.assign(client, { west: x, north: z, east: x + width - 1, south: z + height - 1 });
    client.out.tag(SERVER.synced);
    this.send(client);
  }

  edit(client, reader) {
    const start = reader.at;
    const number = reader.number();
    reader.number(); // the stroke
    if (number <= client.saved) throw new Error("the load never resends");
    const editStart = reader.at;
    const kind = reader.signed();
    this.message.size = 0;
    if (kind === EDIT.raise) this.raise(reader, editStart);
    else this.move(reader, kind);
    client.saved = number;
    this.journal.number(client.id);
    this.journal.copy(reader.bytes, start, reader.at);
  }

  raise(reader, start) {
    const x = reader.signed();
    const z = reader.signed();
    const radius = reader.signed();
    const hardness = reader.signed();
    const strength = ((reader.signed() * ONE) / FULL) | 0;
    const amount = reader.signed();
    const slope = ((ONE << 8) / Math.max(ONE - (((hardness * hardness * ONE) / (FULL * FULL)) | 0), 256)) | 0;
    const west = Math.floor((x - radius) / CELL_MM);
    const north = Math.floor((z - radius) / CELL_MM);
    const east = Math.ceil((x + radius) / CELL_MM);
    const south = Math.ceil((z + radius) / CELL_MM);
    for (let row = north >> 6; row <= south >> 6; row++) {
      for (let column = west >> 6; column <= east >> 6; column++) {
        const heights = this.chunkToChange((row << 15) | column);
        const first = Math.max(west, column * SIDE);
        const count = Math.min(east, column * SIDE + SIDE - 1) - first + 1;
        for (let i = 0; i < count; i++) across[i] = squaredPart((first + i) * CELL_MM - x, radius);
        for (let line = Math.max(north, row * SIDE); line <= Math.min(south, row * SIDE + SIDE - 1); line++) {
          const room = ONE - squaredPart(line * CELL_MM - z, radius);
          const at = (line & 63) * SIDE + (first & 63);
          for (let i = 0; i < count; i++) {
            const inside = Math.min(Math.imul(Math.max(room - across[i], 0), slope) >> 8, ONE);
            const step = Math.imul(Math.imul(inside, inside) >> 15, 3 * ONE - 2 * inside) >>> 15;
            heights[at + i] += (Math.imul(amount, Math.imul(step, strength) >> 15) + ONE / 2) >> 15;
          }
        }
      }
    }
    this.message.tag(SERVER.edit);
    this.message.copy(reader.bytes, start, reader.at);
    this.deliver(west >> 6, north >> 6, east >> 6, south >> 6);
  }

  chunkToChange(key) {
    this.dirtyChunks.add(key);
    return this.chunks.get(key) ?? this.chunks.set(key, new Int32Array(SIDE * SIDE)).get(key);
  }

  move(reader, kind) {
    const id = reader.number();
    const poseStart = reader.at;
    const x = reader.signed();
    reader.number();
    const z = reader.signed();
    for (let field = 0; field < 3; field++) reader.number();
    const poseEnd = reader.at;
    if (kind === EDIT.place) {
      const length = reader.signed();
      reader.at += length;
      // Knoll's key for a prop is its id under four bits of kind, which is nine bytes on the wire.
      const key = [(id & 127) | 128, (id >> 7) | 128, 128, 128, 128, 128, 128, 128, 112];
      this.props.set(id, { x, z, head: Uint8Array.of(...key, ...reader.bytes.subarray(poseEnd, reader.at)) });
    }
    const prop = this.props.get(id);
    prop.x = x;
    prop.z = z;
    this.message.tag(SERVER.item);
    this.message.copy(prop.head, 0, prop.head.length);
    this.message.copy(reader.bytes, poseStart, poseEnd);
    this.message.number(0); // no locker
    const column = (x / (SIDE * CELL_MM)) | 0;
    const row = (z / (SIDE * CELL_MM)) | 0;
    this.deliver(column, row, column, row);
  }

  deliver(west, north, east, south) {
    for (const client of this.clients) {
      if (client.west <= east && client.east >= west && client.north <= south && client.south >= north) {
        client.out.copy(this.message.bytes, 0, this.message.size);
      }
    }
  }

  send(client) {
    if (client.told < client.saved) {
      client.told = client.saved;
      client.out.tag(SERVER.saved);
      for (const value of [client.saved, 0, 0]) client.out.number(value);
    }
    if (client.out.size > 0 && client.socket.readyState === WebSocket.OPEN)
      client.socket.send(client.out.take());
  }

  tick() {
    this.timer = null;
    if (this.journal.size > 0) this.sql.exec("INSERT INTO journal VALUES (?)", this.journal.take());
    if (Date.now() - this.settledMs >= SETTLE_MS) this.settle();
    for (const client of this.clients) this.send(client);
  }

  settle() {
    const put = (key, value) => this.sql.exec("REPLACE INTO items VALUES (?, ?)", key, value);
    for (const key of this.dirtyChunks) put(`chunk ${key}`, this.chunks.get(key).buffer);
    for (const [id, prop] of this.props) put(`prop ${id}`, Int32Array.of(prop.x, prop.z).buffer);
    put("counters", Int32Array.from(this.clients, (client) => client.saved).buffer);
    this.sql.exec("DELETE FROM journal");
    this.dirtyChunks.clear();
    this.settledMs = Date.now();
  }
}

export default {
  fetch: (request, env) => env.ROOM.get(env.ROOM.idFromName("world")).fetch(request),
};

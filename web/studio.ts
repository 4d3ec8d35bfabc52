// Follows a server's watched recipe, and carries an admin's requests. See src/server/studio.c.
import type { Client } from "./client";

/** One number in the recipe's rules. */
export interface Dial {
  layer: string;
  /** Counted within its layer. */
  rule: number;
  key: string;
  side: "above" | "below" | "";
  /** 0 or 1 in a pair, otherwise -1. */
  end: number;
  value: number;
}

export interface Rules {
  version: string;
  heights: [number, number];
  dials: Dial[];
}

export interface News {
  type: "news";
  state: "baking" | "ready" | "failed";
  bake: string;
  /** The rest is for admins. */
  isAdmin?: true;
  mistake?: string;
  rules?: Rules;
}

const reconnectMs = 1000;
const offline = "The server is not answering.";

/** Emits "news". Requests resolve to what went wrong, or to "". */
export class Studio extends EventTarget {
  news?: News;
  private socket?: WebSocket;
  private awaited: ((problem: string) => void)[] = [];

  /** Without a client, nothing is shown. */
  constructor(
    private readonly address: URL,
    private readonly client?: Client,
  ) {
    super();
    this.connect();
  }

  /** Shows the rules with these dials turned, in this client alone. */
  try(turned: Map<number, number>): Promise<string> {
    return this.request({ type: "try", version: this.news?.rules?.version, numbers: [...turned] });
  }

  save(turned: Map<number, number>): Promise<string> {
    return this.request({ type: "save", version: this.news?.rules?.version, numbers: [...turned] });
  }

  /** Bakes the set as the world `lab/ID/` inside this one. */
  fetchPolyhaven(id: string): Promise<string> {
    return this.request({ type: "polyhaven", id });
  }

  private request(message: object): Promise<string> {
    if (!this.socket) return Promise.resolve(offline);
    this.socket.send(JSON.stringify(message));
    return new Promise((resolve) => this.awaited.push(resolve));
  }

  private connect(): void {
    const socket = new WebSocket(this.address.href.replace(/^http/, "ws"), "knoll-studio");
    socket.binaryType = "arraybuffer";
    socket.onopen = () => (this.socket = socket);
    socket.onmessage = ({ data }) => this.receive(data);
    socket.onerror = () => {}; // closing follows
    socket.onclose = () => {
      this.socket = undefined;
      for (const resolve of this.awaited.splice(0)) resolve(offline);
      setTimeout(() => this.connect(), reconnectMs);
    };
  }

  private receive(data: string | ArrayBuffer): void {
    if (typeof data !== "string") {
      this.client?.showRules(new Uint8Array(data));
      return;
    }
    const message: News | { type: "answer"; problem: string } = JSON.parse(data);
    if (message.type === "answer") {
      this.awaited.shift()?.(message.problem);
      return;
    }
    if (message.bake !== this.news?.bake) this.client?.refresh();
    this.news = message;
    this.dispatchEvent(new Event("news"));
  }
}

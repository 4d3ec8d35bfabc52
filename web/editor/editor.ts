// Connects the editor in the WASM client to a server. Nothing here touches the DOM.
import type { Client } from "../client";
import type { Command, News, OptionName, Report, Shape, ToolName } from "./report";

/** See src/editor/exports.h. */
export interface EditorExports {
  join(identity: number): void;
  showStill(): void;
  socketOpened(): void;
  socketClosed(): void;
  socketReceived(frame: number, size: number): number;
  nextToSend(): number;
  secret(): number;
  rename(name: number): number;
  ask(text: number): number;
  chooseTool(name: number): void;
  setOption(name: number, value: number): void;
  command(name: number): void;
  report(): number;
  sketch(): number;
  layerSwatch(layer: number): number;
}

export interface EditorPlatform {
  /** A new one for each attempt. */
  openSocket(subprotocol: string): WebSocket;
  /** Keeps the secret that makes this the same person in every tab and session. */
  storage: Pick<Storage, "getItem" | "setItem">;
  /** An editor that has closed may hand on its nonce, and with that its undo history. */
  nonce?: number[] | undefined;
}

export const swatchSide = 64;
const secretBytes = 32;
const nonceBytes = 8;
const longestRetryMs = 4_000;
/** A server that owes an answer and is silent for this long is taken to be cut off. */
const patienceMs = 15_000;

interface Question {
  lines: string[];
  resolve(lines: string[]): void;
  reject(error: Error): void;
}

/** Emits "report" when `report` has changed, and "dropped" when a socket has closed or failed. */
export class Editor extends EventTarget {
  report: Report;
  readonly nonce: number[];
  private readonly exports: EditorExports;
  private reportText = "";
  private socket?: WebSocket;
  private failures = 0;
  private watchdog?: ReturnType<typeof setTimeout>;
  private questions: Question[] = [];

  constructor(
    readonly client: Client,
    private readonly platform: EditorPlatform,
  ) {
    super();
    this.exports = client.exports as unknown as EditorExports;
    this.nonce = platform.nonce ?? [...crypto.getRandomValues(new Uint8Array(nonceBytes))];
    const kept = (platform.storage.getItem("secret") ?? "").split(",").map(Number);
    const identity = new Uint8Array(secretBytes + nonceBytes);
    identity.set(kept.length === secretBytes ? kept : []);
    identity.set(this.nonce, secretBytes);
    client.heap.lend(identity, (at) => this.exports.join(at));
    this.report = JSON.parse(client.heap.text(this.exports.report()));
    client.addEventListener("frame", () => this.catchUp());
    this.connect();
  }

  option(name: OptionName): number {
    return this.report.options[name]?.value ?? 0;
  }

  setOption(name: OptionName, value: number): void {
    this.call(name, (at) => this.exports.setOption(at, value));
  }

  chooseTool(name: ToolName): void {
    this.call(name, this.exports.chooseTool);
  }

  command(name: Command): void {
    this.call(name, this.exports.command);
  }

  /** False for a name that is too long, or not plain text. */
  rename(name: string): boolean {
    return this.call(name, this.exports.rename) !== 0;
  }

  /** Runs one of the server's commands, and gives the lines of its answer. */
  ask(text: string): Promise<string[]> {
    return new Promise((resolve, reject) => {
      if (this.call(text, this.exports.ask)) this.questions.push({ lines: [], resolve, reject });
      else reject(new Error("that needs a connection to the server, and plain text"));
    });
  }

  sketch(): Shape[] {
    return JSON.parse(this.client.heap.text(this.exports.sketch()));
  }

  /** RGBA, or undefined while it is on its way. */
  layerSwatch(layer: number): Uint8Array | undefined {
    const at = this.exports.layerSwatch(layer);
    return at ? this.client.heap.bytes(at, 4 * swatchSide ** 2).slice() : undefined;
  }

  /** Sends what is waiting, and takes a new report. A hidden tab has no frames, so this is not left to them. */
  catchUp(): void {
    const socket = this.socket;
    while (socket && socket.readyState === socket.OPEN) {
      const [data = 0, size = 0] = this.client.heap.words(this.exports.nextToSend(), 2);
      if (size === 0) break;
      socket.send(this.client.heap.bytes(data, size).slice());
    }
    const text = this.client.heap.text(this.exports.report());
    const report: Report = text === this.reportText ? this.report : JSON.parse(text);
    if (text !== this.reportText || report.news.length > 0) {
      this.reportText = text;
      this.report = report;
      for (const news of report.news) this.takeAnswer(news);
      this.dispatchEvent(new Event("report"));
    }
    if (socket && (report.connection !== "online" || (report.unsaved > 0 && !report.trouble))) {
      this.watchdog ??= setTimeout(() => this.drop(socket), patienceMs);
    }
  }

  private call<Result>(text: string, action: (address: number) => Result): Result {
    const result = this.client.heap.lend(text, action);
    this.client.wake();
    this.catchUp();
    return result;
  }

  private takeAnswer({ kind, text }: News): void {
    if (kind === "line") this.questions[0]?.lines.push(text);
    const question = kind === "done" || kind === "failed" ? this.questions.shift() : undefined;
    if (kind === "done") question?.resolve(question.lines);
    else question?.reject(new Error(text));
  }

  private connect(): void {
    const socket = this.platform.openSocket("knoll");
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.exports.socketOpened();
      this.catchUp();
    };
    socket.onmessage = ({ data }) => this.receive(socket, new Uint8Array(data));
    socket.onerror = socket.onclose = () => this.drop(socket);
  }

  private calmWatchdog(): void {
    clearTimeout(this.watchdog);
    this.watchdog = undefined;
  }

  private receive(socket: WebSocket, frame: Uint8Array): void {
    if (socket !== this.socket) return;
    this.calmWatchdog();
    const isFirst = this.report.connection !== "online";
    if (!this.client.heap.lend(frame, this.exports.socketReceived)) {
      this.drop(socket);
      return;
    }
    const secret = this.exports.secret();
    if (isFirst && secret) {
      this.failures = 0;
      this.platform.storage.setItem("secret", this.client.heap.bytes(secret, secretBytes).join());
    }
    this.client.wake();
    this.catchUp();
  }

  private drop(socket: WebSocket): void {
    if (socket !== this.socket) return;
    this.socket = undefined;
    this.calmWatchdog();
    socket.close();
    this.exports.socketClosed();
    this.client.wake();
    this.catchUp();
    for (const { reject } of this.questions.splice(0)) reject(new Error("the connection was lost"));
    this.dispatchEvent(new Event("dropped"));
    // Chance spreads out the crowd that a restart sends back.
    const waitMs = Math.min(250 * 2 ** this.failures++, longestRetryMs) * (0.5 + Math.random() / 2);
    if (this.report.connection !== "ended") setTimeout(() => this.connect(), waitMs);
  }
}

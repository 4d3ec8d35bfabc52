// Runs the WASM client on a platform: a page, or Node. Nothing here touches the DOM.
import { openDevice } from "./gpu/device";
import { Gpu } from "./gpu/gpu";
import { required } from "./gpu/resources";
import type { PassTimes } from "./gpu/timer";
import { Heap, type HeapExports } from "./heap";
import type { Input } from "./input";
import { download, inflate } from "./transfers";

/** See src/client/main.h. */
interface Exports extends HeapExports {
  _initialize(): void;
  start(isSoftware: boolean): void;
  frame(nowSeconds: number): number;
  resize(width: number, height: number): void;
  freeze(seconds: number): void;
  input(kind: number, code: number, key: number, across: number, down: number): number;
  place(...placement: number[]): void;
  placement(index: number): number;
  groundHeight(x: number, z: number): number;
  get(name: number): number;
  set(name: number, value: number): void;
  choice(name: number, value: number): number;
  refresh(): void;
  showRules(manifest: number, size: number): void;
  enterLab(): void;
  redraw(): void;
  delivered(ticket: number, data: number, size: number): void;
}

const frameAgain = 1;
const frameSettled = 2;
const badFileError = 8;

export interface Platform {
  gpu: GPU;
  wasm: BufferSource | Promise<BufferSource>;
  /** The world folder, ending in a slash. */
  worldUrl: URL;
  withoutFeatures?: GPUFeatureName[];
  /** For the first device, and for each that replaces a lost one. */
  attach(device: GPUDevice): void;
  screen(): GPUTexture;
  /** Resolves when it is time to draw. */
  nextFrame(): Promise<unknown>;
  /** Shows why there is no picture, or with no message, that there is one again. */
  report(message?: string): void;
  /** More modules for the client to import. */
  imports?(client: Client): WebAssembly.Imports;
}

/** Emits "opened" for each world or new bake, "frame" after each update, and "timed" for each frame that was. */
export class Client extends EventTarget {
  readonly heap = new Heap(() => this.exports);
  private readonly end = Promise.withResolvers<never>();
  private readonly breakDown = this.end.reject;
  /** Rejects if the client breaks down. It never resolves. */
  readonly running = this.end.promise;
  private instance?: WebAssembly.Instance;
  private currentGpu?: Gpu;
  private adapterName = "";
  private isAwake = true;
  private rouse = () => {};
  private waiters: (() => void)[] = [];
  private downloadedBytes = 0;
  private firstViewBytes = 0;
  private frameCpuMs = 0;
  private passMs: PassTimes = {};

  private constructor(private readonly platform: Platform) {
    super();
  }

  /** `prepare` runs before the first frame. */
  static async start(platform: Platform, prepare: (client: Client) => void): Promise<Client> {
    const client = new Client(platform);
    const imports = { ...client.imports(), ...platform.imports?.(client) };
    client.instance = (await WebAssembly.instantiate(await platform.wasm, imports)).instance;
    client.exports._initialize();
    await client.attachDevice();
    prepare(client);
    client.run().catch(client.breakDown);
    return client;
  }

  get exports(): Exports {
    return required(this.instance, "client yet").exports as unknown as Exports;
  }

  get gpu(): Gpu {
    return required(this.currentGpu, "device yet");
  }

  /** Asks for an update. Call it after any export that changes something. */
  wake(): void {
    this.isAwake = true;
    this.rouse();
  }

  /** Resolves once the view, as it is now or later, is fully streamed and drawn. */
  settled(): Promise<void> {
    this.wake();
    return Promise.race([this.running, new Promise<void>((resolve) => this.waiters.push(resolve))]);
  }

  stats() {
    return {
      instances: 0,
      ...this.gpu.counts,
      pipelines: this.gpu.pipelines.length,
      gpuBytes: this.gpu.resources.bytes,
      downloadedBytes: this.downloadedBytes,
      firstViewBytes: this.firstViewBytes,
      cpuMs: this.frameCpuMs,
      passMs: this.passMs,
      adapter: this.adapterName,
    };
  }

  /** X, Y, Z, yaw and pitch. */
  get camera(): number[] {
    return [0, 1, 2, 3, 4].map((index) => this.exports.placement(index));
  }

  set camera(placement: number[]) {
    this.change(() => this.exports.place(...placement));
  }

  resize(width: number, height: number): void {
    this.change(() => this.exports.resize(width, height));
  }

  /** Stops the clock at this time. NaN lets it run. */
  freeze(seconds: number): void {
    this.change(() => this.exports.freeze(seconds));
  }

  /** Draws even though nothing has changed. */
  redraw(): void {
    this.change(() => this.exports.redraw());
  }

  /** Looks for a new bake of the world. */
  refresh(): void {
    this.change(() => this.exports.refresh());
  }

  /** Shows the rules of a manifest's file until they are baked. */
  showRules(manifest: Uint8Array): void {
    this.change(() => this.heap.lend(manifest, (at, size) => this.exports.showRules(at, size)));
  }

  /** Returns whether the client used it. */
  input({ kind, code = 0, key = "", across = 0.5, down = 0.5 }: Input): boolean {
    return this.change(() =>
      this.heap.lend(key, (at) => this.exports.input(kind, code, at, across, down) !== 0),
    );
  }

  /** NaN if there is no such setting. */
  get(name: string): number {
    return this.heap.lend(name, (at) => this.exports.get(at));
  }

  set(name: string, value: number): void {
    this.change(() => this.heap.lend(name, (at) => this.exports.set(at, value)));
  }

  /** What a setting's values are called, if they have names. */
  choices(name: string): string[] {
    const names: string[] = [];
    for (;;) {
      const choice = this.heap.lend(name, (at) => this.exports.choice(at, names.length));
      if (!choice) return names;
      names.push(this.heap.text(choice));
    }
  }

  private change<Result>(action: () => Result): Result {
    this.wake();
    return action();
  }

  private track(work: Promise<unknown>): void {
    work.then(() => this.wake(), this.breakDown);
  }

  private imports(): WebAssembly.Imports {
    const deliver = (ticket: number) => (data?: Uint8Array) =>
      data
        ? this.heap.lend(data, (at, size) => this.exports.delivered(ticket, at, size))
        : this.exports.delivered(ticket, 0, 0);
    const host = {
      download: (ticket: number, path: number, attempt: number) =>
        this.track(this.download(this.heap.text(path), attempt).then(deliver(ticket))),
      inflate: (ticket: number, stream: number, size: number, inflatedSize: number) =>
        this.track(inflate(this.heap.bytes(stream, size).slice(), inflatedSize).then(deliver(ticket))),
      now: () => performance.now(),
      opened: () => {
        this.platform.report();
        this.dispatchEvent(new Event("opened"));
      },
      failed: (message: number) => this.platform.report(this.heap.text(message)),
    };
    // Each call goes to whichever device is current.
    const gpu = Object.fromEntries(
      Object.getOwnPropertyNames(Gpu.prototype).map((name) => [
        name,
        (...values: number[]) => Reflect.apply(Reflect.get(this.gpu, name), this.gpu, values),
      ]),
    );
    // The C library's snprintf links its streams, which the client never uses.
    const noFile = () => badFileError;
    return { host, gpu, wasi_snapshot_preview1: { fd_close: noFile, fd_seek: noFile, fd_write: noFile } };
  }

  private async download(path: string, attempt: number): Promise<Uint8Array | undefined> {
    const url = new URL(path, this.platform.worldUrl);
    const data = await download(url, attempt);
    this.downloadedBytes += data?.length ?? 0;
    if (!data && attempt > 2 && !this.firstViewBytes) {
      this.platform.report(`${url.pathname} could not be fetched. Still trying; is the server running?`);
    }
    return data;
  }

  private async attachDevice(): Promise<void> {
    const { device, name, isSoftware } = await openDevice(this.platform.gpu, this.platform.withoutFeatures);
    device.onuncapturederror = ({ error }) => this.breakDown(new Error(error.message));
    this.platform.attach(device);
    const timing = this.currentGpu?.timing ?? false;
    const timed = (times: PassTimes) => {
      this.passMs = times;
      this.dispatchEvent(new Event("timed"));
    };
    const host = { heap: this.heap, screen: this.platform.screen, track: this.track.bind(this), timed };
    this.currentGpu = new Gpu(device, host);
    this.currentGpu.timing = timing;
    this.adapterName = name;
    this.exports.start(isSoftware);
    this.track(device.lost.then(() => this.replaceDevice()));
  }

  /** A driver that has just been reset may offer no adapter for a while. */
  private async replaceDevice(attemptsLeft = 10): Promise<void> {
    this.gpu.isLost = true;
    try {
      await this.attachDevice();
    } catch (error) {
      if (attemptsLeft === 0) throw error;
      await new Promise((done) => setTimeout(done, 1000));
      await this.replaceDevice(attemptsLeft - 1);
    }
  }

  private async run(): Promise<never> {
    let earlierWork: Promise<unknown> = Promise.resolve();
    for (;;) {
      if (!this.isAwake) await new Promise<void>((resolve) => (this.rouse = resolve));
      await this.gpu.compiling;
      await this.platform.nextFrame();
      this.isAwake = false;
      if (this.gpu.isLost) continue;

      const work = this.update();
      this.dispatchEvent(new Event("frame"));
      // The GPU may be one frame behind, and no more, or input would lag.
      await earlierWork;
      earlierWork = work;
    }
  }

  private update(): Promise<unknown> {
    const gpu = this.gpu;
    const startMs = performance.now();
    const result = this.exports.frame(startMs / 1000);
    const work = gpu.submit();
    this.frameCpuMs = performance.now() - startMs;
    if (result & frameAgain) this.wake();
    if (!this.firstViewBytes && gpu.counts.triangles !== undefined) {
      this.firstViewBytes = this.downloadedBytes;
      this.platform.report();
    }

    const waiters = result & frameSettled ? this.waiters.splice(0) : [];
    return work.then(() => {
      if (gpu.isLost) this.waiters.push(...waiters);
      else for (const resolve of waiters) resolve();
    });
  }
}

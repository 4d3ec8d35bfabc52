// Each pass's time on the GPU, from timestamp queries.
import { readBack } from "./readback";

const maxPasses = 64;

/** Milliseconds by pass name, and from the first pass's start to the last one's end as "frame". */
export type PassTimes = Record<string, number>;

export class PassTimer {
  private readonly querySet: GPUQuerySet;
  private readonly resolved: GPUBuffer;
  private names: string[] = [];

  constructor(private readonly device: GPUDevice) {
    this.querySet = device.createQuerySet({ type: "timestamp", count: 2 * maxPasses });
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    this.resolved = device.createBuffer({ size: 16 * maxPasses, usage });
  }

  writesFor(name: string): GPUComputePassTimestampWrites | undefined {
    if (this.names.length === maxPasses) return undefined;
    const first = 2 * (this.names.push(name) - 1);
    return { querySet: this.querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
  }

  /** Ends a frame. Call the result once the encoder has been submitted. */
  finish(encoder: GPUCommandEncoder): () => Promise<PassTimes> {
    const names = this.names;
    this.names = [];
    encoder.resolveQuerySet(this.querySet, 0, 2 * names.length, this.resolved, 0);
    const read = readBack(this.device, this.resolved.size, (staging) =>
      encoder.copyBufferToBuffer(this.resolved, 0, staging, 0, staging.size),
    );
    return async () => {
      const stamps = await read((data) => new BigInt64Array(data).slice());
      const between = (from: number, to: number) => Number((stamps[to] ?? 0n) - (stamps[from] ?? 0n)) / 1e6;
      const times: PassTimes = {};
      names.forEach((name, index) => {
        times[name] = (times[name] ?? 0) + between(2 * index, 2 * index + 1);
      });
      return { ...times, frame: between(0, 2 * names.length - 1) };
    };
  }
}

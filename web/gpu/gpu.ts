// src/render/gpu.h on one WebGPU device. The client imports the methods of Gpu as they stand, so
// their arguments are numbers: handles, flags, and addresses in its heap.
import type { Heap } from "../heap";
import { Program } from "./program";
import { readBack } from "./readback";
import { blockOf, Resources, required } from "./resources";
import { PassTimer, type PassTimes } from "./timer";

const screenHandle = -1;
const indexedDrawBytes = 20;
const premultiplied: GPUBlendComponent = { srcFactor: "one", dstFactor: "one-minus-src-alpha" };

interface Pipeline {
  program: Program;
  compiled?: GPURenderPipeline | GPUComputePipeline;
}

export interface GpuHost {
  heap: Heap;
  screen(): GPUTexture;
  /** Runs `work` in the background, and another frame after it. */
  track(work: Promise<unknown>): void;
  timed(times: PassTimes): void;
}

export class Gpu {
  readonly resources: Resources;
  readonly pipelines: Pipeline[] = [];
  /** Resolves once every pipeline so far can be used. */
  compiling: Promise<unknown> = Promise.resolve();
  isLost = false;
  timing = false;
  /** What the client counted in the last frame that it drew. */
  counts: Record<string, number> = {};

  private readonly heap: Heap;
  private readonly timer?: PassTimer;
  private readonly programs = new Map<number, Program>();
  private encoder?: GPUCommandEncoder;
  private pass?: GPURenderPassEncoder | GPUComputePassEncoder;
  private counting: Record<string, number> = {};
  private done: Promise<unknown> = Promise.resolve();
  private afterSubmit: (() => Promise<unknown>)[] = [];

  constructor(
    readonly device: GPUDevice,
    private readonly host: GpuHost,
  ) {
    this.heap = host.heap;
    this.resources = new Resources(device);
    if (device.features.has("timestamp-query")) this.timer = new PassTimer(device);
  }

  /** Submits what the client has recorded. Resolves when the GPU has done it. */
  submit(): Promise<unknown> {
    const encoder = this.encoder;
    if (!encoder) return this.done;
    const readTimes = this.timing ? this.timer?.finish(encoder) : undefined;
    this.encoder = undefined;
    this.counts = this.counting;
    this.counting = {};
    this.device.queue.submit([encoder.finish()]);
    for (const read of this.afterSubmit.splice(0)) this.host.track(read());
    const finished =
      readTimes?.().then((times) => this.host.timed(times)) ?? this.device.queue.onSubmittedWorkDone();
    // These fail only when the device is lost, which is handled where it was made.
    this.done = finished.catch(() => {});
    return this.done;
  }

  hasFeature(name: number): boolean {
    return this.device.features.has(this.heap.text(name));
  }

  count(name: number, amount: number): void {
    const label = this.heap.text(name);
    this.counting[label] = (this.counting[label] ?? 0) + amount;
  }

  reset(): void {
    this.resources.destroyAll();
    this.pipelines.length = 0;
  }

  usedBytes(): number {
    return this.resources.bytes;
  }

  createBuffer(name: number, size: number, usage: number): number {
    return this.resources.createBuffer(this.heap.text(name), size, usage);
  }

  writeBuffer(buffer: number, offset: number, data: number, size: number): void {
    this.device.queue.writeBuffer(this.resources.buffer(buffer), offset, this.heap.bytes(data, size));
  }

  createTexture(
    name: number,
    format: number,
    width: number,
    height: number,
    layers: number,
    mipLevelCount: number,
    usage: number,
  ): number {
    const size = [width, height, Math.max(layers, 1)];
    const descriptor = { size, format: this.format(format), mipLevelCount, usage };
    return this.resources.createTexture(this.heap.text(name), descriptor, layers ? "2d-array" : "2d");
  }

  writeTexture(
    handle: number,
    mipLevel: number,
    layer: number,
    x: number,
    y: number,
    width: number,
    height: number,
    texels: number,
  ): void {
    const texture = this.resources.texture(handle);
    const block = blockOf(texture.format);
    const [columns, rows] = [Math.ceil(width / block.side), Math.ceil(height / block.side)];
    this.device.queue.writeTexture(
      { texture, mipLevel, origin: [x, y, layer] },
      this.heap.bytes(texels, columns * rows * block.bytes),
      { bytesPerRow: columns * block.bytes },
      [columns * block.side, rows * block.side],
    );
  }

  createSampler(
    name: number,
    repeat: number,
    maxAnisotropy: number,
    lodMinClamp: number,
    compare: number,
  ): number {
    const addressMode = repeat ? "repeat" : "clamp-to-edge";
    return this.resources.createSampler(this.heap.text(name), {
      addressModeU: addressMode,
      addressModeV: addressMode,
      magFilter: "linear",
      minFilter: "linear",
      mipmapFilter: "linear",
      maxAnisotropy,
      lodMinClamp,
      compare: compare ? (this.heap.text(compare) as GPUCompareFunction) : undefined,
    });
  }

  bind(name: number, resource: number): void {
    this.resources.bind(this.heap.text(name), resource);
  }

  screen(): number {
    return screenHandle;
  }

  createRenderPipeline(
    shader: number,
    vertex: number,
    fragment: number,
    formats: number,
    formatCount: number,
    blended: number,
    depthFormat: number,
    depthCompare: number,
    depthWrite: number,
    depthBiasSlopeScale: number,
    twoSided: number,
  ): number {
    const blend = blended ? { color: premultiplied, alpha: premultiplied } : undefined;
    const writeMask = fragment ? GPUColorWrite.ALL : 0;
    const targets = this.list(formats, formatCount).map((at) => ({
      format: this.format(at),
      blend,
      writeMask,
    }));
    const depthStencil = {
      format: this.format(depthFormat),
      depthCompare: this.heap.text(depthCompare) as GPUCompareFunction,
      depthWriteEnabled: Boolean(depthWrite),
      depthBiasSlopeScale,
    };
    return this.addPipeline(shader, ({ module, layout }) =>
      this.device.createRenderPipelineAsync({
        label: this.heap.text(vertex),
        layout,
        vertex: { module, entryPoint: this.heap.text(vertex) },
        fragment: fragment ? { module, entryPoint: this.heap.text(fragment), targets } : undefined,
        depthStencil: depthFormat ? depthStencil : undefined,
        primitive: { cullMode: twoSided ? "none" : "back" },
      }),
    );
  }

  createComputePipeline(shader: number, entry: number): number {
    const entryPoint = this.heap.text(entry);
    return this.addPipeline(shader, ({ module, layout }) =>
      this.device.createComputePipelineAsync({ label: entryPoint, layout, compute: { module, entryPoint } }),
    );
  }

  beginRenderPass(
    name: number,
    targets: number,
    count: number,
    depth: number,
    layer: number,
    keepTargets: number,
    keepDepth: number,
  ): void {
    const depthLoadOp = keepDepth ? "load" : "clear";
    this.pass = this.commands().beginRenderPass({
      ...this.passLabels(name),
      colorAttachments: this.list(targets, count).map((target) => ({
        view: this.attachment(target, 0),
        loadOp: keepTargets ? "load" : "clear",
        storeOp: "store",
      })),
      depthStencilAttachment: depth
        ? { view: this.attachment(depth, layer), depthClearValue: 0, depthLoadOp, depthStoreOp: "store" }
        : undefined,
    });
  }

  beginComputePass(name: number): void {
    this.pass = this.commands().beginComputePass(this.passLabels(name));
  }

  endPass(): void {
    this.pass?.end();
    this.pass = undefined;
  }

  draw(pipeline: number, vertices: number, instances: number): void {
    if (instances) this.drawing(pipeline, 0).draw(vertices, instances);
  }

  drawIndexed(
    pipeline: number,
    indices: number,
    first: number,
    count: number,
    instances: number,
    base: number,
  ) {
    if (instances) this.drawing(pipeline, indices).drawIndexed(count, instances, first, 0, base);
  }

  drawIndirect(pipeline: number, indices: number, draws: number, first: number, count: number): void {
    const pass = this.drawing(pipeline, indices);
    const buffer = this.resources.buffer(draws);
    const method = indices ? "drawIndexedIndirect" : "drawIndirect";
    for (let draw = first; draw < first + count; draw++) pass[method](buffer, draw * indexedDrawBytes);
  }

  dispatch(pipeline: number, x: number, y: number, z: number): void {
    this.using<GPUComputePassEncoder>(pipeline).dispatchWorkgroups(x, y, z);
  }

  dispatchIndirect(pipeline: number, buffer: number, offset: number): void {
    this.using<GPUComputePassEncoder>(pipeline).dispatchWorkgroupsIndirect(
      this.resources.buffer(buffer),
      offset,
    );
  }

  clearBuffer(buffer: number): void {
    this.commands().clearBuffer(this.resources.buffer(buffer));
  }

  readBuffer(buffer: number, into: number, size: number, done: number): void {
    const read = readBack(this.device, size, (staging) =>
      this.commands().copyBufferToBuffer(this.resources.buffer(buffer), 0, staging, 0, size),
    );
    const deliver = (data: ArrayBuffer) => {
      if (!this.resources.has(buffer)) return;
      this.heap.bytes(into).set(new Uint8Array(data));
      this.heap.bytes(done)[0] = 1;
    };
    this.afterSubmit.push(() => read(deliver).catch(() => {}));
  }

  private format(address: number): GPUTextureFormat {
    return this.heap.text(address) as GPUTextureFormat;
  }

  /** The entries of a C array that are not zero. */
  private list(address: number, count: number): number[] {
    return this.heap.words(address, count).filter(Boolean);
  }

  private commands(): GPUCommandEncoder {
    this.encoder ??= this.device.createCommandEncoder();
    return this.encoder;
  }

  private passLabels(name: number) {
    const label = this.heap.text(name);
    return { label, timestampWrites: this.timing ? this.timer?.writesFor(label) : undefined };
  }

  private attachment(handle: number, layer: number): GPUTextureView {
    return (handle | 0) === screenHandle
      ? this.host.screen().createView()
      : this.resources.layer(handle, layer);
  }

  private addPipeline(shader: number, compile: (program: Program) => Promise<Pipeline["compiled"]>): number {
    const program =
      this.programs.get(shader) ?? new Program(this.device, this.resources, this.heap.text(shader));
    this.programs.set(shader, program);
    const pipeline: Pipeline = { program };
    const ready = compile(program).then((compiled) => {
      pipeline.compiled = compiled;
    });
    this.compiling = Promise.all([this.compiling, ready]);
    return this.pipelines.push(pipeline);
  }

  private using<Pass extends GPURenderPassEncoder | GPUComputePassEncoder>(handle: number): Pass {
    const { program, compiled } = required(this.pipelines[handle - 1], `pipeline ${handle}`);
    const pass = required(this.pass, "open pass");
    // WebGPU itself checks that the pipeline suits the pass.
    pass.setPipeline(compiled as GPURenderPipeline & GPUComputePipeline);
    pass.setBindGroup(0, program.bindGroup());
    return pass as Pass;
  }

  private drawing(pipeline: number, indices: number): GPURenderPassEncoder {
    const pass = this.using<GPURenderPassEncoder>(pipeline);
    if (indices) pass.setIndexBuffer(this.resources.buffer(indices), "uint32");
    return pass;
  }
}

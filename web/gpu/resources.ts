// Buffers, textures and samplers, by handle and by name, with a count of their memory.

export interface Resource {
  handle: number;
  bytes: number;
  binding: GPUBindingResource;
  buffer?: GPUBuffer;
  texture?: GPUTexture;
  layers?: GPUTextureView[];
}

/** The side of a format's block in texels, and its size in bytes. */
export function blockOf(format: GPUTextureFormat): { side: number; bytes: number } {
  if (format.startsWith("bc")) return { side: 4, bytes: /^bc[14]/.test(format) ? 8 : 16 };
  const [, channels = "", bits] = /^(depth|r|rg|rgba)(8|16|32)/.exec(format) ?? [];
  // The packed formats, such as rgb10a2unorm, all have 32 bits.
  if (!bits) return { side: 1, bytes: 4 };
  return { side: 1, bytes: ((channels === "depth" ? 1 : channels.length) * Number(bits)) / 8 };
}

function textureBytes(texture: GPUTexture): number {
  const block = blockOf(texture.format);
  const blocks = (side: number, level: number) => Math.ceil(Math.max(side >> level, 1) / block.side);
  let total = 0;
  for (let level = 0; level < texture.mipLevelCount; level++) {
    total += blocks(texture.width, level) * blocks(texture.height, level) * block.bytes;
  }
  return total * texture.depthOrArrayLayers;
}

export class Resources {
  /** Changes whenever a resource is destroyed, which outdates bind groups. */
  generation = 0;
  private nextHandle = 1;
  private readonly byHandle = new Map<number, Resource>();
  private readonly created = new Map<string, Resource>();
  private readonly bound = new Map<string, Resource>();

  constructor(private readonly device: GPUDevice) {}

  get bytes(): number {
    return this.byHandle.values().reduce((sum, resource) => sum + resource.bytes, 0);
  }

  createBuffer(name: string, size: number, usage: number): number {
    const copies = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = this.device.createBuffer({ label: name, size, usage: usage | copies });
    return this.add(name, { bytes: size, binding: { buffer }, buffer });
  }

  createTexture(name: string, descriptor: GPUTextureDescriptor, dimension: GPUTextureViewDimension): number {
    const { COPY_SRC, COPY_DST, TEXTURE_BINDING } = GPUTextureUsage;
    const usage = descriptor.usage | COPY_SRC | COPY_DST | TEXTURE_BINDING;
    const texture = this.device.createTexture({ ...descriptor, label: name, usage });
    return this.add(name, {
      bytes: textureBytes(texture),
      binding: texture.createView({ dimension }),
      texture,
    });
  }

  createSampler(name: string, descriptor: GPUSamplerDescriptor): number {
    return this.add(name, { bytes: 0, binding: this.device.createSampler(descriptor) });
  }

  bind(name: string, handle: number): void {
    this.bound.set(name, this.get(handle));
  }

  has(handle: number): boolean {
    return this.byHandle.has(handle);
  }

  named(name: string): Resource {
    return required(this.bound.get(name), `resource named ${name}`);
  }

  buffer(handle: number): GPUBuffer {
    return required(this.get(handle).buffer, `buffer ${handle}`);
  }

  texture(handle: number): GPUTexture {
    return required(this.get(handle).texture, `texture ${handle}`);
  }

  /** One layer of a texture, to draw to. */
  layer(handle: number, index: number): GPUTextureView {
    const resource = this.get(handle);
    resource.layers ??= [];
    resource.layers[index] ??= this.texture(handle).createView({
      dimension: "2d",
      baseArrayLayer: index,
      arrayLayerCount: 1,
    });
    return resource.layers[index];
  }

  destroyAll(): void {
    for (const name of this.created.keys()) this.destroy(name);
    this.bound.clear();
  }

  private destroy(name: string): void {
    const resource = this.created.get(name);
    if (!resource) return;
    (resource.buffer ?? resource.texture)?.destroy();
    this.byHandle.delete(resource.handle);
    this.created.delete(name);
    this.generation++;
  }

  private get(handle: number): Resource {
    return required(this.byHandle.get(handle), `resource ${handle}`);
  }

  private add(name: string, parts: Omit<Resource, "handle">): number {
    this.destroy(name);
    const resource = { ...parts, handle: this.nextHandle++ };
    this.byHandle.set(resource.handle, resource);
    this.created.set(name, resource);
    this.bound.set(name, resource);
    return resource.handle;
  }
}

export function required<Value>(value: Value | null | undefined, what: string): Value {
  if (value === undefined || value === null) throw new Error(`There is no ${what}.`);
  return value;
}

// A shader's module and layout, and its bind groups, which are filled by the names it declares.
import type { Resources } from "./resources";

const declarations = /@binding\((\d+)\)\s*var(?:<([^>]*)>)?\s+(\w+)\s*:\s*([^;]+);/g;

function layoutOf(space: string, type: string): Omit<GPUBindGroupLayoutEntry, "binding" | "visibility"> {
  if (space === "uniform") return { buffer: { type: "uniform" } };
  if (space) return { buffer: { type: space.includes("read_write") ? "storage" : "read-only-storage" } };
  if (type === "sampler") return { sampler: { type: "filtering" } };
  if (type === "sampler_comparison") return { sampler: { type: "comparison" } };

  const viewDimension = type.includes("_array") ? "2d-array" : "2d";
  const parameter = /<\s*(\w+)/.exec(type)?.[1];
  if (type.startsWith("texture_storage")) {
    return { storageTexture: { format: parameter as GPUTextureFormat, viewDimension } };
  }
  const sampleTypes: Record<string, GPUTextureSampleType> = { f32: "float", i32: "sint", u32: "uint" };
  return { texture: { sampleType: sampleTypes[parameter ?? ""] ?? "depth", viewDimension } };
}

export class Program {
  readonly module: GPUShaderModule;
  readonly layout: GPUPipelineLayout;
  private readonly groupLayout: GPUBindGroupLayout;
  private readonly uses: { binding: number; name: string }[] = [];
  private readonly groups = new Map<string, GPUBindGroup>();
  private generation = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly resources: Resources,
    code: string,
  ) {
    const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
    const stages = code.includes("@compute") ? COMPUTE : VERTEX | FRAGMENT;
    const entries = [...code.matchAll(declarations)].map(([, number, space = "", name = "", type = ""]) => {
      const binding = Number(number);
      const written = space.includes("read_write") || type.startsWith("texture_storage");
      this.uses.push({ binding, name });
      return { binding, visibility: written ? stages & ~VERTEX : stages, ...layoutOf(space, type) };
    });
    this.module = device.createShaderModule({ code });
    this.groupLayout = device.createBindGroupLayout({ entries });
    this.layout = device.createPipelineLayout({ bindGroupLayouts: [this.groupLayout] });
  }

  bindGroup(): GPUBindGroup {
    if (this.generation !== this.resources.generation) this.groups.clear();
    this.generation = this.resources.generation;

    const key = this.uses.map(({ name }) => this.resources.named(name).handle).join();
    const group =
      this.groups.get(key) ??
      this.device.createBindGroup({
        layout: this.groupLayout,
        entries: this.uses.map(({ binding, name }) => ({
          binding,
          resource: this.resources.named(name).binding,
        })),
      });
    this.groups.set(key, group);
    return group;
  }
}

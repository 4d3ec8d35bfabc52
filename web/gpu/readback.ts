// Copies from the GPU to script.
import { blockOf } from "./resources";

/** Staging buffers that are free again. Making one every frame would keep the collector busy. */
const spare = new WeakMap<GPUDevice, Set<GPUBuffer>>();
const largestKeptBytes = 1 << 20;

/** Call `copy` now, and the result once the copy has been submitted. The data lasts while `use` runs. */
export function readBack(device: GPUDevice, size: number, copy: (staging: GPUBuffer) => void) {
  const free = spare.get(device) ?? new Set();
  spare.set(device, free);
  const staging =
    free.values().find((buffer) => buffer.size === size) ??
    device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  free.delete(staging);
  copy(staging);
  return async <Result>(use: (data: ArrayBuffer) => Result): Promise<Result> => {
    await staging.mapAsync(GPUMapMode.READ);
    const result = use(staging.getMappedRange());
    staging.unmap();
    if (size <= largestKeptBytes) free.add(staging);
    else staging.destroy();
    return result;
  };
}

export type TextureArea = Partial<Record<"x" | "y" | "width" | "height" | "layer", number>>;

/** Part of an uncompressed texture, in tight rows. */
export async function readTexture(device: GPUDevice, texture: GPUTexture, area: TextureArea = {}) {
  const { x = 0, y = 0, width = texture.width, height = texture.height, layer = 0 } = area;
  const rowBytes = width * blockOf(texture.format).bytes;
  const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
  const encoder = device.createCommandEncoder();
  const read = readBack(device, bytesPerRow * height, (buffer) =>
    encoder.copyTextureToBuffer({ texture, origin: [x, y, layer] }, { buffer, bytesPerRow }, [width, height]),
  );
  device.queue.submit([encoder.finish()]);

  const padded = await read((data) => new Uint8Array(data).slice());
  const texels = new Uint8Array(rowBytes * height);
  for (let row = 0; row < height; row++) {
    texels.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
  }
  return { width, height, data: texels };
}

// Copies from the GPU to script.
import { blockOf } from "./resources";

/** Call `copy` now, and the result once the copy has been submitted. */
export function readBack(
  device: GPUDevice,
  size: number,
  copy: (staging: GPUBuffer) => void,
): () => Promise<ArrayBuffer> {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  copy(staging);
  return async () => {
    await staging.mapAsync(GPUMapMode.READ);
    const data = staging.getMappedRange().slice(0);
    staging.destroy();
    return data;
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

  const padded = new Uint8Array(await read());
  const texels = new Uint8Array(rowBytes * height);
  for (let row = 0; row < height; row++) {
    texels.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
  }
  return { width, height, data: texels };
}

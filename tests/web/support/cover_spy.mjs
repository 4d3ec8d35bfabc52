// Sees what the client sends to the cover's atlas, on any adapter.

export const slotSide = 136;
export const slotBorder = 4;

/** Calls `listener(map, texels)` for each map of each whole slot that is written. */
export function spyOnCover({ gpu, heap }, listener) {
  const write = gpu.writeTexture.bind(gpu);
  gpu.writeTexture = (handle, level, map, x, y, width, height, texels) => {
    if (width === slotSide && height === slotSide && handle === gpu.resources.named("cover_maps").handle) {
      listener(map, heap.bytes(texels, 4 * width * height));
    }
    write(handle, level, map, x, y, width, height, texels);
  };
}

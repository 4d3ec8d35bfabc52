// Sees what the client sends to the cover's atlas, on any adapter.

export const slotSide = 136;
export const slotBorder = 4;

/** Calls `listener(map, texels, isTop)` for each map of each whole slot. The top tile has the first slot. */
export function spyOnCover({ gpu, heap }, listener) {
  const write = gpu.writeTexture.bind(gpu);
  gpu.writeTexture = (handle, level, map, x, y, width, height, texels) => {
    if (width === slotSide && height === slotSide && handle === gpu.resources.named("cover_maps").handle) {
      listener(map, heap.bytes(texels, 4 * width * height), x === 0 && y === 0);
    }
    write(handle, level, map, x, y, width, height, texels);
  };
}

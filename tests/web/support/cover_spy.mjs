// Sees what the client sends to the cover's atlas, on any adapter.

export const slotSide = 136;
export const slotBorder = 4;

/** Calls `listener(map, texels, isTop, slot)` for each map of each whole slot. The top tile has the first. */
export function spyOnCover({ gpu, heap }, listener) {
  const write = gpu.writeTexture.bind(gpu);
  gpu.writeTexture = (handle, level, map, x, y, width, height, texels) => {
    if (width === slotSide && height === slotSide && handle === gpu.resources.named("cover_maps").handle) {
      listener(map, heap.bytes(texels, 4 * width * height), x === 0 && y === 0, `${x},${y}`);
    }
    write(handle, level, map, x, y, width, height, texels);
  };
}

/** The null adapter draws nothing, so its feedback is noise. This asks for a square of pages instead. */
export function seePages(client, { texelM, across }) {
  const tableSide = 64;
  const level = Math.round(Math.log2(texelM * client.stats().pageTexelsPerM));
  client.gpu.readBuffer = (_, into, size, done) => {
    const tags = new Int32Array(client.heap.bytes(into).buffer, into, size / 4).fill(0);
    for (let row = 0; row < across; row++)
      tags.subarray((level * tableSide + row) * tableSide).fill(1, 0, across);
    client.heap.bytes(done)[0] = 1;
    client.wake();
  };
  client.redraw();
}

// Reading what the parallax passes found, for tests and benchmarks.

async function bytesAfter(viewer, link, texture) {
  viewer.view(link);
  await viewer.client.settled();
  return (await viewer.texture(texture)).data.buffer;
}

/** For each pixel of the lab, the texels between the flat plane's point and the one that is seen. */
export async function travel(viewer, link) {
  return new Float32Array(await bytesAfter(viewer, link, "lab_found"));
}

function fromHalf(bits) {
  const exponent = (bits >> 10) & 31;
  return (bits >> 15 ? -1 : 1) * ((bits & 1023) + (exponent ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
}

/** For each pixel of the terrain, the metres above its surface at which the view meets the relief. */
export async function rises(viewer, link) {
  return Float32Array.from(new Uint32Array(await bytesAfter(viewer, link, "parallax_found")), (word) =>
    fromHalf(word & 0xffff),
  );
}

/** The share of pixels in which two results differ by more than `limit`. */
export function shareApart(ours, truth, limit) {
  return ours.filter((value, index) => !(Math.abs(value - truth[index]) <= limit)).length / ours.length;
}

// Reading what the parallax passes found, for tests and benchmarks.

/** A texture of 32-bit words that the client names so, once a link has settled. */
export async function wordsAfter(viewer, link, name) {
  viewer.view(link);
  await viewer.client.settled();
  return (await viewer.texels(name)).buffer;
}

/** For each pixel of the lab, the texels between the flat plane's point and the one that is seen. */
export async function travel(viewer, link) {
  return new Float32Array(await wordsAfter(viewer, link, "lab_found"));
}

/** The share of pixels in which two results differ by more than `limit`. */
export function shareApart(ours, truth, limit) {
  return ours.filter((value, index) => !(Math.abs(value - truth[index]) <= limit)).length / ours.length;
}

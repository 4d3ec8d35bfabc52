// Measures of RGBA pictures.

export function pixelAt({ width, data }, x, y) {
  const start = 4 * (Math.floor(y) * width + Math.floor(x));
  return [...data.subarray(start, start + 4)];
}

export const brightnessAt = (picture, x, y) =>
  pixelAt(picture, x, y)
    .slice(0, 3)
    .reduce((a, b) => a + b) / 3;

/** The mean absolute difference in these channels, with `b` moved left by `shift` pixels. */
export function difference(a, b, { shift = 0, channels = [0, 1, 2] } = {}) {
  let sum = 0;
  for (let y = 0; y < a.height; y++) {
    for (let x = 0; x < a.width - shift; x++) {
      const at = 4 * (y * a.width + x);
      for (const channel of channels)
        sum += Math.abs(a.data[at + channel] - b.data[at + 4 * shift + channel]);
    }
  }
  return sum / (channels.length * a.height * (a.width - shift));
}

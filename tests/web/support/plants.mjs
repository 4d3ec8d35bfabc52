// Placing plants by hand and reading back what was drawn, on a viewer from openWorld.

const propsGroup = 0;
export const previewGroup = 1;
const instanceBytes = 32;
const impostorBins = 8;
const views = [0, 1, 2, 3, 4];

/** Replaces a group. Each is { model, position, scale, rotation }, with a name and a quaternion. */
export function placePlants({ client }, plants, group = propsGroup) {
  const names = new Set(plants.map(({ model }) => model));
  const indices = new Map(
    [...names].map((name) => [name, client.heap.lend(name, client.exports.plantModel)]),
  );
  const records = Buffer.alloc(plants.length * instanceBytes);
  for (const [
    index,
    { model, position, scale = 1, rotation = [0, 0, 0, 1], random = 0 },
  ] of plants.entries()) {
    if (indices.get(model) < 0) throw new Error(`The world has no model named ${model}.`);
    const at = records.byteOffset + index * instanceBytes;
    new Float32Array(records.buffer, at).set([...position, scale]);
    new Int16Array(records.buffer, at + 16).set(rotation.map((part) => Math.round(part * 32767)));
    new Uint32Array(records.buffer, at + 24).set([indices.get(model), random]);
  }
  client.heap.lend(records, (at) => client.exports.placePlants(group, at, plants.length));
  client.wake();
}

export const turnedAbout = (axis, radians) => [
  ...axis.map((part) => (part / Math.hypot(...axis)) * Math.sin(radians / 2)),
  Math.cos(radians / 2),
];

/** For each pixel of the last frame, 1 if it shows a plant. */
export async function plantPixels(viewer) {
  const shapes = await viewer.texture("surface_shapes");
  return new Uint32Array(shapes.data.buffer).map((shape) => shape >>> 30 !== 0);
}

export const total = (values) => values.reduce((sum, value) => sum + value, 0);

export async function readBuffer(device, buffer, size = buffer.size) {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return staging.getMappedRange().slice(0);
}

/** The last frame's indirect draws that drew anything: a list for each cascade, and then the camera's. */
export async function plantDraws({ client: { gpu } }) {
  const words = new Uint32Array(await readBuffer(gpu.device, gpu.resources.named("plant_draws").buffer));
  const binCount = words.length / 5 / views.length;
  const draws = Array.from({ length: words.length / 5 }, (_, index) => {
    const [indexCount, instances, firstIndex, , firstInstance] = words.subarray(5 * index);
    return index % binCount < impostorBins
      ? {
          isImpostor: true,
          indexCount: 6,
          instances: indexCount / 6,
          firstIndex: 0,
          firstInstance: firstIndex / 6,
        }
      : { indexCount, instances, firstIndex, firstInstance };
  });
  return views.map((view) =>
    draws.slice(view * binCount, (view + 1) * binCount).filter(({ instances }) => instances > 0),
  );
}

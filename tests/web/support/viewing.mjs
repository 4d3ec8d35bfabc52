// Steps that tests and benchmarks share, on a viewer from openWorld.
import { once } from "node:events";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Applies a link and waits until it has settled. A camera's height of "+2" is 2 m above the ground. */
export async function goTo({ client, view }, link) {
  view(link);
  const above = /camera=[^,]*,\+([^,]*)/.exec(link);
  // The ground's height is known better as finer tiles arrive.
  for (let altitude = Number.NaN; above && !(Math.abs(altitude - above[1]) < 1e-3);) {
    const [x, , z, yaw, pitch] = client.camera;
    const y = client.exports.groundHeight(x, z) + Number(above[1]);
    client.camera = [x, y, z, yaw, pitch];
    await Promise.race([client.settled(), groundChanged(client, x, z)]);
    altitude = y - client.exports.groundHeight(x, z);
  }
  await client.settled();
}

function groundChanged(client, x, z) {
  const before = client.exports.groundHeight(x, z);
  return new Promise((resolve) => {
    const check = () => {
      if (client.exports.groundHeight(x, z) === before) return;
      client.removeEventListener("frame", check);
      resolve();
    };
    client.addEventListener("frame", check);
  });
}

/** Median milliseconds, by pass on the GPU and on the CPU, of whole frames with the clock running. */
export async function timeFrames({ client }, count) {
  const frames = [];
  client.freeze(Number.NaN);
  client.gpu.timing = true;
  while (frames.length < count) {
    client.redraw();
    await once(client, "timed");
    frames.push(client.stats());
  }
  client.gpu.timing = false;
  client.freeze(0);
  const names = Object.keys(frames.at(-1).passMs);
  return {
    ...frames.at(-1),
    passMs: Object.fromEntries(
      names.map((name) => [name, median(frames.map(({ passMs }) => passMs[name] ?? 0))]),
    ),
    cpuMs: median(frames.map(({ cpuMs }) => cpuMs)),
  };
}

// Measures the shipped client from one view. Prints JSON.
//
//   node knoll.mjs still|fragment|reads|route WORLD WIDTHxHEIGHT LINK
import { once } from "node:events";
import { openWorld } from "../../tests/web/support/headless.mjs";
import { readBuffer } from "../../tests/web/support/plants.mjs";
import { goTo, median, timeFrames } from "../../tests/web/support/viewing.mjs";
import { countingReads, inFragmentShaders } from "./probes.mjs";

const [kind, world, size, link] = process.argv.slice(2);
const [width, height] = size.split("x").map(Number);
const frames = Number(process.env.KNOLL_BENCH_FRAMES ?? 60);
const frameMs = 1000 / 60;

async function still(imports) {
  const viewer = await openWorld(world, { width, height, imports, link: "time=0&samples=1" });
  await goTo(viewer, link);
  return timeFrames(viewer, frames);
}

async function reads() {
  const viewer = await openWorld(world, { width, height, imports: countingReads, link: "time=0&samples=1" });
  const { gpu } = viewer.client;
  const restart = () => gpu.resources.createBuffer("reads", 4, GPUBufferUsage.STORAGE);
  restart();
  await goTo(viewer, link);
  restart();
  let drawn = 0;
  gpu.timing = true;
  viewer.client.addEventListener("timed", () => drawn++);
  await goTo(viewer, "samples=1");
  const [count] = new Uint32Array(await readBuffer(gpu.device, gpu.resources.named("reads").buffer));
  return { readsAPixel: count / (drawn * width * height) };
}

/** Flies straight ahead at 100 m/s and 60 frames a second, keeping its height above the ground. */
async function route() {
  const viewer = await openWorld(world, { width, height, frameMs });
  const { client } = viewer;
  await goTo(viewer, link);
  const [x, y, z, yaw, pitch] = client.camera;
  const altitude = y - client.exports.groundHeight(x, z);
  const [cpuMs, gpuMs] = [[], []];
  client.gpu.timing = true;
  client.addEventListener("timed", () => gpuMs.push(client.stats().passMs.frame));
  for (let frame = 1; frame <= 10 * frames; frame++) {
    const metres = (100 * frame * frameMs) / 1000;
    const [east, south] = [
      x + metres * Math.sin((yaw * Math.PI) / 180),
      z - metres * Math.cos((yaw * Math.PI) / 180),
    ];
    client.camera = [east, client.exports.groundHeight(east, south) + altitude, south, yaw, pitch];
    await once(client, "frame");
    cpuMs.push(client.stats().cpuMs);
  }
  const spread = (times) => ({
    median: median(times),
    worst: Math.max(...times),
    overTwice: times.filter((ms) => ms > 2 * median(times)).length,
  });
  // The two work side by side, so a frame takes as long as the slower.
  const slower = cpuMs.map((ms, frame) => Math.max(ms, gpuMs[frame] ?? 0));
  const result = { frame: spread(slower), CPU: spread(cpuMs), GPU: spread(gpuMs) };
  const stopMs = performance.now();
  await client.settled();
  return { ...result, settleMs: performance.now() - stopMs };
}

const measures = { still, reads, route, fragment: () => still(inFragmentShaders(width, height)) };
console.log(JSON.stringify(await measures[kind]()));
process.exit();

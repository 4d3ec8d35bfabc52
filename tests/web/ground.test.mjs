// The ground's geometry and streaming, on a world 51 km long.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buildFolder, openWorld } from "./support/headless.mjs";
import { brightnessAt, difference, pixelAt } from "./support/pictures.mjs";
import { goTo } from "./support/viewing.mjs";
import { bakeWorld } from "./support/worlds.mjs";

// Hills up to 40 km, and beyond them two level plains, the southern one paved.
const heightAt = (x, z) =>
  x < 40000 ? 1000 + 300 * Math.sin(x / 900) * Math.cos(z / 700) : z < 3200 ? 1000 : 2000;
const repeatM = 0.3;
const world = bakeWorld({
  columns: 513,
  rows: 65,
  cell: 100,
  heightAt,
  recipe: `
plants: none
resolution: 512
surface: {texture_size: 128}
layers:
  - {name: grass, material: "builtin:cobblestone", role: grass, size_m: ${repeatM}}
  - {name: paving, size_m: ${repeatM}, where: {height_m: {above: [1500, 1600]}}}`,
});

const [width, height] = [96, 64];
const reachUp = Math.tan((27.5 * Math.PI) / 180);
const options = { width, height, link: "time=0&samples=1&shadows=0&relief=0&pom=0&debug=albedo" };
const hills = "camera=9000,2500,3000,90,-50";
const lookingDown = (x, y, z) => `camera=${x},${y},${z},0,-90`;
const fetched = [];
const viewer = await openWorld(world, {
  ...options,
  link: `${options.link}&${lookingDown(25000, 30000, 3000)}`,
  tamper: (path, bytes) => fetched.push(path) && bytes,
});
const { client } = viewer;
const materialSteps = () => fetched.filter((path) => path.includes("/materials/")).length;
await client.settled();
const stepsFromAbove = materialSteps();

async function pictureOf(link, of = viewer) {
  await goTo(of, link);
  return of.picture();
}
const cleanHills = await pictureOf(hills);

test("a first view is small, and so is the code", () => {
  const code = ["knoll.wasm", "index.js", "index.html", "knoll.css"]
    .map((name) => statSync(`${buildFolder}/web/${name}.gz`).size)
    .reduce((a, b) => a + b);
  assert.ok(code < 500e3, `${code} bytes of code`);
  assert.ok(code + client.stats().firstViewBytes < 2e6);
  assert.ok(client.stats().gpuBytes < 512e6);
});

test("the mesh has no cracks between its levels, and lies on the heights", async () => {
  const [wide, tall, pitch] = [160, 160, -0.66];
  viewer.resize(wide, tall);
  const eye = [4241, heightAt(4241, 2199) + 250, 2199];
  await goTo(viewer, `camera=${eye},90,${(pitch * 180) / Math.PI}&pages=32`);
  const depths = new Float32Array((await viewer.texture("depth_map")).data.buffer);
  viewer.resize(width, height);
  viewer.view(`${hills}&pages=0`);
  let furthest = 0;
  depths.forEach((depth, index) => {
    assert.ok(depth > 0, `pixel ${index} shows no ground`);
    const right = ((2 * ((index % wide) + 0.5)) / wide - 1) * reachUp;
    const up = (1 - (2 * (Math.floor(index / wide) + 0.5)) / tall) * reachUp;
    const ray = [Math.cos(pitch) - up * Math.sin(pitch), Math.sin(pitch) + up * Math.cos(pitch), right];
    const distance = 0.05 / depth;
    const [x, y, z] = ray.map((part, axis) => eye[axis] + part * distance);
    assert.ok(Math.abs(y - heightAt(x, z)) < 0.1 + 1.5e-3 * distance, `${y} m at ${x}, ${z}`);
    furthest = Math.max(furthest, distance);
  });
  assert.ok(furthest > 1000, `${furthest} m should span several levels`);
  assert.equal(difference(await pictureOf(""), cleanHills), 0, "after a resize");
});

// The close views lie together, since most of their cost is the pages above them.
test("50 km out, a step of 2.5 mm moves the picture by exactly one pixel", async () => {
  const aboveM = 0.15625;
  const pixelM = (2 * reachUp * aboveM) / height;
  const first = await pictureOf(lookingDown(50000, 1000 + aboveM, 1000));
  const moved = await pictureOf(lookingDown(50000 - pixelM, 1000 + aboveM, 1000));
  assert.ok(
    difference(first, moved, { shift: 1 }) < 0.1 * difference(first, moved),
    `${difference(first, moved, { shift: 1 })}, ${difference(first, moved)}`,
  );
});

test("the larger mips of the materials are fetched only near the ground", () => {
  assert.deepEqual([stepsFromAbove, materialSteps()], [1, 2]);
});

test("cobbles repeat exactly as paving, and are shuffled as anything else", async () => {
  const afterOneRepeat = async (y, z) =>
    difference(
      await pictureOf(lookingDown(50000, y, z)),
      await pictureOf(lookingDown(50000 + repeatM, y, z)),
    );
  const [grass, paving] = [await afterOneRepeat(1000.2, 1000), await afterOneRepeat(2000.2, 5000)];
  assert.ok(paving < 0.2 * grass, `${paving} and ${grass}`);
});

test("the finest pages come back after being evicted", async () => {
  const close = lookingDown(50000, 1000.055, 1000);
  const roomy = await pictureOf(close);
  await goTo(viewer, `${hills}&pages=32`);
  const placed = client.stats().pagesPlaced;
  const error = difference(await pictureOf(`${close}&pages=96`), roomy);
  assert.ok(error < 0.1, `${error}, with a bias of ${client.stats().pageBias}`);
  assert.ok(client.stats().pagesPlaced > placed + 8, "they should have been evicted");
  assert.ok(client.stats().pageTexelsPerM >= 400);
  const levelZero = [0, 2.1, 4.2].map((turn) => 255 * (0.55 + 0.4 * Math.cos(turn)));
  const levels = await pictureOf("debug=pages");
  const shown = pixelAt(levels, 20, 15);
  assert.ok(
    levelZero.every((value, channel) => Math.abs(shown[channel] - value) < 2),
    `${shown} ${client.stats().pageBias}`,
  );
  viewer.view("debug=albedo&pages=0");
});

test("far beyond the cascades, a cliff of 1000 m casts a shadow of the right length", async () => {
  const [awayM, edgeM] = [3000, 3200 - 1000 / Math.tan((62 * Math.PI) / 180)];
  const plain = await pictureOf(
    `${lookingDown(50000, 1000 + awayM, edgeM)}&debug=none&hour=12&clouds=0&haze=0`,
  );
  const shaded = await pictureOf("shadows=1");
  viewer.view(options.link);
  const light = (southM) => {
    const pixel = [width / 2, (height / 2) * (1 + southM / (awayM * reachUp))];
    return brightnessAt(shaded, ...pixel) / brightnessAt(plain, ...pixel);
  };
  assert.ok(light(150) < 0.7 && light(-150) > 0.97, `${light(150)} inside and ${light(-150)} outside`);
});

test("missing, cut, damaged and slow files are fetched again, and parents show meanwhile", async () => {
  const faults = [
    () => assert.fail("not found"),
    (bytes) => bytes.subarray(0, bytes.length >> 1),
    (bytes) => bytes.map((value, index) => (index % 61 === 9 ? value ^ 0x55 : value)),
  ];
  const requests = new Map();
  const { promise: released, resolve: release } = Promise.withResolvers();
  const tamper = async (path, bytes) => {
    const earlier = requests.get(path) ?? 0;
    requests.set(path, earlier + 1);
    if (path.includes("/pages/0/")) await released;
    return faults[earlier]?.(bytes) ?? bytes;
  };
  const troubled = await openWorld(world, { ...options, link: `${options.link}&${hills}`, tamper });
  while (![...requests.keys()].some((path) => path.includes("/pages/0/"))) await sleep(20);
  const meanwhile = await troubled.picture();
  for (let pixel = 0; pixel < width * height; pixel++) {
    assert.ok(brightnessAt(meanwhile, pixel % width, pixel / width) > 20, `pixel ${pixel} is a hole`);
  }
  release();
  assert.equal(difference(await pictureOf("", troubled), cleanHills), 0);
  assert.match(troubled.reports.join(), /world\.json/);
});

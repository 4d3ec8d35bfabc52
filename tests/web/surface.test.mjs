// Pages, light and water, on a small world with a step in it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openWorld } from "./support/headless.mjs";
import { brightnessAt, difference, pixelAt } from "./support/pictures.mjs";
import { goTo } from "./support/viewing.mjs";
import { bakeWorld } from "./support/worlds.mjs";

// A plateau 6 m high on the south, a level field north of it with a hole, and a pond in the north-west.
const ramp = (value, from, to) => Math.min(Math.max((value - from) / (to - from), 0), 1);
const heightAt = (x, z) =>
  Math.hypot(x - 26, z - 5) < 2 ? -9999 : 1 + 6 * ramp(z, 22, 24) - 6 * ramp(Math.hypot(x - 6, z - 6), 5, 2);
const world = bakeWorld({
  columns: 65,
  rows: 65,
  cell: 0.5,
  heightAt,
  recipe: `
plants: none
resolution: 64
sea_level_m: 0
nodata: holes
surface: {texture_size: 128, page_texels_per_m: 8}
layers:
  - {name: sand, size_m: 4}
  - {name: paving, size_m: 4, where: {height_m: {above: [2, 12]}}}
  - {name: "sheer rock", material: "builtin:rock", size_m: 8, where: {slope_deg: {above: [30, 60]}}}`,
});

// From straight above, north up, the whole world just fills the picture at the field's height.
const side = 160;
const eyeM = 1 + 16 / Math.tan((27.5 * Math.PI) / 180);
const above = `camera=16,${eyeM},16,0,-90`;
const link = `time=0&samples=1&clouds=0&relief=0&pom=0&hour=12&${above}`;
const viewer = await openWorld(world, { width: side, height: side, link });

const onField = (x, z) => [(x / 32) * side, (z / 32) * side];
async function pictureOf(parameters) {
  await goTo(viewer, parameters);
  return viewer.picture();
}

test("the step casts a shadow of the right length", async () => {
  const [shaded, plain] = [await pictureOf("shadows=1"), await pictureOf("shadows=0")];
  const light = (z) => brightnessAt(shaded, ...onField(18, z)) / brightnessAt(plain, ...onField(18, z));
  // At noon the sun is 62 degrees up, due south.
  const edgeM = 24 - 6 / Math.tan((62 * Math.PI) / 180);
  assert.ok(light(edgeM + 0.6) < 0.7, `${light(edgeM + 0.6)} of the light inside`);
  assert.ok(light(edgeM - 0.6) > 0.97, `${light(edgeM - 0.6)} of the light outside`);
});

test("the sea covers what lies under its level, and holes have no ground", async () => {
  const picture = await pictureOf("");
  const [pond, field] = [onField(7, 7), onField(16, 12)].map((at) => pixelAt(picture, ...at));
  assert.ok(pond[2] > pond[0] + 10 && field[0] > field[2], `${pond} and ${field}`);
  const depths = new Float32Array((await viewer.texture("depth_map")).data.buffer);
  const depthAt = (x, z) => depths[z * 5 * side + x * 5];
  assert.deepEqual([depthAt(26, 5) > 0, depthAt(26, 9) > 0], [false, true]);
});

test("debug views show a layer by its name, and the masks", async () => {
  for (const [view, onStep] of [
    ["sheer rock", 255],
    ["slope", (255 * Math.atan(3)) / (Math.PI / 2)],
  ]) {
    const picture = await pictureOf(`debug=${view}`);
    const stepZ = 16 + (7 * (eyeM - 1)) / (eyeM - 4);
    assert.ok(Math.abs(brightnessAt(picture, ...onField(16, stepZ)) - onStep) < 12, view);
    assert.ok(brightnessAt(picture, ...onField(16, 12)) < 4, view);
  }
  viewer.view("debug=none");
});

test("pages composed on the GPU match the baked ones", async (context) => {
  const slots = async (parameters) => {
    await goTo(viewer, parameters);
    const areas = Array.from({ length: 64 }, (_, index) => ({
      x: 136 * (index >> 1) + 4,
      y: 4,
      layer: index & 1,
    }));
    return Promise.all(
      areas.map((area) => viewer.texture("page_maps", { ...area, width: 128, height: 128 })),
    );
  };
  // Low enough to want the finest baked level. Each page is then filled again in its own slot.
  const [baked, composed] = [await slots("camera=16,14,16,0,-90&baked=1"), await slots("baked=0")];
  const errors = baked
    .flatMap((map, index) =>
      [0, 1, 2, 3].map((channel) => difference(map, composed[index], { channels: [channel] })),
    )
    .filter((error) => error > 0.05);
  context.diagnostic(`mean errors of 255: ${errors.map((error) => error.toFixed(1))}`);
  assert.ok(errors.length >= 30, "the root and its four children should differ, by their compression");
  assert.ok(Math.max(...errors) < 5);
  // That is a close match: one texel out of place, the root's heights would be far further off.
  assert.ok(difference(baked[0], composed[0], { channels: [3], shift: 1 }) > 12);
});

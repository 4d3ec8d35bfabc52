// Plants in the shipped client: their motion, read from the shaders that draw them, and their culling.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { bakeGarden, frondColour, vertexProbe } from "./support/garden.mjs";
import { openWorld } from "./support/headless.mjs";
import { placePlants, plantDraws, plantPixels, total, turnedAbout } from "./support/plants.mjs";

const folder = mkdtempSync(`${tmpdir()}/knoll-wind-`);
const usual = "camera=64,1.7,76,0,0&time=0&samples=1&shadows=0&plants=0&plant_detail=1000&debug=none&hour=12";
const usualWind = "wind=1&wind_from=270&gusts=1&gust_speed=3";
const viewer = await openWorld(bakeGarden(folder), { width: 96, height: 64, link: usual });
const { client } = viewer;
await client.settled();
const pipelinesOnceLoaded = client.stats().pipelines;
const probe = vertexProbe(viewer);
after(() => {
  rmSync(folder, { recursive: true });
});

function show(link) {
  viewer.view(link);
  return client.settled();
}

function arrange(plants, link = "") {
  placePlants(viewer, plants);
  viewer.view(`${usual}&${usualWind}&${link}`);
}

const verticesAt = (link) => show(link).then(probe);
const length = (vector) => Math.hypot(...vector);
const minus = (a, b) => a.map((part, axis) => part - b[axis]);
const largest = (vertices) => Math.max(...vertices.map(({ moved }) => length(moved)));
const eachModel = (pose) =>
  ["Tree", "Grass_Tuft", "Bush"].map((model, index) => ({
    model,
    position: [62 + 2 * index, 0, 64],
    ...pose,
  }));

/** Every vertex at rest, with how far each link moves it. */
async function motions(...links) {
  const atRest = await verticesAt("wind=0");
  const result = [];
  for (const link of links) {
    const blown = await verticesAt(`wind=1&${link}`);
    result.push(...atRest.map((rest, at) => ({ ...rest, moved: minus(blown[at].position, rest.position) })));
  }
  return result;
}

test("bark is still, bases stay planted, and leaves move with their height in the crown", async () => {
  arrange(eachModel());
  const moved = await motions("time=0.4", "time=1.3", "time=7");
  const of = (kind, isWanted = () => true) => {
    const vertices = moved.filter((vertex) => vertex.kind === kind && isWanted(vertex));
    assert.ok(vertices.length > 0, kind);
    return largest(vertices);
  };
  assert.equal(of("rigid"), 0);
  for (const [kind, lowM] of Object.entries({ grass: 0, foliage: 0, leaves: 3 })) {
    assert.equal(
      of(kind, ({ position }) => position[1] < lowM + 0.01),
      0,
      kind,
    );
    const tipM = of(kind, ({ position }) => position[1] > lowM + 0.5);
    assert.ok(tipM > 0.05 && tipM < 0.7, `${kind} tips move ${tipM} m`);
  }
});

test("a vertex moves the same way in the world under any rotation and scale", async () => {
  arrange(eachModel());
  const upright = await motions("time=2");
  arrange(eachModel({ scale: 1.7, rotation: turnedAbout([0.3, 1, -0.2], 2.2) }));
  const turned = await motions("time=2");
  assert.ok(largest(upright) > 0.05);
  assert.equal(turned.length, upright.length);
  for (const [at, { moved }] of turned.entries()) assert.ok(length(minus(moved, upright[at].moved)) < 1e-4);
});

/** The shift, in steps, at which one series is most like another. */
function bestShift(before, later) {
  const shifts = [...Array(41).keys()].map((index) => index - 20);
  const misfit = (shift) =>
    total(before.slice(20, -20).map((value, at) => Math.abs(later[20 + at + shift] - value)));
  return shifts.reduce((best, shift) => (misfit(shift) < misfit(best) ? shift : best));
}

for (const [from, speed, axis, sign] of [
  [270, 1.5, 0, 1],
  [180, 4, 1, -1],
]) {
  test(`gusts from ${from} degrees push grass downwind, and travel at ${speed} m/s`, async () => {
    const stepM = 0.5;
    const row = [...Array(200).keys()].map((index) => {
      const along = 14 + index * stepM;
      return { model: "Grass_Tuft", position: axis === 0 ? [along, 0, 64] : [64, 0, along] };
    });
    arrange(row, `camera=64,110,64,0,-89&wind_from=${from}&gust_speed=${speed}`);
    const tips = async (link) => {
      const vertices = await verticesAt(link);
      const tip = vertices.find(({ height }) => height === 1).vertex;
      return vertices.filter(({ vertex }) => vertex === tip);
    };
    const pushes = async (time) => {
      const calm = await tips(`time=${time}&gusts=0`);
      const gusty = await tips("gusts=1");
      return gusty.map(({ position }, at) => sign * minus(position, calm[at].position)[2 * axis]);
    };
    const [before, later] = [await pushes(3), await pushes(5)];
    assert.equal(before.length, row.length);
    assert.ok(Math.max(...before) > 0.15 && Math.min(...before) > -0.02, "downwind");
    assert.ok(before.filter((push) => push < 0.03).length > row.length / 4, "calm between the bands");
    assert.equal((bestShift(before, later) * stepM) / 2, sign * speed);
  });
}

test("grass bends away from someone who stands in it, and not from someone above it", async () => {
  const tufts = [-0.5, 0.5, 1.5].map((east) => ({ model: "Grass_Tuft", position: [64 + east, 0, 64] }));
  arrange(tufts, "wind=0");
  const untouched = await verticesAt("camera=64,5,64,0,-89");
  const trodden = await verticesAt("camera=64,1.7,64,0,-89");
  const eastwards = tufts.map(({ position: [x] }) => {
    const shifts = trodden.map(({ position }, at) => position[0] - untouched[at].position[0]);
    const own = shifts.filter((_, at) => trodden[at].foot[0] === x && trodden[at].height === 1);
    return total(own) / own.length;
  });
  assert.ok(eastwards[0] < -0.15 && eastwards[1] > 0.15 && Math.abs(eastwards[2]) < 1e-4, `${eastwards}`);
});

test("a plant behind the camera is not drawn, but casts a shadow that moves with it", async () => {
  arrange([{ model: "Tree", position: [64, 0, 81] }], "shadows=1");
  const shadow = async (link) => {
    await show(link);
    return Buffer.from((await viewer.texture("cascade_maps", { layer: 1 })).data);
  };
  const first = await shadow("time=0");
  const draws = await plantDraws(viewer);
  assert.deepEqual([draws[1].length, draws.at(-1).length], [1, 0]);
  assert.ok(!first.equals(await shadow("time=0.7")));
  assert.ok(first.equals(await shadow("time=0")));
});

test("levels of detail hand over gradually, and always share out every pixel", async () => {
  const row = [...Array(400).keys()].map((index) => ({ model: "Bush", position: [64, 0, 72 - index / 8] }));
  arrange(row, "plant_detail=10");
  const ranges = new Map();
  for (const { foot, dithers } of await verticesAt("")) {
    ranges.set(foot[1], { ...ranges.get(foot[1]), [dithers[0]]: dithers[1] });
  }
  const splits = [...ranges.values()].map((range) => range[0]).filter((split) => split < 1);
  assert.ok(new Set(splits.map((split) => Math.floor(split * 5))).size === 5, `${splits}`);
  assert.ok((await plantDraws(viewer)).at(-1).length > 1);
  for (const range of ranges.values()) assert.equal(range[0] === 1 ? 1 : range[range[0]], 1);
});

test("an impostor covers what its mesh does", async () => {
  arrange(
    [{ model: "Tree", position: [64, 0, 67], rotation: turnedAbout([0, 1, 0], 1) }],
    "wind=0&camera=64,3,76,0,0",
  );
  const mesh = await show("").then(() => plantPixels(viewer));
  const impostor = await show("plant_detail=0.1").then(() => plantPixels(viewer));
  assert.ok((await plantDraws(viewer)).at(-1)[0].isImpostor);
  const shared = total(mesh.map((covered, pixel) => covered & impostor[pixel]));
  assert.ok(
    shared > 0.8 * Math.max(total(mesh), total(impostor)),
    `${shared} of ${total(mesh)}, ${total(impostor)}`,
  );
});

test("the debug view shows a plant's plain colour", async () => {
  arrange([{ model: "Bush", position: [64, 1.4, 74] }], "debug=plants");
  const pixel = 4 * (32 * 96 + 48);
  const shown = (await show("").then(viewer.picture)).data.subarray(pixel, pixel + 3);
  const expected = frondColour.map((linear) => 255 * (1.055 * linear ** (1 / 2.4) - 0.055));
  assert.ok(length(minus(expected, shown)) < 4, `${shown}`);
});

test("plants are scattered around the camera, with no pipeline beyond those of loading", async () => {
  arrange([], "plant_detail=1");
  await show("plants=0.2");
  assert.ok(client.stats().instances > 1000);
  assert.ok(total(await plantPixels(viewer)) > 300);
  await show("plants=0");
  assert.equal(client.stats().plants, 0);
  assert.equal(client.stats().pipelines, pipelinesOnceLoaded);
  assert.deepEqual(viewer.reports, []);
});

// Caves in the real client, dug through a real server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { create } from "webgpu";
import { openEditor } from "./support/editing.mjs";
import { writeModels } from "./support/garden.mjs";
import { InputKind } from "./support/headless.mjs";
import { serve } from "./support/served_world.mjs";
import { bakeMeadow, meadowHeight, scratchFolder } from "./support/worlds.mjs";

const blind = create(["backend=null"]); // it draws nothing, and so is quick
const server = await serve(bakeMeadow(writeModels(scratchFolder())));
const floor = meadowHeight(64);
const link = "time=0&samples=1&shadows=0&pom=0&plants=0&clouds=0&pages=32";
const size = [96, 54];
const viewer = await openEditor(server, {
  width: size[0],
  height: size[1],
  link: `${link}&camera=40,60,64,90,0`,
});
const { client } = viewer;
await client.settled();
const atFirst = client.stats();

/** A last edit in a far corner shows when all of them have arrived. */
async function edit(lines) {
  const before = viewer.height(250, 250);
  server.script(`${lines}\nraise 250 250 2 1`);
  await viewer.until(() => viewer.height(250, 250) > before + 0.5);
}

async function pixelsOf(view) {
  viewer.view(view);
  await client.settled();
  const { data } = await viewer.picture();
  return Array.from({ length: data.length / 4 }, (_, i) => data.subarray(4 * i, 4 * i + 3));
}
const meanOf = (pixels) => pixels.reduce((sum, [r, g, b]) => sum + r + g + b, 0) / pixels.length / 3;

// Seen level from inside the world, everything under the skyline is ground. An empty pixel there is a gap.
// Pits cut the ground, and rock high overhead makes its mesh take the ground beneath it.
test("no gap opens around a cave's ground at any level of detail", async (t) => {
  t.mock.method(client.gpu, "dispatch", () => {}); // depth needs no shading, which is most of the work
  const place = (i) => [80 + ((i * 37) % 97), 100 + ((i * 23) % 89)];
  const bumps = Array.from({ length: 200 }, (_, i) => `raise ${place(i).join(" ")} 3 3`);
  const pits = Array.from({ length: 24 }, (_, i) => `dig ${place(7 * i).join(" ground ")} ${2 + (i % 3)}`);
  await edit([...bumps, ...pits, "fill 110 300 140 3 150 300 145"].join("\n"));
  const width = 256;
  viewer.resize(width, 144);
  for (const camera of ["128,54,200,0,0", "128,66,250,0,0", "250,80,250,315,0", "5,90,144,90,0"]) {
    viewer.view(`camera=${camera}`);
    await client.settled();
    const depths = new Float32Array((await viewer.texture("depth_map")).data.buffer);
    assert.ok(client.stats().caveTriangles > 1000);
    assert.equal(depths.filter((depth, i) => depth === 0 && depths[i - width] > 0).length, 0, camera);
  }
  viewer.resize(...size);
});

test("a walker goes in at one mouth and out at the other", async () => {
  await edit(`raise 100 64 40 25\ndig 60 ${floor + 2.4} 64 2.6 140 ${floor + 2.4} 64`);
  const start = `mode=2&camera=54,${floor + 2},64,90,0`;
  const walker = await openEditor(server, {
    gpu: blind,
    width: 16,
    height: 16,
    frameMs: 50,
    link: `${link}&${start}`,
  });
  const { client } = walker;
  await client.settled();
  const roof = walker.height(100, 64) - floor;
  for (const key of ["ShiftLeft", "KeyW"]) client.input({ kind: InputKind.KeyDown, key });
  let highest = 0;
  for (const until = Date.now() + 120_000; Date.now() < until && client.camera[0] < 146;) {
    await once(client, "frame");
    highest = Math.max(highest, client.camera[1] - floor);
  }
  for (const key of ["ShiftLeft", "KeyW"]) client.input({ kind: InputKind.KeyUp, key });
  assert.ok(client.camera[0] >= 146, `stopped at ${client.camera}`);
  assert.ok(roof > 24 && highest < 3.2, `rose ${highest} m under a hill of ${roof} m`);
});

test("deep inside, only the lamp gives light", async () => {
  const wall = `mode=0&camera=100,${floor + 2},64,0,0`;
  const [noon, evening] = [await pixelsOf(`${wall}&hour=12`), await pixelsOf(`${wall}&hour=17.5`)];
  assert.ok(client.stats().caveTriangles > 100);
  assert.ok(meanOf(noon) > 40, "too dark to dig");
  assert.ok(Math.abs(meanOf(noon) - meanOf(evening)) < 2);

  await edit(`dig 200 ${floor - 45} 64 30`);
  const farWall = await pixelsOf(`camera=200,${floor - 45},64,0,30&hour=12`);
  assert.ok(meanOf(farWall) < meanOf(noon) / 2);
});

test("a prop in a cave is lit by the lamp too", async () => {
  await edit(`place 1 Bush 99 ${floor} 64 0 2`);
  const view = `camera=96,${floor + 1.5},64,90,-10&wind=0`;
  const [noon, evening] = [await pixelsOf(`${view}&hour=12`), await pixelsOf(`${view}&hour=17.5`)];
  const prop = (pixels) => pixels.filter((_, i) => noon[i][2] > noon[i][0] + 10); // nothing else is blue
  assert.ok(
    prop(noon).length > 100 && meanOf(prop(noon)) > 20,
    `${prop(noon).length} of ${meanOf(prop(noon))}`,
  );
  assert.ok(Math.abs(meanOf(prop(noon)) - meanOf(prop(evening))) < 2);
});

test("caves cost no more pipelines or memory, even when there are too many to show", async () => {
  const halls = [0, 1, 2, 3, 4, 5].map((i) => `dig 50 ${-200 - 80 * i} 128 32 178 ${-200 - 80 * i} 128`);
  await edit(halls.join("\n"));
  const pixels = await pixelsOf("camera=40,-228,128,0,-80");
  assert.ok(meanOf(pixels) > 20 && client.stats().caveTriangles > 1000);
  assert.equal(client.stats().pipelines, atFirst.pipelines);
  assert.equal(client.stats().gpuBytes, atFirst.gpuBytes);
});

// Caves in the real client, dug through a real server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { openEditor } from "./support/editing.mjs";
import { InputKind } from "./support/headless.mjs";
import { serve } from "./support/served_world.mjs";
import { bakeMeadow, meadowHeight } from "./support/worlds.mjs";

const server = await serve(bakeMeadow());
const floor = meadowHeight(64);
const link = "time=0&samples=1&shadows=0&pom=0&plants=0";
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

// Rock high overhead makes its mesh take the rough ground beneath it. The height view paints all ground grey,
// so colour below grey is a gap. Only the half below the horizon is looked at.
test("no gap opens around a cave's ground at any level of detail", async () => {
  const bumps = Array.from(
    { length: 150 },
    (_, i) => `raise ${100 + ((i * 37) % 61)} ${150 + ((i * 23) % 59)} 3 2`,
  );
  const rocks = [160, 172, 184, 196].map((z) => `fill 110 900 ${z} 3 150 900 ${z + 5}`);
  await edit([...bumps, ...rocks].join("\n"));
  const [width, height] = [240, 136];
  viewer.resize(width, height);
  const isGrey = ([r, g, b]) => r === g && g === b;
  for (const camera of ["130,54,210,0,0", "130,62,250,0,0", "240,66,240,300,0", "20,70,120,120,0"]) {
    const pixels = (await pixelsOf(`debug=height&camera=${camera}`)).slice((width * height) / 2);
    assert.ok(client.stats().caveTriangles > 1000 && pixels.filter(isGrey).length > 3000);
    const gaps = pixels.filter((pixel, i) => i >= width && !isGrey(pixel) && isGrey(pixels[i - width]));
    assert.equal(gaps.length, 0, camera);
  }
  viewer.resize(...size);
});

test("a walker goes in at one mouth and out at the other", async () => {
  await edit(`raise 100 64 40 25\ndig 60 ${floor + 2.4} 64 2.6 140 ${floor + 2.4} 64`);
  await pixelsOf(`debug=none&mode=2&camera=54,${floor + 2},64,90,0`);
  const roof = viewer.height(100, 64) - floor;
  for (const key of ["ShiftLeft", "KeyW"]) client.input({ kind: InputKind.KeyDown, key });
  let highest = 0;
  for (let frame = 0; frame < 2000 && client.camera[0] < 146; frame++) {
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

test("caves cost no more pipelines or memory, even when there are too many to show", async () => {
  const halls = [0, 1, 2, 3, 4, 5].map((i) => `dig 50 ${-200 - 80 * i} 128 32 178 ${-200 - 80 * i} 128`);
  await edit(halls.join("\n"));
  const pixels = await pixelsOf("camera=40,-228,128,0,-80");
  assert.ok(meanOf(pixels) > 20 && client.stats().caveTriangles > 1000);
  assert.equal(client.stats().pipelines, atFirst.pipelines);
  assert.equal(client.stats().gpuBytes, atFirst.gpuBytes);
});

// `knoll serve RECIPE`, with the client on Dawn's null adapter.
import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { create } from "webgpu";
import { seePages, slotBorder, slotSide, spyOnCover } from "./support/cover_spy.mjs";
import { openEditor } from "./support/editing.mjs";
import { headless } from "./support/headless.mjs";
import { knoll, serve } from "./support/served_world.mjs";

const folder = fs.mkdtempSync(join(tmpdir(), "knoll-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
const file = (name) => join(folder, name);

/** As editors do. */
function saveByRename(name, contents) {
  fs.writeFileSync(file(".saving"), contents, { mode: 0o640 });
  fs.renameSync(file(".saving"), file(name));
}

function savePicture(name, colourAt) {
  const png = new PNG({ width: 64, height: 64 });
  for (let i = 0; i < 64 * 64; i++) png.data.set([...colourAt(4 * (i % 64), 4 * (i >> 6)), 255], 4 * i);
  saveByRename(name, PNG.sync.write(png));
}

/** 256 m square. It rises from 100 m by a metre for every four to the east. */
const saveGround = (lift) =>
  saveByRename(
    "ground.r32",
    Float32Array.from({ length: 65 * 65 }, (_, i) => 100 + lift + (i % 65)),
  );

const recipe = (line, more = "") =>
  `\ufeff# Höhe 山
heightmap: {file: ground.r32, cell_size_m: 4}
resolution: 128
plants: none
surface: {texture_size: 16}
mask_images: {wear: wear.png}
layers:
  - name: grass
  - name: snow   # 雪 above [1, 2]
    Where:
      height_m: {ABOVE: ${line}}   # the line
      strength: 1.0
  - {name: rock, where: {wear: {above: [0.4, 0.6]}, slope_deg: {above: [40, 45]}}}
${more}`.replaceAll("\n", "\r\n");

saveGround(0);
savePicture("wear.png", (_, z) => Array(3).fill(z < 128 ? 255 : 0));
saveByRename("alps.yaml", recipe("[150, '152']"));
const server = await serve(file("alps.yaml"));
const gpu = create(["backend=null"]);
const user = await openEditor(server, {
  gpu,
  width: 32,
  height: 32,
  link: "camera=128,400,128,0,-90&time=0",
});
const { client } = user;
const studio = new headless.Studio(new URL("socket", server.url), client);
await once(studio, "news");

const cover = [];
spyOnCover(client, (map, texels, isTop) => {
  if (isTop) cover[map] = texels.slice();
});
const texel = (x, z) => 4 * ((slotBorder + z / 2) * slotSide + slotBorder + x / 2);
const [grass, snow, rock] = [0, 1, 2];
const layerAt = (x, z) => [grass, snow, rock].find((layer) => cover[2][texel(x, z) + layer] > 240);
const currentBake = (world = "alps.world") => JSON.parse(fs.readFileSync(file(`${world}/world.json`))).bake;

/** Makes a change, and waits until its bake has ended and shows. */
async function baked(change) {
  const ended = Promise.withResolvers();
  const listen = () => studio.news.state !== "baking" && ended.resolve(studio.news);
  studio.addEventListener("news", listen);
  await change();
  const news = await ended.promise;
  studio.removeEventListener("news", listen);
  await client.settled();
  return news;
}

test("sliders show at once, and bake nothing", async () => {
  await client.settled();
  const { bake, rules } = studio.news;
  const described = rules.dials.map(({ layer, key, side, value }) => `${layer} ${key} ${side} ${value}`);
  assert.deepEqual(described.slice(0, 4), [
    "snow height_m above 150",
    "snow height_m above 152",
    "snow strength  1",
    "rock wear above 0.4",
  ]);
  assert.equal(await studio.try(new Map([120, 122].entries())), "");
  await client.settled();
  assert.deepEqual([layerAt(76, 200), layerAt(92, 200)], [grass, snow]);

  // The stored mask image and the stored slope, of 14 degrees, both count.
  assert.equal(await studio.try(new Map([5, 6].map((dial) => [dial, dial]))), "");
  await client.settled();
  assert.deepEqual([layerAt(92, 100), layerAt(92, 200), layerAt(220, 200)], [rock, grass, snow]);

  assert.match(await studio.try(new Map([[0, 160]])), /alps\.yaml:11: above fades from a smaller/);
  assert.equal(await studio.try(new Map()), "");
  await client.settled();
  assert.equal(layerAt(92, 100), grass);
  assert.equal(currentBake(), bake);
});

test("saving changes only those numbers, and the bake is the command's", async () => {
  const camera = client.camera;
  const atlas = client.gpu.resources.named("cover_maps");
  const turned = new Map([110.5, 112, 1].entries());
  const { bake } = await baked(async () => assert.equal(await studio.save(turned), ""));
  assert.equal(fs.readFileSync(file("alps.yaml"), "utf8"), recipe("[110.5, '112']"));
  assert.equal(fs.statSync(file("alps.yaml")).mode & 0o777, 0o640);
  assert.deepEqual([layerAt(36, 200), layerAt(52, 200)], [grass, snow]);
  assert.deepEqual(client.camera, camera);
  assert.equal(client.gpu.resources.named("cover_maps"), atlas, "the renderer was not started again");
  assert.match(server.log(), /on the terrain in memory/);

  knoll(["bake", file("alps.yaml"), "-o", file("fresh")]);
  assert.equal(bake, currentBake("fresh"));
});

test("a save is refused if the file has changed meanwhile", async () => {
  await baked(async () => {
    saveByRename("alps.yaml", recipe("[200, 202]"));
    assert.match(await studio.save(new Map([[0, 105]])), /has changed since/);
  });
  assert.equal(fs.readFileSync(file("alps.yaml"), "utf8"), recipe("[200, 202]"));
  assert.equal(layerAt(220, 200), grass);
});

test("a mistake is told while the last world stays, until its cause is gone", async () => {
  const bake = currentBake();
  let news = await baked(() => fs.writeFileSync(file("alps.yaml"), recipe("[100, 102]", "colur_map: c.png")));
  assert.match(news.mistake, /alps\.yaml:14: .*did you mean 'colour_map'/);
  news = await baked(() => saveByRename("alps.yaml", recipe("[100, 102]", "colour_map: c.png")));
  assert.match(news.mistake, /c\.png: No such file/);
  assert.deepEqual([news.state, news.bake, layerAt(220, 200)], ["failed", bake, grass]);

  news = await baked(() => savePicture("c.png", (x) => (x < 128 ? [200, 40, 40] : [40, 40, 200])));
  assert.equal(news.state, "ready");
  assert.equal(layerAt(220, 200), snow);
});

test("the colour map reaches the viewer and the preview", () => {
  const gains = (x) => [...cover[3].subarray(texel(x, 200)).subarray(0, 3)];
  const preview = PNG.sync.read(fs.readFileSync(file("alps.world/preview.png")));
  const seen = (x) => [...preview.data.subarray(4 * (400 * preview.width + 2 * x)).subarray(0, 3)];
  for (const colourAt of [gains, seen]) {
    const [west, east] = [colourAt(64), colourAt(192)];
    assert.ok(west[0] > west[2] + 50 && east[2] > east[0] + 50, `${west} and ${east}`);
  }
});

test("an unedited world follows its heightmap, and a new layer", async () => {
  const camera = client.camera;
  await baked(() => saveGround(10));
  assert.deepEqual([user.height(64, 64), server.height(64, 64)], [126, 126]);
  await baked(() => saveGround(0));
  await baked(() => saveByRename("alps.yaml", recipe("[100, 102]", "  - {name: sand}")));
  assert.deepEqual(client.choices("layer"), ["grass", "snow", "rock", "sand"]);
  assert.deepEqual([user.height(64, 64), client.camera], [116, camera]);
  await user.until(({ connection }) => connection === "online");
});

test("a slider changes all of the view as a draft, before any of it is worked out in full", async () => {
  await baked(() =>
    saveByRename("alps.yaml", recipe("[200, 202]").replace("resolution: 128", "resolution: 512")),
  );
  client.exports.start(false);
  await client.settled();
  seePages(client, { texelM: 0.5, across: 4 });
  await client.settled();

  const writes = [];
  spyOnCover(client, (map, texels, _, slot) => {
    if (map === 2) writes.push([slot, texels.filter((_, at) => at % 4 === snow)]);
  });
  await studio.try(new Map([130, 130.1].entries()));
  await client.settled();
  const slots = 2 * 2 + 4 * 4;
  const [draft, full] = [new Map(writes.slice(0, slots)), new Map(writes.slice(slots))];
  assert.deepEqual([draft.size, full.size, writes.length], [slots, slots, 2 * slots]);
  const apart = [...draft].map(
    ([slot, weights]) => weights.filter((weight, at) => Math.abs(weight - full.get(slot)[at]) > 8).length,
  );
  assert.ok(draft.values().some((weights) => weights.includes(255)));
  assert.ok(Math.max(...apart) > 0 && Math.max(...apart) < 0.1 * slotSide ** 2, `${apart}`);
});

test("edited ground follows mask images, and edits outlast a bake", async () => {
  server.script("raise 64 64 24 40\nraise 64 192 24 40");
  await user.until(() => user.height(64, 192) > 150);
  await baked(() => saveByRename("alps.yaml", recipe("[200, 202]")));
  assert.deepEqual([layerAt(80, 64), layerAt(80, 192)], [rock, grass]);
  await baked(() => savePicture("wear.png", (_, z) => Array(3).fill(z < 128 ? 0 : 255)));
  assert.deepEqual([layerAt(80, 64), layerAt(80, 192)], [grass, rock]);
  assert.ok(Math.abs(user.height(64, 64) - 156) < 0.01);
});

test("the watcher never rebases edits", async () => {
  const bake = currentBake();
  const news = await baked(() => saveGround(50));
  assert.match(news.mistake, /has edits that were made on another heightmap/);
  assert.deepEqual([currentBake(), server.height(64, 64)], [bake, 156]);
  assert.equal((await baked(() => saveGround(0))).bake, bake);
});

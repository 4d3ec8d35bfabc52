// Exports in other people's programs: gltf-validator, three.js, and Chromium on a plain static host.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import validator from "gltf-validator";
import { PNG } from "pngjs";
import { launchBrowser, newPage } from "./support/browser.mjs";
import { pixelAt } from "./support/pictures.mjs";
import { knoll, serve } from "./support/served_world.mjs";
import { serveFolders } from "./support/static_server.mjs";
import { bakeWorld } from "./support/worlds.mjs";

const side = 128;
const world = bakeWorld({
  columns: 33,
  rows: 33,
  cell: 4,
  heightAt: (x) => x / 8 - 2,
  recipe: `sea_level_m: 0
resolution: 64
surface: {texture_size: 32}
layers: [{name: grass, material: "builtin:grass"}, {name: snow, material: "builtin:snow", where: {height_m: {above: 99}}}]`,
});
const server = await serve(world);
server.script(`set wind-strength 0
raise 96 32 12 1
paint 96 32 16 snow
plant 96 32 24 -1
plant 96 96 24 -1
dig 64 ground 96 4
place 1 Oak 40 ground 100`);

function exported(target, ...options) {
  const folder = join(dirname(world), target);
  knoll(["export", world, "--to", target, "-o", folder, ...options]);
  return folder;
}

const scene = exported("gltf", "--max-plants", "200", "--tile-size", "65", "--spacing", "2");
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.kill()]));

async function validate(folder, name) {
  const { issues } = await validator.validateBytes(readFileSync(join(folder, name)), {
    externalResourceFunction: async (uri) => readFileSync(join(folder, uri)),
  });
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity < 2),
    [],
    name,
  );
}

test("the scene, the caves and the models pass gltf-validator with no warning", async () => {
  await validate(scene, "terrain.gltf");
  const engine = exported("unity", "--max-plants", "0");
  for (const name of ["caves.glb", ...readdirSync(join(engine, "models")).map((file) => `models/${file}`)]) {
    await validate(engine, name);
  }
});

test("three.js draws the paint, the sea and the plants where they are", async (context) => {
  const host = await serveFolders({
    "/export/": scene,
    "/three/": resolve("node_modules/three"),
    "/": resolve("tests/web/support"),
  });
  context.after(host.close);
  const page = await newPage(browser, { viewport: { width: side, height: side } });
  await page.goto(new URL("gltf_page.html", host.url).href);
  assert.ok((await page.evaluate(`draw(${side})`)) > 0);
  const picture = PNG.sync.read(await page.screenshot());
  const [snow, grass, sea] = [pixelAt(picture, 96, 32), pixelAt(picture, 96, 96), pixelAt(picture, 4, 64)];
  assert.ok(Math.min(...snow.slice(0, 3)) > 180, `${snow}`);
  assert.ok(grass[1] > grass[2] + 10, `${grass}`);
  assert.ok(sea[2] > sea[0] + 30, `${sea}`);
  assert.deepEqual(page.errors, []);
});

test("a site under any path shows the edits, with no server of ours", async (context) => {
  const host = await serveFolders({ "/some/where/": exported("web") });
  context.after(host.close);
  const page = await newPage(browser, { viewport: { width: 160, height: 120 } });
  const missing = [];
  page.on("response", (response) => response.ok() || missing.push(response.url()));
  page.on("websocket", (socket) => missing.push(socket.url()));
  const link = "camera=96,20,32,0,-89&time=0&ui=0&samples=1&shadows=0&clouds=0&pom=0&plants=0&pages=32";
  await page.goto(new URL(`some/where/?${link}`, host.url).href);
  await page.evaluate("knoll.settled()");
  const height = await page.evaluate("knoll.client.exports.groundHeight(96, 32)");
  assert.ok(Math.abs(height - server.height(96, 32)) < 0.01, `${height}`);
  const snow = pixelAt(PNG.sync.read(await page.screenshot()), 80, 60);
  assert.ok(snow[2] > 0.8 * snow[1], `${snow}`);
  assert.deepEqual([...missing, ...page.errors], []);
});

test("a site of a region leaves out far detail, and stretches coarser tiles there", async (context) => {
  const rough = (x) => x / 100 + (x % 2);
  const long = bakeWorld({
    columns: 2049,
    rows: 9,
    cell: 1,
    heightAt: rough,
    recipe: `resolution: 2048
plants: none
surface: {texture_size: 32}
layers: [{name: grass, material: "builtin:grass"}, {name: snow, material: "builtin:snow", where: {height_m: {above: 15}}}]`,
  });
  const site = (name, ...options) => {
    knoll(["export", long, "--to", "web", "-o", join(dirname(long), name), ...options]);
    return join(dirname(long), name);
  };
  const heightFiles = (folder) =>
    readdirSync(folder, { recursive: true }).flatMap((name) => name.match(/heights\/(.*)\.bin/)?.[1] ?? []);
  const part = site("part", "--region", "0,0,300,8");
  assert.deepEqual(heightFiles(part).sort(), ["0/0_0", "1/0_0", "2/0_0", "3/0_0"]);
  assert.deepEqual(heightFiles(site("coarse", "--spacing", "4")).sort(), ["2/0_0", "3/0_0"]);

  const host = await serveFolders({ "/": part });
  context.after(host.close);
  const page = await newPage(browser, { viewport: { width: 80, height: 60 } });
  const missing = [];
  page.on("response", (response) => response.ok() || missing.push(response.url()));
  const link = "camera=1901,22,4,0,-89&time=0&ui=0&samples=1&shadows=0&clouds=0&pom=0&pages=32";
  await page.goto(new URL(`?${link}`, host.url).href);
  await page.evaluate("knoll.settled()");
  const height = await page.evaluate("knoll.client.exports.groundHeight(1901, 4)");
  assert.ok(Math.abs(height - 19.01) < 0.01, `${height}`);
  const snow = pixelAt(PNG.sync.read(await page.screenshot()), 40, 30);
  assert.ok(snow[2] > 0.8 * snow[1], `${snow}`);
  assert.deepEqual([...missing, ...page.errors], []);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser, newPage } from "./support/browser.mjs";
import { openWorld } from "./support/headless.mjs";
import { rises, shareApart, travel } from "./support/lab.mjs";
import { serve } from "./support/served_world.mjs";
import { bakeWorld } from "./support/worlds.mjs";

// Level paving with dirt in it, and east of 40 m a wall of rock.
const world = bakeWorld({
  columns: 33,
  rows: 33,
  cell: 2,
  heightAt: (x) => Math.min(Math.max(x - 40, 0) * 3, 30),
  recipe: `resolution: 64
plants: none
surface: {texture_size: 64}
layers:
  - {name: paving, size_m: 1.25, relief_m: 0.1}
  - {name: dirt, where: {strength: 0.3}}
  - {name: rock, where: {slope_deg: {above: 45}}}`,
});
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

test("in the lab, the march finds what the displaced mesh shows", async () => {
  // A repeat of 64 texels in 1.25 m gives the mesh a vertex a texel. It fills this view.
  const link = "samples=1&layer=paving&camera=0,1,0.9,0,-58";
  const lab = await openWorld(world, { width: 128, height: 128, isLab: true, link });
  const mesh = await travel(lab, "solo=mesh");
  const wrong = async (settings) => shareApart(await travel(lab, settings), mesh, 0.5);

  assert.ok((await wrong("solo=flat")) > 0.3);
  assert.ok((await wrong("solo=single")) > 0.05);
  const marched = await wrong("solo=marched");
  assert.ok(marched < 0.03, `${marched} of the pixels are half a texel from the mesh`);
  assert.ok((await wrong("steps=3&secant=0")) > 0.2);

  // Leaping past empty space misses nothing that even steps find.
  const truth = await travel(lab, "camera=0,0.4,0,30,-35&secant=1&march=even&steps=512");
  assert.ok(shareApart(await travel(lab, "march=bounded&steps=512"), truth, 0.25) < 0.003);
  assert.ok((await travel(lab, "camera=0,3,0,0,-60&fade=2")).every((texels) => texels === 0));
});

test("on the terrain, relief is centred, reaches cliffs, and ends exactly at the fade", async () => {
  const [width, height] = [96, 64];
  const link = "time=0&samples=1&shadows=0&camera=20,0.7,32,0,-75";
  const viewer = await openWorld(world, { width, height, link });
  const level = await rises(viewer, "");
  assert.ok(Math.max(...level) - Math.min(...level) > 0.03);
  assert.ok(Math.abs(mean(level)) < 0.012, `the ground moved by ${mean(level)} m`);
  assert.ok(shareApart(level, await rises(viewer, "march=even&steps=256"), 0.004) < 0.02);

  const wall = await rises(viewer, "march=bounded&steps=72&camera=42,15,32,90,-10");
  assert.ok(Math.max(...wall) - Math.min(...wall) > 0.08);

  const picture = async (settings) => {
    viewer.view(settings);
    await viewer.client.settled();
    return (await viewer.picture()).data;
  };
  const deep = await picture("camera=20,0.7,32,0,-20&fade=3");
  const flat = await picture("pom=0");
  // Rows above 24 are more than 3 m away. The picture's sharpening reaches one row further.
  const far = 22 * width * 4;
  assert.deepEqual(deep.subarray(0, far), flat.subarray(0, far));
  assert.ok(shareApart(deep.subarray(far), flat.subarray(far), 2) > 0.1);
});

test("the lab's controls change the picture and the recipe lines, and build no pipeline", async (context) => {
  const [browser, server] = await Promise.all([launchBrowser(), serve(world)]);
  context.after(() => Promise.all([browser.close(), server.kill()]));
  const page = await newPage(browser, { viewport: { width: 480, height: 240 } });
  await page.goto(new URL("lab?samples=1", server.url).href);
  const picture = async () => {
    await page.evaluate(() => knoll.settled());
    return page.screenshot({ clip: { x: 0, y: 0, width: 210, height: 180 } });
  };
  let last = await picture();
  const pipelines = await page.evaluate(() => knoll.stats().pipelines);

  const steps = [
    () => page.getByRole("button", { name: "Close" }).click(),
    () => page.getByLabel("Amplitude").fill("0.2"),
    () => page.getByLabel("Steps").fill("4"),
    () => page.getByLabel("Secant").uncheck(),
    () => page.locator("[name=march]").selectOption("even"),
    () => page.getByLabel("Fade").fill("4"),
    () => page.getByLabel("Error").check(),
  ];
  for (const step of steps) {
    await step();
    const next = await picture();
    assert.ok(!next.equals(last), `nothing changed after ${step}`);
    last = next;
  }
  assert.equal(
    await page.textContent("#recipe"),
    '  - name: "paving"\n    size_m: 1.25\n    relief_m: 0.2\n',
  );
  await page.locator("[name=layer]").selectOption("rock");
  await picture();
  assert.match(await page.textContent("#recipe"), /"rock"\n {4}size_m: 8\n/);
  assert.equal(await page.evaluate(() => knoll.stats().pipelines), pipelines);
  assert.deepEqual(page.errors, []);
});

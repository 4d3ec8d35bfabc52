// The viewer's page and its controls, in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, newPage } from "./support/browser.mjs";
import { brightnessAt, difference, pixelAt } from "./support/pictures.mjs";
import { serve } from "./support/served_world.mjs";
import { bakeWorld } from "./support/worlds.mjs";

const layerName = "it's & $grass";
const world = bakeWorld({
  columns: 33,
  rows: 33,
  cell: 16,
  heightAt: (x) => 100 + x / 16,
  recipe: `plants: none\nresolution: 64\nsurface: {texture_size: 32}\nlayers: [{name: "${layerName}", material: "builtin:grass"}]`,
});
const server = await serve(world);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.kill()]));

const [width, height] = [160, 120];
const start = "camera=256,160,400,0,-10";
const page = await newPage(browser, { viewport: { width, height }, hasTouch: true });
await page.goto(
  new URL(`?${start}&time=0&ui=0&samples=1&shadows=0&clouds=0&pages=32&hour=x`, server.url).href,
);

const screenshot = async () => {
  await page.evaluate("knoll.settled()");
  return PNG.sync.read(await page.screenshot());
};
const camera = () => page.evaluate("knoll.client.camera");
const view = (link) => page.evaluate((parameters) => knoll.view(parameters), link);
const until = (condition) => page.waitForFunction(`(([x, y, z]) => ${condition})(knoll.client.camera)`);

async function drag(dx, dy) {
  await page.mouse.move(20, 60);
  await page.mouse.down();
  await page.mouse.move(20 + dx, 60 + dy);
  await page.mouse.up();
}

test("a link shows sky over grass", async () => {
  const picture = await screenshot();
  const [sky, ground] = [pixelAt(picture, 80, 5), pixelAt(picture, 80, 110)];
  assert.ok(sky[2] > sky[0] + 30, `${sky}`);
  assert.ok(ground[1] > ground[2] + 20, `${ground}`);
  assert.deepEqual(await camera(), [256, 160, 400, 0, -10]);
  assert.equal(await page.isVisible("#panels"), false);
  const stats = await page.evaluate("knoll.stats()");
  assert.ok(stats.pipelines > 0 && stats.gpuBytes > 0 && stats.instances > 0);
});

test("the mouse turns the camera, and keys and the wheel move it", async () => {
  await drag(height / 2, 0);
  assert.ok(Math.abs((await camera())[3] - 55) < 0.01);
  await view(start);
  await page.keyboard.down("w");
  await until("z < 395");
  await page.keyboard.up("w");
  assert.equal((await camera())[0], 256);
  await view(start);
  await page.mouse.move(150, 110);
  await page.mouse.wheel(0, -200);
  await until("x > 260 && y < 158");
});

test("orbiting keeps its distance, and walking its height", async () => {
  await view("camera=256,216,356,0,-45&mode=orbit");
  await drag(height / 2, 0);
  const [x, y, z] = await camera();
  assert.ok(Math.abs(Math.hypot(x - 256, z - 256) - 100) < 0.1 && Math.abs(y - 216) < 0.1 && x < 200);
  await view("camera=160,500,256,0,60&mode=walk");
  await until("Math.abs(y - 111.7) < 0.01");
});

test("one finger turns the camera, and a pinch moves it", async () => {
  await view(`${start}&mode=fly`);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...xs) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 100, id })) });
  await touch("touchStart", 20);
  await touch("touchMove", 80);
  await touch("touchEnd");
  await page.waitForFunction("Math.abs(knoll.client.camera[3] - 55) < 0.01");
  await view(start);
  await touch("touchStart", 60, 100);
  await touch("touchMove", 30, 130);
  await touch("touchEnd");
  await until("z < 390");
});

test("the panels change the time of day, and list layers as text", async () => {
  await view(start);
  const day = await screenshot();
  await page.locator("[name=hour]").evaluate((slider) => {
    slider.value = "19.5";
    slider.dispatchEvent(new Event("input"));
  });
  assert.ok(brightnessAt(await screenshot(), 80, 110) < 0.6 * brightnessAt(day, 80, 110));
  assert.ok((await page.locator("[name=debug] option").allTextContents()).includes(layerName));
  assert.deepEqual(page.errors, []);
});

test("a lost device and a resize recover without a reload", async () => {
  await view(`${start}&hour=12`);
  const before = await screenshot();
  const holdings = () => page.evaluate("[knoll.stats().pipelines, knoll.stats().gpuBytes]");
  const held = await holdings();
  await page.setViewportSize({ width: 90, height: 200 });
  await page.waitForFunction("document.getElementById('view').height === 200");
  await page.evaluate("knoll.client.gpu.device.destroy(), knoll.client.gpu.device.lost.then(() => {})");
  await page.setViewportSize({ width, height });
  await page.waitForFunction(`document.getElementById('view').height === ${height}`);
  assert.ok(difference(await screenshot(), before) < 0.5);
  assert.deepEqual(await holdings(), held);
  assert.deepEqual(page.errors, []);
});

test("a browser without WebGPU gets an explanation", async () => {
  await page.addInitScript("delete Navigator.prototype.gpu");
  await page.reload();
  assert.match(
    await page.locator("#notice:visible").textContent(),
    /WebGPU, which this browser does not offer/,
  );
  await assert.rejects(page.evaluate("knoll.settled()"), /WebGPU/);
});

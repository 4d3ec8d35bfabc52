// Two people in Chromium sculpt one hill, over TLS and with links, through a reload and a restart.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, newPage, skipShaders, stopDrawing } from "./support/browser.mjs";
import { difference, pixelAt } from "./support/pictures.mjs";
import { serve } from "./support/served_world.mjs";
import { bakeMeadow } from "./support/worlds.mjs";

const world = bakeMeadow();
const [certificate, key] = [`${world}.pem`, `${world}.key`];
const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
execFileSync("openssl", [...request, "-out", certificate, "-keyout", key], { stdio: "pipe" });
const probe = await serve(world);
await probe.kill();
const home = `https://127.0.0.1:${probe.url.port}/`;
let server = await serve(world, probe.url.port, ["--url", home, "--certificate", certificate, "--key", key]);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.kill()]));

// The panels have room, while the picture is only 64 by 48.
const [width, height] = [960, 720];
const view = "camera=128,86,128,0,-90&time=0&samples=1&shadows=0&clouds=0&pom=0&pages=32";

async function join(role, { draws }) {
  const page = await newPage(browser, {
    viewport: { width, height },
    deviceScaleFactor: 1 / 15,
    ignoreHTTPSErrors: true,
  });
  page.on("dialog", (dialog) => dialog.accept());
  await (draws ? skipShaders(page, ["bound", "find_parallax"]) : stopDrawing(page)); // parallax is off
  await page.request.get(server.links[role]);
  await page.goto(`${home}?${view}`);
  await settled(page);
  return page;
}

const settled = (page) => page.evaluate("knoll.settled()");
const hill = (page) => page.evaluate("knoll.client.exports.groundHeight(128, 128)");
const says = (page, text) => page.locator("#saved", { hasText: text }).waitFor();
const hasHill = (page, metres) =>
  page.waitForFunction(`Math.abs(knoll.client.exports.groundHeight(128, 128) - ${metres}) < 0.002`);

async function picture(page) {
  await settled(page);
  return PNG.sync.read(await page.screenshot({ style: ".ui, #editor { display: none }" }));
}

async function take(page, tool, options) {
  await page.getByRole("button", { name: tool, exact: true }).click();
  await page.evaluate(
    (all) => Object.entries(all).map(([name, value]) => knoll.editor.setOption(name, value)),
    options,
  );
}

const dab = (page) => page.mouse.click(width / 2, height / 2);

const [ann, bob] = [await join("admin", { draws: false }), await join("edit", { draws: true })];
let peak;

test("a name is shown to others as text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  await bob.getByLabel("Your name").fill(name);
  await ann.locator("#people bdi", { hasText: name }).waitFor();
  assert.equal(await ann.locator("#people img").count(), 0);
  assert.deepEqual([await ann.isVisible("text=History"), await bob.isVisible("text=History")], [true, false]);
});

test("two pages raise one hill, and agree", async () => {
  await take(ann, "Flatten", { radius: 12, strength: 1, fixesHeight: 1, height: 60 });
  await dab(ann);
  await hasHill(bob, 60);
  await take(bob, "Raise", { radius: 8, strength: 1 });
  await dab(bob);
  await says(bob, "Saved");
  await settled(bob);
  peak = await hill(bob);
  assert.ok(peak > 60.6, `${peak}`);
  await hasHill(ann, peak);
});

test("its flanks turn to rock, and a reload shows the very same", async () => {
  const sculpted = await picture(bob);
  const greenness = ([red, green, blue]) => green / (red + green + blue);
  assert.ok(greenness(pixelAt(sculpted, 4, 24)) > 0.4);
  assert.ok(greenness(pixelAt(sculpted, 43, 24)) < 0.36);
  await bob.reload();
  assert.ok(difference(await picture(bob), sculpted) < 0.5);
  assert.match(await bob.getByLabel("Your name").inputValue(), /^<img/);
  await stopDrawing(bob);
});

test("a stroke from before the reload can be undone and redone", async () => {
  await bob.keyboard.press("Control+z");
  await hasHill(ann, 60);
  await bob.keyboard.press("Control+y");
  await hasHill(ann, peak);
});

test("a stroke made while the server is down arrives after its restart, and can be undone", async () => {
  await server.kill();
  await says(ann, "Offline");
  await take(ann, "Flatten", { height: 40 });
  await dab(ann);
  await says(ann, "waiting");
  server = await server.again();
  await says(ann, "Saved");
  await hasHill(bob, 40);
  await ann.keyboard.press("Control+z");
  await hasHill(bob, peak);
});

test("two fingers that land one after the other move the camera, and edit nothing", async () => {
  const session = await ann.context().newCDPSession(ann);
  const touch = (type, ...xs) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: xs.map((x, id) => ({ x, y: height / 2, id })),
    });
  await Promise.all([touch("touchStart", 480), touch("touchStart", 480, 520)]);
  await touch("touchMove", 470, 530);
  await touch("touchEnd");
  await ann.waitForFunction("knoll.client.camera[1] < 85");
  assert.equal(await hill(ann), peak);
  await ann.evaluate((link) => knoll.view(link), view);
});

test("an admin takes back one person's work, and restores a checkpoint", async () => {
  await ann.getByText("History").click();
  await ann.getByLabel("The checkpoint's name").fill('the "peak"');
  await ann.getByRole("button", { name: "Checkpoint" }).click();
  await ann.getByText("The checkpoint is saved.").waitFor();
  const choose = async (label, text) => {
    const menu = ann.getByLabel(label);
    await menu.selectOption(await menu.locator("option", { hasText: text }).getAttribute("value"));
  };
  await choose("Changes by", "<img");
  await ann.getByRole("button", { name: "Take back" }).click();
  await hasHill(bob, 60);
  await ann.getByText("Taken back.").waitFor();
  await choose("Go back to", "peak");
  await ann.getByRole("button", { name: "Restore" }).click();
  await hasHill(bob, peak);
});

test("a view link leaves the address bar, and shows the edits with no tools", async () => {
  await bob.setViewportSize({ width: 240, height: 180 });
  await bob.goto(server.links.view);
  assert.equal(bob.url(), home);
  await says(bob, "View only");
  await hasHill(bob, peak);
  assert.equal(await bob.isVisible("#tools"), false);
});

test("revoking a link shuts out whoever came by it, and tells them", async () => {
  await ann.getByText("Links", { exact: true }).click();
  await ann.locator(".row", { hasText: "(view)" }).getByRole("button", { name: "Revoke" }).click();
  await says(bob, "Disconnected");
  assert.match(await bob.locator(".message[role=alert]").textContent(), /link/);
  assert.deepEqual([...ann.errors, ...bob.errors], []);
});

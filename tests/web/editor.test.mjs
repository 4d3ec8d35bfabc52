// The tools, under Node and against the real server. Dawn's null adapter draws nothing, so this is quick.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { create } from "webgpu";
import { openEditor, rightButton } from "./support/editing.mjs";
import { writeModels } from "./support/garden.mjs";
import { openWorld } from "./support/headless.mjs";
import { knoll, serve } from "./support/served_world.mjs";
import { bakeMeadow, meadowHeight, scratchFolder } from "./support/worlds.mjs";

const gpu = create(["backend=null"]);
const world = bakeMeadow(writeModels(scratchFolder()));
let server = await serve(world);
const link = "camera=128,146,128,0,-90&time=0&samples=1&plants=0";
const open = (options) => openEditor(server, { gpu, width: 64, height: 64, link, ...options });
const [ann, bob] = [await open(), await open()];

const pictureHeightPerM = 2 * Math.tan((27.5 * Math.PI) / 180);
const middle = [0.5, 0.5];
const near = (actual, expected, slack = 0.002) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not ${expected}`);
const ask = async (question) => (await ann.editor.ask(question)).join("\n");
const shapes = (user, style) => user.editor.sketch().filter((shape) => shape.style === style);

/** Looks straight down, so that the middle of the picture is this place. */
async function over(x, z, user = ann) {
  user.view(`camera=${x},146,${z},0,-90`);
  await user.client.settled();
}

/** Once the edits are saved, and both users and the server have this height. */
async function allHave(x, z, height) {
  await ann.client.settled();
  near(server.height(x, z), height);
  await bob.until(() => Math.abs(bob.height(x, z) - height) <= 0.002);
  near(ann.height(x, z), height);
}

test("a dab shows in the next frame, and then everywhere", async () => {
  await over(40, 40);
  ann.take("raise", { radius: 10, strength: 1 });
  ann.drag([middle]);
  assert.equal(ann.editor.report.unsaved, 1);
  await once(ann.client, "frame");
  near(ann.height(40, 40), meadowHeight(40) + 0.8);
  await allHave(40, 40, meadowHeight(40) + 0.8);
  near(ann.height(52, 40), meadowHeight(40));
});

test("undo takes back a whole stroke, and leaves another's later one", async () => {
  await Promise.all([over(80, 40), over(80, 40, bob)]);
  ann.take("lower", { radius: 5, strength: 1 });
  ann.drag([[0.4, 0.5], middle, [0.6, 0.5]]);
  await ann.client.settled();
  const dug = server.height(80, 40);
  assert.ok(dug < meadowHeight(40) - 1);
  bob.take("raise", { radius: 10, strength: 1 });
  bob.drag([middle]);
  await bob.client.settled();
  ann.editor.command("undo");
  await allHave(80, 40, meadowHeight(40) + 0.8);
  near(ann.height(91, 40), meadowHeight(40));
  ann.editor.command("redo");
  await allHave(80, 40, dug + 0.8);
});

test("a held brush keeps working where it is", async () => {
  await over(128, 40);
  ann.take("raise", { radius: 8, strength: 1 });
  ann.press(middle);
  await ann.until(() => ann.height(128, 40) > meadowHeight(40) + 2);
  ann.release(middle);
  await allHave(128, 40, ann.height(128, 40));
  const peak = ann.height(128, 40);
  ann.take("smooth", { radius: 24 });
  ann.drag([middle]);
  assert.ok(ann.height(128, 40) < peak - 0.5);
});

test("flatten picks a height without editing, and levels to it", async () => {
  await over(200, 200);
  const { undoable } = ann.editor.report;
  ann.take("flatten", { radius: 8, strength: 1, isPicking: 1 });
  ann.drag([middle]);
  await over(200, 40);
  assert.equal(ann.editor.report.undoable, undoable);
  ann.drag([middle]);
  await allHave(200, 40, meadowHeight(200));
});

test("paint and plants reach the server, and paint can go back to the rules", async () => {
  await over(40, 100);
  ann.take("paint", { radius: 4, strength: 1, layer: 2 });
  ann.drag([middle]);
  ann.take("clear", { radius: 4, strength: 1 });
  ann.drag([middle]);
  await ann.client.settled();
  assert.match(await ask("layers 40 100"), /&amp; snow's/);
  assert.equal(Number(await ask("density 40 100")), -1);
  ann.take("paint", { layer: -1 });
  ann.drag([middle]);
  await ann.client.settled();
  assert.doesNotMatch(await ask("layers 40 100"), /snow/);
});

test("digging goes on from the bottom of the hole, and rock can be added", async () => {
  await over(100, 100);
  const isRock = async (rise) => Number(await ask(`rock 100 ${meadowHeight(100) + rise} 100`)) < 0;
  assert.equal(await isRock(-4), true);
  ann.take("dig", { radius: 3, strength: 1 });
  for (const _ of [1, 2]) {
    ann.drag([middle]);
    await ann.client.settled();
  }
  assert.deepEqual([await isRock(-4), await isRock(-7)], [false, true]);
  ann.take("fill");
  ann.drag([middle]);
  await ann.client.settled();
  assert.equal(await isRock(-4), true);
});

test("a road is laid, bent, regraded and removed by its points", async () => {
  await over(128, 170);
  const [west, east, bend] = [
    [0.2, 0.5],
    [0.8, 0.5],
    [0.5, 0.8],
  ];
  ann.take("road", { roadLayer: 1 });
  ann.drag([west]);
  ann.drag([east]);
  await allHave(128, 172, meadowHeight(170));
  assert.match(await ask("layers 128 170"), /rock/);

  ann.drag([middle, bend]);
  await allHave(128, 172, meadowHeight(172));
  assert.equal(shapes(ann, "handle").length + shapes(ann, "litHandle").length, 3);
  const z = 170 + 0.3 * 102.4 * pictureHeightPerM;
  ann.editor.setOption("height", 60);
  ann.editor.command("apply");
  await ann.client.settled();
  near(server.height(128, z), 60, 0.1);

  ann.editor.command("undo");
  await ann.client.settled();
  ann.drag([bend], rightButton);
  await allHave(128, 172, meadowHeight(170));
  ann.editor.command("remove");
  await allHave(128, 172, meadowHeight(172));
  assert.equal(await ask("roads"), "");
});

async function takeProps(user) {
  await over(200, 100, user);
  user.take("prop");
  await user.until(({ models }) => models.length > 0);
}

async function click(user, place, button) {
  user.drag([place], button);
  await user.client.settled();
}

test("a prop is placed, moved in one stroke, turned, scaled and removed", async () => {
  await takeProps(ann);
  await click(ann, middle);
  const placed = await ask("props");
  assert.match(placed, new RegExp(` 200.000 46.875 100.000 .* ${ann.editor.report.models[0]}$`));
  ann.press(middle);
  ann.hover([0.6, 0.5]);
  await once(ann.client, "frame");
  ann.release([0.7, 0.5]);
  await ann.client.settled();
  near(Number((await ask("props")).split(" ")[1]), 200 + 0.2 * 99.1 * pictureHeightPerM, 0.1);
  ann.editor.command("undo");
  await ann.client.settled();
  assert.equal(await ask("props"), placed);

  ann.editor.setOption("yaw", 90);
  ann.editor.setOption("scale", 2);
  ann.editor.command("apply");
  await ann.client.settled();
  assert.match(await ask("props"), / 90.000 2.000/);
  await click(ann, middle, rightButton);
  assert.equal(await ask("props"), "");
});

test("a lock stops others, and a second tab is the same person", async () => {
  await click(ann, middle);
  await click(ann, middle);
  ann.editor.command("lock");
  await ann.client.settled();
  await takeProps(bob);
  await click(bob, middle, rightButton);
  assert.match(bob.notices.at(-1), /locked/);
  bob.take("look");

  const annAgain = await open({ kept: ann.kept });
  await takeProps(annAgain);
  await click(annAgain, middle);
  assert.equal(annAgain.editor.report.isLocked, true);
  const who = async (user) => String(await user.editor.ask("whoami"));
  assert.equal(await who(annAgain), await who(ann));
  assert.notEqual(await who(bob), await who(ann));
  annAgain.editor.command("unlock");
  annAgain.editor.command("remove");
  await annAgain.client.settled();
  annAgain.take("look");
  assert.equal(await ask("props"), "");
});

test("with a tool in hand the right button turns the camera, and edits nothing", async () => {
  await over(128, 128);
  const { undoable } = ann.editor.report;
  ann.take("raise");
  ann.drag([middle, [0.7, 0.4]], rightButton);
  await ann.client.settled();
  assert.ok(ann.client.camera[3] > 10);
  assert.equal(ann.editor.report.undoable, undoable);
});

test("a walker stands on ground that another raises", async () => {
  bob.view("camera=220,0,120,0,0&mode=walk");
  await over(220, 120);
  ann.take("raise", { radius: 10, strength: 1 });
  ann.drag([middle]);
  await bob.until(() => Math.abs(bob.client.camera[1] - (meadowHeight(120) + 0.8 + 1.7)) < 0.002);
  bob.view("mode=fly");
});

test("others show by name, with their brush", async () => {
  const name = `<b>"Ann"\\ 安`;
  assert.equal(ann.editor.rename("x".repeat(64)), false);
  assert.equal(ann.editor.rename(name), true);
  await over(128, 128);
  bob.view("camera=128,146,400,0,-10");
  ann.take("smooth");
  ann.hover(middle);
  await bob.until(({ visitors }) => visitors.some((other) => other.name === name && other.tool === "smooth"));
  await bob.until(() => shapes(bob, "tag").length > 0);
  assert.equal(shapes(bob, "tag")[0].label, name);
  assert.ok(shapes(bob, "avatar").some(({ label }) => label === name));
});

test("edits made while the server is down are applied once when it is back", async () => {
  await over(40, 220);
  await server.kill();
  await ann.until(({ connection }) => connection === "offline");
  ann.take("raise", { radius: 10, strength: 1 });
  ann.drag([middle]);
  ann.drag([middle]);
  await ann.client.settled();
  near(ann.height(40, 220), meadowHeight(220) + 1.6);
  assert.equal(ann.editor.report.unsaved, 2);
  server = await server.again();
  await ann.until(({ unsaved }) => unsaved === 0);
  await allHave(40, 220, meadowHeight(220) + 1.6);
});

test("an undo with nothing to undo is explained", async () => {
  const newcomer = await open();
  newcomer.editor.command("undo");
  await newcomer.client.settled();
  assert.deepEqual(newcomer.notices, ["there is nothing to undo or redo"]);
});

async function openExport(tamper) {
  const viewer = await openWorld(`${world}-site/world`, { gpu, width: 64, height: 64, link, tamper });
  viewer.client.exports.showStill();
  return viewer;
}

test("a static export shows the edits", async () => {
  knoll(["export", world, "--to", "web", "-o", `${world}-site`]);
  const { client, reports } = await openExport();
  await client.settled();
  near(client.exports.groundHeight(40, 220), meadowHeight(220) + 1.6);
  near(client.exports.groundHeight(200, 40), meadowHeight(200));
  assert.deepEqual(reports, []);
});

test("a static export whose edits are cut short says so", async () => {
  const { client, reports } = await openExport((path, bytes) =>
    path.endsWith("edits.bin") ? bytes.subarray(0, -1) : bytes,
  );
  client.wake();
  while (reports.length === 0) await once(client, "frame");
  assert.match(reports[0], /edits.bin is damaged/);
});

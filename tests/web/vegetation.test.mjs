// What the client scatters and uploads, and the room's wind. Nothing is drawn: Dawn's null backend only
// checks the commands.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { create } from "webgpu";
import { openEditor } from "./support/editing.mjs";
import { placePlants, previewGroup } from "./support/plants.mjs";
import { serve } from "./support/served_world.mjs";
import { watchUploads } from "./support/uploads.mjs";
import { bakeMeadow, meadowHeight } from "./support/worlds.mjs";

const gpu = create(["backend=null"]);
const server = await serve(bakeMeadow("builtin"));
const link = "camera=128,48,128,0,-10&time=0&samples=1&plants=0.25";
const open = (more = "") => openEditor(server, { gpu, width: 64, height: 64, link: link + more });

const uploads = watchUploads(["pooled_plants", "listed_pages", "plants"]);
const { copyOf } = uploads;
const ann = await open();

/** How far Ann sees grass. plant_uniforms has five views before the reaches. */
const reachM = () => new Float32Array(copyOf(ann, "plants"))[(5 * 176) / 4];

/** The feet of the plants that the GPU holds within a distance of a place, in order. */
async function plantsNear(user, [x, z], radiusM) {
  await user.client.settled();
  const floats = new Float32Array(copyOf(user, "pooled_plants"));
  const pages = new Uint32Array(copyOf(user, "listed_pages"));
  const feet = [];
  for (let page = 0; feet.length < user.client.stats().plants; page++) {
    const [first, count] = pages.subarray(4 * page);
    for (let plant = first; plant < first + count; plant++)
      feet.push([...floats.subarray(8 * plant, 8 * plant + 3)]);
  }
  return feet.filter((foot) => Math.hypot(foot[0] - x, foot[2] - z) < radiusM).sort();
}

async function until({ client }, holds) {
  while (!(await holds())) await Promise.race([once(client, "frame"), client.running]);
}

test("plants stand on the ground, and follow sculpting and the plant brush, alike for every peer", async () => {
  const place = [120, 110];
  const before = await plantsNear(ann, place, 2);
  assert.ok(before.length > 10);
  for (const [, y, z] of before) assert.ok(Math.abs(y - meadowHeight(z)) < 0.05);

  server.script(`raise ${place.join(" ")} 30 2`);
  await until(ann, () => ann.height(...place) > meadowHeight(place[1]) + 1.9);
  const raised = await plantsNear(ann, place, 2);
  assert.ok(raised.length > 10);
  for (const [x, y, z] of raised) assert.ok(Math.abs(y - ann.height(x, z)) < 0.05);

  server.script(`plant ${place.join(" ")} 12 -1`);
  await until(ann, async () => (await plantsNear(ann, place, 2)).length === 0);
  const bob = await open();
  assert.deepEqual(await plantsNear(bob, place, 15), await plantsNear(ann, place, 15));
});

test("the far forests follow the plant brush, and elsewhere stay as they were baked", async () => {
  const canopies = [];
  const bob = await open();
  const { gpu: binding, heap } = bob.client;
  const write = binding.writeTexture.bind(binding);
  binding.writeTexture = (handle, ...area) => {
    const [width, height, texels] = area.slice(-3);
    if (handle === binding.resources.named("canopy_map").handle) {
      canopies.push(heap.bytes(texels, 4 * width * height).slice());
    }
    write(handle, ...area);
  };
  await bob.client.settled();
  const coverAt = (texels, x, z) => texels[4 * (16 * (z >> 4) + (x >> 4)) + 3];
  server.script("plant 72 72 40 1\nplant 184 72 40 -1");
  await until(bob, () => coverAt(canopies.at(-1), 72, 72) > 100 && coverAt(canopies.at(-1), 184, 72) === 0);
  const [baked, edited] = [canopies[0], canopies.at(-1)];
  assert.ok(coverAt(baked, 72, 72) < 100 || coverAt(baked, 184, 72) > 0);
  const south = 4 * 16 * 12;
  assert.deepEqual(edited.subarray(south), baked.subarray(south));
});

test("a graphics card without BC gets decoded textures, and one that cannot draw plants says so", async () => {
  const withoutFeatures = ["texture-compression-bc", "indirect-first-instance"];
  const { client, reports } = await openEditor(server, { gpu, width: 64, height: 64, link, withoutFeatures });
  // On what it knows for a software adapter, the client would decode the materials in any case.
  client.exports.start(false);
  await client.settled();
  for (const name of ["material_colours", "material_surfaces", "plant_maps"]) {
    assert.match(client.gpu.resources.named(name).texture.format, /^rgba8/);
  }
  assert.match(reports.join(), /Plants cannot be drawn.*indirect-first-instance/);
  assert.deepEqual(ann.reports, []);
});

test("a frame costs the same calls and uploads with any number of plants", async () => {
  const cost = async (count) => {
    const position = (index) => [100 + (index % 500) / 10, 46, 100 + index / 5000];
    placePlants(
      ann,
      Array.from({ length: count }, (_, index) => ({ model: "Grass_Short", position: position(index) })),
    );
    await ann.client.settled();
    let draws = 0;
    const { drawIndexedIndirect } = GPURenderPassEncoder.prototype;
    GPURenderPassEncoder.prototype.drawIndexedIndirect = () => draws++;
    uploads.bytes = 0;
    ann.client.redraw();
    await once(ann.client, "frame");
    GPURenderPassEncoder.prototype.drawIndexedIndirect = drawIndexedIndirect;
    return { draws, bytes: uploads.bytes };
  };
  const few = await cost(10);
  assert.ok(few.draws > 0);
  assert.deepEqual(await cost(200_000), few);
  await cost(0);
});

test("when the buffer is full, props stay and the nearest ground keeps its plants", async () => {
  const near = await plantsNear(ann, [128, 128], 10);
  const props = Array(524_000).fill({ model: "Grass_Short", position: [0, 0, 0] });
  placePlants(ann, props);
  placePlants(ann, props.slice(0, 470_000), previewGroup);
  ann.view("plants=1");
  assert.deepEqual(await plantsNear(ann, [128, 128], 10), near);
  assert.ok(ann.client.stats().plants > 1_000_000);
  assert.ok(reachM() < 100);
  for (const group of [undefined, previewGroup]) placePlants(ann, [], group);
  await ann.client.settled();
  assert.equal(reachM(), 160);
});

test("with the clock running, plants grow outwards instead of appearing at once", async () => {
  ann.view("plants=0");
  await ann.client.settled();
  ann.view("time=running&plants=0.25");
  const reaches = [0];
  await until(ann, () => reaches.push(reachM()) && reachM() === 40);
  assert.ok(
    new Set(reaches).size > 3 && reaches.every((reach, at) => reach >= (reaches[at - 1] ?? 0)),
    `${reaches}`,
  );
  ann.view(link);
});

test("the wind's controls are the room's, and a link's are not", async () => {
  const share = (name, value) => {
    ann.client.heap.lend(name, (at) => ann.client.exports.shareWind(at, value));
    ann.client.wake();
  };
  const bob = await open();
  share("wind", 2.5);
  server.script("set wind-direction 45\nset wind-gusts 0.25\nset gust-speed 7");
  const windOf = ({ client }) => ["wind", "wind_from", "gusts", "gust_speed"].map((name) => client.get(name));
  await until(bob, () => `${windOf(bob)}` === "2.5,45,0.25,7");

  const linked = await open("&wind=0.5");
  await linked.client.settled();
  assert.deepEqual(windOf(linked), [0.5, 45, 0.25, 7]);
  assert.equal(bob.client.get("wind"), 2.5);
  share("wind", 2);
  await until(linked, () => linked.client.get("wind") === 2);
});

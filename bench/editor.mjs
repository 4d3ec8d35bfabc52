// Times the editor on a world that may be scribbled on, at 1080p, and prints rows of the table.
//
//   node bench/editor.mjs WORLD X Z [WIDTHxHEIGHT]
import { once } from "node:events";
import { openEditor } from "../tests/web/support/editing.mjs";
import { brightnessAt } from "../tests/web/support/pictures.mjs";
import { serve } from "../tests/web/support/served_world.mjs";
import { goTo, median } from "../tests/web/support/viewing.mjs";

const frameMs = 1000 / 60;
const dabs = 40;
const [world, x, z, size = "1920x1080"] = process.argv.slice(2);
const [width, height] = size.split("x").map(Number);
const user = await openEditor(await serve(world), { width, height, frameMs, link: "time=0" });
const { client, editor } = user;

const row = (work, ours, result, target, isMet) =>
  console.log(`| ${work} | ${ours} | none | ${result} | ${target} | ${isMet ? "yes" : "NO"} |`);

/** On fresh ground each time, with the brush about a fifth of the picture high. */
let visits = 0;
async function visit(tool, options) {
  client.freeze(0);
  user.take(tool, options);
  await goTo(user, `camera=${Number(x) + 1500 * visits++},+${6 * options.radius + 2},${z},0,-35`);
  user.hover([0.5, 0.5]);
  await client.settled();
}

async function framesUntilPaintShows() {
  user.view("plants=0");
  await visit("paint", { radius: 8, strength: 1, layer: editor.report.layers.indexOf("snow") });
  const middle = async () => brightnessAt(await user.picture(), width / 2, height / 2);
  const before = await middle();
  user.drag([[0.5, 0.5]]);
  const pictures = [];
  const keep = () => pictures.length < 8 && pictures.push(middle());
  client.addEventListener("frame", keep);
  await client.settled();
  client.removeEventListener("frame", keep);
  const after = await middle();
  if (after < before + 30) return Number.NaN;
  const halfway = (before + after) / 2;
  return 1 + (await Promise.all(pictures)).findIndex((brightness) => brightness > halfway);
}

async function timeStroke(tool, radius) {
  await visit(tool, { radius, strength: 0.6 });
  client.freeze(Number.NaN);
  const times = [];
  for (let i = 0; i < dabs; i++) {
    const startMs = performance.now();
    user.drag([[0.4 + (0.2 * i) / dabs, 0.5]]);
    const inputMs = performance.now() - startMs;
    await once(client, "frame");
    times.push(inputMs + client.stats().cpuMs);
  }
  const endMs = performance.now();
  client.freeze(0);
  await client.settled();
  const result = `${Math.max(...times).toFixed(1)} ms at worst; settled ${((performance.now() - endMs) / 1000).toFixed(1)} s later`;
  const work = `${tool}, radius ${radius} m: CPU time of a dab and its frame`;
  row(work, `${median(times).toFixed(1)} ms`, result, "a frame", median(times) < frameMs);
}

await client.settled();
const frames = await framesUntilPaintShows();
row("Frames until a first dab shows", frames, "", 1, frames === 1);
user.view("plants=1");
for (const radius of [2, 8, 32, 128, 512]) await timeStroke("raise", radius);
for (const tool of ["flatten", "paint"]) await timeStroke(tool, 8);
process.exit();

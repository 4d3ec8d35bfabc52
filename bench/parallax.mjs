// Our march beside the usual one: 64 steps, no early exit, 3 secants. Both run as compute shaders.
//
//   node bench/parallax.mjs WORLD [--size 1920x1080] [--frames 60] [--camera X,+Y,Z,YAW,PITCH]
//
// The world needs a layer named paving. With --camera, its terrain is timed from there too.
import { parseArgs } from "node:util";
import { openWorld } from "../tests/web/support/headless.mjs";
import { rises, shareApart, travel } from "../tests/web/support/lab.mjs";
import { goTo, timeFrames } from "../tests/web/support/viewing.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "1920x1080" },
    frames: { type: "string", default: "60" },
    camera: { type: "string" },
  },
});
const [width, height] = options.size.split("x").map(Number);
const open = (link, isLab) =>
  openWorld(positionals[0], { width, height, isLab, link: `time=0&samples=1&${link}` });
const marches = {
  usual: "march=even&steps=64",
  ours: "march=bounded&steps=72",
  truth: "march=even&steps=512",
};

async function passMs(viewer, link, pass) {
  await goTo(viewer, link);
  return (await timeFrames(viewer, Number(options.frames))).passMs[pass];
}

/** `read` gives a value a pixel, and `limit` is how far from the truth it may be. */
async function compare(work, viewer, flatMs, { pass, read, limit }) {
  const truth = await read(viewer, marches.truth);
  const results = [];
  for (const link of [marches.ours, marches.usual]) {
    const error = shareApart(await read(viewer, link), truth, limit);
    results.push({ error, ms: (await passMs(viewer, link, pass)) - flatMs });
  }
  const [ours, usual] = results;
  const cells = results.map(({ ms, error }) => `${ms.toFixed(3)} ms, ${(100 * error).toFixed(3)}%`);
  const met = usual.ms >= 4 * ours.ms && ours.error <= usual.error ? "yes" : "NO";
  console.log(`| ${work} | ${cells.join(" | ")} | ${(usual.ms / ours.ms).toFixed(1)}x | 4x | ${met} |`);
}

console.log("### Parallax: time above flat, and pixels in error\n");
console.log("| Work | Knoll | Peer | Result | Target | Met |\n|---|---|---|---|---|---|");

const lab = await open("layer=paving&depth=0.05&repeat=2.5&fade=500", true);
for (const pitch of [25, 55]) {
  const flatMs = await passMs(lab, `camera=0,1.7,0,20,${-pitch}&solo=flat`, "flat");
  lab.view("solo=marched");
  await compare(`Cobbles, looking down ${pitch}°`, lab, flatMs, { pass: "marched", read: travel, limit: 1 });
}

if (options.camera) {
  const world = await open("self_shadow=0", false);
  const flatMs = await passMs(world, `camera=${options.camera}&amplitude=0`, "parallax");
  world.view("amplitude=1");
  await compare("Terrain; errors are over 2 mm", world, flatMs, {
    pass: "parallax",
    read: rises,
    limit: 0.002,
  });
}
process.exit();

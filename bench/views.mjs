// Draws views of a world folder with the shipped client, headless, into one PNG, and times them.
//
//   node bench/views.mjs WORLD [-o FILE.png] [--size 1920x1080] [--columns N] [--frames N] [VIEW...]
//
// A view is a link's parameters, such as "camera=900,+2,400,90,-10&hour=7". A height with a plus
// sign is above the ground. Settings carry over from one view to the next.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { PNG } from "pngjs";
import { openWorld } from "../tests/web/support/headless.mjs";
import { goTo, timeFrames } from "../tests/web/support/viewing.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    output: { type: "string", short: "o" },
    size: { type: "string", default: "1920x1080" },
    columns: { type: "string", default: "1" },
    frames: { type: "string", default: "0" },
  },
});
const [world, ...given] = positionals;
const links = given.length ? given : [""];
const [width, height] = options.size.split("x").map(Number);
const columns = Math.min(Number(options.columns), links.length);
const sheet = new PNG({ width: columns * width, height: Math.ceil(links.length / columns) * height });
const brief = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);

const viewer = await openWorld(world, { width, height, link: "time=0" });
for (const [index, link] of links.entries()) {
  const startMs = performance.now();
  await goTo(viewer, link);
  const settleMs = performance.now() - startMs;
  const corner = [(index % columns) * width, Math.floor(index / columns) * height];
  const picture = await viewer.picture();
  PNG.bitblt({ ...picture, data: Buffer.from(picture.data.buffer) }, sheet, 0, 0, width, height, ...corner);

  const stats = viewer.client.stats();
  const times = Number(options.frames) ? await timeFrames(viewer, Number(options.frames)) : {};
  console.log(JSON.stringify({ link, camera: viewer.client.camera, settleMs, ...stats, ...times }, brief));
}
if (options.output) writeFileSync(options.output, PNG.sync.write(sheet, { colorType: 2, filterType: 4 }));
process.exit();

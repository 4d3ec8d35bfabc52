// Serves a recipe, saves it with one text swapped for another and back, and times what a viewer sees.
//
//   node bench/iterate.mjs RECIPE TEXT OTHER_TEXT [--size 1920x1080] [--runs 3] [--view LINK]
//
// Prints a line of JSON for each save. All times are seconds since the save.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { gpu, headless } from "../tests/web/support/headless.mjs";
import { serve } from "../tests/web/support/served_world.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "1920x1080" },
    runs: { type: "string", default: "3" },
    view: { type: "string", default: "" },
  },
});
const [recipe, text, otherText] = positionals;
const [width, height] = options.size.split("x").map(Number);
const original = readFileSync(recipe, "utf8");

const server = await serve(recipe);
const worldUrl = new URL("world/", server.url);
const link = `time=0&samples=1&${options.view}`;
const { client } = await headless.openHeadless({ gpu, worldUrl, width, height, link });
const studio = new headless.Studio(new URL("socket", server.url), client);
await client.settled();

let run;
const now = () => (performance.now() - run.startMs) / 1000;
const busyS = () => readFileSync("/proc/thread-self/schedstat", "utf8").split(" ")[0] / 1e9;
client.addEventListener("frame", () => {
  const { pagesPlaced, pagesWanted } = client.stats();
  if (run?.toldS && !run.shownS && pagesPlaced - run.startPages >= pagesWanted) {
    run.shownS = now();
    run.shownCpuS = busyS() - run.startCpuS;
  }
});
for (let index = 0; index < Number(options.runs); index++) {
  run = { startMs: performance.now(), startCpuS: busyS(), startPages: client.stats().pagesPlaced };
  writeFileSync(recipe, index % 2 ? original : original.replace(text, otherText));
  await once(studio, "news");
  run.toldS = now();
  const shown = client.settled().then(() => (run.settledS = now()));
  await once(studio, "news");
  run.bakedS = now();
  await Promise.all([shown, client.settled()]);
  console.log(JSON.stringify({ ...run, ...client.stats() }));
}
writeFileSync(recipe, original);
await server.kill();
process.exit();

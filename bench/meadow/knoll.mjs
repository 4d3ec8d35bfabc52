// The meadow in the shipped client. Prints JSON.   node knoll.mjs WORLD WIDTH HEIGHT [PICTURE.png]
import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { openWorld } from "../../tests/web/support/headless.mjs";
import { placePlants, plantDraws, plantPixels, total } from "../../tests/web/support/plants.mjs";
import { goTo, timeFrames } from "../../tests/web/support/viewing.mjs";
import { placements, view } from "./scene.mjs";

const [world, width, height, pictureFile] = process.argv.slice(2);
const frames = Number(process.env.KNOLL_BENCH_FRAMES ?? 40);
const bandEdgesM = { grass: [0, 5, 15, 30, 60, 120], trees: [20, 60, 120, 250, 500, 1000] };

const viewer = await openWorld(world, {
  width: Number(width),
  height: Number(height),
  link: "time=0&plants=0",
});
await goTo(viewer, `camera=${view.eye},0,0&hour=${view.hour}`);

async function timed(plants) {
  placePlants(viewer, plants);
  await viewer.client.settled();
  const { passMs, cpuMs, gpuBytes, adapter } = await timeFrames(viewer, frames);
  const triangles = (await plantDraws(viewer)).map((draws) =>
    total(draws.map(({ indexCount, instances }) => (indexCount / 3) * instances)),
  );
  return { count: plants.length, passMs, cpuMs, gpuBytes, triangles, adapter };
}

async function covered(detail) {
  await goTo(viewer, `plant_detail=${detail}`);
  return total(await plantPixels(viewer));
}

const all = placements();
const result = {
  bare: await timed([]),
  few: await timed(placements(0.01)),
  full: await timed(all),
  bands: [],
};
if (pictureFile) {
  await viewer.client.settled();
  writeFileSync(pictureFile, PNG.sync.write(await viewer.picture()));
}

// Each band stands alone, so that nearer plants hide none of its faults.
viewer.view("samples=1&shadows=0");
for (const [kind, edges] of Object.entries(bandEdgesM)) {
  for (const [index, farM] of edges.slice(1).entries()) {
    const nearM = edges[index];
    placePlants(
      viewer,
      all.filter((plant) => plant.kind === kind && plant.distanceM >= nearM && plant.distanceM < farM),
    );
    result.bands.push({ kind, nearM, farM, pixels: await covered(1), fullPixels: await covered(1000) });
  }
}
console.log(JSON.stringify(result));
process.exit();

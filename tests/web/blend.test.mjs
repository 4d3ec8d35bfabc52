// Projection and blending, with a material of waves whose colour tells its height: blue crests, green troughs.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { openWorld } from "./support/headless.mjs";
import { difference, pixelAt } from "./support/pictures.mjs";
import { total } from "./support/plants.mjs";
import { goTo } from "./support/viewing.mjs";
import { bakeWorld } from "./support/worlds.mjs";

const materials = mkdtempSync(`${tmpdir()}/knoll-blend-`);
after(() => {
  rmSync(materials, { recursive: true });
});

/** Each map is a function from a wave's height, 0 to 255, to a colour. The waves run down the picture. */
function writeMaterial(name, maps) {
  mkdirSync(`${materials}/${name}`);
  for (const [map, colourAt] of Object.entries(maps)) {
    const picture = new PNG({ width: 64, height: 64 });
    for (let texel = 0; texel < 64 * 64; texel++) {
      const wave = 127.5 + 127.5 * Math.cos((((texel >> 6) + 0.5) / 32) * Math.PI);
      picture.data.set([...colourAt(wave), 255], 4 * texel);
    }
    writeFileSync(`${materials}/${name}/${name}_${map}.png`, PNG.sync.write(picture));
  }
  return `${materials}/${name}`;
}
const waves = writeMaterial("waves", {
  Color: (wave) => [0, 0.8 * (255 - wave), 0.8 * wave],
  Displacement: (wave) => [wave, wave, wave],
});
const mud = writeMaterial("mud", { Color: () => [200, 0, 0], Displacement: () => [128, 128, 128] });

// From the north: a plateau at 60 m, a cliff of 76 degrees, a field at 12 m, a bank of 31, and a floor at 0.
const ramp = (value, from, to) => Math.min(Math.max((value - from) / (to - from), 0), 1);
const world = bakeWorld({
  columns: 33,
  rows: 129,
  cell: 1,
  heightAt: (_, z) => 60 - 48 * ramp(z, 20, 32) - 12 * ramp(z, 70, 90),
  recipe: `
plants: none
resolution: 128
surface: {texture_size: 64}
layers:
  - {name: waves, material: "${waves}", role: paving, size_m: 1}
  - {name: mud, material: "${mud}", role: paving, where: {height_m: {above: [55, 57]}, strength: 0.5, noise: 0}}`,
});

// From this far the picture is 4 m across: four waves of 16 pixels.
const side = 64;
const awayM = 2 / Math.tan((27.5 * Math.PI) / 180);
const facing = (z, y, slope) => {
  const tilt = Math.atan(slope);
  return `camera=16,${y + awayM * Math.cos(tilt)},${z + awayM * Math.sin(tilt)},0,${(tilt * 180) / Math.PI - 90}`;
};
const [plateau, cliff, field, bank] = [
  facing(10, 60, 0),
  facing(26, 36, 4),
  facing(48, 12, 0),
  facing(80, 6, 0.6),
];
const link = `time=0&samples=1&shadows=0&relief=0&pom=0&debug=albedo&${field}`;
const viewer = await openWorld(world, { width: side, height: side, link });

async function pictureOf(parameters) {
  await goTo(viewer, parameters);
  return viewer.picture();
}
const downTheMiddle = (picture, channel) =>
  Array.from({ length: side }, (_, y) => pixelAt(picture, side / 2, y)[channel]);
const spread = (values) => Math.max(...values) - Math.min(...values);

function assertWavesRepeat(picture) {
  const blues = downTheMiddle(picture, 2);
  assert.ok(spread(blues) > 150, `${blues}`);
  for (let y = 0; y < side - 16; y++) {
    for (let x = 0; x < side; x++) {
      const blue = pixelAt(picture, x, y + 16)[2];
      assert.ok(Math.abs(blue - blues[y]) < 10, `${blue} at ${x}, ${y + 16} among ${blues}`);
    }
  }
}

test("no seam shows where four pages meet", async () => {
  assertWavesRepeat(await pictureOf(field));
});

test("a cliff has the material at its true size", async () => {
  // A wall's projection is upright, so 4 m of its slope hold a little less than four waves.
  const blues = downTheMiddle(await pictureOf(cliff), 2);
  const rises = blues.flatMap((blue, y) => (blue < 120 && blues[y + 1] >= 120 ? [y] : []));
  const period = (rises.at(-1) - rises[0]) / (rises.length - 1);
  assert.ok(Math.abs(period - 16 / Math.sin(Math.atan(4))) < 0.6, `${period} pixels`);
});

test("a sharper blend leaves a bank with one projection", async () => {
  const [soft, sharp] = [await pictureOf(`${bank}&sharpness=1`), await pictureOf("sharpness=32")];
  assert.ok(difference(soft, sharp) > 10);
  assert.ok(Math.min(...downTheMiddle(sharp, 2)) < 30 && Math.min(...downTheMiddle(soft, 2)) > 0);
  assert.equal(difference(await pictureOf(field), await pictureOf("sharpness=1")), 0, "on level ground");
});

test("mud fills the troughs first", async () => {
  const picture = await pictureOf(plateau);
  // Waves are 16 rows apart, and the picture starts on a crest.
  const mudIn = (row) => {
    const reds = Array.from(
      { length: 4 * side },
      (_, at) => pixelAt(picture, at >> 2, row + 16 * (at & 3))[0],
    );
    return reds.reduce((a, b) => a + b) / reds.length;
  };
  assert.ok(mudIn(0) < 30 && mudIn(8) > 130, `${mudIn(0)} on crests and ${mudIn(8)} in troughs`);
});

test("each wave is lit on the side that faces the sun, on the level and on a cliff", async () => {
  // How much brighter the rows just above a crest are than those below it, whose colours are the same.
  const leanOfLight = async (camera) => {
    const blues = downTheMiddle(await pictureOf(`${camera}&debug=albedo&sharpness=0&hour=12&clouds=0`), 2);
    const lit = downTheMiddle(await pictureOf("debug=none"), 2);
    const gainAround = (isWanted) => {
      const rows = [...Array(side - 2).keys()].filter((y) => isWanted(blues[y + 2] - blues[y]));
      return total(rows.map((y) => lit[y + 1])) / total(rows.map((y) => blues[y + 1]));
    };
    return gainAround((rise) => rise > 20) / gainAround((rise) => rise < -20);
  };
  // At noon the sun is high in the south: below the picture of the field, and above that of the cliff.
  const [onField, onCliff] = [await leanOfLight(field), await leanOfLight(cliff)];
  assert.ok(onField < 0.95 && onCliff > 1.05, `${onField} and ${onCliff}`);
});

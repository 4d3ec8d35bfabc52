// Small worlds, baked by the real command.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { knoll } from "./served_world.mjs";

/** It is removed when the tests end. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "knoll-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Returns the world's folder. `heightAt` takes and gives metres, and `recipe` is the rest of the YAML. */
export function bakeWorld({ columns, rows, cell, heightAt, recipe }) {
  const folder = scratchFolder();
  const line = (y) => Array.from({ length: columns }, (_, x) => heightAt(x * cell, y * cell)).join(" ");
  const header = `ncols ${columns}\nnrows ${rows}\nxllcorner 0\nyllcorner 0\ncellsize ${cell}\nnodata_value -9999\n`;
  writeFileSync(
    join(folder, "ground.asc"),
    header + Array.from({ length: rows }, (_, y) => line(y)).join("\n"),
  );
  writeFileSync(join(folder, "world.yaml"), `heightmap: ground.asc\n${recipe}`);
  const world = join(folder, "world");
  knoll(["bake", `${world}.yaml`, "-o", world, "--device", "cpu"]);
  return world;
}

/** The height of the meadow's ground. It falls gently to the south. */
export const meadowHeight = (z) => 50 - z / 32;

/** 256 m of grass, whose rules put rock on steep ground. Returns the world's folder. */
export const bakeMeadow = (plants = "none") =>
  bakeWorld({
    columns: 65,
    rows: 65,
    cell: 4,
    heightAt: (_, z) => meadowHeight(z),
    recipe: `
resolution: 64
plants: ${plants}
surface: {texture_size: 64}
layers:
  - {name: grass, material: "builtin:grass"}
  - {name: rock, material: "builtin:rock", where: [{slope_deg: {above: [30, 40]}}]}
  - {name: "&amp; snow's", material: "builtin:snow"}
`,
  });

// Small worlds, baked by the real command.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { knoll } from "./served_world.mjs";

/** Returns the world's folder. `heightAt` takes and gives metres, and `recipe` is the rest of the YAML. */
export function bakeWorld({ columns, rows, cell, heightAt, recipe }) {
  const folder = mkdtempSync(join(tmpdir(), "knoll-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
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

// A small world behind a real `knoll serve`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const program = resolve(process.env.KNOLL_BUILD ?? "build", "knoll");

export const knoll = (words, input) =>
  execFileSync(program, words, { input, encoding: "utf8", stdio: "pipe" });

/** The height of the meadow's ground. It falls gently to the south. */
export const meadowHeight = (z) => 50 - z / 32;

const meadowRecipe = `
heightmap: {file: meadow.r32, cell_size_m: 4}
plants: none
surface: {texture_size: 64}
layers:
  - {name: grass, material: "builtin:grass"}
  - {name: rock, material: "builtin:rock", where: [{slope_deg: {above: [30, 40]}}]}
  - {name: "&amp; snow's", material: "builtin:snow"}
`;

/** 256 m of grass, whose rules put rock on steep ground. Returns the world's folder. */
export function bakeMeadow() {
  const folder = mkdtempSync(join(tmpdir(), "knoll-editor-"));
  const heights = Float32Array.from({ length: 65 * 65 }, (_, i) => meadowHeight(4 * Math.floor(i / 65)));
  writeFileSync(join(folder, "meadow.r32"), heights);
  writeFileSync(join(folder, "world.yaml"), meadowRecipe);
  knoll(["bake", join(folder, "world.yaml"), "-o", join(folder, "world"), "--resolution", "64"]);
  return join(folder, "world");
}

export async function serve(folder, port = 0) {
  const child = spawn(program, ["serve", folder, "--port", `${port}`], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  process.on("exit", () => child.kill("SIGKILL"));
  const [line] = await once(createInterface(child.stdout), "line");
  const url = new URL(line);
  const script = (lines) => knoll(["edit", line], `${lines}\n`);
  return {
    url,
    script,
    height: (x, z) => Number(script(`height ${x} ${z}`)),
    async kill() {
      child.kill("SIGKILL");
      if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
    },
    again: () => serve(folder, url.port),
  };
}

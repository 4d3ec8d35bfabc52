// The viewer scatters in WASM and an export natively, and both must get the same plants.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { create } from "webgpu";
import { buildFolder, openWorld } from "./support/headless.mjs";
import { watchUploads } from "./support/uploads.mjs";

const gpu = create(["backend=null"]);
const folder = mkdtempSync(`${tmpdir()}/knoll-scatter-`);
const run = (program, ...words) =>
  execFileSync(`${buildFolder}/${program}`, words.map(String), { stdio: "pipe" });
after(() => {
  rmSync(folder, { recursive: true });
});

function instancesOf(bytes) {
  const each = Array.from({ length: bytes.length / 32 }, (_, index) => 32 * index);
  return each.filter((at) => bytes.readFloatLE(at + 12) > 0).map((at) => bytes.toString("hex", at, at + 32));
}

test("the viewer's plants are the native ones, bit for bit", async () => {
  const hills = Float32Array.from(
    { length: 17 * 17 },
    (_, at) => 3 * Math.sin(at / 31) + 2 * Math.cos(at % 17),
  );
  writeFileSync(`${folder}/hills.r32`, hills);
  writeFileSync(
    `${folder}/hills.yaml`,
    "heightmap: {file: hills.r32, cell_size_m: 4}\nsurface: {texture_size: 16}",
  );
  run("knoll", "bake", `${folder}/hills.yaml`, "--resolution", 64, "-o", `${folder}/world`);
  const native = [0, 1, 2].flatMap((tier) => {
    run("scatter_region", `${folder}/world`, tier, 0, 0, 99, 99, `${folder}/plants.bin`);
    return instancesOf(readFileSync(`${folder}/plants.bin`));
  });

  const link = "camera=32,12,32,0,80&time=0&samples=1&shadows=0&plants=2";
  const { copyOf } = watchUploads(["pooled_plants"]);
  const viewer = await openWorld(`${folder}/world`, { gpu, width: 16, height: 16, link });
  await viewer.client.settled();
  const pool = copyOf(viewer, "pooled_plants");

  assert.ok(native.length > 2000);
  assert.deepEqual(new Set(instancesOf(Buffer.from(pool))), new Set(native));
});

// A small level world with a model for each kind of wind, and a probe that runs the plants' own shader.
import { readFileSync, writeFileSync } from "node:fs";
import { buildFolder, Program } from "./headless.mjs";
import { plantDraws, readBuffer } from "./plants.mjs";
import { bakeWorld } from "./worlds.mjs";

export const frondColour = [0.1, 0.4, 0.7];

/** Upright blades around the origin, from `lowM` to `highM`. */
function blades(count, radiusM, lowM, highM, widthM) {
  return Array.from({ length: count }, (_, index) => {
    const [x, z] = [Math.cos(2.4 * index), Math.sin(2.4 * index)];
    const [footX, footZ] = [x, z].map((part) => part * radiusM * Math.sqrt((index + 0.5) / count));
    const side = (share) => [footX - z * widthM * share, lowM, footZ + x * widthM * share];
    return [...side(-0.5), ...side(0.5), footX, highM, footZ];
  }).flat();
}

const models = {
  Tree: { Bark_Oak: blades(6, 0.2, 0, 4, 0.4), Leaves_Oak: blades(120, 1.5, 3, 6, 0.4) },
  Grass_Tuft: { Grass_Common: blades(24, 0.2, 0, 0.7, 0.03) },
  Bush: { Frond: blades(40, 0.5, 0, 1.2, 0.2) },
};

function gltfOf(parts) {
  const each = (make) =>
    Object.entries(parts).map(([name, corners], index) => make({ name, corners, index }));
  const extreme = (pick, corners) =>
    [0, 1, 2].map((axis) => pick(...corners.filter((_, at) => at % 3 === axis)));
  return {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: each(({ index }) => ({ attributes: { POSITION: index }, material: index })) }],
    materials: each(({ name }) => ({ name, pbrMetallicRoughness: { baseColorFactor: [...frondColour, 1] } })),
    accessors: each(({ corners, index }) => ({
      bufferView: index,
      componentType: 5126,
      type: "VEC3",
      count: corners.length / 3,
      min: extreme(Math.min, corners),
      max: extreme(Math.max, corners),
    })),
    bufferViews: each(({ corners, index }) => ({ buffer: index, byteLength: 4 * corners.length })),
    buffers: each(({ corners }) => ({
      byteLength: 4 * corners.length,
      uri: `data:application/octet-stream;base64,${Buffer.from(Float32Array.from(corners).buffer).toString("base64")}`,
    })),
  };
}

/** They bake far sooner than the built-in plants. Returns the folder. */
export function writeModels(folder) {
  for (const [name, parts] of Object.entries(models)) {
    writeFileSync(`${folder}/${name}.gltf`, JSON.stringify(gltfOf(parts)));
  }
  return folder;
}

/** It is 128 m a side, at height 0. Its models are written to `folder`. Returns the world's folder. */
export function bakeGarden(folder) {
  const recipe = `
resolution: 64
plants: ${writeModels(folder)}
surface: {texture_size: 64}
layers: [{name: grass, material: "builtin:grass"}]`;
  return bakeWorld({ columns: 33, rows: 33, cell: 4, heightAt: () => 0, recipe });
}

const probeEntry = `
@group(0) @binding(100) var<storage, read_write> probed: array<array<vec4f, 3>>;

// Each record comes with its instance and its vertex.
@compute @workgroup_size(1)
fn probe(@builtin(global_invocation_id) id: vec3u) {
  let plant = drawn_plants[u32(probed[id.x][0].x)];
  let vertex = posed(plant, plant_vertices[u32(probed[id.x][0].y)]);
  probed[id.x] = array(vec4f(frame.eye + vertex.position, f32(plant_materials[vertex.material].moves)),
                       vec4f(frame.eye + plant.foot, plant.gust),
                       vec4f(unpack4x8unorm(plant.model_and_fade).yz, vertex.sway, vertex.height));
}`;

/** Returns a function that gives every vertex that the camera's last frame drew, as its shader placed it. */
export function vertexProbe(viewer) {
  const { device, resources } = viewer.client.gpu;
  const create = (size) => resources.buffer(resources.createBuffer("probed", size, GPUBufferUsage.STORAGE));
  const program = new Program(
    device,
    resources,
    readFileSync(`${buildFolder}/shaders/plant_mesh.wgsl`) + probeEntry,
  );
  const pipeline = device.createComputePipeline({
    layout: program.layout,
    compute: { module: program.module },
  });

  return async () => {
    const indices = new Uint32Array(await readBuffer(device, resources.named("plant_indices").buffer));
    const pairs = (await plantDraws(viewer))
      .at(-1)
      .flatMap(({ firstIndex, indexCount, firstInstance, instances }) => {
        const vertices = [...new Set(indices.subarray(firstIndex, firstIndex + indexCount))];
        return [...Array(instances).keys()].flatMap((at) =>
          vertices.map((vertex) => [firstInstance + at, vertex]),
        );
      });
    const records = new Float32Array(12 * pairs.length);
    for (const [index, pair] of pairs.entries()) records.set(pair, 12 * index);
    const buffer = create(records.byteLength);
    device.queue.writeBuffer(buffer, 0, records);

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, program.bindGroup());
    pass.dispatchWorkgroups(pairs.length);
    pass.end();
    device.queue.submit([encoder.finish()]);

    const results = new Float32Array(await readBuffer(device, buffer));
    const vertices = pairs.map(([, vertex], index) => {
      const [x, y, z, moves, footX, , footZ, gust, firstDither, lastDither, , height] = results.subarray(
        12 * index,
      );
      const kind = ["rigid", "leaves", "foliage", "grass"][moves];
      return {
        vertex,
        kind,
        position: [x, y, z],
        foot: [footX, footZ],
        gust,
        height,
        dithers: [firstDither, lastDither],
      };
    });
    // Instances land in their bins in any order.
    return vertices.sort((a, b) => a.foot[0] - b.foot[0] || a.foot[1] - b.foot[1] || a.vertex - b.vertex);
  };
}

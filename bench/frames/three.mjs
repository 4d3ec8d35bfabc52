// The same terrain in three.js, the usual way: chunks with levels of detail, splatmaps, every layer
// triplanar with a height blend, and a branchless march of 64 steps and 3 secants whose amplitude
// fades with distance. In its favour, it marches only the strongest layer, its triangles are no
// finer than the heightmap's cells, and it has no anti-tiling, sky, far shadows or anti-aliasing.
// Prints JSON.
//
//   node three.mjs IMAGES HEIGHTS.r32 WIDTHxHEIGHT X,+Y,Z,YAW,PITCH [PICTURE.png]
//
// IMAGES is the folder from `knoll export --to images`, of a world with more than four layers.
import { readFileSync } from "node:fs";
import { read as readKtx } from "ktx-parse";
import * as TSL from "three/tsl";
import * as THREE from "three/webgpu";
import { createStage } from "../three_stage.mjs";

const [images, heightsFile, size, cameraText, pictureFile] = process.argv.slice(2);
const [width, height] = size.split("x").map(Number);
const terrain = JSON.parse(readFileSync(`${images}/terrain.json`));
const heights = new Float32Array(new Uint8Array(readFileSync(heightsFile)).buffer);
const { layers } = terrain;
const [chunkCells, steps, secants, fadeM] = [64, 64, 3, 40];
const { float, mix, positionWorld, property, vec2, vec3, vec4 } = TSL;

function loadTexture(name, colorSpace = THREE.NoColorSpace) {
  const { levels, pixelWidth, pixelHeight, layerCount } = readKtx(readFileSync(`${images}/${name}.ktx2`));
  const mipmaps = levels.map(({ levelData }, level) => ({
    data: levelData,
    width: Math.max(pixelWidth >> level, 1),
    height: Math.max(pixelHeight >> level, 1),
  }));
  const texture = layerCount
    ? new THREE.CompressedArrayTexture(mipmaps, pixelWidth, pixelHeight, layerCount, THREE.RGBA_BPTC_Format)
    : new THREE.CompressedTexture(mipmaps, pixelWidth, pixelHeight, THREE.RGBA_BPTC_Format);
  const wrap = THREE.RepeatWrapping;
  return Object.assign(texture, { colorSpace, wrapS: wrap, wrapT: wrap, anisotropy: 4, needsUpdate: true });
}

const colours = loadTexture("albedo_height", THREE.SRGBColorSpace);
const surfaces = loadTexture("normal_roughness_occlusion");

function weightsHere() {
  const uv = positionWorld.xz.div(vec2(...terrain.extent_m));
  const maps = Array.from({ length: Math.ceil(layers.length / 4) }, (_, map) =>
    TSL.texture(loadTexture(`splat_${map}`), uv).toVar(),
  );
  return layers.map((_, index) => maps[index >> 2]["xyzw"[index & 3]]);
}

/** Where the view ray meets the strongest layer's relief. */
function marchedPosition(weights) {
  const strongest = vec4(0).toVar(); // weight, index, size, relief
  for (const [index, { size_m, relief_m }] of layers.entries()) {
    const layer = vec4(weights[index], index, size_m, relief_m);
    strongest.assign(mix(strongest, layer, TSL.step(strongest.x, layer.x)));
  }
  const toEye = TSL.cameraPosition.sub(positionWorld).toVar();
  const fade = toEye.length().div(fadeM).oneMinus().saturate();
  const reach = toEye.div(toEye.dot(TSL.normalWorldGeometry).max(toEye.length().mul(0.1)));
  const drift = reach.mul(strongest.w).mul(fade).toVar();
  const at = (level) => positionWorld.add(drift.mul(level.sub(0.5)));
  const gapAt = (level) =>
    level.sub(TSL.texture(colours, at(level).xz.div(strongest.z)).depth(strongest.y.toInt()).a);

  const [above, below, done] = [vec2(1, 1).toVar(), vec2(1, 1).toVar(), float(0).toVar()]; // level, gap
  TSL.Loop(steps, ({ i }) => {
    const level = float(i).add(1).div(steps).oneMinus().toVar();
    const gap = gapAt(level).toVar();
    above.assign(mix(below, above, done));
    below.assign(mix(vec2(level, gap), below, done));
    done.assign(done.max(TSL.step(gap, 0)));
  });
  const level = float(0).toVar();
  for (let secant = 0; secant < secants; secant++) {
    level.assign(mix(above.x, below.x, above.y.div(above.y.sub(below.y).max(1e-5))));
    const probe = vec2(level, gapAt(level)).toVar();
    above.assign(mix(above, probe, TSL.step(0, probe.y)));
    below.assign(mix(probe, below, TSL.step(0, probe.y)));
  }
  return at(level).toVar();
}

function groundMaterial() {
  const [bump, roughness] = [property("vec3", "bump"), property("float", "groundRoughness")];
  const material = new THREE.MeshStandardNodeMaterial();
  material.colorNode = TSL.Fn(() => {
    const weights = weightsHere();
    const position = marchedPosition(weights);
    const strengths = TSL.normalWorldGeometry.abs().pow(vec3(4));
    const shares = strengths.div(strengths.dot(vec3(1))).toVar();
    const planes = [
      { uv: position.zy, share: shares.x, toWorld: (lean) => vec3(0, lean.y, lean.x) },
      { uv: position.xz, share: shares.y, toWorld: (lean) => vec3(lean.x, 0, lean.y) },
      { uv: position.xy, share: shares.z, toWorld: (lean) => vec3(lean.x, lean.y, 0) },
    ];
    const [albedo, finish] = [vec4(0).toVar(), vec4(0).toVar()];
    for (const [index, { size_m, tint_linear }] of layers.entries()) {
      const [colour, detail] = [vec4(0).toVar(), vec4(0).toVar()];
      for (const { uv, share, toWorld } of planes) {
        const read = (map) => TSL.texture(map, uv.div(size_m)).depth(TSL.int(index));
        const surface = read(surfaces).toVar();
        colour.addAssign(read(colours).mul(share));
        detail.addAssign(vec4(toWorld(surface.xy.sub(0.5).mul(vec2(2, -2))), surface.z).mul(share));
      }
      const claim = weights[index].mul(colour.a.add(0.5)).pow4().toVar();
      albedo.addAssign(vec4(colour.rgb.mul(vec3(...tint_linear)), 1).mul(claim));
      finish.addAssign(detail.mul(claim));
    }
    bump.assign(finish.xyz.div(albedo.a));
    roughness.assign(finish.w.div(albedo.a));
    return albedo.div(albedo.a);
  })();
  material.normalNode = TSL.normalWorldGeometry.add(bump).transformDirection(TSL.cameraViewMatrix);
  material.roughnessNode = roughness;
  return material;
}

const [cellX, cellZ] = terrain.cell_size_m;
const clamp = THREE.MathUtils.clamp;
const sampleAt = (x, y) =>
  heights[clamp(y, 0, terrain.height - 1) * terrain.width + clamp(x, 0, terrain.width - 1)];

function chunkAt(left, top, eye, material) {
  const middle = new THREE.Vector3((left + chunkCells / 2) * cellX, eye.y, (top + chunkCells / 2) * cellZ);
  const stride = 2 ** clamp(Math.floor(Math.log2(middle.distanceTo(eye) / (2 * chunkCells * cellX))), 0, 4);
  const side = chunkCells / stride + 1;
  const geometry = new THREE.PlaneGeometry(1, 1, side - 1, side - 1);
  for (let index = 0; index < side * side; index++) {
    const x = Math.min(left + (index % side) * stride, terrain.width - 1);
    const y = Math.min(top + Math.floor(index / side) * stride, terrain.height - 1);
    geometry.attributes.position.setXYZ(index, x * cellX, sampleAt(x, y), y * cellZ);
  }
  geometry.computeVertexNormals();
  return Object.assign(new THREE.Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}

const stage = await createStage(width, height);
const [x, above, z, yaw, pitch] = cameraText.split(",").map(Number);
const camera = new THREE.PerspectiveCamera(55, width / height, 0.1, 60000);
camera.position.set(x, terrain.height_range_m[1] + 1, z);
camera.rotation.set(THREE.MathUtils.degToRad(pitch), THREE.MathUtils.degToRad(-yaw), 0, "YXZ");
const ground = new THREE.Group();
const material = groundMaterial();
for (let top = 0; top < terrain.height - 1; top += chunkCells) {
  for (let left = 0; left < terrain.width - 1; left += chunkCells) {
    ground.add(chunkAt(left, top, camera.position, material));
  }
}
const [underfoot] = new THREE.Raycaster(camera.position, new THREE.Vector3(0, -1, 0)).intersectObject(ground);
camera.position.y = underfoot.point.y + above;
Object.assign(stage.scene.add(ground), {
  fog: new THREE.FogExp2(0xa8c4e0, 3e-5),
  background: new THREE.Color(0xa8c4e0),
});

const { ms, triangles } = await stage.measure(camera, Number(process.env.KNOLL_BENCH_FRAMES ?? 20));
const readsAPixel = Math.ceil(layers.length / 4) + steps + secants + 6 * layers.length;
console.log(JSON.stringify({ frameMs: ms, readsAPixel, triangles }));
if (pictureFile) await stage.savePicture(pictureFile);
process.exit();

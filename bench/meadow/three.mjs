// The meadow in three.js, the usual way: an InstancedMesh for each model in each chunk, chunks culled by
// their spheres, and grass collapsed in the vertex shader when it is off screen. Its shadows have Knoll's
// size and reach, and as in Knoll only the nearest grass casts any. Prints JSON.
//
//   node three.mjs PACK WIDTH HEIGHT [PICTURE.png]
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { CSMShadowNode } from "three/addons/csm/CSMShadowNode.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import * as TSL from "three/tsl";
import * as THREE from "three/webgpu";
import { gpu } from "../../tests/web/support/headless.mjs";
import { serveFolders } from "../../tests/web/support/static_server.mjs";
import { median } from "../../tests/web/support/viewing.mjs";
import { kinds, placements, view } from "./scene.mjs";

const [pack, widthText, heightText, pictureFile] = process.argv.slice(2);
const [width, height] = [Number(widthText), Number(heightText)];
const frames = Number(process.env.KNOLL_BENCH_FRAMES ?? 12);
const chunkSidesM = { grass: 24, trees: 200 };
const grassShadowsM = 13;

Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "" } });
Object.assign(globalThis, { self: globalThis, ProgressEvent: Event, requestAnimationFrame: () => 0 });

function pngTextures(parser) {
  const loadTexture = async (index) => {
    const { uri } = parser.json.images[parser.json.textures[index].source];
    const png = PNG.sync.read(readFileSync(`${pack}/${uri}`));
    return Object.assign(new THREE.DataTexture(png.data, png.width, png.height), {
      generateMipmaps: true,
      minFilter: THREE.LinearMipmapLinearFilter,
      magFilter: THREE.LinearFilter,
      wrapS: THREE.RepeatWrapping,
      wrapT: THREE.RepeatWrapping,
      needsUpdate: true,
    });
  };
  return { name: "png", loadTexture };
}

/** With the mesh at the origin, positionLocal is in world space once it has been instanced. */
function windyMaterial({ name, map, alphaTest }) {
  const material = new THREE.MeshLambertNodeMaterial({ map, alphaTest, side: THREE.DoubleSide });
  const { positionLocal: position, positionGeometry, time, vec3, vec4 } = TSL;
  const phase = position.add(time.mul(2));
  const swayed = position.add(
    vec3(phase.z.sin(), 0, phase.x.cos()).mul(positionGeometry.y.saturate().mul(0.1)),
  );
  if (name.startsWith("Leaves")) material.positionNode = swayed;
  if (name.startsWith("Grass")) {
    const foot = TSL.attribute("foot");
    const clip = TSL.cameraProjectionMatrix.mul(TSL.cameraViewMatrix).mul(vec4(foot, 1));
    const isSeen = TSL.step(TSL.max(clip.x.abs(), clip.y.abs()), clip.w.add(1.5));
    material.positionNode = TSL.mix(foot, swayed, isSeen);
  }
  return material;
}

async function loadParts() {
  const { url } = await serveFolders({ "/": pack });
  const loader = new GLTFLoader().register(pngTextures);
  const parts = {};
  for (const model of Object.values(kinds).flatMap(({ scales }) => Object.keys(scales))) {
    const { scene } = await loader.loadAsync(new URL(`${model}.gltf`, url).href);
    parts[model] = scene
      .getObjectsByProperty("isMesh", true)
      .map(({ geometry, material }) => ({ geometry, material: windyMaterial(material) }));
  }
  return parts;
}

function instanced(part, plants) {
  const geometry = part.geometry.clone();
  const feet = Float32Array.from(plants.flatMap(({ position }) => position));
  geometry.setAttribute("foot", new THREE.InstancedBufferAttribute(feet, 3));
  const mesh = new THREE.InstancedMesh(geometry, part.material, plants.length);
  for (const [index, { position, rotation, scale }] of plants.entries()) {
    const pose = [
      new THREE.Vector3(...position),
      new THREE.Quaternion(...rotation),
      new THREE.Vector3().setScalar(scale),
    ];
    mesh.setMatrixAt(index, new THREE.Matrix4().compose(...pose));
  }
  mesh.receiveShadow = true;
  mesh.castShadow = plants[0].kind === "trees" || plants[0].distanceM < grassShadowsM;
  return mesh;
}

function chunked(parts) {
  const chunks = new Map();
  for (const plant of placements(Number(process.env.KNOLL_BENCH_SHARE ?? 1))) {
    const place = [0, 2].map((axis) =>
      Math.round((plant.position[axis] - view.eye[axis]) / chunkSidesM[plant.kind]),
    );
    const key = `${plant.model} ${place}`;
    if (!chunks.has(key)) chunks.set(key, []);
    chunks.get(key).push(plant);
  }
  return [...chunks.values()].flatMap((plants) =>
    parts[plants[0].model].map((part) => instanced(part, plants)),
  );
}

function bareScene() {
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(-0.886, 0.455, 0.084);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.camera.far = 3000;
  const customSplitsCallback = (_count, _near, _far, splits) => splits.push(1 / 76, 1 / 18, 1 / 4.2, 1);
  sun.shadow.shadowNode = new CSMShadowNode(sun, {
    cascades: 4,
    maxFar: 1000,
    mode: "custom",
    customSplitsCallback,
  });
  const ground = new THREE.Mesh(
    new THREE.PlaneGeometry(2048, 2048).rotateX(-Math.PI / 2).translate(1024, 0, 1024),
    new THREE.MeshLambertNodeMaterial({ color: 0x445522 }),
  );
  ground.receiveShadow = true;
  return new THREE.Scene().add(sun, sun.target, ground, new THREE.AmbientLight(0xffffff, 1));
}

const canvas = { width, height, style: {}, addEventListener() {}, getContext: () => ({ configure() {} }) };
const renderer = await new THREE.WebGPURenderer({ canvas }).init();
const target = new THREE.RenderTarget(width, height, { colorSpace: THREE.SRGBColorSpace });
renderer.shadowMap.enabled = true;
renderer.setRenderTarget(target);
const camera = new THREE.PerspectiveCamera(view.fieldOfViewDeg, width / height, 0.1, 2000);
camera.position.set(...view.eye);
const scene = bareScene();

/** From the first pass's start on the GPU to the last one's end, like Knoll's. */
async function frameMs() {
  const timer = new THREE.GPUTimer(renderer);
  const times = [];
  for (let frame = 0; frame < frames; frame++) {
    // What the renderer's own loop does between frames; without it, shadows are drawn only once.
    renderer._nodes.nodeFrame.update();
    renderer.info.reset();
    renderer.info.frame++;
    timer.begin();
    renderer.render(scene, camera);
    times.push((await timer.end()).delta);
  }
  return median(times);
}

const bareMs = await frameMs();
scene.add(...chunked(await loadParts()));
console.log(JSON.stringify({ bareMs, fullMs: await frameMs(), ...renderer.info.render }));
if (pictureFile) {
  const data = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
  writeFileSync(pictureFile, PNG.sync.write({ width, height, data }));
}
process.exit();

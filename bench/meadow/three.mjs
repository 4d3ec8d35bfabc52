// The meadow in three.js, the usual way: an InstancedMesh for each model in each chunk, chunks culled by
// their spheres, and grass collapsed in the vertex shader when it is off screen. Its shadows have Knoll's
// size and reach, and as in Knoll only the nearest grass casts any. Prints JSON.
//
//   node three.mjs PACK WIDTH HEIGHT [PICTURE.png]
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import * as TSL from "three/tsl";
import * as THREE from "three/webgpu";
import { serveFolders } from "../../tests/web/support/static_server.mjs";
import { createStage } from "../three_stage.mjs";
import { kinds, placements, view } from "./scene.mjs";

const [pack, widthText, heightText, pictureFile] = process.argv.slice(2);
const [width, height] = [Number(widthText), Number(heightText)];
const frames = Number(process.env.KNOLL_BENCH_FRAMES ?? 12);
const chunkSidesM = { grass: 24, trees: 200 };
const grassShadowsM = 13;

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

const stage = await createStage(width, height);
const ground = new THREE.Mesh(
  new THREE.PlaneGeometry(2048, 2048).rotateX(-Math.PI / 2).translate(1024, 0, 1024),
  new THREE.MeshLambertNodeMaterial({ color: 0x445522 }),
);
stage.scene.add(Object.assign(ground, { receiveShadow: true }));
const camera = new THREE.PerspectiveCamera(view.fieldOfViewDeg, width / height, 0.1, 2000);
camera.position.set(...view.eye);

const bare = await stage.measure(camera, frames);
stage.scene.add(...chunked(await loadParts()));
const full = await stage.measure(camera, frames);
console.log(
  JSON.stringify({ bareMs: bare.ms, fullMs: full.ms, triangles: full.triangles, drawCalls: full.drawCalls }),
);
if (pictureFile) await stage.savePicture(pictureFile);
process.exit();

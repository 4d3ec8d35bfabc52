// What the three.js baselines share: a headless renderer, and a sun whose shadows have Knoll's size and reach.
import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { CSMShadowNode } from "three/addons/csm/CSMShadowNode.js";
import * as THREE from "three/webgpu";
import { gpu } from "../tests/web/support/headless.mjs";
import { median } from "../tests/web/support/viewing.mjs";

Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "" } });
// The renderer's own loop starts each frame's shadows, and reads its timers.
const requestAnimationFrame = (step) => setTimeout(step, 1);
Object.assign(globalThis, { self: globalThis, ProgressEvent: Event, requestAnimationFrame });

function sunlitScene() {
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
  return new THREE.Scene().add(sun, sun.target, new THREE.AmbientLight(0xffffff, 1));
}

export async function createStage(width, height) {
  const canvas = { width, height, style: {}, addEventListener() {}, getContext: () => ({ configure() {} }) };
  const renderer = await new THREE.WebGPURenderer({ canvas }).init();
  const target = new THREE.RenderTarget(width, height, { colorSpace: THREE.SRGBColorSpace });
  renderer.shadowMap.enabled = true;
  renderer.setRenderTarget(target);
  const scene = sunlitScene();

  /** From the first pass's start on the GPU to the last one's end, like Knoll's. */
  async function measure(camera, frames) {
    const timer = new THREE.GPUTimer(renderer);
    const times = [];
    let drawn;
    for (let frame = 0; frame < frames; frame++) {
      await new Promise(requestAnimationFrame);
      timer.begin();
      renderer.render(scene, camera);
      drawn = { ...renderer.info.render };
      times.push((await timer.end()).delta);
    }
    return { ms: median(times), triangles: drawn.triangles, drawCalls: drawn.drawCalls };
  }

  async function savePicture(file) {
    const data = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
    writeFileSync(file, PNG.sync.write({ width, height, data }));
  }
  return { scene, measure, savePicture };
}

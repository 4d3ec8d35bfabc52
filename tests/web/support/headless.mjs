// The built client under Node, on Dawn.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { create, globals } from "webgpu";
import { serveFolders } from "./static_server.mjs";

export const buildFolder = resolve(process.env.KNOLL_BUILD ?? "build");
export const headless = await import(pathToFileURL(`${buildFolder}/web/headless.mjs`));
export const { InputKind, Program } = headless;

// Without a graphics card, Chromium's own software driver stands in.
const swiftShader = "/usr/lib/chromium/vk_swiftshader_icd.json";
if (!existsSync("/dev/dri") && !existsSync("/dev/nvidiactl") && existsSync(swiftShader)) {
  process.env.VK_DRIVER_FILES ??= swiftShader;
}
// Dawn polls through setImmediate, which would spin a core and keep the collector busy.
globalThis.setImmediate = (poll, ...values) => setTimeout(poll, 1, ...values);
Object.assign(globalThis, globals);

// Compiling the shaders is most of what a viewer costs, and a device does it once. So viewers share theirs.
const devices = new Map();
const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function (descriptor) {
  const kind = JSON.stringify([this.info.device, descriptor]);
  return devices.getOrInsertComputed(kind, async () => {
    const device = await requestDevice.call(this, descriptor);
    device.lost.then(() => devices.delete(kind));
    return device;
  });
};

/** Dawn crashes if this is collected, and keeps Node running: end with process.exit, or --test-force-exit. */
export const gpu = create(["disable-dawn-features=timestamp_quantization"]);

/** Opens a world folder. `options` are web/headless.ts's; the result also has its `server`. */
export async function openWorld(folder, options) {
  const server = await serveFolders({ "/": folder });
  server.tamper = options.tamper ?? server.tamper;
  return { ...(await headless.openHeadless({ gpu, worldUrl: server.url, ...options })), server };
}

// Runs the client under Node, on Dawn, for tests and benchmarks. It is built as build/web/headless.mjs.
import { readFile } from "node:fs/promises";
import { Client, type Platform } from "./client";
import { readTexture, type TextureArea } from "./gpu/readback";
import { required } from "./gpu/resources";
import { applyLink } from "./link";

export { Editor } from "./editor/editor";
export { Program } from "./gpu/program";
export { InputKind } from "./input";
export { Studio } from "./studio";

export interface HeadlessOptions extends Pick<Platform, "gpu" | "worldUrl" | "withoutFeatures" | "imports"> {
  width: number;
  height: number;
  link?: string;
  isLab?: boolean;
  /** Frames are drawn no more often than this. */
  frameMs?: number;
}

/** Resolves once the world is open and the link applied. */
export async function openHeadless(options: HeadlessOptions) {
  let size: [number, number] = [options.width, options.height];
  let screen: GPUTexture | undefined;
  let lastFrameMs = 0;
  const reports: string[] = [];
  const createScreen = (device: GPUDevice) => {
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    screen = device.createTexture({ size, format: "rgba8unorm", usage });
  };
  const nextFrame = async () => {
    const waitMs = lastFrameMs + (options.frameMs ?? 0) - performance.now();
    await new Promise((done) => (waitMs > 0 ? setTimeout(done, waitMs) : setImmediate(done)));
    lastFrameMs = performance.now();
  };
  const platform: Platform = {
    ...options,
    wasm: new Uint8Array(await readFile(new URL("knoll.wasm", import.meta.url))),
    attach: createScreen,
    screen: () => required(screen, "screen"),
    nextFrame,
    report: (message) => void (message && reports.push(message)),
  };

  const opened = Promise.withResolvers();
  const client = await Client.start(platform, (starting) => {
    starting.resize(...size);
    if (options.isLab) starting.exports.enterLab();
    starting.addEventListener("opened", opened.resolve);
  });
  await Promise.race([opened.promise, client.running]);
  const view = (link: string) => applyLink(client, new URLSearchParams(link));
  view(options.link ?? "");

  return {
    client,
    view,
    /** What a page would have told its user. */
    reports,
    resize(width: number, height: number) {
      size = [width, height];
      createScreen(client.gpu.device);
      client.resize(width, height);
    },
    /** The screen as it is now, in RGBA. */
    picture: () => readTexture(client.gpu.device, platform.screen()),
    /** One of the client's textures, by the name that shaders know. */
    texture: (name: string, area?: TextureArea) =>
      readTexture(client.gpu.device, required(client.gpu.resources.named(name).texture, name), area),
  };
}

// Runs the client in a page, on a canvas.
import { Client, type Platform } from "../client";
import { required } from "../gpu/resources";
import { applyLink } from "../link";
import { listenToControls } from "./controls";
import { byId } from "./panel";

/** A larger canvas is drawn at this many pixels and stretched, which bounds time and memory.
 * src/render/atlases.c keeps room for it. */
const mostPixels = 2_200_000;

function report(message?: string): void {
  Object.assign(byId("notice"), { textContent: message ?? "", hidden: !message });
}

function whyNoWebGpu(): string {
  return isSecureContext
    ? "Knoll draws with WebGPU, which this browser does not offer. " +
        "Open this page in a current Chrome, Edge, Firefox or Safari, with hardware acceleration on."
    : "Knoll draws with WebGPU, which browsers offer only over HTTPS or on localhost. " +
        "Open this page in one of those ways.";
}

function fit(client: Client, canvas: HTMLCanvasElement): void {
  const { clientWidth, clientHeight } = canvas;
  const limit = client.gpu.device.limits.maxTextureDimension2D / Math.max(clientWidth, clientHeight);
  const scale = Math.min(devicePixelRatio, limit, Math.sqrt(mostPixels / (clientWidth * clientHeight)));
  canvas.width = Math.max(Math.round(clientWidth * scale), 1);
  canvas.height = Math.max(Math.round(clientHeight * scale), 1);
  client.resize(canvas.width, canvas.height);
}

async function start(prepare: (client: Client) => void, world: string): Promise<Client> {
  if (!navigator.gpu) throw new Error(whyNoWebGpu());
  const canvas = byId("view") as HTMLCanvasElement;
  const context = required(canvas.getContext("webgpu"), "WebGPU canvas");
  const platform: Platform = {
    gpu: navigator.gpu,
    wasm: fetch("knoll.wasm").then((response) => response.bytes()),
    worldUrl: new URL(world, location.href),
    attach: (device) => context.configure({ device, format: "rgba8unorm" }),
    screen: () => context.getCurrentTexture(),
    nextFrame: () => new Promise(requestAnimationFrame),
    report,
  };
  return Client.start(platform, (client) => {
    prepare(client);
    // Layers have names only once the world is open.
    const link = new URLSearchParams(location.search);
    client.addEventListener("opened", () => applyLink(client, link), { once: true });
    fit(client, canvas);
    addEventListener("resize", () => fit(client, canvas));
    listenToControls(client, canvas);
  });
}

/** Starts the client, explains any failure in the page, and sets the global `knoll`. */
export function runInPage(prepare: (client: Client) => void, world = "world/"): void {
  document.body.classList.toggle("bare", new URLSearchParams(location.search).get("ui") === "0");
  byId("notice").addEventListener("click", () => report());
  let client: Client | undefined;
  const starting = start(prepare, world).then((started) => (client = started));
  starting.then(({ running }) => running).catch((error: Error) => report(error.message));

  const knoll = {
    settled: async () => (await starting).settled(),
    stats: () => client?.stats() ?? { pipelines: 0, gpuBytes: 0, instances: 0 },
    /** Applies a link's parameters, such as "camera=0,900,0,135,-20&hour=7". */
    view: async (link: string) => applyLink(await starting, new URLSearchParams(link)),
    get client() {
      return client;
    },
  };
  Object.assign(globalThis, { knoll });
}

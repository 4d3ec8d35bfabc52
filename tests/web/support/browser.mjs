// Real Chromium on its software adapter.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchBrowser() {
  return chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--enable-unsafe-webgpu",
      "--enable-features=Vulkan",
      "--use-vulkan=swiftshader",
      "--use-webgpu-adapter=swiftshader",
      "--use-angle=swiftshader",
    ],
  });
}

/** A page whose script errors are collected in its `errors`. */
export async function newPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(300_000);
  page.errors = [];
  page.on("pageerror", (error) => page.errors.push(error.message));
  return page;
}

async function fromNowOn(page, change, argument) {
  await page.addInitScript(change, argument);
  if (page.url() !== "about:blank") await page.evaluate(change, argument);
}

/** Pipelines with these labels, or by default all, get empty shaders. Some take the software adapter seconds. */
export function skipShaders(page, labels = null) {
  const change = (labels) => {
    const code = `@compute @workgroup_size(1) fn compute() {}
      @vertex fn vertex() -> @builtin(position) vec4f { return vec4f(); }
      @fragment fn fragment() {}`;
    for (const name of ["createComputePipelineAsync", "createRenderPipelineAsync"]) {
      const create = GPUDevice.prototype[name];
      GPUDevice.prototype[name] = function (asked) {
        if (labels && !labels.includes(asked.label)) return create.call(this, asked);
        const module = this.createShaderModule({ code });
        const targets = asked.fragment?.targets.map(({ format }) => ({ format, writeMask: 0 }));
        return create.call(this, {
          ...asked,
          compute: { module },
          vertex: { module },
          fragment: targets && { module, targets },
        });
      };
    }
  };
  return fromNowOn(page, change, labels);
}

/** The page goes on working, with no picture, since drawing is most of a test's time. */
export async function stopDrawing(page) {
  await skipShaders(page);
  await fromNowOn(page, () => {
    for (const pass of [GPUComputePassEncoder.prototype, GPURenderPassEncoder.prototype]) {
      for (const name of Object.keys(pass).filter((name) => /^(draw|dispatch)/.test(name)))
        pass[name] = () => {};
    }
  });
}

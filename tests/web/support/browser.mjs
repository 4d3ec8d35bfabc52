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

/** Makes a page's WebGPU draw nothing from now on, since the software adapter is most of a test's time. */
export async function stopDrawing(page) {
  const inPage = () => {
    const idle = () => {};
    Object.assign(GPUComputePassEncoder.prototype, {
      dispatchWorkgroups: idle,
      dispatchWorkgroupsIndirect: idle,
    });
    for (const name of ["draw", "drawIndexed", "drawIndirect", "drawIndexedIndirect"])
      GPURenderPassEncoder.prototype[name] = idle;
    // Compiling takes it even longer.
    const { createComputePipelineAsync, createRenderPipelineAsync } = GPUDevice.prototype;
    const code = `@compute @workgroup_size(1) fn compute() {}
      @vertex fn vertex() -> @builtin(position) vec4f { return vec4f(); }
      @fragment fn fragment() {}`;
    GPUDevice.prototype.createComputePipelineAsync = function (asked) {
      const module = this.createShaderModule({ code });
      return createComputePipelineAsync.call(this, { ...asked, compute: { module } });
    };
    GPUDevice.prototype.createRenderPipelineAsync = function (asked) {
      const module = this.createShaderModule({ code });
      const targets = asked.fragment?.targets.map(({ format }) => ({ format, writeMask: 0 }));
      return createRenderPipelineAsync.call(this, {
        ...asked,
        vertex: { module },
        fragment: targets && { module, targets },
      });
    };
  };
  await page.addInitScript(inPage);
  if (page.url() !== "about:blank") await page.evaluate(inPage);
}

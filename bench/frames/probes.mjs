// Rewrites the client's per-pixel compute shaders as they are loaded, in order to measure them.
// Each probe is an `imports` option for openWorld.

const entries = /@compute @workgroup_size\([^)]*\)\s*fn (shade_land\w*|find_parallax)\([^{]*\{/g;
const passes = ["shade", "parallax", "cliffs"];

function rewriteShaders(client, rewrite) {
  const text = client.heap.text.bind(client.heap);
  client.heap.text = (address) => {
    const code = text(address);
    return code.match(entries) ? rewrite(code) : code;
  };
  return {};
}

/** Counts every texture read of those shaders in the buffer "reads", which the caller creates. */
export function countingReads(client) {
  const call = /\btexture(?:Sample\w*|Load|Gather)\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)/g;
  return rewriteShaders(
    client,
    (code) => `${code.replace(call, "select($&, $&, count_read())")}
      @group(0) @binding(99) var<storage, read_write> reads: atomic<u32>;
      fn count_read() -> bool { return atomicAdd(&reads, 1) > 0; }`,
  );
}

/** Runs them as fragment shaders over the whole picture: the stage that three.js shades in. */
export const inFragmentShaders = (width, height) => (client) => {
  const format = "r8unorm";
  const { createComputePipelineAsync } = GPUDevice.prototype;
  GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
    const { layout, compute } = descriptor;
    if (!/^(shade_land|find_parallax)/.test(compute.entryPoint))
      return createComputePipelineAsync.call(this, descriptor);
    const fragment = { ...compute, targets: [{ format, writeMask: 0 }] };
    return this.createRenderPipelineAsync({ layout, fragment, vertex: { ...compute, entryPoint: "cover" } });
  };

  let view;
  const { beginComputePass } = GPUCommandEncoder.prototype;
  GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
    if (!passes.includes(descriptor.label)) return beginComputePass.call(this, descriptor);
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    view ??= client.gpu.device.createTexture({ size: [width, height], format, usage }).createView();
    const pass = this.beginRenderPass({
      ...descriptor,
      colorAttachments: [{ view, loadOp: "load", storeOp: "store" }],
    });
    return Object.assign(pass, { dispatchWorkgroups: () => pass.draw(3) });
  };

  return rewriteShaders(
    client,
    (
      code,
    ) => `${code.replace(entries, "@fragment fn $1(@builtin(position) at: vec4f) { let id = vec3u(at.xyz);")}
      @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
      }`,
  );
};

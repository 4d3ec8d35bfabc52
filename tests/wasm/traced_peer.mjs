// Runs traced_peer.wasm on the trace that simulation_test writes to stdin.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";

const trace = await buffer(process.stdin);
const unneeded = new Proxy({}, { get: () => () => 0 });
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {
  wasi_snapshot_preview1: unneeded,
});
const { _initialize, reserve, follow, memory } = instance.exports;
_initialize();
const address = reserve(trace.length);
new Uint8Array(memory.buffer).set(trace, address);
assert.ok(follow(address, trace.length) > 0, "the WASM replica differs from the native one");

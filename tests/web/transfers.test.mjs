// Downloads that stall or crawl, on a clock that the test moves.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import { download, inflate } from "../../web/transfers.ts";

/** Starts a download whose answer the test sends by hand. `after` moves the clock and tells how it stands. */
function startDownload({ mock }) {
  mock.timers.enable({ apis: ["setTimeout"] });
  let body;
  const stream = new ReadableStream({ start: (controller) => (body = controller) });
  mock.method(globalThis, "fetch", async (_, { signal }) => {
    signal.addEventListener("abort", () => body.error(signal.reason));
    return new Response(stream);
  });
  let state = "waiting";
  download(new URL("http://localhost/tile.bin"), 0).then((data) => (state = data ? [...data] : "given up"));
  const after = async (seconds) => {
    await turn();
    mock.timers.tick(1000 * seconds);
    await turn();
    return state;
  };
  return { body, after };
}

test("a download that stalls for 10 s is given up", async (context) => {
  const { body, after } = startDownload(context);
  body.enqueue(Uint8Array.of(1));
  assert.equal(await after(9.9), "waiting");
  assert.equal(await after(0.1), "given up");
});

test("a download that crawls may take as long as it needs", async (context) => {
  const { body, after } = startDownload(context);
  for (const byte of [1, 2, 3]) {
    body.enqueue(Uint8Array.of(byte));
    assert.equal(await after(9), "waiting");
  }
  body.close();
  assert.deepEqual(await after(0), [1, 2, 3]);
});

test("only a whole stream of the expected size inflates", async () => {
  const stream = deflateSync(Buffer.alloc(1000, 7));
  assert.deepEqual(await inflate(stream, 1000), new Uint8Array(1000).fill(7));
  for (const size of [999, 1001]) assert.equal(await inflate(stream, size), undefined);
  assert.equal(await inflate(stream.subarray(0, -1), 1000), undefined);
});

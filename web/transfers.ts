// Fetching and inflating. Both give undefined on any failure, and the client then tries again.

/** A transfer may take as long as it needs, but not stall for longer than this. */
const stallMs = 10_000;
const longestRetryMs = 5_000;

/** Collects a stream's bytes, and gives up on one that passes `limit`. */
function collect(stream: ReadableStream<Uint8Array>, limit: number, onChunk = () => {}) {
  let size = 0;
  const counter = new TransformStream<Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > limit) throw new RangeError("Too much data.");
      out.enqueue(chunk);
      onChunk();
    },
  });
  return new Response(stream.pipeThrough(counter)).bytes();
}

export async function download(url: URL, attempt: number): Promise<Uint8Array | undefined> {
  if (attempt > 1) await new Promise((done) => setTimeout(done, Math.min(50 * 2 ** attempt, longestRetryMs)));
  const abort = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => abort.abort(), stallMs * (1 + attempt));
  };
  try {
    watch();
    const response = await fetch(url, { signal: abort.signal, cache: attempt ? "reload" : "default" });
    return response.ok && response.body ? await collect(response.body, 2 ** 30, watch) : undefined;
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

export async function inflate(
  stream: Uint8Array<ArrayBuffer>,
  size: number,
): Promise<Uint8Array | undefined> {
  const inflating = new Blob([stream]).stream().pipeThrough(new DecompressionStream("deflate"));
  const inflated = await collect(inflating, size).catch(() => undefined);
  return inflated?.length === size ? inflated : undefined;
}

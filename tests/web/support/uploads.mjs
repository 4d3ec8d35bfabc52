// Sees what clients write to buffers, which Dawn's null backend does not keep.

/** Keeps a copy of each buffer with one of these names, and counts the `bytes` that go to any. */
export function watchUploads(names) {
  const copies = new WeakMap();
  const uploads = {
    bytes: 0,
    copyOf: ({ client }, name) => copies.get(client.gpu.resources.named(name).buffer).buffer,
  };
  const { writeBuffer } = GPUQueue.prototype;
  GPUQueue.prototype.writeBuffer = function (buffer, offset, data) {
    if (names.includes(buffer.label)) {
      copies.getOrInsertComputed(buffer, () => new Uint8Array(buffer.size)).set(data, offset);
    }
    uploads.bytes += data.byteLength;
    writeBuffer.call(this, buffer, offset, data);
  };
  return uploads;
}

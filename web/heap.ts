// The WASM client's memory. Views are made afresh, because growing it detaches older ones.

const decoder = new TextDecoder();
const encoder = new TextEncoder();

export interface HeapExports {
  memory: WebAssembly.Memory;
  allocate(size: number): number;
  release(address: number): void;
}

export class Heap {
  constructor(private readonly exports: () => HeapExports) {}

  bytes(address: number, size?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports().memory.buffer, address >>> 0, size);
  }

  words(address: number, count: number): number[] {
    return [...new Uint32Array(this.exports().memory.buffer, address >>> 0, count)];
  }

  /** A C string; NULL gives the empty one. */
  text(address: number): string {
    const rest = this.bytes(address);
    return address ? decoder.decode(rest.subarray(0, rest.indexOf(0))) : "";
  }

  /** Copies bytes in, or text as a C string, for as long as `use` runs. */
  lend<Result>(data: Uint8Array | string, use: (address: number, size: number) => Result): Result {
    const bytes = typeof data === "string" ? encoder.encode(`${data}\0`) : data;
    const address = this.exports().allocate(bytes.length);
    try {
      this.bytes(address).set(bytes);
      return use(address, bytes.length);
    } finally {
      this.exports().release(address);
    }
  }
}

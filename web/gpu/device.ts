// Gets a device with whichever optional features the client can use.

export interface OpenedDevice {
  device: GPUDevice;
  name: string;
  isSoftware: boolean;
}

const usefulFeatures: GPUFeatureName[] = [
  "texture-compression-bc",
  "timestamp-query",
  "indirect-first-instance",
];

export async function openDevice(gpu: GPU, without: GPUFeatureName[] = []): Promise<OpenedDevice> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    throw new Error(
      "Knoll draws with WebGPU, but the browser found no graphics card that it can use. " +
        "Turn on hardware acceleration in its settings, or update the graphics driver.",
    );
  }
  const requiredFeatures = usefulFeatures.filter(
    (name) => adapter.features.has(name) && !without.includes(name),
  );
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  return {
    device: await adapter.requestDevice({ requiredFeatures }),
    name: description || `${vendor} ${architecture}`,
    isSoftware: isFallbackAdapter || architecture === "swiftshader",
  };
}

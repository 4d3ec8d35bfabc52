// The viewer's own panels: the view, and what is behind it.
import type { Client } from "../client";
import { linkOf } from "../link";
import { addPanel, byId, element, menu, slider } from "./panel";

/** By camera mode. */
const hints = [
  "Drag to look · W A S D to fly · E up, Q down · Shift to hurry · wheel to zoom",
  "Drag to circle · right-drag or two fingers to pan · wheel or pinch to zoom",
  "Drag to look · W A S D, wheel or pinch to walk · Shift to run",
];

/** Call this before a link is applied, so that it sees the defaults. */
export function addViewPanel(client: Client): void {
  const shared = ["mode", "hour", "clouds", "haze", "exposure", "sharpness", "relief", "pom", "debug"];
  const defaults = new Map(shared.map((name) => [name, client.get(name)]));
  const copyLink = () => {
    history.replaceState(null, "", linkOf(client, defaults));
    navigator.clipboard.writeText(location.href).catch(() => {}); // it is in the address bar anyway
  };
  addPanel(
    "View",
    innerWidth > 700,
    menu(client, "Camera", "mode"),
    slider(client, "Time of day", "hour", 4.5, 19.5),
    slider(client, "Clouds", "clouds", 0, 1),
    slider(client, "Haze", "haze", 0, 6),
    element("button", { onclick: copyLink }, "Copy a link to this view"),
  );

  const hint = byId("hint");
  client.addEventListener("frame", () => {
    const text = hints[client.get("mode")] ?? "";
    if (hint.textContent !== text) hint.textContent = text;
  });
}

function describe(client: Client): string {
  const { passMs, cpuMs, gpuBytes, adapter } = client.stats();
  const rows = [...Object.entries(passMs), ["CPU", cpuMs] as const].map(
    ([name, ms]) => `${name.padEnd(10)}${ms.toFixed(2).padStart(8)} ms`,
  );
  const triangles = client.gpu.counts.triangles ?? 0;
  return [adapter, ...rows, `${triangles} triangles`, `${Math.round(gpuBytes / 1e6)} MB on the GPU`].join(
    "\n",
  );
}

export function addInspectPanel(client: Client): void {
  const figures = element("pre");
  const panel = addPanel(
    "Inspect",
    false,
    menu(client, "Show", "debug"),
    slider(client, "Triplanar", "sharpness", 0, 32),
    slider(client, "Relief", "relief", 0, 2),
    slider(client, "Exposure", "exposure", -2, 2),
    figures,
  );
  panel.addEventListener("toggle", () => {
    client.gpu.timing = panel.open;
    client.redraw();
  });
  for (const type of ["frame", "timed"]) {
    client.addEventListener(type, () => panel.open && figures.replaceChildren(describe(client)));
  }
}

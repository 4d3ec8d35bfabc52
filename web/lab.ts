// The parallax lab's page.
import type { Client } from "./client";
import { runInPage } from "./page/canvas";
import { addPanel, element, menu, slider, toggle } from "./page/panel";

import { Studio } from "./studio";

/** The Poly Haven set that is shown in place of the world's layers. */
const specimen = new URLSearchParams(location.search).get("polyhaven")?.match(/^[\w-]+$/)?.[0];

/** The passes that make each plane. */
const planes = {
  Flat: ["flat"],
  "One sample": ["single"],
  Occlusion: ["marched"],
  Mesh: ["triangles", "mesh"],
};

/** Degrees down, and metres from what is looked at, which lies this far east. */
const presets = {
  "16°": { pitch: 16, distance: 16, east: 2 },
  Grazing: { pitch: 7, distance: 6, east: 5.3 },
  Close: { pitch: 30, distance: 3, east: 5.3 },
};

function look(client: Client, { pitch, distance, east }: (typeof presets)["16°"]): void {
  const radians = (pitch * Math.PI) / 180;
  client.camera = [east, distance * Math.sin(radians), distance * Math.cos(radians), 0, -pitch];
}

function recipeLines(client: Client): string {
  const name = client.choices("layer")[client.get("layer")] ?? "";
  const metres = (setting: string) => Number(client.get(setting).toPrecision(3));
  const material = specimen ? `    material: polyhaven:${specimen}\n` : "";
  // JSON's strings are YAML's too.
  return `  - name: ${JSON.stringify(name)}\n${material}    size_m: ${metres("repeat")}\n    relief_m: ${metres("depth")}\n`;
}

function costs(client: Client): string {
  const { passMs } = client.stats();
  if (passMs.flat === undefined) return "This browser does not time passes.";
  return Object.entries(planes)
    .map(([name, passes]) => {
      const ms = passes.reduce((sum, pass) => sum + (passMs[pass] ?? 0), 0);
      return `${name.padEnd(12)}${ms.toFixed(3).padStart(9)} ms`;
    })
    .join("\n");
}

function addMaterialPanel(client: Client): void {
  const material = menu(client, "Material", "layer");
  // Zero asks for the new layer's own.
  material.addEventListener("input", () => {
    client.set("repeat", 0);
    client.set("depth", 0);
  });
  const lines = element("pre", { id: "recipe" });
  client.addEventListener("frame", () => {
    if (lines.textContent !== recipeLines(client)) lines.textContent = recipeLines(client);
  });
  addPanel(
    "Material",
    true,
    material,
    slider(client, "Amplitude", "depth", 0.001, 0.5),
    slider(client, "Size", "repeat", 0.5, 10),
    slider(client, "Time of day", "hour", 5.5, 18.5),
    lines,
    element(
      "button",
      { onclick: () => navigator.clipboard.writeText(recipeLines(client)) },
      "Copy for the recipe",
    ),
  );
}

/** Only an admin may have the server download anything, so others do not see this. */
function addPolyhavenPanel(): void {
  const studio = new Studio(new URL("socket", location.href));
  const id = element("input", { name: "polyhaven", required: true, placeholder: "rocky_terrain_02" });
  const message = element("p", { role: "status" }, specimen ? `${specimen} is from Poly Haven.` : "");
  const form = element("form", {}, element("label", {}, "Id", id), element("button", {}, "Load"), message);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const wanted = id.value.trim().replace(/^polyhaven:/, "");
    message.textContent = "Downloading…";
    message.textContent = await studio.fetchPolyhaven(wanted);
    if (!message.textContent) location.search = `${new URLSearchParams({ polyhaven: wanted })}`;
  });
  const panel = Object.assign(addPanel("Poly Haven", true, form), { hidden: true });
  studio.addEventListener("news", () => {
    panel.hidden = !studio.news?.isAdmin;
  });
}

function addMarchPanel(client: Client): void {
  const march = menu(client, "March", "march");
  march.addEventListener("input", () => client.set("steps", client.get("march") ? 64 : 72));
  addPanel(
    "March",
    true,
    march,
    slider(client, "Steps", "steps", 2, 128),
    toggle(client, "Secant", "secant"),
    toggle(client, "Self-shadow", "self_shadow"),
    slider(client, "Fade", "fade", 2, 80),
  );
}

function addComparePanel(client: Client): void {
  const figures = element("pre", { id: "costs" });
  for (const type of ["frame", "timed"])
    client.addEventListener(type, () => figures.replaceChildren(costs(client)));
  addPanel(
    "Compare",
    true,
    ...Object.entries(presets).map(([name, preset]) =>
      element("button", { onclick: () => look(client, preset) }, name),
    ),
    menu(client, "Show", "solo"),
    toggle(client, "Error", "error"),
    figures,
  );
}

runInPage((client) => {
  client.exports.enterLab();
  client.gpu.timing = true;
  look(client, presets["16°"]);
  addMaterialPanel(client);
  addMarchPanel(client);
  addComparePanel(client);
  addPolyhavenPanel();
}, specimen && `world/lab/${specimen}/`);

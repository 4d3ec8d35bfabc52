// The wind, which a room shares, and how far this viewer draws plants.
import type { Client } from "../client";
import { addPanel, slider } from "./panel";

/** See src/editor/room_wind.c. */
interface WindExports {
  shareWind(name: number, value: number): void;
}

function sharedSlider(client: Client, label: string, name: string, max: number): HTMLElement {
  const control = slider(client, label, name, 0, max);
  const exports = client.exports as unknown as WindExports;
  // This runs after the slider's own listener, which has changed the setting.
  control.addEventListener("input", () =>
    client.heap.lend(name, (at) => exports.shareWind(at, client.get(name))),
  );
  return control;
}

export function addWindPanel(client: Client): void {
  addPanel(
    "Wind and plants",
    false,
    sharedSlider(client, "Strength", "wind", 3),
    sharedSlider(client, "Blows from", "wind_from", 360),
    sharedSlider(client, "Gusts", "gusts", 2),
    sharedSlider(client, "Gust speed", "gust_speed", 12),
    slider(client, "Plant distance", "plants", 0, 2),
  );
}

// A view as the parameters of a link.
import type { Client } from "./client";

/** NaN for text that is not a finite number. */
function numberOf(text: string): number {
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : Number.NaN;
}

/** Parameters that are unknown or malformed are ignored. */
export function applyLink(client: Client, parameters: URLSearchParams): void {
  for (const [name, text] of parameters) {
    if (name === "camera") {
      const placement = text.split(",").map(numberOf);
      if (placement.length === 5 && !placement.some(Number.isNaN)) client.camera = placement;
    } else if (name === "time") {
      client.freeze(numberOf(text));
    } else {
      // A layer's name comes after the built-in views, and wins over one that it shares.
      const choice = client.choices(name).lastIndexOf(text);
      client.set(name, choice >= 0 ? choice : numberOf(text));
    }
  }
}

/** The parameters that give this view again: the camera, and settings that differ from `defaults`. */
export function linkOf(client: Client, defaults: Map<string, number>): string {
  const parameters = [`camera=${client.camera.map((value) => Number(value.toFixed(2))).join()}`];
  for (const [name, usual] of defaults) {
    const value = client.get(name);
    const text = client.choices(name)[value] ?? Number(value.toFixed(3));
    if (value !== usual) parameters.push(`${name}=${encodeURIComponent(text)}`);
  }
  return `?${parameters.join("&")}`;
}

// The folding panels at the side of the page, and controls that are tied to the client's settings.
import type { Client } from "../client";
import { required } from "../gpu/resources";

export function byId(id: string): HTMLElement {
  return required(document.getElementById(id), `element #${id}`);
}

/** Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function addPanel(title: string, open: boolean, ...contents: Node[]): HTMLDetailsElement {
  return byId("panels").appendChild(element("details", { open }, element("summary", {}, title), ...contents));
}

/** The control follows the setting, whoever changes it. */
function tied(client: Client, label: string, name: string, control: HTMLInputElement | HTMLSelectElement) {
  control.name = name;
  control.addEventListener("input", () => client.set(name, Number(control.value)));
  client.addEventListener("frame", () => {
    if (document.activeElement !== control) control.value = String(client.get(name));
  });
  return element("label", {}, label, control);
}

export function slider(client: Client, label: string, name: string, min: number, max: number): HTMLElement {
  const input = element("input", { type: "range", min: `${min}`, max: `${max}`, step: "any" });
  const decimals = Math.max(2 - Math.floor(Math.log10(max)), 0);
  const row = tied(client, label, name, input);
  client.addEventListener("frame", () => {
    row.dataset.value = client.get(name).toFixed(decimals);
  });
  return row;
}

export function toggle(client: Client, label: string, name: string): HTMLElement {
  const box = element("input", { type: "checkbox", name });
  box.addEventListener("input", () => client.set(name, Number(box.checked)));
  client.addEventListener("frame", () => {
    box.checked = client.get(name) > 0;
  });
  return element("label", {}, label, box);
}

export function menu(client: Client, label: string, name: string): HTMLElement {
  const select = element("select");
  client.addEventListener("opened", () =>
    select.replaceChildren(...client.choices(name).map((choice, index) => new Option(choice, `${index}`))),
  );
  // Letters then move the camera again, rather than choose from the menu.
  select.addEventListener("change", () => select.blur());
  return tied(client, label, name, select);
}

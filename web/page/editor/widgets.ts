// Small pieces that the editor's panels share.
import type { Editor } from "../../editor/editor";
import type { Report } from "../../editor/report";
import { element } from "../panel";

/** Calls `show` now, and with every later report. */
export function follow(editor: Editor, show: (report: Report) => void): void {
  editor.addEventListener("report", () => show(editor.report));
  show(editor.report);
}

/** The same, but only when what `pick` takes from the report has changed. */
export function followPart<Part>(editor: Editor, pick: (report: Report) => Part, show: (part: Part) => void) {
  let shown: string | undefined;
  follow(editor, (report) => {
    const text = JSON.stringify(pick(report));
    if (text !== shown) show(pick(report));
    shown = text;
  });
}

export const mayEdit = ({ role, connection }: Report) =>
  (role === "edit" || role === "admin") && connection !== "ended";

/** `path` is a line drawing on a square of 24. */
export function icon(path: string): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(namespace, "svg");
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", path);
  return picture;
}

export function button(
  title: string,
  onclick: () => void,
  ...contents: (Node | string)[]
): HTMLButtonElement {
  return element("button", { type: "button", title, onclick }, ...contents);
}

export const row = (...contents: Node[]) => element("div", { className: "row" }, ...contents);

export const colourOfHue = (hue: number, alpha = 1) =>
  hue < 0 ? `rgb(255 214 138 / ${alpha})` : `oklch(80% 0.15 ${hue} / ${alpha})`;

export const shownName = (name: string) => name.trim() || "Guest";

export const counted = (count: number, thing: string) => `${count} ${thing}${count === 1 ? "" : "s"}`;

/** The server's messages are written to follow a colon. */
export const asSentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

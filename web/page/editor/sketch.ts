// Draws the shapes of src/editor/sketch.h on a canvas over the world.
import type { Editor } from "../../editor/editor";
import { pictureParts, type Shape } from "../../editor/report";
import { required } from "../../gpu/resources";
import { element } from "../panel";
import { colourOfHue, shownName } from "./widgets";

type Pen = CanvasRenderingContext2D;

interface Mark {
  x: number;
  y: number;
  size: number;
  hue: number;
  label: string;
}

const shadow = "rgb(10 12 16 / 0.45)";

const lines: Record<string, { width: number; alpha: number; dash: number[] } | undefined> = {
  bold: { width: 2, alpha: 1, dash: [] },
  faint: { width: 1, alpha: 0.75, dash: [] },
  dashed: { width: 1.5, alpha: 0.9, dash: [6, 5] },
};

/** Over a dark edge, so that it shows on snow too. */
function stroke(pen: Pen, colour: string, width: number): void {
  Object.assign(pen, { strokeStyle: shadow, lineWidth: width + 2 }).stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

function disc(pen: Pen, { x, y }: Mark, radius: number, fill: string, edge: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: fill }).fill();
  stroke(pen, edge, 1.5);
}

/** Centred above a point. */
function tag(pen: Pen, { x, y, hue }: Mark, text: string): void {
  const width = Math.min(pen.measureText(text).width, 180);
  pen.beginPath();
  pen.roundRect(x - width / 2 - 7, y - 27, width + 14, 19, 9);
  Object.assign(pen, { fillStyle: colourOfHue(hue) }).fill();
  Object.assign(pen, { fillStyle: "#14181e" }).fillText(text, x, y - 17, width);
}

/** A pawn whose head is at the eye. */
function avatar(pen: Pen, mark: Mark): void {
  const height = Math.min(Math.max(mark.size, 22), 400);
  const head = 0.15 * height;
  const { x, y, hue } = mark;
  const shading = pen.createLinearGradient(x - 2 * head, y, x + 2 * head, y + height);
  shading.addColorStop(0, colourOfHue(hue));
  shading.addColorStop(1, `oklch(55% 0.13 ${hue})`);
  pen.beginPath();
  pen.arc(x, y, head, 0, 2 * Math.PI);
  pen.roundRect(x - 1.3 * head, y + 1.25 * head, 2.6 * head, height - 1.25 * head, [
    1.3 * head,
    1.3 * head,
    0.4 * head,
    0.4 * head,
  ]);
  Object.assign(pen, { strokeStyle: shadow, lineWidth: 3 }).stroke();
  Object.assign(pen, { fillStyle: shading }).fill();
  tag(pen, { ...mark, y: y - head + 2 }, shownName(mark.label));
}

const marks: Record<string, ((pen: Pen, mark: Mark) => void) | undefined> = {
  centre: (pen, mark) => disc(pen, mark, 1.5, colourOfHue(mark.hue), colourOfHue(mark.hue)),
  ball: (pen, mark) => disc(pen, mark, mark.size, colourOfHue(mark.hue, 0.14), colourOfHue(mark.hue)),
  handle: (pen, mark) => disc(pen, mark, 5, "#222831", "white"),
  litHandle: (pen, mark) => disc(pen, mark, 7, colourOfHue(mark.hue), "white"),
  tag: (pen, mark) => tag(pen, mark, shownName(mark.label)),
  avatar,
  hiddenAvatar: (pen, mark) => avatar(Object.assign(pen, { globalAlpha: 0.35 }), { ...mark, size: 0 }),
};

function draw(pen: Pen, { style, hue, points, size = 0, label = "" }: Shape): void {
  const across = innerWidth / pictureParts;
  const down = innerHeight / pictureParts;
  const line = lines[style];
  pen.globalAlpha = 1;
  pen.setLineDash(line?.dash ?? []);
  if (line) {
    pen.beginPath();
    for (const [index, point] of points.entries()) {
      if (point) pen[points[index - 1] ? "lineTo" : "moveTo"](point[0] * across, point[1] * down);
    }
    stroke(pen, colourOfHue(hue, line.alpha), line.width);
  } else if (points[0]) {
    marks[style]?.(pen, { x: points[0][0] * across, y: points[0][1] * down, size: size * down, hue, label });
  }
}

export function sketchCanvas(editor: Editor): HTMLCanvasElement {
  const canvas = element("canvas", { id: "sketch" });
  const pen = required(canvas.getContext("2d"), "2D canvas");
  editor.client.addEventListener("frame", () => {
    const shapes = editor.sketch();
    canvas.hidden = shapes.length === 0;
    if (canvas.hidden) return;
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {
      font: "600 12px system-ui",
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
    });
    for (const shape of shapes) draw(pen, shape);
  });
  return canvas;
}

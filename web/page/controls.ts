// Turns the mouse, the keyboard and fingers into the client's input.
import type { Client } from "../client";
import { InputKind } from "../input";

const leftButton = 0;
const rightButton = 2;
/** A pinch to twice the spread zooms as far as this many notches of the wheel. */
const notchesPerDoubling = 4;
/** The first finger of two must not use a tool, so one counts only once it has rested or moved this much. */
const fingerRestMs = 200;
const fingerSlackPixels = 10;

interface Point {
  clientX: number;
  clientY: number;
}

function listenToKeys(client: Client): void {
  const held = new Set<string>();
  const release = (key: string) => held.delete(key) && client.input({ kind: InputKind.KeyUp, key });
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLElement && event.target.matches("select, textarea, input");
    const isSliding = event.target instanceof HTMLInputElement && event.target.type === "range";
    if (isTyping && !(isSliding && /^(Key|Shift)/.test(event.code))) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    held.add(event.code);
    if (client.input({ kind: InputKind.KeyDown, key: event.code })) event.preventDefault();
  });
  addEventListener("keyup", (event) => release(event.code));
  addEventListener("blur", () => held.forEach(release));
}

export function listenToControls(client: Client, canvas: HTMLCanvasElement): void {
  const send = (kind: InputKind, code: number, { clientX, clientY }: Point) => {
    const box = canvas.getBoundingClientRect();
    client.input({
      kind,
      code,
      across: (clientX - box.left) / box.width,
      down: (clientY - box.top) / box.height,
    });
  };

  // Several fingers act as one pointer between them. Once one has lifted, the rest press nothing.
  const pressed = new Map<number, Point>();
  let button = leftButton;
  const middle = (): Point => ({
    clientX: [...pressed.values()].reduce((sum, point) => sum + point.clientX, 0) / pressed.size,
    clientY: [...pressed.values()].reduce((sum, point) => sum + point.clientY, 0) / pressed.size,
  });
  const spread = () => {
    const [a, b] = pressed.values();
    return a && b ? Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1 : 1;
  };
  let isDown = false; // as far as the client knows
  let waiting: { start: Point; timer: ReturnType<typeof setTimeout> } | undefined;
  const press = (which: number, at: Point) => {
    clearTimeout(waiting?.timer);
    waiting = undefined;
    [button, isDown] = [which, true];
    send(InputKind.Press, button, at);
  };
  const release = () => {
    if (isDown) send(InputKind.Release, button, middle());
    isDown = false;
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    release();
    pressed.set(event.pointerId, event);
    if (pressed.size > 1) press(rightButton, middle());
    else if (event.pointerType !== "touch") press(event.button, event);
    else waiting = { start: event, timer: setTimeout(() => press(leftButton, event), fingerRestMs) };
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      if (waiting) press(leftButton, waiting.start);
      release();
      pressed.delete(event.pointerId);
    });
  }
  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return send(InputKind.Move, 0, event);
    if (waiting) {
      const { clientX, clientY } = waiting.start;
      if (Math.hypot(event.clientX - clientX, event.clientY - clientY) < fingerSlackPixels) return;
      press(leftButton, waiting.start);
    }
    const earlierSpread = spread();
    pressed.set(event.pointerId, event);
    send(InputKind.Move, 0, middle());
    const notches = notchesPerDoubling * Math.log2(spread() / earlierSpread);
    if (notches) send(InputKind.Zoom, Math.round(100 * notches), middle());
  });
  canvas.addEventListener("pointerleave", () => client.input({ kind: InputKind.Move, across: -1, down: -1 }));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const perNotch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3;
    send(InputKind.Zoom, Math.round((-100 * event.deltaY) / perNotch), event);
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  listenToKeys(client);
}

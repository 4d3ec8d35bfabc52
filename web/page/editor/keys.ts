// The editor's shortcuts. The camera's keys are the client's own.
import type { Editor } from "../../editor/editor";
import type { OptionName, ToolName } from "../../editor/report";
import { toolEntries } from "./tools";

const sizeStep = 1.2;
const turnDegrees = 15;
const sizeOptions: Partial<Record<ToolName, OptionName>> = { road: "roadWidth", prop: "scale" };

function resize(editor: Editor, factor: number): void {
  const name = sizeOptions[editor.report.tool] ?? "radius";
  editor.setOption(name, editor.option(name) * factor);
  editor.command("apply");
}

function turn(editor: Editor, degrees: number): void {
  editor.setOption("yaw", (editor.option("yaw") + degrees + 360) % 360);
  editor.command("apply");
}

function actionOf(editor: Editor, event: KeyboardEvent): (() => void) | undefined {
  if (event.ctrlKey || event.metaKey) {
    // By letter and not by place, as in every other program.
    const letter = event.key.toLowerCase();
    if (letter !== "z" && letter !== "y") return undefined;
    return () => editor.command(letter === "y" || event.shiftKey ? "redo" : "undo");
  }
  const tool = toolEntries.find(([, { key }]) => key === event.code);
  if (tool && !event.altKey) return () => editor.chooseTool(tool[0]);
  const { hasChoice } = editor.report;
  const actions: Record<string, (() => void) | undefined> = {
    BracketLeft: () => resize(editor, 1 / sizeStep),
    BracketRight: () => resize(editor, sizeStep),
    KeyR:
      editor.report.tool === "prop"
        ? () => turn(editor, event.shiftKey ? -turnDegrees : turnDegrees)
        : undefined,
    Escape: () => (hasChoice ? editor.command("finish") : editor.chooseTool("look")),
    Enter: hasChoice ? () => editor.command("finish") : undefined,
    Delete: () => editor.command("remove"),
    Backspace: () => editor.command("remove"),
  };
  return actions[event.code];
}

export function listenToShortcuts(editor: Editor): void {
  addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof HTMLElement && event.target.matches("select, input:not([type=range])");
    const action = isTyping ? undefined : actionOf(editor, event);
    if (action) event.preventDefault();
    action?.();
  });
  // This comes before the canvas hears of the press.
  const pick = (event: PointerEvent) =>
    event.altKey && editor.report.tool === "flatten" && editor.setOption("isPicking", 1);
  addEventListener("pointerdown", pick, { capture: true });
}

// The column of tools.
import type { Editor } from "../../editor/editor";
import { element } from "../panel";
import { keyLabel, toolEntries } from "./tools";
import { button, follow, icon, mayEdit } from "./widgets";

export function toolbar(editor: Editor): HTMLElement {
  const bar = element("nav", { id: "tools", className: "glass", ariaLabel: "Tools" });
  for (const [name, tool] of toolEntries) {
    const choose = () => editor.chooseTool(name);
    const choice = button(`${tool.label} (${keyLabel(tool)})`, choose, icon(tool.icon), tool.label);
    choice.classList.toggle("starts-group", tool.startsGroup === true);
    follow(editor, (report) => {
      choice.ariaPressed = String(report.tool === name);
    });
    bar.append(choice);
  }
  follow(editor, (report) => {
    bar.hidden = !mayEdit(report);
    document.body.dataset.tool = report.tool;
  });
  return bar;
}

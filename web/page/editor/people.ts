// Our own name, and who else is here.
import type { Editor } from "../../editor/editor";
import { addPanel, element } from "../panel";
import { storage, storageKey } from "./storage";
import { tools } from "./tools";
import { button, colourOfHue, followPart, shownName } from "./widgets";

function nameField(editor: Editor): HTMLInputElement {
  const field = element("input", { type: "text", name: "name", placeholder: "Guest", spellcheck: false });
  const takeKeptName = () => {
    field.value = storage.getItem("name") ?? "";
    editor.rename(field.value);
  };
  field.oninput = () => {
    const isTaken = editor.rename(field.value);
    field.setCustomValidity(isTaken ? "" : "That name is too long.");
    if (isTaken) storage.setItem("name", field.value);
    else field.reportValidity();
  };
  field.onchange = () => field.blur();
  addEventListener("storage", ({ key }) => key === storageKey("name") && takeKeptName());
  takeKeptName();
  return field;
}

export function addPeoplePanel(editor: Editor): void {
  const list = element("div", { id: "people" });
  addPanel("People", innerWidth > 700, element("label", {}, "Your name", nameField(editor)), list);
  const visit = (index: number) => {
    editor.client.camera = editor.report.visitors[index]?.camera ?? editor.client.camera;
  };
  followPart(
    editor,
    (report) => report.visitors.map(({ name, hue, tool }) => ({ name, hue, tool })),
    (visitors) =>
      list.replaceChildren(
        ...visitors.map(({ name, hue, tool }, index) => {
          const doing = element("small", {}, tool && tool !== "look" ? tools[tool].label : "");
          const row = button("Go to them", () => visit(index), element("bdi", {}, shownName(name)), doing);
          row.style.setProperty("--person", colourOfHue(hue));
          return row;
        }),
      ),
  );
}

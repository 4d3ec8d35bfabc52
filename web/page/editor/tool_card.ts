// The card beside the toolbar, with the options of the tool in hand.
import type { Editor } from "../../editor/editor";
import type { Report, ToolName } from "../../editor/report";
import { element } from "../panel";
import { choice, heightField, layerSwatches, modelSwatches, scales, slider } from "./options";
import { tools } from "./tools";
import { button, follow, row } from "./widgets";

function flattenOptions(editor: Editor): Node[] {
  return [
    row(
      choice(editor, "fixesHeight", 0, "Level to the height where each stroke begins", "Where I start"),
      choice(editor, "fixesHeight", 1, "Level to the height below", "Set height"),
    ),
    row(
      heightField(editor, "Height", () => editor.setOption("fixesHeight", 1)),
      choice(editor, "isPicking", 1, "Then click the ground to take its height (Alt-click)", "Pick"),
    ),
  ];
}

function roadOptions(editor: Editor): Node[] {
  return [
    slider(editor, "Width", "roadWidth", scales.length),
    slider(editor, "Banks", "roadShoulder", scales.length),
    layerSwatches(editor, "roadLayer", "Unpaved"),
  ];
}

function chosenRoadOptions(editor: Editor): Node[] {
  return [
    heightField(editor, "Point's height", () => editor.command("apply")),
    row(
      button("Let go of this road (Enter)", () => editor.command("finish"), "Finish"),
      button("Remove this road (Delete)", () => editor.command("remove"), "Remove"),
    ),
  ];
}

function chosenPropOptions(editor: Editor): Node[] {
  const toggle = () => editor.command(editor.report.isLocked ? "unlock" : "lock");
  const lock = button("A locked prop stays as it is, until you or an admin unlock it", toggle);
  follow(editor, ({ isLocked }) => {
    lock.textContent = isLocked ? "Unlock" : "Lock";
  });
  return [
    row(
      button("Let go of this prop (Enter)", () => editor.command("finish"), "Done"),
      lock,
      button("Remove this prop (Delete)", () => editor.command("remove"), "Remove"),
    ),
  ];
}

export function toolCard(editor: Editor): HTMLElement {
  const title = element("h2");
  const help = element("p");
  const card = element("section", { id: "options", className: "glass" }, title, help);
  const addFor = (names: ToolName[], contents: Node[], when = (_: Report) => true) => {
    const part = card.appendChild(element("div", {}, ...contents));
    follow(editor, (report) => {
      part.hidden = !names.includes(report.tool) || !when(report);
    });
  };

  const hasChoice = (report: Report) => report.hasChoice === true;
  const brushes: ToolName[] = ["raise", "lower", "smooth", "flatten", "paint", "plant", "clear"];
  addFor(
    [...brushes, "dig", "fill"],
    [slider(editor, "Size", "radius", scales.radius), slider(editor, "Strength", "strength", scales.share)],
  );
  addFor(brushes, [slider(editor, "Falloff", "falloff", scales.share)]);
  addFor(["flatten"], flattenOptions(editor));
  addFor(["paint"], [layerSwatches(editor, "layer", "Automatic")]);
  addFor(["road"], roadOptions(editor));
  addFor(["road"], chosenRoadOptions(editor), hasChoice);
  addFor(
    ["prop"],
    [slider(editor, "Turn", "yaw", scales.angle), slider(editor, "Scale", "scale", scales.factor)],
  );
  addFor(["prop"], chosenPropOptions(editor), hasChoice);
  addFor(["prop"], [modelSwatches(editor)]);

  follow(editor, ({ tool }) => {
    card.hidden = tool === "look";
    title.textContent = tools[tool].label;
    help.textContent = tools[tool].help;
  });
  return card;
}

/** Takes the place of the viewer's hint, since a tool takes the main button from the camera. */
export function toolHint(editor: Editor): HTMLElement {
  const hint = element("p", { id: "tool-hint", className: "glass" });
  follow(editor, ({ tool }) => {
    hint.hidden = tool === "look";
    hint.textContent =
      "Right-drag to look · W A S D to move · wheel to zoom · [ and ] for size · Esc to put the tool down";
  });
  return hint;
}

// An admin's panel: checkpoints, and taking back one person's changes.
import type { Editor } from "../../editor/editor";
import { element } from "../panel";
import { addAdminPanel, quoted, table } from "./admin";
import { button, row, shownName } from "./widgets";

const spans = { "5m": "5 minutes", "20m": "20 minutes", "1h": "hour", "4h": "4 hours", "1d": "day" };
const kept = "A checkpoint holds the world as it was just before.";

/** A menu of an answer's lines, which are an id, a time, other words and a name. */
async function fill(menu: HTMLSelectElement, lines: ReturnType<typeof table>): Promise<void> {
  const options = (await lines).map(({ fields: [id, time = ""], name }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return new Option(`${shownName(name)} · ${when}`, id);
  });
  menu.replaceChildren(...options.reverse());
}

/** A square around the eye, or for 0 nothing, which means the whole world. */
function areaAround(editor: Editor, sideMetres: number): string {
  const [x = 0, , z = 0] = editor.client.camera;
  const half = sideMetres / 2;
  return sideMetres ? [x - half, z - half, x + half, z + half].map((edge) => edge.toFixed(0)).join(" ") : "";
}

export function addHistoryPanel(editor: Editor): void {
  const name = element("input", { type: "text", placeholder: "Name", ariaLabel: "The checkpoint's name" });
  const checkpoints = element("select");
  const reach = element("select", { ariaLabel: "Where" }, new Option("Whole world", "0"));
  for (const side of [100, 500, 2000]) reach.append(new Option(`${side} m around me`, `${side}`));
  const people = element("select");
  const span = element("select", { ariaLabel: "When" });
  for (const [word, text] of Object.entries(spans)) span.append(new Option(`Last ${text}`, word));

  const refresh = async () => {
    await fill(checkpoints, table(editor, "checkpoints", 2));
    await fill(people, table(editor, "people", 3));
  };
  const take = () => run(`checkpoint ${quoted(name.value.trim() || "Unnamed")}`, "The checkpoint is saved.");
  const restore = () =>
    confirm(`Restore "${checkpoints.selectedOptions[0]?.text}" for everyone?`) &&
    run(`restore ${checkpoints.value} ${areaAround(editor, Number(reach.value))}`, `Restored. ${kept}`);
  const revert = () =>
    confirm(`Take back the changes of "${people.selectedOptions[0]?.text}"?`) &&
    run(`revert ${people.value} ${span.value}`, `Taken back. ${kept}`);

  const run: ReturnType<typeof addAdminPanel> = addAdminPanel(
    editor,
    "History",
    refresh,
    row(name, button("Keep the world as it is now", take, "Checkpoint")),
    element("label", {}, "Go back to", checkpoints),
    row(reach, button("Put the world back as it was then", restore, "Restore")),
    element("label", {}, "Changes by", people),
    row(span, button("Everyone else's work stays", revert, "Take back")),
  );
}

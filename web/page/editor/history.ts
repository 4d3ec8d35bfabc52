// An admin's panel: checkpoints, and taking back one person's changes.
import type { Editor } from "../../editor/editor";
import { addPanel, element } from "../panel";
import { asSentence, button, follow, shownName } from "./widgets";

const spans = { "5m": "5 minutes", "20m": "20 minutes", "1h": "hour", "4h": "4 hours", "1d": "day" };

const shortTime = (time = "") =>
  new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

/** As one word of a command, which cannot hold a straight quotation mark. */
const quoted = (text: string) => `"${text.replaceAll('"', "”")}"`;

/** Each line of the answer is `fieldCount` words and then a name. */
async function table(editor: Editor, question: string, fieldCount: number) {
  return (await editor.ask(question)).map((line) => {
    const words = line.split(" ");
    return { fields: words.slice(0, fieldCount), name: words.slice(fieldCount).join(" ") };
  });
}

/** A square around the eye, or for 0 nothing, which means the whole world. */
function areaAround(editor: Editor, sideMetres: number): string {
  const [x = 0, , z = 0] = editor.client.camera;
  const half = sideMetres / 2;
  return sideMetres ? [x - half, z - half, x + half, z + half].map((edge) => edge.toFixed(0)).join(" ") : "";
}

export function addHistoryPanel(editor: Editor): void {
  const name = element("input", { type: "text", placeholder: "Name", ariaLabel: "The checkpoint's name" });
  const checkpoints = element("select", { name: "checkpoint" });
  const reach = element("select", {}, new Option("Whole world", "0"));
  for (const side of [100, 500, 2000]) reach.append(new Option(`${side} m around me`, `${side}`));
  const people = element("select");
  const span = element(
    "select",
    {},
    ...Object.entries(spans).map(([word, text]) => new Option(`Last ${text}`, word)),
  );
  const outcome = element("p", { role: "status" });

  const refresh = async () => {
    const taken = (await table(editor, "checkpoints", 2)).reverse();
    checkpoints.replaceChildren(
      ...taken.map(({ fields: [number, time], name }) => new Option(`${name} · ${shortTime(time)}`, number)),
    );
    const known = await table(editor, "people", 3);
    people.replaceChildren(
      ...known.map(
        ({ fields: [id, time], name }) => new Option(`${shownName(name)} · ${shortTime(time)}`, id),
      ),
    );
  };
  const run = async (command: string, done: string) => {
    try {
      if (command) await editor.ask(command);
      await refresh();
      outcome.textContent = done;
    } catch (error) {
      outcome.textContent = asSentence((error as Error).message);
    }
  };
  const take = () => run(`checkpoint ${quoted(name.value.trim() || "By hand")}`, "The checkpoint is saved.");
  const kept = "A checkpoint holds the world as it was just before.";
  const restore = () =>
    confirm(`Restore "${checkpoints.selectedOptions[0]?.text}" for everyone?`) &&
    run(`restore ${checkpoints.value} ${areaAround(editor, Number(reach.value))}`, `Restored. ${kept}`);
  const revert = () =>
    confirm(`Take back the changes of "${people.selectedOptions[0]?.text}"?`) &&
    run(`revert ${people.value} ${span.value}`, `Taken back. ${kept}`);

  const panel = addPanel(
    "History",
    false,
    element("div", { className: "row" }, name, button("Keep the world as it is now", take, "Checkpoint")),
    element("label", {}, "Go back to", checkpoints),
    element("label", {}, "Where", reach),
    button("Put the world back as it was then", restore, "Restore"),
    element("label", {}, "Changes by", people),
    element("label", {}, "When", span),
    button("Everyone else's work stays", revert, "Take back"),
    outcome,
  );
  panel.id = "history";
  panel.addEventListener("toggle", () => panel.open && run("", ""));
  follow(editor, ({ role }) => {
    panel.hidden = role !== "admin";
  });
}

// Undo and redo, whether the work is saved, and what went wrong.
import type { Editor } from "../../editor/editor";
import type { Report } from "../../editor/report";
import { element } from "../panel";
import { asSentence, button, counted, follow, icon, mayEdit } from "./widgets";

const noticeMs = 5_000;

/** A mood for the light, and the words beside it. */
function stateOf({ connection, role, unsaved, trouble }: Report): [string, string] {
  const waiting = unsaved > 0 ? ` · ${counted(unsaved, "edit")} waiting` : "";
  if (connection === "ended") return ["bad", "Disconnected"];
  if (connection === "offline" || (connection === "joining" && role))
    return ["bad", `Offline, reconnecting${waiting}`];
  if (connection === "joining") return ["busy", "Connecting"];
  if (trouble) return ["bad", `Not saving${waiting}`];
  if (role === "view") return ["good", "View only"];
  return unsaved > 0 ? ["busy", "Saving"] : ["good", "Saved"];
}

/** What stays on show for as long as it holds. */
function warningOf({ connection, role, unsaved, trouble, forgotten }: Report): string {
  const unsent = counted(unsaved, "edit");
  if (connection === "ended")
    return asSentence(trouble) + (unsaved > 0 ? ` Your last ${unsent} could not be saved.` : "");
  if (trouble) return `${asSentence(trouble)} Keep this tab open, and your edits are saved when it can.`;
  if (connection !== "online" && role && unsaved > 0) {
    return "Carry on, but keep this tab open: your edits are sent when the server is back.";
  }
  return forgotten > 0
    ? `The server went back to an older copy, without ${counted(forgotten, "edit")} of yours.`
    : "";
}

/** A socket does not say why it failed, so a link that was revoked would look like a server that is down. */
async function whyRefused(): Promise<string> {
  const response = await fetch("world/world.json", { cache: "no-store" }).catch(() => undefined);
  return response?.status === 403 ? `${await response.text()} Until then nothing is saved.` : "";
}

function messages(editor: Editor): HTMLElement[] {
  const warning = element("p", { className: "glass message", role: "alert" });
  const notice = element("p", { className: "glass message", role: "status", hidden: true });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let refusal = "";
  const warn = () => {
    const text = (editor.report.connection !== "online" && refusal) || warningOf(editor.report);
    if (warning.textContent !== text) warning.textContent = text;
    warning.hidden = !text;
  };
  editor.addEventListener("dropped", async () => {
    refusal = await whyRefused();
    warn();
  });
  follow(editor, (report) => {
    warn();
    for (const news of report.news.filter(({ kind }) => kind === "notice")) {
      Object.assign(notice, { textContent: asSentence(news.text), hidden: false });
      clearTimeout(timer);
      timer = setTimeout(() => Object.assign(notice, { hidden: true }), noticeMs);
    }
  });
  return [warning, notice];
}

export function statusBar(editor: Editor): HTMLElement {
  const undo = button(
    "Undo (Ctrl+Z)",
    () => editor.command("undo"),
    icon("M9 5l-5 5 5 5M4 10h11a4.5 4.5 0 0 1 0 9h-4"),
  );
  const redo = button(
    "Redo (Ctrl+Shift+Z)",
    () => editor.command("redo"),
    icon("M15 5l5 5-5 5M20 10H9a4.5 4.5 0 0 0 0 9h4"),
  );
  const state = element("span", { id: "saved" });
  follow(editor, (report) => {
    undo.hidden = redo.hidden = !mayEdit(report);
    undo.disabled = report.undoable + report.unsaved === 0;
    // The server's counts leave out what is waiting for it.
    redo.disabled = report.redoable === 0 && (report.connection === "online" || report.unsaved === 0);
    [state.className, state.textContent] = stateOf(report);
  });
  return element(
    "div",
    { id: "status" },
    element("div", { className: "glass" }, undo, redo, state),
    ...messages(editor),
  );
}

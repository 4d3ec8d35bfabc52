// What the admin's panels share: each is a form over the server's commands.
import type { Editor } from "../../editor/editor";
import { addPanel, element } from "../panel";
import { asSentence, follow } from "./widgets";

/** As one word of a command, which cannot hold a straight quotation mark. */
export const quoted = (text: string) => `"${text.replaceAll('"', "”")}"`;

/** Each line of the answer is `fieldCount` words and then a name. */
export async function table(editor: Editor, question: string, fieldCount: number) {
  return (await editor.ask(question)).map((line) => {
    const words = line.split(" ");
    return { fields: words.slice(0, fieldCount), name: words.slice(fieldCount).join(" ") };
  });
}

/** `refresh` runs on opening and after each command. The result runs a command, and shows how it went. */
export function addAdminPanel(
  editor: Editor,
  title: string,
  refresh: () => Promise<void>,
  ...contents: Node[]
) {
  const outcome = element("p", { role: "status" });
  const run = async (command: string, done: string) => {
    try {
      if (command) await editor.ask(command);
      await refresh();
      outcome.textContent = done;
    } catch (error) {
      outcome.textContent = asSentence((error as Error).message);
    }
  };
  const panel = addPanel(title, false, ...contents, outcome);
  panel.className = "admin";
  panel.addEventListener("toggle", () => panel.open && run("", ""));
  follow(editor, ({ role }) => {
    panel.hidden = role !== "admin";
  });
  return run;
}

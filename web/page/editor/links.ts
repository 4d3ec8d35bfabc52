// An admin's panel: the links that let people in.
import type { Editor } from "../../editor/editor";
import { element } from "../panel";
import { addAdminPanel, quoted, table } from "./admin";
import { button, row } from "./widgets";

export function addLinksPanel(editor: Editor): void {
  const list = element("div");
  const label = element("input", {
    type: "text",
    placeholder: "For whom",
    ariaLabel: "Whom the link is for",
  });
  const role = element(
    "select",
    { ariaLabel: "Role" },
    ...["edit", "view", "admin"].map((name) => new Option(name)),
  );

  const rowOf = ([number, role, url = ""]: string[], name: string) => {
    const title = `${name} (${role})`;
    const copy = () => navigator.clipboard.writeText(url).then(() => run("", "The link is copied."));
    const revoke = () =>
      confirm(`Shut out everyone who came by "${title}"?`) &&
      run(`revoke ${number}`, "The link no longer works.");
    return row(
      element("bdi", { title }, title),
      button("Copy this link", copy, "Copy"),
      button("End this link", revoke, "Revoke"),
    );
  };
  const refresh = async () => {
    const working = (await table(editor, "links", 3)).filter(({ fields }) => fields[2] !== "revoked");
    list.replaceChildren(...working.map(({ fields, name }) => rowOf(fields, name)));
    form.hidden = false;
  };
  const invite = () =>
    run(`invite ${quoted(label.value.trim() || "Guest")} ${role.value}`, "Copy the new link to send it.");

  const form = row(label, role, button("Make a link that can be revoked by itself", invite, "Invite"));
  form.hidden = true; // a server for this machine alone has no links, and says so
  role.style.flex = "none";
  const run: ReturnType<typeof addAdminPanel> = addAdminPanel(editor, "Links", refresh, list, form);
}

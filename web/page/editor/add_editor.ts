// Puts the editor on the page.
import type { Client } from "../../client";
import { Editor } from "../../editor/editor";
import { element } from "../panel";
import { addHistoryPanel } from "./history";
import { listenToShortcuts } from "./keys";
import { addLinksPanel } from "./links";
import { addPeoplePanel } from "./people";
import { sketchCanvas } from "./sketch";
import { statusBar } from "./status";
import { bequeathNonce, inheritNonce, storage } from "./storage";
import { toolCard, toolHint } from "./tool_card";
import { toolbar } from "./toolbar";

export function addEditor(client: Client): void {
  const address = new URL("socket", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const editor = new Editor(client, {
    openSocket: (protocol) => new WebSocket(address, protocol),
    storage,
    nonce: inheritNonce(),
  });
  addEventListener("pagehide", () => editor.report.unsaved === 0 && bequeathNonce(editor.nonce));
  addEventListener("pageshow", ({ persisted }) => persisted && inheritNonce()); // this page has come back
  addEventListener("visibilitychange", () => editor.catchUp());
  addEventListener("beforeunload", (event) => {
    editor.catchUp();
    if (editor.report.unsaved > 0) event.preventDefault();
  });

  addPeoplePanel(editor);
  addLinksPanel(editor);
  addHistoryPanel(editor);
  if (!document.body.classList.contains("bare")) {
    const parts = [sketchCanvas, toolbar, toolCard, toolHint, statusBar].map((part) => part(editor));
    document.querySelector("#view")?.after(element("div", { id: "editor" }, ...parts));
    listenToShortcuts(editor);
  }
  Object.assign(Reflect.get(globalThis, "knoll"), { editor });
}

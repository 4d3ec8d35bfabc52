// The page of a static export: the world with its edits, and no server.
import type { EditorExports } from "./editor/editor";
import { runInPage } from "./page/canvas";
import { addInspectPanel, addViewPanel } from "./page/view_panels";

runInPage((client) => {
  (client.exports as unknown as EditorExports).showStill();
  addViewPanel(client);
  addInspectPanel(client);
});

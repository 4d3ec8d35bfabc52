// The page of a static export: the world with its edits, and no server.
import type { EditorExports } from "./editor/editor";
import { runInPage } from "./page/canvas";
import { addInspectPanel, addViewPanel } from "./page/view_panels";
import { addWindPanel } from "./page/wind_panel";

runInPage((client) => {
  (client.exports as unknown as EditorExports).showStill();
  addViewPanel(client);
  addWindPanel(client);
  addInspectPanel(client);
});

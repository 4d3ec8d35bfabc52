// The page of a static export: the world with its edits, and no server.
import type { EditorExports } from "./editor/editor";
import { runInPage } from "./page/canvas";
import { byId } from "./page/panel";
import { addInspectPanel, addViewPanel } from "./page/view_panels";
import { addWindPanel } from "./page/wind_panel";

interface SiteExports {
  /** West, north, east, south and the spacing, in metres. */
  showPart(...part: number[]): void;
}

runInPage((client) => {
  const { part } = byId("view").dataset;
  if (part) (client.exports as unknown as SiteExports).showPart(...part.split(",").map(Number));
  (client.exports as unknown as EditorExports).showStill();
  addViewPanel(client);
  addWindPanel(client);
  addInspectPanel(client);
});

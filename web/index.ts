// The page of a served world.

import { runInPage } from "./page/canvas";
import { addEditor } from "./page/editor/add_editor";
import { addInspectPanel, addViewPanel } from "./page/view_panels";
import { addWindPanel } from "./page/wind_panel";

runInPage((client) => {
  addEditor(client);
  addViewPanel(client);
  addWindPanel(client);
  addInspectPanel(client);
});

// The page of a served world.

import { runInPage } from "./page/canvas";
import { addEditor } from "./page/editor/add_editor";
import { addRules } from "./page/rules_panel";
import { addInspectPanel, addViewPanel } from "./page/view_panels";
import { addWindPanel } from "./page/wind_panel";
import { Studio } from "./studio";

runInPage((client) => {
  addEditor(client);
  addRules(new Studio(new URL("socket", location.href), client));
  addViewPanel(client);
  addWindPanel(client);
  addInspectPanel(client);
});

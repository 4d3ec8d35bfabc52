// The page of a served world.

import { runInPage } from "./page/canvas";
import { addEditor } from "./page/editor/add_editor";
import { addInspectPanel, addViewPanel } from "./page/view_panels";

runInPage((client) => {
  addEditor(client);
  addViewPanel(client);
  addInspectPanel(client);
});

// The viewer's page.
import { runInPage } from "./page/canvas";
import { addInspectPanel, addViewPanel } from "./page/view_panels";

runInPage((client) => {
  addViewPanel(client);
  addInspectPanel(client);
});

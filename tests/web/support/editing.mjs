// The editor under Node, as a user would drive it.
import { once } from "node:events";
import { gpu, headless, InputKind } from "./headless.mjs";

export const mainButton = 0;
export const rightButton = 2;

/** `options` are web/headless.ts's, and `kept` stands in for the browser's storage. */
export async function openEditor(server, { kept = new Map(), ...options }) {
  const viewer = await headless.openHeadless({ gpu, worldUrl: new URL("world/", server.url), ...options });
  const { client } = viewer;
  const editor = new headless.Editor(client, {
    openSocket: (protocol) => new WebSocket(`ws://${server.url.host}/socket`, protocol),
    storage: { getItem: (name) => kept.get(name) ?? null, setItem: (name, value) => kept.set(name, value) },
  });
  const notices = [];
  editor.addEventListener("report", () => notices.push(...editor.report.news.map(({ text }) => text)));
  const point = (kind, [across, down], code = mainButton) => client.input({ kind, code, across, down });
  const user = {
    ...viewer,
    editor,
    kept,
    notices,
    hover: (place) => point(InputKind.Move, place),
    press: (place) => point(InputKind.Press, place),
    release: (place) => point(InputKind.Release, place),
    /** Through places in the picture. One alone is a click. */
    drag(places, button = mainButton) {
      point(InputKind.Press, places[0], button);
      for (const place of places.slice(1)) point(InputKind.Move, place);
      point(InputKind.Release, places.at(-1), button);
      editor.catchUp();
    },
    take(tool, settings = {}) {
      editor.chooseTool(tool);
      for (const [name, value] of Object.entries(settings)) editor.setOption(name, value);
    },
    height: (x, z) => client.exports.groundHeight(x, z),
    async until(holds) {
      while (!holds(editor.report)) await Promise.race([once(client, "frame"), client.running]);
    },
  };
  await user.until(({ role }) => role);
  return user;
}

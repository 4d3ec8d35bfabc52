// A world behind a real `knoll serve`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const program = resolve(process.env.KNOLL_BUILD ?? "build", "knoll");

export const knoll = (words, input) =>
  execFileSync(program, words, { input, encoding: "utf8", stdio: "pipe" });

/** `options` are more words for the command. With `--url` among them, the result has `links` by role. */
export async function serve(folder, port = 0, options = []) {
  const child = spawn(program, ["serve", folder, "--port", `${port}`, ...options], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  process.on("exit", () => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const { value: line } = await lines.next();
  const links = {};
  while (options.includes("--url") && !links.admin) {
    const [role, link] = (await lines.next()).value.split(" ");
    links[role] = link;
  }
  const url = new URL(line);
  const script = (text) => knoll(["edit", line], `${text}\n`);
  return {
    url,
    links,
    script,
    log: () => log,
    height: (x, z) => Number(script(`height ${x} ${z}`)),
    async kill() {
      child.kill("SIGKILL");
      if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
    },
    again: () => serve(folder, url.port, options),
  };
}

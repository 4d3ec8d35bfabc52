// A world behind a real `knoll serve`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const program = resolve(process.env.KNOLL_BUILD ?? "build", "knoll");

export const knoll = (words, input) =>
  execFileSync(program, words, { input, encoding: "utf8", stdio: "pipe" });

export async function serve(folder, port = 0) {
  const child = spawn(program, ["serve", folder, "--port", `${port}`], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  process.on("exit", () => child.kill("SIGKILL"));
  const [line] = await once(createInterface(child.stdout), "line");
  const url = new URL(line);
  const script = (lines) => knoll(["edit", line], `${lines}\n`);
  return {
    url,
    script,
    height: (x, z) => Number(script(`height ${x} ${z}`)),
    async kill() {
      child.kill("SIGKILL");
      if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
    },
    again: () => serve(folder, url.port),
  };
}

// Serves folders on loopback as any static host would, and can spoil its answers.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const mimeTypes = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/**
 * `folders` maps URL prefixes to folders; the first that matches counts. Setting the result's
 * `tamper(path, bytes)` changes what is sent: it may wait, return other bytes, or throw for a 404.
 */
export async function serveFolders(folders) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    try {
      const [prefix, folder] = Object.entries(folders).find(([start]) => pathname.startsWith(start));
      const file = join(folder, pathname.slice(prefix.length) || "index.html");
      const bytes = await host.tamper(pathname, await readFile(file));
      response.writeHead(200, { "content-type": mimeTypes[extname(file)] ?? "application/octet-stream" });
      response.end(bytes);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const host = {
    url: new URL(`http://127.0.0.1:${server.address().port}/`),
    tamper: (_, bytes) => bytes,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return host;
}

// A static file server on loopback, for the package's command and the browser tests.

import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, sep } from "node:path";

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
  ".yaml": "application/yaml",
};

export interface Server {
  /** Ends with a slash. */
  url: string;
  close(): void;
}

/** Answers with the files under `directory`, which pages of any origin may load. */
export function files(directory: string): RequestListener {
  const root = join(directory, sep);
  const read = async (url: string) => {
    const path = decodeURIComponent(new URL(url, "http://localhost").pathname);
    const file = join(root, path.endsWith("/") ? `${path}index.html` : path);
    if (!file.startsWith(root)) throw new Error(`${path} is outside ${root}`);
    return { body: await readFile(file), type: CONTENT_TYPES[extname(file)] ?? "application/octet-stream" };
  };
  return (request, response) => {
    response.setHeader("Access-Control-Allow-Origin", "*").setHeader("Cache-Control", "no-cache");
    read(request.url ?? "/").then(
      ({ body, type }) => response.writeHead(200, { "Content-Type": type }).end(body),
      () => response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found\n"),
    );
  };
}

/** Listens on `port` of the loopback address; 0 takes any free port. */
export function listen(listener: RequestListener, port = 0): Promise<Server> {
  const server = createServer(listener);
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      resolve({
        url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
        close() {
          server.close().closeAllConnections();
        },
      });
    });
  });
}

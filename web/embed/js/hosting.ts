// Fetches what an element needs, and says which hosting mistake is to blame when that fails.

import type * as Viewer from "./yarnscope-viewer.js";

/** The smallest WebAssembly module. Only a Content Security Policy refuses to compile it. */
const EMPTY_MODULE = [0, 97, 115, 109, 1, 0, 0, 0];

/** Runs `task` once for all callers, and again only if it failed. */
function once<T>(task: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    (result ??= task().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}

export const loadViewer = once(async (): Promise<[typeof Viewer, CSSStyleSheet]> => {
  const viewer = await start(import("./yarnscope-viewer.js"), new URL("./yarnscope-viewer_bg.wasm", import.meta.url));
  return [viewer, styleSheet(viewer.css)];
});

export const loadEngine = once(() =>
  start(import("./yarnscope-engine.js"), new URL("./yarnscope-engine_bg.wasm", import.meta.url)),
);

/** Beside the script. A bundler would take `new URL(name, import.meta.url)` for a file to copy. */
export function beside(name: string): URL {
  return new URL(import.meta.url.replace(/[^/]*$/, name));
}

/** What the viewer's Rust asks the page for. See `src/source.rs`. */
export const host = {
  /** Where a recording cannot be had, the engine does the same work. */
  recording: (name: string): Promise<string | undefined> =>
    download(beside(name)).then((response) => response.text()).catch(() => undefined),
  unpack: async (packed: string): Promise<Uint8Array> => (await loadViewer())[0].unpack(packed),
  engine: async (): Promise<object> => (await loadEngine()).start(),
  story: async (id: string): Promise<string> => {
    const stories = (await script(import("./yarnscope-stories.js"), beside("yarnscope-stories.js").href)).default;
    const text = Object.hasOwn(stories, id) && stories[id];
    if (!text) throw new Error(`There is no story "${id}". The stories are: ${Object.keys(stories).join(", ")}.`);
    return text;
  },
};

export const loadApi = once(() => start(import("./yarnscope-api.js"), new URL("./yarnscope-api_bg.wasm", import.meta.url)));

/** A constructed sheet, which a strict `style-src` allows. */
export function styleSheet(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

interface Bindings {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

/** How long a server that has failed is given to recover. */
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 1000));

/** A browser never asks again for a module that failed, so the second try has another address. */
function script<T>(first: Promise<T>, url: string): Promise<T> {
  const again = () => import(/* webpackIgnore: true */ /* @vite-ignore */ `${url}?${String(Date.now())}`) as Promise<T>;
  return first
    .catch(() => pause().then(again))
    .catch(() => {
      throw new Error(`${url} did not load. Serve it with the MIME type text/javascript.`);
    });
}

async function start<T extends Bindings>(first: Promise<T>, wasm: URL): Promise<T> {
  const [bindings, module] = await Promise.all([script(first, wasm.href.replace("_bg.wasm", ".js")), compile(wasm)]);
  await bindings.default({ module_or_path: module });
  return bindings;
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  await WebAssembly.compile(new Uint8Array(EMPTY_MODULE)).catch(() => {
    throw new Error("This page's Content Security Policy blocks WebAssembly. Add 'wasm-unsafe-eval' to script-src.");
  });
  // Node cannot fetch a file. This way of reading one is invisible to bundlers.
  if (url.protocol === "file:" && "process" in globalThis) {
    return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(url));
  }
  const response = await download(url);
  // Unlike the streaming form, this forgives a server that does not know the type of .wasm files.
  return WebAssembly.compile(await response.arrayBuffer()).catch(() => {
    if (response.headers.get("Content-Type") === "application/wasm") throw new Error(`${url.href} is damaged. Copy it to the server again.`);
    throw wrongType(response, "WebAssembly (application/wasm)");
  });
}

export async function loadScenario(src: string): Promise<string> {
  const response = await download(new URL(src, document.baseURI));
  const text = await response.text();
  // Single-page sites answer for a missing file with their front page.
  if (/^\s*<(!doctype )?html/i.test(text)) throw wrongType(response, "a scenario");
  return text;
}

function wrongType(response: Response, expected: string): Error {
  const type = response.headers.get("Content-Type") ?? "none";
  return new Error(`${response.url} is not ${expected}: its MIME type is ${type}. Check that the file is there.`);
}

async function download(url: URL, tries = 3): Promise<Response> {
  if (url.protocol === "file:") {
    throw new Error(`Browsers do not let a page read ${url.href}. Serve its folder over HTTP instead of file:.`);
  }
  const response = await fetch(url).catch(() => {
    const cors = url.origin === location.origin ? "" : ", and that it sends Access-Control-Allow-Origin (CORS)";
    throw new Error(
      `${url.href} could not be fetched. Check that the page's Content Security Policy allows it in connect-src, ` +
        `that its server is up${cors}.`,
    );
  });
  if (response.status >= 500 && tries > 1) return pause().then(() => download(url, tries - 1));
  if (!response.ok) throw new Error(`${url.href} could not be fetched: the server answered ${response.status}.`);
  return response;
}

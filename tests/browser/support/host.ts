// Host pages for <yarn-scope>, each on a loopback server of its own.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { OutgoingHttpHeaders, RequestListener } from "node:http";
import { dirname, join } from "node:path";

import { test as base, expect, type Locator } from "@playwright/test";

import { files, listen, type Server } from "../../../web/embed/js/server";
import { DIST, ROOT } from "./paths";

export { expect };

/** J2 waits behind J1 for the queue's AM limit until about 30 s. */
export const SCENARIO = `title: Two jobs
nodes: [{name: n1, memory: 8GB}]
apps:
  - {name: J1, tasks: [{count: 2, memory: 2GB, duration: 30s}]}
  - {name: J2, at: 2s, tasks: [{count: 1, memory: 1GB, duration: 5s}]}
`;

export const inline = (attributes = "", scenario = SCENARIO) =>
  `<yarn-scope ${attributes}><script type="text/yaml">${scenario}</script></yarn-scope>`;

/** Neither the page nor the files are at the root, nor beside each other. */
const PAGE = "/site/guide/page.html";
export const ASSETS = "/site/assets/v1/";

interface HostOptions {
  script?: string;
  headers?: OutgoingHttpHeaders;
  /** Answers to give instead of the usual, by path: a content type and a body. */
  replace?: Record<string, [string, string | Buffer]>;
}

export interface Heard {
  type: string;
  detail: { time_ms: number; caption: string; at: string; message: string };
}

declare global {
  interface Element {
    /** The yarnscope events that this element has fired. */
    heard?: Heard[];
  }
}

interface Fixtures {
  serve: (listener: RequestListener) => Promise<string>;
  /** Opens a page with this body, and gives its first <yarn-scope>. */
  host: (body: string, options?: HostOptions) => Promise<Locator>;
}

export const test = base.extend<Fixtures>({
  page: async ({ page }, use) => {
    await page.context().addInitScript(() => {
      for (const type of ["ready", "step", "play", "pause", "end", "error"]) {
        addEventListener(`yarnscope-${type}`, (event) => {
          ((event.target as Element).heard ??= []).push({ type, detail: (event as CustomEvent).detail });
        });
      }
    });
    const uncaught: Error[] = [];
    page.on("pageerror", (error) => uncaught.push(error));
    await use(page);
    expect(uncaught).toEqual([]);
  },
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  serve: async ({}, use) => {
    const servers: Server[] = [];
    await use(async (listener) => {
      const server = await listen(listener);
      servers.push(server);
      return server.url;
    });
    for (const server of servers) server.close();
  },
  host: async ({ page, serve }, use) => {
    await use(async (body, { script = `${ASSETS}yarnscope.js`, headers, replace } = {}) => {
      const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>
        <script type="module" src="${script}"></script><main><h1>Host</h1>${body}</main>`;
      const answers: HostOptions["replace"] = { [PAGE]: ["text/html", html], ...replace };
      const url = await serve((request, response) => {
        const answer = answers[request.url?.split("?")[0] ?? ""];
        if (answer) response.writeHead(200, { "Content-Type": answer[0], ...headers }).end(answer[1]);
        else under(ASSETS, DIST)(request, response);
      });
      await page.goto(new URL(PAGE, url).href);
      return page.locator("yarn-scope").first();
    });
  },
});

/** Serves `directory` below `prefix` and nowhere else. */
export function under(prefix: string, directory: string): RequestListener {
  return (request, response) => {
    if (!request.url?.startsWith(prefix)) return void response.writeHead(404).end();
    request.url = request.url.slice(prefix.length - 1);
    files(directory)(request, response);
  };
}

export const heard = (element: Locator, type: string) =>
  element.evaluate((element, type) => (element.heard ?? []).filter((event) => event.type === type), type);

/** Waits until the element shows a step, and gives the latest. */
export async function shown(element: Locator) {
  await expect.poll(async () => (await heard(element, "step")).length).toBeGreaterThan(0);
  const { detail } = (await heard(element, "step")).at(-1)!;
  return detail;
}

/** Checks that the element is alive: it draws the step that it announces, and moves on when told to. */
export async function expectLive(element: Locator) {
  await element.scrollIntoViewIfNeeded();
  const first = await shown(element);
  await element.evaluate((element) => (element as HTMLElementTagNameMap["yarn-scope"]).step());
  await expect.poll(() => shown(element)).not.toEqual(first);
  await expect(element.locator("#stage")).toContainText((await shown(element)).caption);
}

/** The first fenced block after a heading of the manual, so that tests follow the recipes as written. */
export function fromManual(page: string, heading: string): string {
  const section = readFileSync(join(ROOT, "docs/src", page), "utf8").split(`# ${heading}\n`)[1] ?? "";
  const block = /^(`{3,})\w+\n([^]*?)^\1$/m.exec(section)?.[2];
  if (!block) throw new Error(`${page} has no block under "${heading}"`);
  return block;
}

export function writeFiles(directory: string, contents: Record<string, string>) {
  for (const [name, text] of Object.entries(contents)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

export const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });

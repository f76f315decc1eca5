// A smoke test in Firefox. Playwright drives only builds of its own, so a page does the steps and reports back.

import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";

import { files } from "../../web/embed/js/server";
import { expect, test, writeFiles } from "./support/host";
import { DIST } from "./support/paths";

async function smoke() {
  const until = async <T>(what: string, find: () => T): Promise<NonNullable<T>> => {
    for (let tries = 0; tries < 600; tries++) {
      const found = find();
      if (found) return found;
      await new Promise((next) => setTimeout(next, 100));
    }
    throw new Error(`never came: ${what}`);
  };
  const open = async (src: string) => {
    const frame = Object.assign(document.createElement("iframe"), { src, width: 1200, height: 700 });
    document.body.replaceChildren(frame);
    await new Promise((loaded) => (frame.onload = loaded));
    return frame.contentDocument!;
  };
  const figure = (page: Document) => until("a figure", () => page.querySelector("yarn-scope")?.shadowRoot);

  const embed = await figure(await open("embed.html#v=1&story=yarn-4148&variant=before&at=11s"));
  await until("the element's picture", () => embed.textContent.includes("overcommitted by 3 GPUs"));

  const essay = await figure(await open("docs/how-yarn-decides.html"));
  const slider = await until("a slider", () => essay.querySelector<HTMLInputElement>(".lesson input"));
  slider.value = slider.max;
  slider.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  await until("the fifth task", () => essay.querySelector("[data-key='book:report#5'] .solid"));

  const playground = await open("index.html#v=1&story=yarn-2022&at=2s");
  (await until("a handle", () => playground.querySelector<HTMLElement>("[aria-label='Add a job to b']"))).click();
  await until("the new job", () => playground.querySelector("[data-key='app:4']"));
  return "works";
}

/** So that it asks nothing of any other host. */
const PREFERENCES = { "network.proxy.type": 1, "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1", "network.proxy.failover_direct": false };

test("the element, the essay and the playground work in Firefox", async ({ serve }, info) => {
  test.slow();
  let report: (outcome: Promise<string>) => void = () => undefined;
  const outcome = new Promise<string>((resolve) => (report = resolve));
  const script = `(${smoke.toString()})().catch(String).then((body) => fetch("/report", { method: "POST", body }))`;
  const url = await serve((request, response) => {
    if (request.url === "/smoke") response.writeHead(200, { "Content-Type": "text/html" }).end(`<body><script>${script}</script>`);
    else if (request.url === "/report") report(text(request).finally(() => response.end()));
    else files(DIST)(request, response);
  });
  const port = Number(new URL(await serve((_, response) => response.writeHead(403).end())).port);
  const preferences = Object.entries({ ...PREFERENCES, "network.proxy.http_port": port, "network.proxy.ssl_port": port });
  const profile = info.outputPath("profile");
  writeFiles(profile, { "user.js": preferences.map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`).join("") });
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", ["--headless", "--no-remote", "--profile", profile, `${url}smoke`], { stdio: "ignore" });
  try {
    expect(await outcome).toBe("works");
  } finally {
    firefox.kill();
  }
});

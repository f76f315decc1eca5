// An operator's way from their own files to a tested fix.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test, type Locator, type Page } from "@playwright/test";

import { ROOT, TARGET } from "./support/paths";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

const SCHEDULER = read("tests/browser/fixtures/capacity-scheduler.xml");
const SITE = `<configuration>
  <property><name>yarn.resourcemanager.keytab</name><value>/secret/rm.keytab</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>16384</value></property>
</configuration>`;
const SCENARIO = `until: 1m
nodes: [{name: host, count: 2, memory: 8GB}] # The old racks.
queues: {etl: {capacity: 50}, bi: {capacity: 50}}
apps: [{name: report, count: 2, queue: etl, user: ann}]
`;

const press = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true }).click();
const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
const app = (page: Page, number: number) => page.locator(`.stage [data-key="app:${String(number)}"]`);
const inLink = (address: string, key = "files") =>
  inflateSync(Buffer.from(new URLSearchParams(new URL(address).hash).get(key) ?? "", "base64url")).toString();

test.use({ viewport: { width: 1440, height: 900 }, contextOptions: { reducedMotion: "reduce" } });
test.describe.configure({ timeout: 180_000 });

async function drop(page: Page, files: Record<string, string>) {
  await page.goto("./");
  await expect(page.locator(".stage svg")).toBeVisible();
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(page).toHaveURL(/files=|view=saved/);
}

async function saved(page: Page, name: string, within: Page | Locator = page) {
  const download = page.waitForEvent("download");
  await press(within, name);
  return readFileSync(await (await download).path(), "utf8");
}

test("from a dropped configuration to a fix, its export and a link", async ({ page, context, browser, baseURL }) => {
  const colleague = await (await browser.newContext({ viewport: page.viewportSize() })).newPage();
  const origins = new Set<string>();
  for (const profile of [context, colleague.context()]) profile.on("request", (request) => origins.add(new URL(request.url()).origin));

  await drop(page, { "capacity-scheduler.xml": SCHEDULER, "yarn-site.xml": SITE });
  await expect(page.locator(".why")).toContainText(/Why is \S+ waiting\?/);
  await press(page, "Edit");
  await press(page, "Remove all");
  await expect(page.getByText("The scenario lists none.")).toBeVisible();
  await page.locator(".viewer").press("Home");

  await page.getByLabel("driver memory").fill("4GB");
  await expect(page.locator(".cost")).toContainText("4 GB + 409 MB overhead, rounded up to 5 GB");
  await press(page, "Submit at 0:00");
  await expect(app(page, 0)).toContainText("spark");
  await expect(page.locator(".callout")).toHaveCount(0);
  await press(page, "Submit at 0:00");
  await press(page, "See why");
  await expect(page.locator(".why")).toContainText("Why is spark2 waiting?");
  await expect(page.locator(".why .failed")).toContainText("5 GB + 5 GB > limit 8 GB");

  await press(page, "Find a fix");
  const fix = page.locator(".offer", { hasText: "maximum-am-resource-percent" });
  await expect(fix).toContainText("spark2 starts at 0:30 instead of at 2:03");
  await press(fix, "Apply");
  await expect(page.locator(".clock")).toHaveText("0:30");
  await expect(app(page, 1)).toContainText("RUNNING");
  await press(fix, "Compare");
  await expect(page.locator(".outcomes thead")).toContainText(/Before the fix.*Present/);
  await expect(page.locator(".side").first()).toContainText("ACCEPTED");

  // The conformance stage has real Hadoop judge this same file, and holds `check` to Hadoop's verdict.
  const exported = await saved(page, "Export", fix);
  expect(exported).toBe(read("tests/browser/fixtures/exported.xml"));
  expect(exported).toBe(SCHEDULER.replace(">0.1<", ">0.15<"));
  execFileSync(join(TARGET, "debug/yarnscope"), ["check", "-"], { input: exported });
  expect(await saved(page, "Report", fix)).toContain("yarn rmadmin -refreshQueues");

  await press(page, "Share");
  const link = await page.getByLabel("Link to this moment").inputValue();
  await expect(page).toHaveURL(link);
  for (const side of ["files", "left"]) {
    expect(inLink(link, side)).toContain("maximum-allocation-mb");
    expect(inLink(link, side)).not.toContain("keytab");
  }
  await colleague.goto(link);
  for (const part of [".clock", ".words", ".outcomes"]) {
    await expect(colleague.locator(part)).toHaveText(await page.locator(part).allTextContents());
  }
  expect([...origins]).toEqual([new URL(baseURL ?? "").origin]);
  await colleague.context().close();
});

test("the forms and the editor stay in step, and their work is undone and reloaded", async ({ page }) => {
  await drop(page, { "cluster.yaml": SCENARIO });
  await press(page, "Edit");
  await expect(page.locator(".cost")).toContainText("really takes");
  await page.locator(".timeline").click({ position: { x: 700, y: 30 } });
  await expect(app(page, 1)).toContainText("ACCEPTED");
  await expect(page.locator(".workbench")).toContainText(`Intervene at ${await page.locator(".clock").innerText()}`);
  await press(page, "Kill");
  await expect(app(page, 0)).toContainText("KILLED");
  await press(page, "Undo");
  await expect(app(page, 0)).toContainText("RUNNING");
  await page.locator(".viewer").press("Control+Shift+Z");
  await expect(app(page, 0)).toContainText("KILLED");
  for (const name of ["Stall its AM 1 min", "Fail", "Add"]) await press(page, name);
  await expect(page.locator(".entries").last()).toContainText(/kill-app report-1.*pause-am report-2.*lose-node host1.*add-node added/);

  await page.getByRole("tab", { name: "Jobs" }).press("ArrowLeft");
  await page.getByRole("slider", { name: "Guarantee, % of root.etl" }).press("ArrowRight");
  await expect(page.getByRole("textbox", { name: "Guarantee, % of root.bi" })).toHaveValue("49");
  const memory = page.getByLabel("Memory of host");
  await memory.fill("plenty");
  await memory.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Memory of host");
  await expect(memory).toHaveValue("8GB");

  await tab(page, "YAML");
  const editor = page.locator(".cm-content");
  await expect(editor).toContainText(/# The old racks.*capacity: 51/);
  await editor.press("Control+Home");
  await page.keyboard.insertText("titel: Mine\n");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("titel");
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("tit");
  await page.getByRole("option", { name: "title" }).click();
  await page.keyboard.insertText("Mine");
  await expect(page.locator("h1")).toHaveText("Mine");

  await press(page, "Switch between light and dark");
  await page.goto("./");
  await page.getByRole("link", { name: "Continue your work" }).click();
  await expect(page.locator("h1")).toHaveText("Mine");
  await expect(page).toHaveURL(/files=/);
  await page.reload();
  await expect(page.locator("html")).toHaveClass("dark");
  await press(page, "Edit");
  await tab(page, "Files");
  await expect(page.locator(".readings")).toContainText("cluster.yaml");
  expect(await saved(page, "Results as CSV")).toContain('"report-1","root.etl","ann",KILLED');
  expect(JSON.parse(await saved(page, "Results as JSON"))).toMatchObject({ version: 1, time_ms: 60_000 });
  await press(page, "Forget them");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("report");
});

test("two configurations are compared, and shared without names", async ({ page }) => {
  await drop(page, { "cluster.yaml": SCENARIO });
  await press(page, "Compare");
  await page.getByLabel("Settings to compare with").fill("yarn.scheduler.capacity.maximum-am-resource-percent=0.5");
  await press(page, "Compare with the text");
  await expect(page.locator(".outcomes .better").first()).toBeVisible();
  await press(page, "Share");
  const link = page.getByLabel("Link to this moment");
  expect(inLink(await link.inputValue(), "right")).toMatch(/report.*ann/s);
  await page.getByLabel("Anonymise").check();
  await expect.poll(async () => inLink(await link.inputValue())).toContain("job-a");
  for (const side of ["files", "right"]) expect(inLink(await link.inputValue(), side)).not.toMatch(/report|ann|etl|host|racks/);
});

test("work too large for a link is reloaded, and travels as a file", async ({ page }) => {
  await drop(page, { "large.yaml": `${SCENARIO}summary: x${randomBytes(30_000).toString("hex")}\n` });
  await page.locator(".viewer").press("End");
  await expect(page).toHaveURL(/#v=1&view=saved&at=[^&]+$/);
  await page.reload();
  await expect(page.locator(".clock")).toHaveText("1:00");
  await press(page, "Share");
  const file = await saved(page, "Save as a file");
  await drop(page, { "sent.yaml": file });
  await expect(page.locator(".clock")).toHaveText("1:00");
});

test("REST replies are reviewed and asked about, and axe finds nothing in any tab", async ({ page }) => {
  await drop(page, labelledCluster());
  await press(page, "Find a fix");
  await expect(page.locator(".offer").first()).toBeVisible();
  const contents = {
    Ask: "What can one user reach",
    Files: /What was guessed.*\d+ of \d+ figures agree.*curl -fsS/s,
    Cluster: "User limit factor",
    Jobs: "really takes",
    YAML: "version: 1",
    Fix: "Who loses",
  };
  await page.setViewportSize({ width: 360, height: 900 });
  await page.emulateMedia({ colorScheme: "dark" });
  for (const [name, content] of Object.entries(contents)) {
    await tab(page, name);
    if (name === "Ask") await press(page.locator(".areas"), "root.etl");
    await expect(page.getByRole("tabpanel")).toContainText(content);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    const { violations } = await new AxeBuilder({ page }).include(".workbench").setLegacyMode().analyze();
    expect(violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0]?.html ?? ""}`)).toEqual([]);
  }
});

/** A job whose AM runs on a plain node, and whose tasks are held up by their queue's maximum on a label. */
function labelledCluster(maximum = 40, queues = "etl,adhoc") {
  const settings = {
    "root.queues": queues,
    "root.accessible-node-labels.highmem.capacity": 100,
    ...(queues.includes("etl") ? { "root.etl.capacity": 70, "root.etl.accessible-node-labels.highmem.capacity": 70 } : {}),
    "root.adhoc.capacity": queues.includes("etl") ? 30 : 100,
    "root.adhoc.user-limit-factor": 4,
    "root.adhoc.accessible-node-labels.highmem.capacity": queues.includes("etl") ? 30 : 100,
    "root.adhoc.accessible-node-labels.highmem.maximum-capacity": maximum,
  };
  const properties = Object.entries(settings).map(
    ([name, value]) => `<property><name>yarn.scheduler.capacity.${name}</name><value>${String(value)}</value></property>`,
  );
  const node = (host: string, total: number, used: number, containers: number, nodeLabels: string[]) => ({
    id: `${host}:8041`, nodeHostName: host, state: "RUNNING", rack: "/default-rack", nodeLabels, numContainers: containers,
    usedMemoryMB: used, availMemoryMB: total - used, usedVirtualCores: containers, availableVirtualCores: 8 - containers,
  });
  const nodes = [node("plain", 16384, 1024, 1, []), node("big1", 32768, 16384, 2, ["highmem"]), node("big2", 32768, 8192, 1, ["highmem"])];
  const job = {
    id: "application_1700000000000_0001", name: "train", user: "ann", queue: "root.adhoc", state: "RUNNING", masterNodeId: "plain:8041",
    allocatedMB: 25600, allocatedVCores: 4, runningContainers: 4,
    resourceRequests: [{ priority: 1, resourceName: "*", capability: { memory: 8192, vCores: 1 }, numContainers: 2, nodeLabelExpression: "highmem" }],
    resourceInfo: {
      resourceUsagesByPartition: [
        { partitionName: "", used: { memory: 1024, vCores: 1 }, amUsed: { memory: 1024, vCores: 1 } },
        { partitionName: "highmem", used: { memory: 24576, vCores: 3 }, pending: { memory: 16384, vCores: 2 } },
      ],
    },
  };
  return {
    "capacity-scheduler.xml": `<configuration>\n${properties.join("\n")}\n</configuration>\n`,
    "nodes.json": JSON.stringify({ nodes: { node: nodes } }),
    "apps.json": JSON.stringify({ apps: { app: [job] } }),
  };
}

test("a running cluster is shown as it stood, and a fix plays forward from there", async ({ page }) => {
  const files = labelledCluster();
  await drop(page, files);
  await expect(page.locator(".why .failed")).toContainText("24 GB + 8 GB > maximum 26214 MB");
  await expect(page.locator(".why")).toContainText("It holds 25 GB in 4 containers");

  await press(page, "Find a fix");
  const fix = page.locator(".offer").first();
  await expect(fix).toContainText(/Ends this wait\..*highmem\.maximum-capacity40 → 70/);
  await press(fix, "Apply");
  await expect(fix).toHaveClass(/applied/);
  await expect(page.locator(".clock")).toHaveText("0:00");
  await expect(app(page, 0)).toContainText("4 containers");
  await page.locator(".viewer").press("End");
  await expect(app(page, 0)).toContainText("6 containers");
  expect(await saved(page, "Export", fix)).toBe(files["capacity-scheduler.xml"].replace(">40<", ">70<"));

  await tab(page, "Files");
  const verdicts = { "etl,adhoc": "would accept this change at a refresh", adhoc: "queue etl must be stopped" };
  for (const [queues, verdict] of Object.entries(verdicts)) {
    const buffer = Buffer.from(labelledCluster(100, queues)["capacity-scheduler.xml"]);
    await page.getByLabel("Choose a changed file").setInputFiles({ name: "new.xml", mimeType: "text/xml", buffer });
    await expect(page.getByRole("tabpanel")).toContainText(verdict);
  }
});

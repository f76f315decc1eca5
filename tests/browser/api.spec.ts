// The JavaScript API, in Node and in a page.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

import type * as Api from "../../web/embed/js/yarnscope";
import { ASSETS, SCENARIO, expect, run, test } from "./support/host";
import { DIST, ROOT, TARGET } from "./support/paths";

const { load } = (await import(pathToFileURL(join(DIST, "yarnscope.js")).href)) as typeof Api;

test("state and events equal the command line's, for every small story and variant", async () => {
  test.slow();
  const command = (...args: string[]) => run(ROOT, join(TARGET, "debug/yarnscope"), ...args);
  const stories = JSON.parse(command("stories", "--json")) as { id: string; variants: string[] }[];
  expect(stories.length).toBeGreaterThan(4);
  for (const { id, variants } of stories.filter((story) => story.id !== "large-day")) {
    for (const variant of [undefined, ...variants]) {
      const args = ["run", "--story", id, ...(variant ? ["--variant", variant] : [])];
      const simulation = await load({ story: id, variant });
      expect(simulation.run(), args.join(" ")).toEqual(JSON.parse(command(...args, "--json")));
      const events = command(...args, "--events").split("\n").filter(Boolean);
      expect(simulation.events(), args.join(" ")).toEqual(events.map((line) => JSON.parse(line)));
      simulation.free();
    }
  }
});

test("stepping back retraces stepping forward, and both stop at the ends", async () => {
  const simulation = await load({ scenario: SCENARIO });
  expect(simulation.back()).toBeUndefined();
  const [forward, backward] = [[simulation.step()], [] as (Api.Step | undefined)[]];
  for (let step; (step = simulation.step()); ) forward.push(step);
  expect(simulation.state().apps.map((app) => app.state)).toEqual(["FINISHED", "FINISHED"]);
  for (let step; (step = simulation.back()); ) backward.unshift(step);
  expect(backward.slice(1)).toEqual(forward.slice(0, -1));
});

test("seek moves state, events and why together, in either direction", async () => {
  const simulation = await load({ scenario: SCENARIO });
  simulation.run();
  simulation.seek(10);
  expect(simulation.state()).toMatchObject({ time_ms: 10_000, stopped: null, apps: [{ containers: 3 }, { state: "ACCEPTED" }] });
  expect(simulation.events().filter((event) => event.event === "allocated")).toHaveLength(3);
  expect(simulation.why("J2").waiting?.properties.join()).toContain("maximum-am-resource-percent");
  expect(simulation.why("J1").waiting).toBeNull();
});

test("set, until and files apply", async () => {
  const property = "yarn.scheduler.capacity.maximum-am-resource-percent";
  const xml = `<configuration><property><name>${property}</name><value>0.5</value></property></configuration>`;
  for (const override of [{ set: { [property]: 0.5 } }, { files: { "capacity-scheduler.xml": xml } }]) {
    const state = (await load({ scenario: SCENARIO, until: "6s", ...override })).run();
    expect(state).toMatchObject({ time_ms: 6000, stopped: "until", apps: [{}, { state: "RUNNING" }] });
  }
});

test("bad input is an Error that names the place, and spoils nothing", async () => {
  await expect(load({ scenario: "nodes: [{name: n1, memory: 8GB}]\naps: []" })).rejects.toMatchObject({
    message: expect.stringMatching(/scenario:2:1: .*apps/),
    problems: expect.arrayContaining([expect.objectContaining({ severity: "error", line: 2 })]),
  });
  for (const [source, message] of [
    [{ stroy: "yarn-4148" }, "no key `stroy`"],
    ["yarn-4148", "A source is an object"],
    [undefined, "A source is an object"],
    [null, /^A source is an object/],
    [{ story: "yarn-4148", seed: -1 }, "`seed` takes a whole number from 0, not `-1`."],
    [{ files: "x" }, "`files` takes an object of texts"],
    [{ scenario: { nodes: [] } }, "`scenario` takes the text of a scenario"],
    [{ story: "yarn-4148", until: "soon" }, "soon"],
  ] as const) {
    await expect(load(source as unknown as Api.Source)).rejects.toThrow(message);
  }
  const simulation = await load({ scenario: SCENARIO });
  simulation.seek("10s");
  expect(() => simulation.seek("the-kill")).toThrow("the-kill");
  expect(() => simulation.why("J9")).toThrow("J9");
  expect(simulation.state().time_ms).toBe(10_000);
});

test("it works in a page", async ({ page, host }) => {
  await host("");
  const inPage = `import("${ASSETS}yarnscope.js").then((api) => api.load({ story: "yarn-4148" })).then((run) => run.run())`;
  expect(await page.evaluate(inPage)).toEqual((await load({ story: "yarn-4148" })).run());
});

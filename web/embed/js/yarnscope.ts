// The one script that a page or a program loads. It defines <yarn-scope>, brings fenced `yarnscope` blocks to
// life, and opens the JavaScript API. All else is fetched when first needed.

/// <reference lib="dom" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

import { YarnScopeElement } from "./element.js";
import { watchFences } from "./fences.js";
import { loadApi } from "./hosting.js";
import type { Simulation, Source } from "./yarnscope-api.js";

export { YarnScopeElement };
export type { YarnScopeEventMap, YarnScopeMoment } from "./element.js";
export type { Problem, Simulation, Source, State, Step, Why } from "./yarnscope-api.js";

/** Reads a story, a scenario or Hadoop's files, and gives a simulation at its first step. */
export async function load(source: Source): Promise<Simulation> {
  return (await loadApi()).load(source);
}

// Node has no elements, and a page may name this script under two addresses.
if ("customElements" in globalThis && !customElements.get("yarn-scope")) {
  customElements.define("yarn-scope", YarnScopeElement);
  watchFences();
}

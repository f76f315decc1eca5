// Replaces fenced `yarnscope` blocks, as Markdown renderers write them, with <yarn-scope>.

import { ATTRIBUTES } from "./element.js";

const FENCES = ":is(pre.yarnscope, pre:has(> code.language-yarnscope)):not([data-upgraded])";
/** An attribute, written as a YAML comment so that it reads the same in every site generator: `#| at: 18s`. */
const OPTION = /^#\| *([^:\s]*):?(.*)$/gm;
const OPTIONS = [...ATTRIBUTES, "id", "source"];

/** A YAML scalar or list, without its quotes and its comment. A link's `#v=` starts no comment. */
function value(yaml: string): string {
  const [, single, double] = /^ *(?:'((?:[^']|'')*)'|"((?:[^"\\]|\\.)*)")/.exec(yaml) ?? [];
  return single?.replaceAll("''", "'") ?? double?.replace(/\\(.)/g, "$1") ?? yaml.replace(/ #(?!v=).*/, "").trim().replace(/^\[|\]$/g, "");
}

function upgrade(fence: Element): void {
  const text = (fence.querySelector("code") ?? fence).textContent;
  const element = document.createElement("yarn-scope");
  for (const [, name = "", yaml = ""] of text.matchAll(OPTION)) {
    if (OPTIONS.includes(name)) element.setAttribute(name, value(yaml));
    else element.mistake = `"${name}" is not an option. The options are ${OPTIONS.join(", ")}.`;
  }
  if (text.replace(/^\s*#.*/gm, "").trim()) element.setAttribute("scenario", text);
  fence.setAttribute("data-upgraded", "");
  fence.after(element);
  // Inside the element, the text is printed in place of a figure that has not loaded.
  if ((element.getAttribute("source") ?? "false") === "false") element.append(fence);
}

function upgradeWithin(node: Node): void {
  if (node instanceof Element && node.isConnected) {
    for (const fence of node.matches(FENCES) ? [node] : node.querySelectorAll(FENCES)) upgrade(fence);
  }
}

/** Upgrades the fences that are there now, and those that client-side navigation brings later. */
export function watchFences(): void {
  upgradeWithin(document.documentElement);
  new MutationObserver((changes) => {
    for (const change of changes) change.addedNodes.forEach(upgradeWithin);
  }).observe(document, { childList: true, subtree: true });
}

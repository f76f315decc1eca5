// Replaces fenced `yarnscope` blocks, as Markdown renderers write them, with <yarn-scope>.

import { ATTRIBUTES } from "./element.js";

const FENCES = "pre.yarnscope, pre:has(> code.language-yarnscope)";
/** An attribute, written as a YAML comment so that it reads the same in every site generator: `#| at: 18s`. */
const OPTION = /^#\| *([\w-]+)(?::(.*))?$/gm;

function upgrade(fence: Element): void {
  const text = (fence.querySelector("code") ?? fence).textContent;
  const element = document.createElement("yarn-scope");
  for (const [, name = "", value = ""] of text.matchAll(OPTION)) {
    if (ATTRIBUTES.includes(name)) element.setAttribute(name, value.trim());
    else console.warn(`yarnscope: "${name}" is not an option. The options are ${ATTRIBUTES.join(", ")}.`);
  }
  if (text.replace(OPTION, "").trim()) element.setAttribute("scenario", text);
  fence.replaceWith(element);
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

// embed.html: one <yarn-scope>, set up by the address's fragment, for hosts that allow an iframe but no script.

import "./yarnscope.js";

/** What the playground's links do not say. */
const OPTIONS = ["from", "to", "autoplay", "loop", "theme", "panels", "only", "frameless", "speed", "step-by"];

function follow(): void {
  const element = document.querySelector("yarn-scope");
  const fragment = new URLSearchParams(location.hash.slice(1));
  element?.setAttribute("link", location.hash);
  for (const name of OPTIONS) {
    const value = fragment.get(name);
    if (value === null) element?.removeAttribute(name);
    else element?.setAttribute(name, value);
  }
  document.documentElement.dataset.theme = fragment.get("theme") ?? "auto";
}

follow();
addEventListener("hashchange", follow);

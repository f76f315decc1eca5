// <yarn-name>: an application's name in the prose, which belongs to a figure.

/** Those that name the figure's id in `for`, and those without `for` between the figure before it and itself. */
export function namesOf(figure: HTMLElement): HTMLElement[] {
  const all = [...document.querySelectorAll<HTMLElement>("yarn-scope, yarn-name")];
  const before = all.slice(0, all.indexOf(figure));
  const nearby = before.slice(before.findLastIndex((other) => other.matches("yarn-scope")) + 1);
  return all.filter((name) => (name.hasAttribute("for") ? name.getAttribute("for") === figure.id : nearby.includes(name)));
}

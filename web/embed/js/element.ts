// <yarn-scope>: holds a place in the page, and mounts the Rust viewer there when it is about to be seen.

import type { Mounted } from "./yarnscope-viewer.js";
import css from "../../../target/bindings/element.css";
import { beside, host, loadEngine, loadScenario, loadViewer, styleSheet } from "./hosting.js";
import { namesOf } from "./names.js";

/** The step on screen. */
export interface YarnScopeMoment {
  time_ms: number;
  caption: string;
  /** A value for `at` or `seek` that returns here. */
  at: string;
}

/** The events that `<yarn-scope>` fires. All bubble. */
export interface YarnScopeEventMap {
  "yarnscope-ready": CustomEvent<null>;
  "yarnscope-step": CustomEvent<YarnScopeMoment>;
  "yarnscope-play": CustomEvent<null>;
  "yarnscope-pause": CustomEvent<null>;
  "yarnscope-end": CustomEvent<null>;
  "yarnscope-error": CustomEvent<{ message: string }>;
}

declare global {
  interface HTMLElementTagNameMap {
    "yarn-scope": YarnScopeElement;
  }
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- merged into the DOM's own map
  interface GlobalEventHandlersEventMap extends YarnScopeEventMap {}
}

/** @internal */
export const ATTRIBUTES =
  "story src scenario link variant compare at from to autoplay loop theme panels only frameless speed step-by playground".split(" ");

const SCRIPT = "script[type$=yaml], script[type$=json]";

/** How far from the screen an element starts to load. */
const LOOK_AHEAD = "400px";

/** Where there is no DOM, the class is declared but never used. */
const Base = (globalThis as Partial<typeof globalThis>).HTMLElement ?? (Object as unknown as typeof HTMLElement);

const connected = new Set<YarnScopeElement>();
let sheet: CSSStyleSheet | undefined;
/** All elements share one WebAssembly instance, which is unusable after a panic. */
let crash: Error | undefined;

function append<Tag extends keyof HTMLElementTagNameMap>(parent: Node, tag: Tag, id: string): HTMLElementTagNameMap[Tag] {
  return parent.appendChild(Object.assign(document.createElement(tag), { id }));
}

/** A scenario without a recording is sure to need the engine, which then need not wait for the viewer. */
function fetchEngineFor<Text extends string | null | undefined>(scenario: Text): Text {
  if (scenario && !scenario.includes("# yarnscope recording ")) loadEngine().catch(() => undefined);
  return scenario;
}

export class YarnScopeElement extends Base {
  /** @internal */
  static observedAttributes = ATTRIBUTES;

  /** @internal What is wrong with the fenced block that it was made of. */
  mistake?: string;

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #probe = append(this.#root, "i", "probe");
  readonly #frame = append(this.#root, "div", "frame");
  readonly #stage = append(this.#frame, "div", "stage");
  readonly #notice = append(this.#frame, "p", "notice");
  readonly #open = append(this.#frame, "a", "open");

  #observers: { disconnect(): void }[] = [];
  #viewer?: Mounted;
  #file?: { src: string; text: Promise<string> };
  /** Resolves once the viewer shows the latest attributes, or with the reason why it cannot. */
  #settled?: Promise<Error | undefined>;
  #visible = false;
  /** Each application's number, which chooses its colour. */
  #apps = new Map<string, number>();
  /** The latest that the link to the playground is to have. */
  #fragment?: string;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [(sheet ??= styleSheet(css))];
    this.#open.textContent = "Open in the playground";
    this.#open.target = "_blank";
    this.#open.part = "link";
    append(this.#root, "slot", "fallback");
    this.#probe.addEventListener("transitionend", this.#refresh);
    // A page's own hotkeys cannot tell that the focus is on a control inside a shadow root.
    this.#root.addEventListener("keydown", (event) => {
      if (event.defaultPrevented || (event.target as Element).matches("input, select")) event.stopPropagation();
    });
  }

  /** Plays from the step on screen. Like the other methods, it loads the viewer first if need be. */
  play(): Promise<void> {
    return this.#command("play");
  }

  pause(): Promise<void> {
    return this.#command("pause");
  }

  /** Goes one step forward. */
  step(): Promise<void> {
    return this.#command("step");
  }

  /** Goes one step back. */
  back(): Promise<void> {
    return this.#command("back");
  }

  /** Goes to a time, such as `"18s"` or a number of seconds, or to a note's id. */
  seek(at: string | number): Promise<void> {
    return this.#command("seek", String(at));
  }

  /** Shows why the application of this name is waiting. */
  why(app: string): Promise<void> {
    return this.#command("why", app);
  }

  /** @internal */
  connectedCallback(): void {
    connected.add(this);
    // MkDocs Material's instant navigation would make the script anew without its type, and run it.
    const inert = this.querySelector(SCRIPT);
    if (inert?.closest("[data-md-component]")) inert.replaceWith(Object.assign(document.createElement("pre"), { textContent: inert.textContent, className: "scenario" }));
    this.#say("status", "Loading the simulation…");
    const near = new IntersectionObserver(
      (entries) => {
        if (!this.#settled && entries.some((entry) => entry.isIntersecting)) this.#update();
      },
      { rootMargin: LOOK_AHEAD },
    );
    const seen = new IntersectionObserver((entries) => {
      this.#visible = entries.at(-1)?.isIntersecting ?? false;
      this.#refresh();
    });
    const inline = new MutationObserver(this.#refresh);
    near.observe(this);
    seen.observe(this);
    inline.observe(this, { childList: true, characterData: true, subtree: true });
    this.#observers = [near, seen, inline];
  }

  /** @internal */
  disconnectedCallback(): void {
    connected.delete(this);
    for (const observer of this.#observers.splice(0)) observer.disconnect();
    this.#unmount();
    this.#settled = this.#file = undefined;
  }

  /** @internal */
  attributeChangedCallback(): void {
    this.#refresh();
  }

  readonly #refresh = (): void => {
    this.#frame.className = this.#theme();
    this.#frame.toggleAttribute("data-fits", !this.#height());
    this.#colourNames();
    if (this.#settled) this.#update();
  };

  /** The height that the page has given it, if any. */
  #height(): string | undefined {
    return /^(?!auto$).+/.exec(getComputedStyle(this).getPropertyValue("--yarnscope-height").trim())?.[0];
  }

  #colourNames(): void {
    for (const name of this.#apps.size ? namesOf(this) : []) {
      const owner = this.#apps.get(name.getAttribute("app") ?? name.textContent);
      const colour = `owner-${String((owner ?? 0) % 8)}`;
      if (owner === undefined) continue;
      Object.assign(name.style, { fontWeight: 600, colorScheme: this.#theme(), color: getComputedStyle(this).getPropertyValue(`--ys-${colour}`) });
      name.onpointerenter = () => (this.#frame.dataset.lit = colour);
      name.onpointerleave = () => delete this.#frame.dataset.lit;
    }
  }

  /** Unless told, a page with light text is taken to be dark. */
  #theme(): string {
    const chosen = this.getAttribute("theme");
    if (chosen && chosen !== "auto") return chosen;
    const [red = 0, green = 0, blue = 0] = (getComputedStyle(this.#probe).backgroundColor.match(/[\d.]+/g) ?? []).map(Number);
    return 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 ? "dark" : "light";
  }

  #update(): void {
    const settled: Promise<Error | undefined> = this.#show(() => this.#settled === settled).then(
      () => undefined,
      (error: unknown) => {
        if (this.#settled === settled) this.#fail((error as Error).message);
        return error as Error;
      },
    );
    this.#settled = settled;
  }

  async #show(isLatest: () => boolean): Promise<void> {
    if (this.mistake) throw new Error(this.mistake);
    const [[bindings, viewerSheet], text] = await Promise.all([loadViewer(), this.#scenario().then(fetchEngineFor)]);
    const link = await bindings.unpackFiles(this.getAttribute("link") ?? "");
    if (crash) throw crash;
    if (!isLatest()) return;
    if (!this.#viewer) {
      addEventListener("error", YarnScopeElement.#noticeCrash);
      this.#root.adoptedStyleSheets[1] = viewerSheet;
      this.#viewer = new bindings.Mounted(this.#stage, host, this.#notify);
    }
    const attributes = Object.fromEntries(ATTRIBUTES.map((name) => [name, this.getAttribute(name)]));
    this.#viewer.update({ ...attributes, link, scenario: text, theme: this.#theme(), height: this.#height() }, this.#visible);
    this.#say("status", "");
  }

  async #scenario(): Promise<string | null | undefined> {
    const src = this.getAttribute("src");
    if (src === null) {
      return this.getAttribute("scenario") ?? this.querySelector(`${SCRIPT}, pre.scenario`)?.textContent;
    }
    if (this.#file?.src !== src) this.#file = { src, text: loadScenario(src) };
    return this.#file.text;
  }

  async #command(name: string, argument = ""): Promise<void> {
    if (!this.#settled && this.isConnected) this.#update();
    for (let awaited; awaited !== this.#settled; ) {
      awaited = this.#settled;
      const error = await awaited;
      if (error && awaited === this.#settled) throw error;
    }
    if (!this.#viewer) throw new Error("This <yarn-scope> is not in a page.");
    this.#viewer.command(name, argument);
  }

  /** The viewer calls this from inside WebAssembly, which a listener must not enter again. */
  readonly #notify = (name: string, detail: unknown, fragment?: string): void => {
    if (name === "apps") {
      this.#apps = new Map(detail as [string, number][]);
      this.#colourNames();
      return;
    }
    if (fragment) void this.#link(fragment);
    queueMicrotask(() => this.dispatchEvent(new CustomEvent(`yarnscope-${name}`, { detail, bubbles: true, composed: true })));
  };

  async #link(unpacked: string): Promise<void> {
    this.#fragment = unpacked;
    const fragment = await (await loadViewer())[0].packFiles(unpacked);
    if (this.#fragment !== unpacked) return;
    const chosen = this.getAttribute("playground");
    const url = chosen ? new URL(chosen, document.baseURI) : beside("index.html");
    url.hash = fragment;
    if (chosen !== "none" && /^https?:$/.test(url.protocol)) this.#open.href = url.href;
    else this.#open.removeAttribute("href");
  }

  #say(role: string, text: string): void {
    this.#notice.role = role;
    this.#notice.textContent = text;
  }

  #fail(message: string): void {
    this.#unmount();
    const text = `This example cannot be shown.\n${message}`;
    if (this.#notice.textContent === text) return;
    this.#say("alert", text);
    this.#notify("error", { message });
  }

  #unmount(): void {
    this.#viewer?.free();
    this.#viewer = this.#fragment = undefined;
    this.#open.removeAttribute("href");
  }

  /** A panic in the viewer reaches the page as a trap in its module. */
  static #noticeCrash = ({ error }: ErrorEvent): void => {
    if (!(error instanceof WebAssembly.RuntimeError && error.stack?.includes("yarnscope-viewer"))) return;
    crash = new Error("yarnscope has stopped on a fault of its own. Reload the page to go on.");
    for (const element of connected) {
      element.#viewer = undefined;
      element.#stage.replaceChildren();
      element.#fail(crash.message);
    }
  };
}

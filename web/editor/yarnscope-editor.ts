// The playground's YAML editor, which the page loads when it is first shown. What to complete and what is wrong come
// from the wasm, so this knows nothing of scenarios.

import { acceptCompletion, autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

interface Problem {
  severity: "error" | "warning" | "note";
  line?: number;
  column?: number;
  message: string;
}

interface Completions {
  prefix: string;
  choices: { text: string; help: string; is_key: boolean }[];
}

type Complete = (before: string) => Completions;

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--ys-accent)" },
  { tag: tags.string, color: "var(--ys-good)" },
  { tag: tags.comment, color: "var(--ys-muted)", fontStyle: "italic" },
  { tag: [tags.punctuation, tags.meta], color: "var(--ys-muted)" },
]);

class Editor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, text: string, onInput: (text: string) => void, complete: Complete) {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      EditorView.lineWrapping,
      history(),
      yaml(),
      syntaxHighlighting(colours),
      autocompletion({ override: [(context) => suggest(context, complete)], icons: false }),
      // Otherwise Tab leaves the editor, as it does any field.
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The scenario as YAML", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((change) => change.isUserEvent("outside"))) onInput(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, doc: text, extensions });
  }

  /** Replaces only the part that differs, so that the cursor and the scroll stay. */
  setText(given: string): void {
    const [old, text] = [this.#view.state.doc.toString(), this.#view.state.toText(given).toString()];
    const shorter = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (tail < shorter - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    this.#view.dispatch({ changes, userEvent: "outside" });
  }

  setProblems(problems: Problem[]): void {
    const { state } = this.#view;
    this.#view.dispatch(setDiagnostics(state, problems.flatMap((problem) => underline(problem, state.doc))));
  }

  destroy(): void {
    this.#view.destroy();
  }
}

function suggest(context: CompletionContext, complete: Complete): CompletionResult | null {
  const { prefix, choices } = complete(context.state.sliceDoc(0, context.pos));
  if (prefix === "" && !context.explicit) return null;
  const options = choices.map(({ text, help, is_key }) => ({ label: text, apply: is_key ? `${text}: ` : text, info: help }));
  return { from: context.pos - prefix.length, options, filter: false };
}

/** Marks the word at the problem's column, or its whole line. */
function underline({ severity, line, column, message }: Problem, doc: Text): Diagnostic[] {
  if (line === undefined) return [];
  const { from: start, to: end, text } = doc.line(Math.min(line, doc.lines));
  const from = Math.min(start + (column ?? 1) - 1, end);
  const word = column === undefined ? undefined : /^[^\s,:}\]]+/.exec(text.slice(column - 1))?.[0];
  return [{ from, to: word ? from + word.length : end, severity: severity === "note" ? "info" : severity, message }];
}

Object.assign(globalThis, { YarnscopeEditor: Editor });

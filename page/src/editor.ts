// The editor of the current file. All that it knows of the language comes from the core.
import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { linter, lintGutter, lintKeymap, type LintSource } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, hoverTooltip, keymap, lineNumbers, type Tooltip } from "@codemirror/view";

import type { Documents } from "./documents";
import { make } from "./dom";
import type { Ask } from "./protocol";

const ICONS: Record<string, string> = {
  fn: "function",
  keyword: "keyword",
  game: "class",
  puzzle: "class",
  let: "constant",
};

export class Editor {
  private view: EditorView;
  private extensions: Extension;
  /** Each file keeps its own history. */
  private states = new Map<string, EditorState>();
  private shown = "";

  constructor(
    parent: HTMLElement,
    private documents: Documents,
    language: Extension,
    private check: Ask,
  ) {
    this.extensions = [
      language,
      lineNumbers(),
      lintGutter(),
      history(),
      highlightSpecialChars(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Rules and queries" }),
      autocompletion({ override: [this.suggestions] }),
      linter(this.marks, { delay: 400 }),
      hoverTooltip(this.help),
      // Tab otherwise leaves the editor, so that it is no trap for a keyboard. The page itself takes Ctrl-Enter.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Mod-Enter", run: () => true },
      ]),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && documents.edit(state.doc.toString())),
    ];
    this.view = new EditorView({ parent });
  }

  showCurrent(): void {
    const { name, text } = this.documents.current;
    this.states.set(this.shown, this.view.state);
    const kept = this.states.get(name);
    const state = kept?.doc.toString() === text ? kept : EditorState.create({ doc: text, extensions: this.extensions });
    if (state !== this.view.state) this.view.setState(state);
    this.shown = name;
  }

  goTo(line: number, column: number): void {
    const { from, text } = this.view.state.doc.line(Math.min(line, this.view.state.doc.lines));
    const anchor =
      from +
      Array.from(text)
        .slice(0, column - 1)
        .join("").length;
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  private marks: LintSource = async ({ state }) => {
    const text = state.doc.toString();
    const marks = await this.check("marks", { name: this.shown, text }).catch(() => []);
    return marks.map(({ from, to, message, isWarning }) => ({
      from,
      to,
      message,
      severity: isWarning ? "warning" : "error",
    }));
  };

  private suggestions: CompletionSource = async (context) => {
    const isInComment = context.matchBefore(/#.*/);
    if (!context.explicit && (isInComment || !context.matchBefore(/[\p{L}_]{2}[\p{L}\p{N}_]*/u))) return null;
    const { from, options } = await this.check("suggestions", { text: context.state.doc.toString(), at: context.pos });
    const typed = context.state.sliceDoc(from, context.pos);
    // Enter after a whole word must start a new line, and not swap the word for a longer one.
    if (!context.explicit && options.some(({ word }) => word === typed)) return null;
    return {
      from,
      options: options
        .filter(({ word }) => word.startsWith(typed))
        .map(({ word, kind, detail, help }) => ({
          label: word,
          type: ICONS[kind] ?? "variable",
          detail,
          info: help || undefined,
        })),
    };
  };

  private help = async ({ state }: EditorView, at: number): Promise<Tooltip | null> => {
    const found = await this.check("hover", { text: state.doc.toString(), at }).catch(() => null);
    return (
      found && { pos: found.from, end: found.to, create: () => ({ dom: make("pre", { class: "help" }, found.help) }) }
    );
  };
}

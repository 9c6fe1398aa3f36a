// The REPL's prompt: an entry goes on while a bracket is open, and the arrows bring back earlier ones.
import { acceptCompletion, autocompletion, type CompletionSource, startCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";

import type { Session } from "./session";

export function addPrompt(
  parent: HTMLElement,
  language: Extension,
  session: Session,
  enter: (text: string) => void,
): void {
  const earlier: string[] = [];
  let recalled = 0;
  let draft = "";

  const setText = (text: string): void => {
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      selection: { anchor: text.length },
    });
  };

  const submit = async (): Promise<void> => {
    const text = view.state.doc.toString();
    if (!text.trim()) return;
    // It is cleared at once, so that what is typed next is not lost.
    setText("");
    if (await session.check("isOpen", { text }).catch(() => false)) {
      view.dispatch({ changes: { from: 0, insert: text }, selection: { anchor: text.length } });
      insertNewlineAndIndent(view);
    } else {
      recalled = earlier.push(text);
      enter(text);
    }
  };

  const recall = (by: number): boolean => {
    const { doc, selection } = view.state;
    const isAtEdge = doc.lineAt(selection.main.head).number === (by < 0 ? 1 : doc.lines);
    if (!isAtEdge || recalled + by < 0 || recalled + by > earlier.length) return false;
    if (recalled === earlier.length) draft = doc.toString();
    recalled += by;
    setText(earlier[recalled] ?? draft);
    return true;
  };

  const completions: CompletionSource = async ({ state, pos }) => {
    const line = state.doc.lineAt(pos);
    const found = session.isBusy ? null : await session.ask("complete", { line: line.text.slice(0, pos - line.from) });
    return found && { from: line.from + found.from, options: found.words.map((label) => ({ label })), filter: false };
  };

  const isInAWord = (): boolean => /\S$/.test(view.state.sliceDoc(0, view.state.selection.main.head));
  const isBetweenBraces = (): boolean => {
    const { head } = view.state.selection.main;
    return /\{$/.test(view.state.sliceDoc(0, head)) && head < view.state.doc.length;
  };

  const view: EditorView = new EditorView({
    parent,
    extensions: [
      language,
      history(),
      placeholder("outcome(here), or :help"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Prompt", enterkeyhint: "go" }),
      autocompletion({ override: [completions], activateOnTyping: false, aboveCursor: true, icons: false }),
      Prec.high(
        keymap.of([
          { key: "Enter", run: () => !isBetweenBraces() && Boolean(submit()), shift: insertNewlineAndIndent },
          { key: "ArrowUp", run: () => recall(-1) },
          { key: "ArrowDown", run: () => recall(1) },
          { key: "Tab", run: () => acceptCompletion(view) || (isInAWord() && startCompletion(view)) },
          { key: "Mod-Enter", run: () => true },
        ]),
      ),
      keymap.of([...defaultKeymap, ...historyKeymap]),
    ],
  });
}

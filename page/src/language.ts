// What the editor and the prompt share: colours, brackets and indentation.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import type { Language } from "./protocol";

interface State {
  /** That of the string which is open. */
  quote: string | null;
  depth: number;
}

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.standard(tags.variableName), color: "var(--builtin)" },
  { tag: [tags.number, tags.atom], color: "var(--number)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

function restOfString(stream: StringStream, state: State, quote: string): string {
  state.quote = quote;
  while (state.quote && !stream.eol()) {
    if (stream.match(quote)) state.quote = null;
    else if (stream.next() === "\\") stream.next();
  }
  return "string";
}

export function hissho({ keywords, builtins, constants }: Language): Extension {
  const token = (stream: StringStream, state: State): string | null => {
    const quote = state.quote ?? (stream.match(/^f?("""|"|')/) as RegExpMatchArray | null)?.[1];
    if (quote) return restOfString(stream, state, quote);
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^\d\w*(\.\d\w*)?/)) return "number";
    if (stream.match(/^[\p{L}_][\p{L}\p{N}\p{M}_]*/u)) {
      const word = stream.current();
      if (keywords.includes(word)) return "keyword";
      if (constants.includes(word)) return "atom";
      return builtins.includes(word) && stream.peek() === "(" ? "variableName.standard" : "variableName";
    }
    const sign = stream.next() ?? " ";
    state.depth = Math.max(0, state.depth + Number("([{".includes(sign)) - Number(")]}".includes(sign)));
    return null;
  };
  const language = StreamLanguage.define<State>({
    startState: () => ({ quote: null, depth: 0 }),
    token,
    indent: (state, after, context) => (state.depth - Number(/^[)\]}]/.test(after))) * context.unit,
    languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*[)\]}]$/ },
  });
  return [
    language,
    syntaxHighlighting(COLOURS),
    bracketMatching(),
    closeBrackets(),
    keymap.of(closeBracketsKeymap),
    indentOnInput(),
  ];
}

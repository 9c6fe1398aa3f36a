// What goes between the page and its core. The other end is in `page/core/src`.

export type Cell = [row: number, column: number];
export type Cells = string[][];

/** A result, and how it is to be shown. */
export interface View {
  id: number;
  isFull?: boolean;
  isBlank?: boolean;
  isCalls?: boolean;
  folded?: number[];
}

export interface Diagnostic {
  kind: "diagnostic";
  severity: "note" | "warning" | "assertion" | "error" | "limit" | "interrupted";
  message: string;
  notes?: string[];
  hint?: string | null;
  file?: string | null;
  line?: number | null;
  column?: number | null;
  /** Its line: before the place, the place, and after. */
  source?: [string, string, string] | null;
}

export interface Download {
  kind: "file";
  name: string;
  /** In base 64. */
  data: string;
}

/** A bar is an index into a trace's `items`, or nothing for a value that is no item. */
export type Bars = (number | null)[];

export interface Step {
  bars: Bars;
  involved: number[];
  markers: [name: string, index: number][];
  held: string[];
  deed: string;
  call: string;
  counts: string;
  function: number;
  line: number | null;
}

export interface Shown {
  id: number;
  text: string;
}

export interface Trace extends Shown {
  kind: "trace";
  title: string;
  items: string[];
  first: Bars;
  last: Bars;
  steps: Step[];
  count: number;
  ending: string;
  functions: string[][];
}

export interface Table extends Shown {
  kind: "table";
  /** Nothing where it is too large. */
  sheets: { title: string | null; rows: string[][] }[] | null;
}

export type Output =
  | Diagnostic
  | Download
  | Trace
  | Table
  | { kind: "text" | "here"; text: string }
  | (Shown & { kind: "value" | "plot" })
  | (Shown & { kind: "tree"; isGame: boolean })
  | (Shown & { kind: "position"; cells: Cells | null });

export interface Progress {
  kind: "progress";
  positions: number;
  bytes: number;
  stage: string | null;
}

export type CoreEvent =
  | Output
  | Progress
  | { kind: "answer"; answer: unknown }
  | { kind: "refusal"; diagnostic: Diagnostic }
  | { kind: "lost"; message: string };

export interface Move {
  text: string;
  /** For each click that makes it, the cells that will do. */
  clicks: Cell[][];
  needed: number;
}

export interface Board {
  name: string;
  cells: Cells | null;
  drawing: string | null;
  caption: string;
  changed: Cell[];
  players: [string, string] | null;
  mover: string | null;
  isFirstToMove: boolean;
  isPuzzle: boolean;
  isScoring: boolean;
  /** These two are for the player who began. */
  lead: number | null;
  result: number | null;
  ending: string | null;
  line: string[];
  moves: Move[];
  unlisted: number;
}

export interface Rating {
  text: string;
  sign: number | null;
  remoteness: number | null;
}

export interface Figure {
  svg: string;
  width: number;
  height: number;
  /** The nodes that can be folded. */
  parents: number[];
}

export interface Language {
  keywords: string[];
  builtins: string[];
  constants: string[];
  library: [name: string, text: string][];
}

export type Replay = "whole" | "bindings" | "nothing";
export type Verdict =
  { failure: Diagnostic } | { claim: string; steps: string; fingerprint: string; rules: string[][] };
type Nothing = Record<string, never>;
type Place = { text: string; at: number };

/** Each request with its answer. */
export interface Requests {
  language: [Nothing, Language];
  marks: [{ name: string; text: string }, { from: number; to: number; isWarning: boolean; message: string }[]];
  hover: [Place, { from: number; to: number; help: string } | null];
  suggestions: [Place, { from: number; options: { word: string; kind: string; detail: string; help: string }[] }];
  isOpen: [{ text: string }, boolean];
  complete: [{ line: string }, { from: number; words: string[] } | null];
  run: [{ name: string; text: string }, { asserts: number }];
  enter: [{ text: string }, { plays: boolean }];
  restore: [{ name?: string; text: string; replay: Replay }, null];
  decode: [{ data: string }, string];
  shelve: [{ name: string; data: string }, null];
  verify: [{ name: string; data: string }, Verdict];
  figure: [{ view: View }, Figure];
  point: [{ id: number; index?: number; at: [number, number] }, { index: number; at: [number, number]; text: string }];
  save: [{ view: View; name: string }, Download];
  explore: [{ view: View }, null];
  board: [Nothing, Board | null];
  go: [{ index: number }, null];
  back: [{ moves: number }, null];
  rate: [Nothing, Rating[]];
  reply: [Nothing, { text: string; isGuess: boolean } | null];
}

export type Ask = <Kind extends keyof Requests>(kind: Kind, request: Requests[Kind][0]) => Promise<Requests[Kind][1]>;

export type ToWorker =
  { module: WebAssembly.Module; megabytes: number; firstId: number } | { request: string } | "stop";

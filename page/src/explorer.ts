// The REPL's `here` as a board to play on.
import { button, checkbox, make, printed, tools } from "./dom";
import type { Board, Cell, Cells, Move, Rating } from "./protocol";
import { piece } from "./views/cells";
import type { Host } from "./views/host";

const ARROWS: Record<string, Cell> = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
/** With `again`, one side could keep the turn for ever. */
const MOST_REPLIES = 100;
const MOST_LISTED = 300;

const holds = (cells: Cell[] | undefined, [row, column]: Cell): boolean =>
  cells?.some((cell) => cell[0] === row && cell[1] === column) ?? false;

function statusOf(board: Board): string {
  const { players, mover, isFirstToMove, result, lead } = board;
  const names = mover && players ? [mover, ...players.filter((name) => name !== mover)] : null;
  const nameOf = (isFirst: boolean): string =>
    names?.[Number(isFirst !== isFirstToMove)] ?? (isFirst ? "The first player" : "The second player");
  if (board.isPuzzle)
    return (board.ending ?? "Find a way to the goal.") + (lead === null ? "" : ` The total is ${lead}.`);
  if (result === null)
    return `${nameOf(isFirstToMove)} to move.` + (lead ? ` ${nameOf(lead > 0)} is ahead by ${Math.abs(lead)}.` : "");
  if (result === 0) return board.isScoring ? "Play has ended in a draw." : (board.ending ?? "");
  return `${nameOf(result > 0)} has won${board.isScoring ? ` by ${Math.abs(result)}` : ""}.`;
}

function ratingView({ text, sign, remoteness }: Rating, isBrief: boolean): HTMLElement {
  const tone = sign === null ? "" : ["lost", "drawn", "won"][sign + 1];
  return make("span", { class: `rating ${tone}` }, isBrief || remoteness === null ? text : `${text} in ${remoteness}`);
}

export class Explorer {
  private board: Board | null = null;
  private ratings?: Rating[];
  private clicked: Cell[] = [];
  /** The cell that Tab leads to. */
  private cursor: Cell = [1, 1];
  private remark = "";
  private showsResults = false;
  private hisshoAnswers = false;
  private userIsFirst = true;
  private isWorking = false;
  private status = make("p", { class: "status", role: "status" });
  private view = make("div", { class: "playing", tabindex: -1 });
  private answering = checkbox("Hissho answers", false, (isOn) => (this.hisshoAnswers = isOn));

  constructor(
    panel: HTMLElement,
    private host: Host,
    enter: (text: string) => void,
  ) {
    const results = checkbox("Show results", false, (isOn) => {
      this.showsResults = isOn;
      this.refresh();
    });
    panel.append(
      tools(
        button("Restart", () => this.backTo(0)),
        button("Undo", () => this.undo()),
        button("Hissho moves", () => this.change(() => this.reply())),
        this.answering,
        results,
      ),
      this.status,
      this.view,
      tools(
        button("Why?", () => enter(":why")),
        button("Draw the tree", () => enter(":tree")),
        button("Prove it", () => enter('prove(here, "here.proof")')),
      ),
    );
  }

  playAgainstHissho(): void {
    this.hisshoAnswers = true;
    this.answering.getElementsByTagName("input")[0].checked = true;
  }

  async refresh(): Promise<void> {
    try {
      await this.look();
      if (this.showsResults && this.board?.ending === null) this.ratings = await this.host.session.ask("rate", {});
      this.draw();
    } catch (error) {
      this.host.complain(error);
    }
  }

  private async look(): Promise<Board | null> {
    this.board = await this.host.session.ask("board", {});
    this.ratings = undefined;
    this.clicked = [];
    this.draw();
    return this.board;
  }

  /** A click that comes before the board has caught up would mean a move of the old one. */
  private async change(work: () => Promise<unknown>): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    this.remark = "";
    await work().catch(this.host.complain);
    await this.look().catch(() => {});
    this.isWorking = false;
    if (this.showsResults) await this.refresh();
  }

  private backTo(moves: number): Promise<void> {
    return this.change(() => this.host.session.ask("back", { moves }));
  }

  /** Against Hissho, back to the user's last turn. */
  private undo(): Promise<void> {
    return this.change(async () => {
      while (this.board?.line.length) {
        await this.host.session.ask("back", { moves: this.board.line.length - 1 });
        const board = await this.look();
        if (!this.hisshoAnswers || board?.isFirstToMove === this.userIsFirst) break;
      }
    });
  }

  private async reply(): Promise<void> {
    const played = await this.host.session.ask("reply", {});
    if (played) this.remark = `Hissho plays ${played.text}${played.isGuess ? ", which is a guess" : ""}. `;
  }

  private play(index: number): Promise<void> {
    return this.change(async () => {
      this.userIsFirst = this.board?.isFirstToMove ?? true;
      await this.host.session.ask("go", { index });
      for (let replies = 0; this.hisshoAnswers && replies < MOST_REPLIES; replies++) {
        const board = await this.look();
        if (!board || board.ending || board.isFirstToMove === this.userIsFirst) break;
        await this.reply();
      }
    });
  }

  /** The moves that begin with these clicks, with their indices. */
  private candidates(clicked: Cell[]): [number, Move][] {
    const moves = Array.from(this.board?.moves.entries() ?? []);
    return moves.filter(([, move]) => clicked.every((cell, at) => holds(move.clicks[at], cell)));
  }

  private click(cell: Cell): void {
    const isAgain = holds(this.clicked.slice(-1), cell);
    const tries = isAgain ? [] : [[...this.clicked, cell], [cell]];
    this.cursor = cell;
    this.clicked = tries.find((clicked) => this.candidates(clicked).length > 0) ?? [];
    const [only, ...others] = this.candidates(this.clicked);
    const isChosen = only && others.length === 0 && this.clicked.length >= Math.max(1, only[1].needed);
    if (isChosen) this.play(only[0]);
    else this.draw();
  }

  private gridView(board: Board, cells: Cells): HTMLElement {
    const candidates = this.candidates(this.clicked);
    const square = (text: string, cell: Cell): HTMLElement => {
      const leading = holds(this.clicked, cell)
        ? []
        : candidates.filter(([, move]) => holds(move.clicks[this.clicked.length], cell));
      // A move that a whole column makes is rated at the top of it.
      const [first] = leading;
      const isRated = leading.length === 1 && holds(first[1].clicks[this.clicked.length].slice(0, 1), cell);
      const rating = isRated ? this.ratings?.[first[0]] : undefined;
      const marks = {
        open: leading.length > 0,
        chosen: holds(this.clicked, cell),
        changed: holds(board.changed, cell),
      };
      const label = `row ${cell[0]}, column ${cell[1]}: ${text === "." ? "empty" : text}${rating ? `, ${rating.text}` : ""}`;
      const element = button(piece(text, board.players), () => this.click(cell), {
        class: ["square", ...Object.keys(marks).filter((mark) => marks[mark as keyof typeof marks])].join(" "),
        "aria-label": label,
        title: label,
        "data-key": `${cell}`,
        tabindex: holds([this.cursor], cell) ? 0 : -1,
      });
      if (rating) element.append(ratingView(rating, true));
      return element;
    };
    if (!cells[this.cursor[0] - 1]?.[this.cursor[1] - 1]) this.cursor = [1, 1];
    const squares = cells.flatMap((texts, row) => texts.map((text, column) => square(text, [row + 1, column + 1])));
    const style = `--columns: ${cells[0].length}; --largest: min(5rem, max(1.6rem, ${52 / cells.length}vh))`;
    const grid = make(
      "div",
      { class: "grid", style, role: "group", "aria-label": "Cells. The arrow keys move among them." },
      ...squares,
    );
    grid.onkeydown = (event) => {
      const step = ARROWS[event.key];
      const next: Cell | undefined = step && [this.cursor[0] + step[0], this.cursor[1] + step[1]];
      if (!next || !cells[next[0] - 1]?.[next[1] - 1]) return;
      event.preventDefault();
      this.cursor = next;
      this.draw(`${next}`);
    };
    return grid;
  }

  private movesView(board: Board): HTMLElement {
    const candidates = this.candidates(this.clicked);
    const moves = candidates.slice(0, MOST_LISTED).map(([index, { text }]) => {
      const element = button(text, () => this.play(index), { "data-key": text });
      if (this.ratings?.[index]) element.append(" ", ratingView(this.ratings[index], false));
      return element;
    });
    const more = board.unlisted + candidates.length - moves.length;
    return make(
      "div",
      { class: "tools moves", role: "group", "aria-label": "Moves" },
      ...moves,
      more > 0 && `and ${more} more`,
    );
  }

  /** The focus stays on what has the same key. */
  private draw(key = (document.activeElement as HTMLElement | null)?.dataset.key): void {
    const board = this.board;
    const hadFocus = this.view.contains(document.activeElement);
    this.status.textContent = board
      ? this.remark + statusOf(board)
      : "Run a file with a game in it, or type :at tictactoe at the prompt.";
    if (!board) return this.view.replaceChildren();
    const line = [board.name, ...board.line].map((text, moves) =>
      button(text, () => this.backTo(moves), { class: "link" }),
    );
    this.view.replaceChildren(
      board.cells ? this.gridView(board, board.cells) : board.drawing ? printed(board.drawing) : "",
      board.caption && make("p", { class: "caption" }, board.caption),
      this.movesView(board),
      make("div", { class: "tools line", role: "group", "aria-label": "The moves so far" }, ...line),
    );
    const keyed = Array.from(this.view.querySelectorAll<HTMLElement>("[data-key]"));
    if (hadFocus)
      (keyed.find((element) => element.dataset.key === key) ?? keyed[0] ?? this.view).focus({ preventScroll: true });
  }
}

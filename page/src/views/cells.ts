// What stands on a board's cells.
import { make } from "../dom";
import type { Cells } from "../protocol";

/** A player's stone is a disc, dark for the first. */
export function piece(text: string, players: string[] | null): HTMLElement | null {
  if (text === ".") return null;
  if (text === "#") return make("span", { class: "piece filled" });
  const side = ["piece first", "piece second"][players?.indexOf(text) ?? -1] ?? "piece";
  return make("span", { class: side, style: `--letters: ${Math.max(1.6, text.length)}` }, text);
}

export function smallBoard(cells: Cells): HTMLElement {
  const squares = cells.flat().map((text) => make("div", { class: "square" }, piece(text, null)));
  const style = `--columns: ${cells[0].length}; --largest: 1.8rem`;
  return make(
    "div",
    { class: "grid", style, role: "img", "aria-label": cells.map((row) => row.join(" ")).join(", ") },
    ...squares,
  );
}

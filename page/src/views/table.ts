// A table, with its losses and zeros set off.
import { make, printed, tools } from "../dom";
import type { Table } from "../protocol";
import { asText, type Host, saver } from "./host";

function sheetView(title: string | null, [head, ...body]: string[][]): HTMLElement {
  const isGrundy = (title ?? head[1]).startsWith("grundy");
  const cell = (text: string): HTMLElement =>
    make("td", { class: text === "loss" || (isGrundy && text === "0") ? "lost" : undefined }, text);
  const row = ([label, ...cells]: string[]): HTMLElement =>
    make("tr", {}, make("th", { scope: "row" }, label), ...cells.map(cell));
  const table = make(
    "table",
    {},
    title && make("caption", {}, title),
    make("thead", {}, make("tr", {}, ...head.map((text) => make("th", { scope: "col" }, text)))),
    make("tbody", {}, ...body.map(row)),
  );
  return make("div", { class: "sheet", tabindex: 0 }, table);
}

export function tableView(table: Table, host: Host): HTMLElement[] {
  const view = (): { id: number } => ({ id: table.id });
  const savers = tools(saver("CSV", "table.csv", view, host), saver("LaTeX", "table.tex", view, host));
  if (!table.sheets) return [printed(table.text), savers];
  return [...table.sheets.map(({ title, rows }) => sheetView(title, rows)), savers, asText(table)];
}

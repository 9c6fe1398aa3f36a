// The answers, one under another.
import { download, fromBase64 } from "./bytes";
import { button, byId, make, printed, tools } from "./dom";
import type { Diagnostic, Output, Verdict } from "./protocol";
import { smallBoard } from "./views/cells";
import { asText, type Host } from "./views/host";
import { plotView } from "./views/plot";
import { stepperView } from "./views/stepper";
import { tableView } from "./views/table";
import { treeView } from "./views/tree";

const MOST_ENTRIES = 100;
/** Of one entry. Later ones show as text until they are asked for. */
const MOST_FIGURES = 20;

const LABELS: Record<Diagnostic["severity"], string> = {
  note: "Note",
  warning: "Warning",
  assertion: "Failed",
  error: "Error",
  limit: "Limit",
  interrupted: "Stopped",
};

function diagnosticView(diagnostic: Diagnostic, host: Host): HTMLElement {
  const { severity, message, notes, hint, file, line, column, source } = diagnostic;
  const isInAFile = file && line && !file.startsWith("<repl");
  return make(
    "div",
    { class: `diagnostic ${severity}` },
    make(
      "p",
      {},
      make("strong", {}, `${LABELS[severity]}: `),
      severity === "interrupted" ? "your text and definitions are kept" : message,
    ),
    ...(notes ?? []).map((note) => make("p", {}, note)),
    source && make("pre", { tabindex: 0 }, source[0], make("mark", {}, source[1] || " "), source[2]),
    hint && make("p", {}, `Help: ${hint}`),
    isInAFile ? button(`${file}, line ${line}`, () => host.goTo(file, line, column ?? 1), { class: "link" }) : null,
  );
}

function viewOf(output: Output, host: Host): HTMLElement {
  switch (output.kind) {
    case "text":
    case "value":
      return printed(output.text);
    case "diagnostic":
      return diagnosticView(output, host);
    case "file":
      return tools(button(`Download ${output.name}`, () => download(output.name, fromBase64(output.data))));
    case "here":
      return tools(
        make("code", {}, `here = ${output.text}`),
        button("Show the board", () => host.explore()),
      );
    case "position": {
      const explore = button("Explore", () => host.explore(output.id));
      return make("div", {}, printed(output.text), output.cells && smallBoard(output.cells), tools(explore));
    }
    case "table":
      return make("figure", {}, ...tableView(output, host));
    case "plot":
      return make("figure", {}, ...plotView(output, host), asText(output));
    case "tree":
      return make("figure", {}, ...treeView({ id: output.id }, output.isGame, host), asText(output));
    case "trace":
      return make("figure", {}, ...stepperView(output, host), asText(output));
  }
}

/** What one run or one entry of the prompt has said. */
export class Entry {
  private element: HTMLElement;
  private figures = 0;

  constructor(
    title: string,
    private host: Host,
  ) {
    const transcript = byId("transcript");
    this.element = make("div", { class: "entry" }, make("p", { class: "asked" }, title));
    transcript.append(this.element);
    if (transcript.children.length > MOST_ENTRIES) transcript.firstElementChild?.remove();
    // There is room below the last entry, so that its start can stand at the top whatever comes.
    transcript.scrollTop = this.element.offsetTop;
  }

  add(output: Output): void {
    const isFigure = ["plot", "tree", "trace"].includes(output.kind);
    if (isFigure && ++this.figures > MOST_FIGURES) {
      const later: HTMLElement = button(`Show the ${output.kind}`, () => later.replaceWith(viewOf(output, this.host)));
      return this.element.append(later);
    }
    const view = viewOf(output, this.host);
    this.element.append(view);
    if (output.kind === "diagnostic" && output.severity !== "note") view.scrollIntoView({ block: "nearest" });
  }

  remark(text: string): void {
    this.element.append(make("p", { class: "remark" }, text));
  }

  addVerdict(verdict: Verdict): void {
    if ("failure" in verdict) return this.add(verdict.failure);
    const rules = verdict.rules.map(([name, text]) => `# ${name}\n${text}`).join("\n");
    this.element.append(
      make(
        "div",
        { class: "diagnostic verified" },
        make("strong", {}, "Verified: "),
        `${verdict.claim}. Checked ${verdict.steps}.`,
      ),
      make(
        "details",
        {},
        make("summary", {}, "The rules that it is about"),
        printed(`${rules}\n# fingerprint ${verdict.fingerprint}`),
      ),
    );
  }
}

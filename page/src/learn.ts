// The tutorials, the library and the manual.
import type { Document } from "./documents";
import { button, byId, make, tools } from "./dom";
import type { Language } from "./protocol";

/** Pages of `docs`, which the build puts here. */
declare const MANUAL: { name: string; title: string; html: string }[];

const TUTORIALS = 3;
const LIBRARY = "library";

export interface Learner {
  open(file: Document): void;
  run(file: Document): void;
  enter(entries: string[]): void;
}

/** Of a transcript in the manual. */
function entriesOf(transcript: string): string[] {
  const entries = transcript.replaceAll("\n   ...> ", "\0").matchAll(/^hissho> (.*)$/gm);
  return Array.from(entries, ([, entry]) => entry.replaceAll("\0", "\n"));
}

function libraryPage({ library }: Language, learner: Learner): HTMLElement[] {
  const item = ([name, text]: [string, string]): HTMLElement =>
    make(
      "li",
      {},
      button(name, () => learner.open({ name, text })),
      text.slice(2, text.indexOf("\n")),
    );
  return [
    make("h2", {}, "The library"),
    make("p", {}, "Each opens as a file of your own, to read, run and change. At the prompt, all are at hand by name."),
    make("ul", { class: "library" }, ...library.map(item)),
  ];
}

function manualPage(name: string, learner: Learner, show: (name: string) => void): Node[] {
  const { body } = new DOMParser().parseFromString(MANUAL.find((page) => page.name === name)?.html ?? "", "text/html");
  body.querySelector("h1")?.replaceWith(make("h2", {}, body.querySelector("h1")?.textContent));
  body.querySelectorAll<HTMLElement>("pre, table").forEach((wide) => (wide.tabIndex = 0));
  for (const code of body.querySelectorAll("pre > code")) {
    const text = code.textContent ?? "";
    const file = { name: /^# (\S+\.game)\n/.exec(text)?.[1] ?? "example", text };
    const action = {
      "language-hissho": button("Open and run", () => learner.run(file)),
      "language-repl": button("Type this at the prompt", () => learner.enter(entriesOf(text))),
    }[code.className];
    if (action) code.parentElement?.after(tools(action));
  }
  for (const link of body.querySelectorAll("a")) {
    const target = link.getAttribute("href")?.split(/\.md|#/)[0] ?? "";
    const isAtHand = MANUAL.some((page) => page.name === target);
    link.replaceWith(
      isAtHand ? button(link.textContent, () => show(target), { class: "link" }) : (link.textContent ?? ""),
    );
  }
  return Array.from(body.childNodes);
}

export function addLearning(language: Language, learner: Learner): void {
  const topics = byId<HTMLSelectElement>("topics");
  const options = MANUAL.map(({ name, title }) => make("option", { value: name }, title));
  topics.append(
    make("option", { value: LIBRARY }, "The library"),
    make("optgroup", { label: "Tutorials" }, ...options.slice(0, TUTORIALS)),
    make("optgroup", { label: "Manual" }, ...options.slice(TUTORIALS)),
  );
  const show = (name: string): void => {
    topics.value = name;
    byId("topic").replaceChildren(
      ...(name === LIBRARY ? libraryPage(language, learner) : manualPage(name, learner, show)),
    );
    byId("topic").scrollTop = 0;
  };
  topics.onchange = () => show(topics.value);
  show(MANUAL[0].name);
}

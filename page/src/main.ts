// Starts the core, and joins the parts of the page.
import { fromBase64, textToBase64 } from "./bytes";
import { addProgress, addTabs, addTheme } from "./chrome";
import { type Listener, Refusal } from "./client";
import { Documents } from "./documents";
import { byId, notify, showPanel } from "./dom";
import { Editor } from "./editor";
import { Explorer } from "./explorer";
import { addFileTools, listDocuments } from "./files";
import { hissho } from "./language";
import { addLearning } from "./learn";
import { isLink } from "./link";
import { addPrompt } from "./prompt";
import { Session } from "./session";
import { Entry } from "./transcript";
import type { Host } from "./views/host";

/** The first file of a new user, which the build puts here. */
declare const STARTER: string;

async function compileCore(): Promise<WebAssembly.Module> {
  const packed = fromBase64(byId("core").textContent ?? "");
  byId("core").remove();
  const bytes = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "content-type": "application/wasm" } }));
}

async function start(): Promise<void> {
  const session = new Session(await compileCore());
  const words = await session.check("language", {});
  const language = hissho(words);
  const documents = new Documents();
  const editor = new Editor(byId("editor"), documents, language, session.check);

  const host: Host = {
    session,
    async explore(id) {
      if (id !== undefined) await session.ask("explore", { view: { id } }).catch(host.complain);
      showPanel("board");
      explorer.refresh();
    },
    goTo(file, line, column) {
      if (!documents.all.some(({ name }) => name === file)) return notify(`${file} is not one of your files.`);
      documents.choose(file);
      showPanel("rules");
      editor.goTo(line, column);
    },
    complain(error) {
      const { message, hint } = error instanceof Refusal ? error.diagnostic : { message: `${error}`, hint: null };
      notify(hint ? `${message}; ${hint}` : message);
    },
  };

  /** Does some work under a heading of the transcript. */
  const record = async (title: string, work: (entry: Entry, listen: Listener) => Promise<void>): Promise<void> => {
    showPanel("results");
    const entry = new Entry(title, host);
    try {
      await work(entry, (event) => event.kind !== "progress" && entry.add(event));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      entry.add(error.diagnostic);
      if (error.isLost) entry.remark("Hissho has started afresh, with your definitions.");
    }
  };

  const shelveDocuments = (): void =>
    documents.all.forEach(({ name, text }) => session.shelve(name, textToBase64(text)));

  const run = (): Promise<void> =>
    record(`Run ${documents.current.name}`, async (entry, listen) => {
      shelveDocuments();
      const { asserts } = await session.ask("run", documents.current, listen);
      if (asserts > 0) entry.remark(asserts === 1 ? "1 assert passed." : `${asserts} asserts passed.`);
    });

  const enter = (text: string): Promise<void> =>
    record(`hissho> ${text}`, async (_, listen) => {
      shelveDocuments();
      const { plays } = await session.ask("enter", { text }, listen);
      if (!plays) return;
      explorer.playAgainstHissho();
      host.explore();
    });

  const verify = (name: string, data: string): Promise<void> =>
    record(`Verify ${name}`, async (entry) => entry.addVerdict(await session.ask("verify", { name, data })));

  const explorer = new Explorer(byId("board"), host, enter);
  documents.onChange = () => {
    listDocuments(documents);
    editor.showCurrent();
    shelveDocuments();
  };
  addProgress(session);
  addPrompt(byId("prompt"), language, session, enter);
  addLearning(words, {
    open(file) {
      documents.open(file);
      showPanel("rules");
    },
    run(file) {
      documents.open(file);
      run();
    },
    enter: (entries) => entries.forEach(enter),
  });
  byId("run").onclick = run;
  byId("clear").onclick = () => byId("transcript").replaceChildren();
  document.querySelector("[data-panel=board]")?.addEventListener("click", () => explorer.refresh());
  addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());

  // The user's own files may take long, and so wait for Run.
  const isNew = documents.all.length === 0;
  if (isNew) documents.open({ name: "pile", text: STARTER });
  else documents.onChange();
  if (isNew && !isLink(location.hash)) run();
  else showPanel("rules");
  addFileTools({ session, documents, verify });
}

addTheme();
addTabs();
start().catch((error) => notify(`Hissho cannot start in this browser: ${error}`));

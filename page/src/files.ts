// The tools above the editor: making, opening, saving and sharing files.
import { download, toBase64 } from "./bytes";
import type { Documents } from "./documents";
import { byId, make, notify, showPanel } from "./dom";
import { isLink, linkTo, readLink } from "./link";
import type { Session } from "./session";

const MOST_BYTES = 64 << 20;
const MOST_TEXT_BYTES = 2 << 20;
const ONLINE = "The link holds the whole file. Whoever opens it gets a copy, and nothing is sent to a server.";
const ON_DISK =
  "This page is on your own disk, so this is only the end of a link. Whoever has the page can paste it anywhere on the page.";

export interface Filer {
  session: Session;
  documents: Documents;
  verify(name: string, data: string): void;
}

async function openFile(file: File, isProof: boolean, { session, documents, verify }: Filer): Promise<void> {
  const isScript = !isProof && /\.game(\.txt)?$/i.test(file.name);
  if (file.size > (isScript ? MOST_TEXT_BYTES : MOST_BYTES)) return notify(`${file.name} is too large for this page.`);
  const data = toBase64(new Uint8Array(await file.arrayBuffer()));
  if (isProof || /\.proof$/i.test(file.name)) return verify(file.name, data);
  if (isScript) {
    const text = await session.check("decode", { data });
    documents.open({ name: file.name.replace(/\.txt$/i, ""), text: text.replace(/\r\n?/g, "\n") });
    return showPanel("rules");
  }
  session.shelve(file.name, data);
  notify(`${file.name} is at hand for load("${file.name}"), until the page is closed.`);
}

/** A shared file is never run unasked. */
async function openLink(address: string, documents: Documents): Promise<void> {
  try {
    documents.open(await readLink(address));
    showPanel("rules");
    notify(`The link's file is open as ${documents.current.name}. Press Run to run it.`);
  } catch (error) {
    notify((error as Error).message);
  }
}

async function share(documents: Documents): Promise<void> {
  const link = byId<HTMLTextAreaElement>("link");
  link.value = await linkTo(documents.current);
  byId("sharing-note").textContent = link.value.startsWith("#") ? ON_DISK : ONLINE;
  byId<HTMLDialogElement>("sharing").showModal();
  link.select();
}

export function listDocuments(documents: Documents): void {
  const list = byId<HTMLSelectElement>("documents");
  list.replaceChildren(...documents.all.map(({ name }) => make("option", { value: name }, name)));
  list.value = documents.current.name;
}

export function addFileTools(filer: Filer): void {
  const { documents } = filer;
  const picker = byId<HTMLInputElement>("picker");
  const complain = (error: Error): void => notify(error.message);
  const openAll = (files: FileList | null, areProofs: boolean): void => {
    Array.from(files ?? []).forEach((file) => openFile(file, areProofs, filer).catch(complain));
  };
  const pick = (areProofs: boolean): void => {
    picker.value = "";
    picker.onchange = () => openAll(picker.files, areProofs);
    picker.click();
  };
  const followAddress = (): void => {
    if (!isLink(location.hash)) return;
    openLink(location.hash, documents);
    history.replaceState(null, "", location.href.split("#")[0]);
  };

  byId<HTMLSelectElement>("documents").onchange = ({ target }) => documents.choose((target as HTMLSelectElement).value);
  byId("new").onclick = () => documents.open({ name: "untitled", text: "" });
  byId("open").onclick = () => pick(false);
  byId("verify").onclick = () => pick(true);
  byId("save").onclick = () => download(documents.current.name, new Blob([documents.current.text]));
  byId("share").onclick = () => share(documents).catch(complain);
  byId("copy").onclick = () => navigator.clipboard.writeText(byId<HTMLTextAreaElement>("link").value).catch(complain);
  byId("close-sharing").onclick = () => byId<HTMLDialogElement>("sharing").close();
  byId("rename").onclick = () => {
    const name = prompt("A new name for this file:", documents.current.name);
    if (name) documents.rename(name);
  };
  byId("delete").onclick = () => {
    if (confirm(`Delete ${documents.current.name} from this browser?`)) documents.remove(documents.current.name);
  };

  // These come before the editor, which would put a link or a dropped file into the user's own text.
  const takeOver = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  const paste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text").trim() ?? "";
    if (!isLink(text) || /\s/.test(text)) return;
    takeOver(event);
    openLink(text, documents);
  };
  const drop = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    takeOver(event);
    if (event.type === "drop") openAll(event.dataTransfer.files, false);
  };
  addEventListener("paste", paste, { capture: true });
  addEventListener("drop", drop, { capture: true });
  addEventListener("dragover", drop, { capture: true });
  addEventListener("hashchange", followAddress);
  followAddress();
}

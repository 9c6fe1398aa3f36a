// The user's files, which the browser keeps. Nothing that is opened ever replaces one.
import { notify } from "./dom";

export interface Document {
  name: string;
  text: string;
}

const FILE = "hissho:file:";
const CURRENT = "hissho:current";
const LONGEST_NAME = 60;

/** Only letters and a few signs, so that it can be a file's name and stand in a `use`. */
function stemOf(name: string): string {
  const stem = name.replace(/\.game$/i, "").replace(/[^\p{L}\p{N}\p{M} _.-]/gu, "_");
  return Array.from(stem).slice(0, LONGEST_NAME).join("").trim() || "untitled";
}

export class Documents {
  /** Hears that another one is current, or that another tab has changed them. */
  onChange: () => void = () => {};

  private texts = new Map<string, string>();
  private name = "";

  constructor() {
    this.store((storage) => {
      for (const key of Object.keys(storage).filter((key) => key.startsWith(FILE))) {
        this.texts.set(key.slice(FILE.length), storage[key]);
      }
      this.name = storage.getItem(CURRENT) ?? "";
    });
    if (!this.texts.has(this.name)) this.name = this.all[0]?.name ?? "";
    addEventListener("storage", ({ key, newValue }) => {
      // One that another tab deletes stays here until this tab is closed.
      if (!key?.startsWith(FILE) || newValue === null) return;
      this.texts.set(key.slice(FILE.length), newValue);
      this.onChange();
    });
  }

  get all(): Document[] {
    return Array.from(this.texts, ([name, text]) => ({ name, text })).sort((a, b) => a.name.localeCompare(b.name));
  }

  get current(): Document {
    return { name: this.name, text: this.texts.get(this.name) ?? "" };
  }

  choose(name: string): void {
    this.name = name;
    this.store((storage) => storage.setItem(CURRENT, name));
    this.onChange();
  }

  edit(text: string): void {
    this.texts.set(this.name, text);
    this.store((storage) => storage.setItem(FILE + this.name, text));
  }

  /** Under a name of its own, unless the very same is there already. */
  open({ name, text }: Document): void {
    const stem = stemOf(name);
    this.name = `${stem}.game`;
    for (let number = 2; (this.texts.get(this.name) ?? text) !== text; number++) this.name = `${stem} ${number}.game`;
    this.edit(text);
    this.choose(this.name);
  }

  rename(name: string): void {
    const old = this.current;
    this.open({ ...old, name });
    // The old one goes only once the new one is safe.
    const isKept = this.store((storage) => storage.setItem(FILE + this.name, old.text));
    if (this.name !== old.name && isKept) this.remove(old.name);
  }

  remove(name: string): void {
    this.texts.delete(name);
    this.store((storage) => storage.removeItem(FILE + name));
    if (this.texts.size === 0) this.open({ name: "untitled", text: "" });
    else this.choose(name === this.name ? this.all[0].name : this.name);
  }

  private store(action: (storage: Storage) => void): boolean {
    try {
      action(localStorage);
      return true;
    } catch {
      notify("This browser cannot keep your work. Press Save before you leave the page.");
      return false;
    }
  }
}

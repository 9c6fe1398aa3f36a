// What every view has of the page.
import { download, fromBase64 } from "../bytes";
import { button, make, printed } from "../dom";
import type { Shown, View } from "../protocol";
import type { Session } from "../session";

export interface Host {
  session: Session;
  /** Shows the board, at this result if one is given. */
  explore(id?: number): void;
  goTo(file: string, line: number, column: number): void;
  /** Says why a request was refused. */
  complain(error: unknown): void;
}

export function saver(label: string, name: string, view: () => View, host: Host): HTMLElement {
  const save = async (): Promise<void> => {
    const { data } = await host.session.ask("save", { view: view(), name });
    download(name, fromBase64(data));
  };
  return button(label, () => save().catch(host.complain), { title: `Download ${name}` });
}

export const asText = ({ text }: Shown): HTMLElement =>
  make("details", {}, make("summary", {}, "As text"), printed(text));

// Starts `hissho lsp` for `.game` files.

import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("hissho").get("command", "hissho");
  const documentSelector = [{ language: "hissho" }];
  const client = new LanguageClient("hissho", "Hissho", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  try {
    await client.start();
  } catch {
    window.showErrorMessage("Hissho did not start. Put `hissho` on your path, or set `hissho.command` and reload.");
  }
}

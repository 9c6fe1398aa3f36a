// Opens the built page from disk in headless Chromium, with the network off.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

export const ADDRESS = new URL("../dist/hissho.html", import.meta.url).href;

const QUIET =
  "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

export function launch() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? candidates.find(existsSync),
    args: QUIET.split(" "),
  });
}

/** One person at the page. */
export class User {
  /** What should never happen: an uncaught error, or a request to the network. */
  faults = [];

  static async arrive(browser, options = {}, hash = "") {
    const user = new User();
    user.context = await browser.newContext({ offline: true, viewport: { width: 1280, height: 720 }, ...options });
    user.context.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
    user.page = await user.context.newPage();
    user.page.on("pageerror", (error) => user.faults.push(error.message));
    user.page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || user.faults.push(request.url()));
    await user.page.goto(ADDRESS + hash);
    await user.page.locator("#documents option").first().waitFor({ state: "attached" });
    await user.idle();
    return user;
  }

  /** Until no work has been asked for two frames long. */
  async idle() {
    await this.page.evaluate(async () => {
      for (let calm = 0; calm < 3; calm = document.body.dataset.busy === "true" ? 0 : calm + 1) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    });
  }

  get entry() {
    return this.page.locator(".entry").last();
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  async press(name, within) {
    await this.button(name, within).last().click();
    await this.idle();
  }

  text() {
    return this.page.evaluate(() => localStorage.getItem(`hissho:file:${localStorage.getItem("hissho:current")}`));
  }

  async open(name, contents) {
    await this.press("Rules");
    const choosing = this.page.waitForEvent("filechooser");
    await this.button("Open").click();
    await (await choosing).setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
    await this.page.waitForFunction(() => document.querySelector("#picker").files.length > 0);
    await this.page.waitForTimeout(100);
    await this.idle();
  }

  async write(text) {
    await this.press("Rules");
    await this.press("New");
    await this.page.getByLabel("Rules and queries").click();
    await this.page.keyboard.insertText(text);
  }

  async run(text) {
    await this.write(text);
    await this.press("Run");
    return this.entry.innerText();
  }

  async type(text) {
    await this.press("Results");
    await this.page.getByLabel("Prompt", { exact: true }).click();
    await this.page.keyboard.insertText(text);
    const before = await this.page.locator(".entry").count();
    await this.page.keyboard.press("Enter");
    await this.page.locator(".entry").nth(before).waitFor();
  }

  /** What is said in answer. */
  async ask(text) {
    await this.type(text);
    await this.idle();
    return (await this.entry.innerText()).replace(`hissho> ${text}`, "").trim();
  }

  async download(name, within = this.entry) {
    const arriving = this.page.waitForEvent("download");
    await this.button(name, within).first().click();
    return readFileSync(await (await arriving).path());
  }

  /** Into the folder that `SHOTS` names, if any does. */
  async shoot(name) {
    if (!process.env.SHOTS) return;
    mkdirSync(process.env.SHOTS, { recursive: true });
    await this.page.screenshot({ path: join(process.env.SHOTS, `${name}.png`) });
  }
}

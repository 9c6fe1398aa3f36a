// Prints the page beside the native build on one thread, as Markdown. It needs both builds. A wrong answer is an error.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

import { ADDRESS, launch, User } from "./tests/browser.js";

const ROUNDS = 5;
const NATIVE = join(import.meta.dirname, "../target/release/hissho");
// The answers are Tromp's, and those of the bands from target / 18 to target / 9.
const CASES = [
  ["Connect Four 5 x 5", "outcome(connect_four(5, 5))", "draw"],
  ["multiplying to 10^7", "max(losing(multiply(10 ** 7), n = 1..10 ** 7 - 1))", "1111111"],
];

/** @type {(query: string, answer: string) => number} */
function native(query, answer) {
  const began = performance.now();
  assert.equal(execFileSync(NATIVE, ["eval", query, "--threads", "1"], { encoding: "utf8" }).trim(), answer);
  return performance.now() - began;
}

/**
 * In a page that has just been opened, from Enter until the answer shows.
 * @type {(query: string, answer: string) => Promise<number>}
 */
async function inPage(query, answer) {
  const user = await User.arrive(browser);
  await user.page.getByLabel("Prompt", { exact: true }).fill(query);
  await user.page.waitForTimeout(1000);
  await user.page.evaluate(() => {
    addEventListener("keydown", () => performance.mark("asked"), { capture: true });
    new MutationObserver(() => performance.mark("shown")).observe(document.querySelector("#transcript"), {
      childList: true,
      subtree: true,
    });
  });
  await user.page.keyboard.press("Enter");
  await user.page.locator(".entry:nth-child(2) pre", { hasText: answer }).waitFor();
  const time = await user.page.evaluate(() => performance.measure("answer", "asked", "shown").duration);
  await user.context.close();
  return time;
}

/** @returns {Promise<number>} */
async function firstAnswer() {
  const fresh = await launch();
  const page = await fresh.newPage();
  const began = performance.now();
  await page.goto(ADDRESS);
  await page.waitForFunction(() => document.querySelector(".entry pre"));
  const time = performance.now() - began;
  await fresh.close();
  return time;
}

const browser = await launch();
console.log("| work | page | native | ratio |\n|---|--:|--:|--:|");
for (const [name, query, answer] of CASES) {
  const best = { page: Infinity, native: Infinity };
  for (let round = 0; round < ROUNDS; round++) {
    best.native = Math.min(best.native, native(query, answer));
    best.page = Math.min(best.page, await inPage(query, answer));
  }
  console.log(
    `| ${name} | ${best.page.toFixed(0)} ms | ${best.native.toFixed(0)} ms | ${(best.page / best.native).toFixed(2)} |`,
  );
}
await browser.close();
const openings = [await firstAnswer(), await firstAnswer(), await firstAnswer()].map((time) => time.toFixed(0));
console.log(
  `\nThe file has ${(statSync(new URL(ADDRESS)).size / 1e6).toFixed(1)} MB. Its first answer took ${openings.join(", ")} ms.`,
);

// Builds dist/hissho.html: the core, the scripts, the styles and the manual, in one file that needs no other.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";
import { marked } from "marked";

const MANUAL = [
  "first-game",
  "watch-a-sort",
  "theorem",
  "page",
  "language",
  "builtins",
  "repl",
  "sorts",
  "discovery",
  "all-n",
  "partizan",
  "values",
  "cgsuite",
  "proofs",
];

process.chdir(import.meta.dirname);

/** @returns {Buffer} */
function core() {
  const command = "build --locked --package hissho-page --profile page --message-format json-render-diagnostics";
  const messages = execFileSync("cargo", command.split(" "), {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const files = messages.split("\n").flatMap((line) => (line ? (JSON.parse(line).filenames ?? []) : []));
  return readFileSync(files.findLast((file) => file.endsWith(".wasm")));
}

/** @type {(entry: string, define?: Record<string, string>) => string} */
function bundle(entry, define = {}) {
  const options = { entryPoints: [entry], bundle: true, minify: true, write: false, target: "es2022", define };
  return buildSync(options).outputFiles[0].text;
}

/** @type {(name: string) => { name: string, title: string, html: string }} */
function manualPage(name) {
  const text = readFileSync(`../docs/${name}.md`, "utf8");
  return { name, title: text.slice(2, text.indexOf("\n")), html: marked.parse(text) };
}

const script = bundle("src/main.ts", {
  WORKER: JSON.stringify(bundle("src/worker.ts")),
  STARTER: JSON.stringify(readFileSync("src/starter.game", "utf8")),
  MANUAL: JSON.stringify(MANUAL.map(manualPage)),
}).replaceAll("<!--", "\\x3c!--");
const parts = {
  HASH: createHash("sha256").update(script).digest("base64"),
  STYLE: bundle("src/style.css"),
  CORE: gzipSync(core(), { level: 9 }).toString("base64"),
  SCRIPT: script,
};
const page = readFileSync("src/index.html", "utf8").replace(/\s*\/\* ([A-Z]+) \*\/\s*/g, (_, name) => parts[name]);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/hissho.html", page);
console.log(`wrote page/dist/hissho.html, ${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB`);

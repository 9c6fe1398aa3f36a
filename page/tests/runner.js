#!/usr/bin/env node
// Cargo's runner for tests that are built as WebAssembly. Such tests cannot print, so a failure is a trap, and its
// message is looked for in their memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { linker } from "../src/linker.js";

const { link_module, unlink_module } = linker(() => core);
let linked = 0;
const counting = (address, length) => {
  const place = link_module(address, length);
  assert.notEqual(place, 0, "the engine refuses a module");
  linked += 1;
  return place;
};
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const core = new WebAssembly.Instance(module, { hissho: { link_module: counting, unlink_module } }).exports;

try {
  assert.equal(core.main(0, 0), 0);
} catch (error) {
  const memory = Buffer.from(core.memory.buffer);
  const start = memory.lastIndexOf("panicked at ");
  console.error(memory.toString("utf8", start, Math.min(memory.indexOf(0, start), start + 10_000)));
  throw error;
}
assert.ok(linked > 0, "no rules were compiled");
console.log(`ok, with ${linked} modules linked`);

// Cargo's runner for tests that are built as WebAssembly. Such tests cannot print, so a failure shows as a trap.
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

Error.stackTraceLimit = 40;
assert.equal(core.main(0, 0), 0);
assert.ok(linked > 0, "no rules were compiled");
console.log(`ok, with ${linked} modules linked`);

// Scripts of asserts pass inside the page. `SCRIPTS` may name more folders of them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";

import { launch, User } from "./browser.js";

const folders = [join(import.meta.dirname, "../../examples"), ...(process.env.SCRIPTS?.split(delimiter) ?? [])];

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

for (const folder of folders) {
  test(folder, async () => {
    const user = await User.arrive(browser);
    const names = readdirSync(folder).filter((name) => name.endsWith(".game"));
    assert.ok(names.length > 0);
    for (const name of names) {
      const text = readFileSync(join(folder, name), "utf8");
      await user.open(name, text);
      await user.press("Run");
      const said = await user.entry.innerText();
      assert.match(said, text.includes("\nassert ") ? /asserts? passed\.$/ : /^Run/, `${name}: ${said.slice(-600)}`);
      assert.doesNotMatch(said, /runs in the interpreter|Error:|Limit:/, name);
    }
    assert.deepEqual(user.faults, []);
  });
}

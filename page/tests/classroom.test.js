// What a student and a teacher would do.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { ADDRESS, launch, User } from "./browser.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function as(name, visit, options, hash) {
  test(name, async () => {
    const user = await User.arrive(browser, options, hash);
    await visit(user, user.page).finally(() => user.context.close());
    assert.deepEqual(user.faults, []);
  });
}

const linkOf = (text) => `#file=${gzipSync(text).toString("base64url")}`;
const cell = (page, row, column) => page.getByLabel(`row ${row}, column ${column}:`);

async function click(user, row, column) {
  await cell(user.page, row, column).click();
  await user.idle();
}

test("the page is one small file", () => assert.ok(statSync(new URL(ADDRESS)).size < 8e6));

as("a first visit has answers, and work survives a reload", async (user, page) => {
  assert.match(await user.entry.innerText(), /win\n+\{0, 2, 7, 9, 14, 16, 21, 23, 28, 30\}/);
  await user.write("# 石\nlet 山 = 3");
  await page.reload();
  await page.getByText("let 山 = 3").waitFor();
  assert.equal((await user.download("Save", page)).toString(), "# 石\nlet 山 = 3");
});

as("the editor underlines a mistake, explains a word and completes a name", async (user, page) => {
  await user.write("# 𠮷野家\ngame g { state n = 3; move m if n > 0 { n -= stoens } }\nmex({0})\n");
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "stoens");
  await page.locator("#editor").getByText("mex", { exact: true }).hover();
  assert.match(await page.locator(".help").innerText(), /The least of 0, 1, 2/);
  await page.keyboard.type("remoten");
  await page.getByRole("option", { name: /remoteness/ }).waitFor();
  await page.waitForTimeout(150);
  await page.keyboard.press("Tab");
  assert.match(await user.text(), /\nremoteness$/);
  await user.press("Run");
  await user.entry.getByRole("button", { name: /line 2/ }).click();
  await page.keyboard.type("!");
  assert.match(await user.text(), /-= !stoens/);
});

as("files open as people save them, use each other, and never replace one", async (user, page) => {
  const mine = await user.text();
  await user.open("pile.game", Buffer.from("\ufeff# 石\r\nfn two() = 2\r\n", "utf16le"));
  assert.equal(await user.text(), "# 石\nfn two() = 2\n");
  await user.open("data.csv", "n;v\r\n1;2,5\r\n");
  assert.match(await user.run('use "pile 2.game"\n(two(), load("data.csv"))'), /\(2, \[\["n", "v"\], \[1, 2.5\]\]\)/);
  await page.getByLabel("Your files").selectOption("pile.game");
  assert.equal(await user.text(), mine);
});

as("a link opens beside the reader's work, stays text, and says when it is damaged", async (user, page) => {
  const hostile = 'print("<img src=x onerror=alert(1)></script>")\nplot([1, 2], title = "<b>&amp;")';
  await user.write(hostile);
  await user.press("Share");
  const link = await page.getByLabel("Link").inputValue();
  assert.ok(link.startsWith("#file="), "it names no folder of this machine");
  const reader = await User.arrive(browser);
  await reader.write("mine");
  await reader.page.goto(ADDRESS + link);
  await reader.page.getByText("is open as untitled 2.game").waitFor();
  assert.equal(await reader.text(), hostile);
  assert.equal(await reader.page.locator(".entry").count(), 1, "it has not run");
  await reader.press("Run");
  assert.match(await reader.entry.innerText(), /<img src=x.*<b>&amp;/s);
  assert.equal(await reader.page.locator("#transcript :is(img, b, script)").count(), 0);
  for (const damaged of [
    link.slice(0, -9),
    `${link.slice(0, 30)}AA${link.slice(32)}`,
    "#file=%",
    linkOf(" ".repeat(2e6)),
  ]) {
    await reader.press("Close");
    await reader.page.goto(ADDRESS + damaged);
    await reader.page.getByText("This link is damaged").waitFor();
  }
  await reader.page.getByLabel("Your files").selectOption("untitled.game");
  assert.equal(await reader.text(), "mine");
  await reader.context.close();
});

as("the prompt is the REPL", async (user, page) => {
  assert.match(await user.ask(":why"), /mex \{0, 1\} = 2|mex \{0, 2\} = 1/);
  await page.keyboard.type("fn twice(n) {");
  await page.keyboard.press("Enter");
  await page.keyboard.type("2 * n");
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Enter");
  await page.locator(".asked", { hasText: "twice" }).waitFor();
  assert.equal(await user.ask("twice(21)"), "42");
  await page.keyboard.press("ArrowUp");
  assert.equal(await page.getByLabel("Prompt", { exact: true }).innerText(), "twice(21)");
});

as("the library and the tutorials are at hand", async (user, page) => {
  await user.press("Learn");
  await user.button("Open and run").first().click();
  await page.getByLabel("Topic", { exact: true }).selectOption("watch-a-sort");
  await user.button("Type this at the prompt").first().click();
  await user.entry.locator(".bars").waitFor();
  await page.getByLabel("Topic", { exact: true }).selectOption("library");
  await user.press("coins");
  await user.press("Run");
  assert.match(await user.entry.innerText(), /7 asserts passed/);
});

as("tables and plots show their values, and download", async (user, page) => {
  await user.ask("table(wythoff, a = 0..2, b = 0..2)");
  assert.deepEqual(await user.entry.locator("td").allInnerTexts(), [..."012120201"]);
  assert.equal((await user.download("CSV")).toString(), "a \\ b,0,1,2\n0,0,1,2\n1,1,2,0\n2,2,0,1\n");
  await user.ask('plot([10, 30, 20], x_label = "n", y_label = "cost")');
  await user.entry.locator("circle").nth(1).hover({ force: true });
  await page.getByText("n = 2, cost = 30").waitFor();
  await user.entry.locator(".plot").press("ArrowRight");
  await page.getByText("n = 3, cost = 20").waitFor();
  assert.match((await user.download("SVG")).toString(), /^<svg.*>cost</s);
  assert.equal((await user.download("PNG")).toString("latin1", 1, 4), "PNG");
});

as("a tree folds, pans and zooms", async (user, page) => {
  await user.ask("tree(minimax_tree([[[4, 6], [11, 900]], [[1, 2], [7, 9]]]), prune = true)");
  const nodes = user.entry.locator("[data-node]");
  assert.equal(await nodes.count(), 13);
  assert.doesNotMatch(await user.entry.locator(".viewport").textContent(), /(≥|≤|\n)\s*900/);
  await nodes.nth(1).click();
  await user.idle();
  assert.equal(await nodes.count(), 7);
  await page.keyboard.press("Enter");
  await user.idle();
  assert.equal(await nodes.count(), 13);
  const fitted = await nodes.first().boundingBox();
  await user.press("Zoom in", user.entry);
  const zoomed = await nodes.first().boundingBox();
  assert.ok(zoomed.width > 1.3 * fitted.width);
  const frame = await user.entry.locator(".viewport").boundingBox();
  await page.mouse.move(frame.x + 20, frame.y + frame.height - 20);
  await page.mouse.down();
  await page.mouse.move(frame.x + 120, frame.y + frame.height - 20, { steps: 4 });
  await page.mouse.up();
  assert.ok((await nodes.first().boundingBox()).x > zoomed.x + 60);
  await user.entry.getByLabel("Blank").check();
  await user.idle();
  assert.equal(await nodes.count(), 15);
});

as("a sort steps, with its variables and its line", async (user) => {
  await user.ask(":step lomuto [3, 1, 2]");
  for (let step = 0; step < 3; step++) await user.press("Next", user.entry);
  assert.deepEqual(await user.entry.locator(".bar").allInnerTexts(), ["1", "3", "2"]);
  assert.deepEqual(await user.entry.locator(".names").allInnerTexts(), ["", "i", "j", "r\npivot", ""]);
  assert.match(await user.entry.locator(".code mark").innerText(), /swap A\[i\], A\[j\]/);
});

as("games are played by clicking, with each move's result on request", async (user, page) => {
  const status = page.locator("#board .status");
  await user.ask(":at tictactoe");
  await user.press("Board");
  await click(user, 1, 1);
  await page.getByLabel("Show results").check();
  await user.idle();
  // After a corner, only the centre holds the draw.
  assert.deepEqual(await page.locator(".square .rating").allInnerTexts(), [
    "loss",
    "loss",
    "loss",
    "draw",
    "loss",
    "loss",
    "loss",
    "loss",
  ]);
  await page.getByLabel("Show results").uncheck();
  await cell(page, 1, 1).press("ArrowRight");
  await page.keyboard.press("Enter");
  await user.idle();
  await page.getByLabel("Hissho answers").check();
  await user.press("Undo");
  for (let moves = 0; moves < 4 && !/won/.test(await status.innerText()); moves++) {
    await page.locator(".square.open").first().click();
    await user.idle();
  }
  assert.match(await status.innerText(), /X has won/);
  await page.getByLabel("Hissho answers").uncheck();

  const line = () => page.locator(".line button").last().innerText();
  for (const [game, clicks, move] of [
    ["connect_four", [[1, 3]], "drop(3)"],
    [
      "amazons",
      [
        [1, 1],
        [2, 2],
        [1, 2],
      ],
      /1, 1, 2, 2, 1, 2/,
    ],
    ["othello", [[3, 4]], /3, 4/],
  ]) {
    await user.ask(`:at ${game}`);
    await user.press("Board");
    for (const [row, column] of clicks) await click(user, row, column);
    assert.ok((await line()).match(move) || (await line()) === move, await line());
  }
  await user.ask(":at pile(n = 4)");
  await user.press("Board");
  await user.press("take(4)");
  assert.equal(await status.innerText(), "The first player has won.");
});

as("a proof downloads and verifies, unless it is spoilt", async (user) => {
  await user.ask('prove(tictactoe, "t.proof")');
  const proof = await user.download("Download t.proof");
  await user.open("t.proof", proof);
  assert.match(await user.entry.innerText(), /Verified: tictactoe is a draw/);
  proof[proof.length >> 1] ^= 1;
  await user.open("t.proof", proof);
  assert.match(await user.entry.innerText(), /damaged/);
});

as("long work shows progress, and Stop keeps the text and the definitions", async (user, page) => {
  await user.ask("var kept = 5");
  await user.ask("fn mine(n) = n + 1");
  const text = await user.text();
  // The last is one operation that cannot be interrupted, so its worker is replaced.
  for (const endless of ["outcome(connect_four(7, 8))", 'while true { print("again") }', "is_prime(2 ** 44497 - 1)"]) {
    await user.type(endless);
    await page.getByText(endless.startsWith("outcome") ? /Working.*positions/ : /Working/).waitFor();
    await user.press("Stop");
    const said = await user.entry.innerText();
    assert.match(said, /Stopped/);
    assert.equal(said.includes("afresh"), endless.startsWith("is_prime"));
    assert.equal(await user.ask("(mine(kept), outcome(pile))"), "(6, win)");
  }
  assert.equal(await user.text(), text);
});

as("an endless rule, a greedy one and a bottomless one each give a message", async (user) => {
  const cases = [
    ["game g { state n = 1; move m { while n > 0 { n = 1 } } }\noutcome(g)", /limit of \d+ steps/],
    ["var xs = [0]\nwhile true { xs += xs }", /memory limit/],
    ["fn f(n) = f(n + 1) + 1\nf(0)", /nest deeper/],
    ["len(1..10 ** 12)", /limit of 2 \*\* 31/],
  ];
  for (const [text, message] of cases) {
    assert.match(await user.run(text), message);
    assert.equal(await user.text(), text);
    assert.equal(await user.ask("outcome(pile)"), "win");
  }
});

for (const [width, colorScheme] of [
  [1280, "light"],
  [390, "dark"],
  [1280, "dark"],
  [390, "light"],
]) {
  const visit = async (user, page) => {
    await page.evaluate(readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8"));
    const inspect = async (view) => {
      await user.shoot(`${view}-${width}-${colorScheme}`);
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${view}: ${id} at ${nodes[0].html.slice(0, 200)}`),
        [],
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${view} is too wide`);
    };
    await inspect("start");
    const views = {
      table: "table(wythoff, a = 0..7, b = 0..9)",
      plot: "plot(kayles, n = 0..100)",
      tree: "tree(coins, prune = true)",
      mistake: "outcom(nim)",
      trace: ":trace quicksort [5, 3, 2, 6, 4, 1, 3, 7]",
    };
    for (const [view, text] of Object.entries(views)) {
      await user.ask(text);
      if (view === "trace") await user.entry.getByLabel("Step").fill("4");
      await inspect(view);
    }
    await user.ask(':at tictactoe(board = grid("XO./.X./.O."))');
    await user.press("Board");
    await page.getByLabel("Show results").check();
    await user.idle();
    await inspect("board");
    for (const panel of ["Learn", "Rules"]) {
      await user.press(panel);
      await inspect(panel.toLowerCase());
    }
  };
  as(`every view is accessible and fits ${width} pixels, ${colorScheme}`, visit, {
    colorScheme,
    viewport: { width, height: 720 },
  });
}

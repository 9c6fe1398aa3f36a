//! The language server through its protocol and in a real editor, and `check` on files with many mistakes.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

use crate::support::{Folder, with_input};

const PROGRAM: &str = env!("CARGO_BIN_EXE_hissho");

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: Folder,
}

impl Editor {
    fn start() -> Editor {
        let folder = Folder::new();
        let mut command = Command::new(PROGRAM);
        command.arg("lsp").current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("it starts");
        let output = BufReader::new(server.stdout.take().expect("it is piped"));
        let mut editor = Editor { server, output, folder };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().canonicalize().expect("it is there").display())
    }

    fn send(&mut self, message: Message) {
        let input = self.server.stdin.as_mut().expect("it is piped");
        message.write(input).and_then(|()| input.flush()).expect("the server listens");
    }

    fn receive(&mut self) -> Json {
        json!(Message::read(&mut self.output).expect("it is a message").expect("the server goes on"))
    }

    fn notify(&mut self, method: &str, parameters: Json) {
        self.send(Notification::new(method.to_owned(), parameters).into());
    }

    fn request(&mut self, method: &str, parameters: Json) -> Json {
        self.send(Request::new(1.into(), method.to_owned(), parameters).into());
        self.receive()["result"].take()
    }

    /// Gives the diagnostics.
    fn edit(&mut self, text: &str) -> Vec<Json> {
        let document = json!({ "uri": self.uri("a.game") });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.receive()["params"]["diagnostics"].as_array().expect("they are a list").clone()
    }

    fn ask(&mut self, what: &str, [line, character]: [u32; 2]) -> Json {
        let position = json!({ "line": line, "character": character });
        self.request(
            &format!("textDocument/{what}"),
            json!({ "textDocument": { "uri": self.uri("a.game") }, "position": position }),
        )
    }

    fn stop(mut self) {
        self.request("shutdown", Json::Null);
        self.notify("exit", Json::Null);
        assert!(self.server.wait().expect("it ends").success());
    }
}

fn place(range: &Json) -> [u64; 3] {
    [&range["start"]["line"], &range["start"]["character"], &range["end"]["character"]]
        .map(|it| it.as_u64().expect("a number"))
}

const MANY: &str = "game heap {\n  state n = 1 +\n  move take(k in 1..m) { n -= k }\n  move other(k in 1..n { n -= k }\n  \
    terminal n == 0 => previous\n  move talk { print(n) }\n}\nfn f(x) = x +* 2\nlet a = \"open\nf(a) + outcom(heap)\n";

#[test]
fn check_gives_every_mistake_and_none_that_only_follows() {
    let ran = with_input(&["check", "-", "--json"], MANY.replace("1 +\n", "1 + )\n"));
    let line = |said: &str| serde_json::from_str::<Json>(said).unwrap()["line"].as_u64().unwrap();
    assert_eq!(
        (ran.code, ran.err.lines().map(line).collect::<Vec<_>>()),
        (2, vec![2, 3, 4, 5, 6, 8, 9, 10]),
        "{}",
        ran.err
    );
}

#[test]
fn places_are_right_with_crlf_japanese_and_full_width_signs() {
    let mut editor = Editor::start();
    let text = "\u{feff}# 石取り\r\ngame 山 {\r\n  state 石 ＝ 10\r\n  move 取る（ｋ in 1..石） { let s = \"😀\"; 石 -= 謎 }\r\n}\r\n";
    let found = editor.edit(text);
    assert_eq!(found.iter().map(|it| place(&it["range"])).collect::<Vec<_>>(), [[3, 42, 43]]);
    assert_eq!(place(&editor.ask("definition", [3, 37])["range"]), [2, 8, 9]);
    assert_eq!(editor.ask("hover", [3, 18])["contents"]["value"], "state 石 ＝ 10");
    assert_eq!(editor.edit(&text.replace('謎', "k")).iter().filter(|it| it["severity"] == 1).count(), 0);
    editor.stop();
}

#[test]
fn it_knows_a_game_s_fields_signatures_definitions_and_outline() {
    let mut editor = Editor::start();
    editor.folder.write(
        "base.game",
        "game base(size = 3) {\r\n  state left = size\r\n  move go if left > 0 { left -= 1 }\r\n}\r\n",
    );
    editor.edit("use \"base.game\"\ngame other { state alien = 0 }\ngame own extends base {\n  state extra = 0\n  move more { extra = left }\n}\nlosing(own, ");
    let likely = |items: Json| {
        let first = items.as_array().unwrap().iter().filter(|it| it["sortText"].as_str().unwrap().starts_with('0'));
        first.map(|it| it["label"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(likely(editor.ask("completion", [6, 12])), ["extra", "left", "size"]);
    let within = editor.ask("completion", [4, 22]).to_string();
    assert!(within.contains("\"extra\"") && within.contains("\"size\"") && !within.contains("\"alien\""));

    let signature = editor.ask("signatureHelp", [6, 12]);
    assert_eq!(
        (&signature["signatures"][0]["label"], &signature["activeParameter"]),
        (&json!("losing(p, SWEEP, only = none)"), &json!(1))
    );
    let definition = editor.ask("definition", [4, 23]);
    assert_eq!((&definition["uri"], place(&definition["range"])), (&json!(editor.uri("base.game")), [1, 8, 12]));
    let outline = editor.ask("documentSymbol", [0, 0]);
    assert_eq!((&outline[1]["name"], &outline[1]["children"][1]["name"]), (&json!("own"), &json!("more")));
    assert_eq!(outline[1]["range"]["end"]["line"], 5);
    editor.stop();
}

#[test]
fn it_runs_nothing_writes_nothing_and_outlives_any_text() {
    let mut editor = Editor::start();
    let text = "use connect_four\nsave(1, \"out.txt\")\nwhile true { }\n\
        game g { let hard = outcome(connect_four); state n = 1; move m if n > 0 and hard == win { n -= 1 } }";
    assert_eq!(editor.edit(text), [] as [Json; 0]);
    assert_eq!(editor.edit("use \"/dev/zero\"").len(), 1);
    let mut chance = fastrand::Rng::with_seed(0);
    let letters: Vec<char> = (MANY.to_owned() + "山（＝）😀'\"\"\"").chars().collect();
    for _ in 0..150 {
        let mut text = letters.clone();
        (0..4).for_each(|_| text.swap(chance.usize(..letters.len()), chance.usize(..letters.len())));
        assert!(!editor.edit(&text.into_iter().collect::<String>()).is_empty());
        assert!(editor.ask("completion", [chance.u32(..12), chance.u32(..30)]).is_array());
        assert!(editor.ask("documentSymbol", [0, 0]).is_array());
    }
    assert!(editor.folder.files(".").is_empty());
    editor.stop();
}

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_a_mistake_at_its_place() {
    let folder = Folder::new();
    folder.write("a.game", "game g {\r\n  state 石 = 1\r\n  move m { 石 -= k }\r\n}\r\n");
    let script = format!(
        "local client = vim.lsp.start_client({{ cmd = {{ {PROGRAM:?}, 'lsp' }} }})\n\
         vim.lsp.buf_attach_client(0, client)\n\
         vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)\n\
         local first = vim.diagnostic.get(0)[1]\n\
         io.stdout:write(first.lnum .. ':' .. first.col .. ' ' .. first.message)\n"
    );
    folder.write("try.lua", script);
    let mut neovim = Command::new("nvim");
    neovim
        .args(["--headless", "--clean", "-n", "a.game", "-c", "luafile try.lua", "-c", "qall!"])
        .current_dir(folder.path());
    let output = neovim.env("HOME", folder.path()).stdin(Stdio::null()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("2:18 unknown name `k`"), "{output:?}");
}

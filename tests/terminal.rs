//! The REPL through a real pseudo-terminal.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use rexpect::session::PtySession;

const PROMPT: &str = "hissho> ";
const UP: &str = "\x1b[A";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";

struct Terminal(PtySession);

impl Terminal {
    fn start(home: &Path, arguments: &[&str]) -> Terminal {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hissho"));
        command.args(arguments).current_dir(home).env("TERM", "xterm").env("HOME", home);
        command.env_remove("XDG_DATA_HOME").env_remove("HISSHO_HISTORY").env_remove("NO_COLOR");
        Terminal(rexpect::session::spawn_command(command, Some(120_000)).expect("a terminal can be made"))
    }

    fn plain(home: &Path) -> Terminal {
        let mut terminal = Terminal::start(home, &["--color", "never"]);
        terminal.sees(PROMPT);
        terminal
    }

    fn types(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).and_then(|_| self.0.flush()).expect("the terminal is open");
        self
    }

    fn sees(&mut self, text: &str) -> &mut Terminal {
        self.0.exp_string(text).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    /// Waits for a whole line of output, and for the next prompt.
    fn answers(&mut self, line: &str) -> &mut Terminal {
        self.sees(&format!("\n{line}\r\n")).sees(PROMPT)
    }

    fn exit_code(&mut self) -> i32 {
        self.0.exp_eof().expect("it ends");
        match self.0.process().wait().expect("it has ended") {
            rexpect::process::WaitStatus::Exited(_, code) => code,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn tab_completes_names_commands_moves_and_paths() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("squares.game"), "game sq { state n = 4; move halve if n > 1 { n //= 2 } }")
        .unwrap();
    let mut terminal = Terminal::plain(home.path());
    terminal.types("factor\t(5)\r").answers("120");
    terminal.types("let answer = 42\r").sees("\n").sees(PROMPT).types("answ\t\r").answers("42");
    terminal.types(":loa\t squ\t\r").sees("here = sq").sees(PROMPT);
    terminal.types(":go ha\t\r").answers("here = sq(n = 2)");
    terminal.types("mi\t\t").sees("mirror").sees("misere");
}

#[test]
fn an_open_bracket_asks_for_more_and_ctrl_c_drops_the_entry() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::plain(home.path());
    terminal
        .types("fn double(n) {\r")
        .sees("...> ")
        .types("  2 * n\r")
        .sees("\n")
        .sees("...> ")
        .types("}\r")
        .sees(PROMPT);
    terminal.types("[1,\r").sees("...> ").types("\x03").sees(PROMPT).types("double(21)\r").answers("42");
    assert_eq!(terminal.types("\x04").exit_code(), 0);
}

#[test]
fn lines_that_are_typed_ahead_or_pasted_are_not_lost() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::plain(home.path());
    terminal.types("10 + 1\r10 + 2\r").answers("11").answers("12");
    terminal.types("\x1b[200~fn a() = b()\rfn b() = 13\ra()\x1b[201~\r").answers("13");
}

#[test]
fn ctrl_c_stops_a_long_query_and_keeps_what_was_learned() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::plain(home.path());
    terminal.types("let kept = solve(connect_four(4, 4)).nodes > 0; kept\r").answers("true");
    for _ in 0..2 {
        terminal.types("print(6 * 7); perft(connect_four(4, 4), 5); outcome(connect_four)\r").sees("42\r\n");
        terminal.types("\x03").sees("interrupted").sees(PROMPT);
    }
    terminal.types("(kept, solve(connect_four(4, 4)).nodes)\r").answers("(true, 0)");
    assert_eq!(terminal.types(":quit\r").exit_code(), 0);
}

#[test]
fn history_lasts_across_runs_with_its_line_ends() {
    let home = tempfile::tempdir().unwrap();
    let mut first = Terminal::plain(home.path());
    first.types("sum([20,\r").sees("...> ").types("22])\r").answers("42");
    assert_eq!(first.types("\x04").exit_code(), 0);
    Terminal::plain(home.path()).types(UP).types("\r").answers("42");
}

#[test]
fn step_goes_forward_and_back_by_single_keys() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::plain(home.path());
    terminal.types(":step lomuto [3, 1, 2]\r").sees("Step 1 of 4").sees("q: quit");
    for (key, shown) in
        [(" ", "Step 2 of"), (RIGHT, "Step 3 of"), (LEFT, "Step 2 of"), ("b", "Step 1 of"), ("e", "[1, 2, 3]")]
    {
        terminal.types(key).sees(shown).sees("q: quit");
    }
    terminal.types("q").sees(PROMPT).types("6 * 7\r").answers("42");
}

#[test]
fn input_is_coloured_and_brackets_are_matched() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::start(home.path(), &[]);
    terminal
        .sees(PROMPT)
        .types("let x = (1)")
        .sees("\x1b[35mlet\x1b[0m x = \x1b[1;7m(\x1b[0m\x1b[36m1\x1b[0m\x1b[1;7m)");
}

#[test]
fn reload_takes_the_edit_and_drops_what_is_gone() {
    let home = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(home.path().join(name), text).expect("the folder is there");
    let game = "use \"most.game\"\ngame pile { state n = 8; move take(k in 1..most) if k <= n { n -= k } }\n";
    write("pile.game", &format!("{game}fn gone() = 1"));
    write("most.game", "let most = 3");
    let mut terminal = Terminal::start(home.path(), &["repl", "pile.game", "--color", "never"]);
    terminal.sees(PROMPT).types("outcome(here)\r").answers("loss");
    write("pile.game", "game pile {");
    terminal.types(":reload\r").sees("never closed").sees(PROMPT).types("gone()\r").answers("1");
    write("pile.game", game);
    write("most.game", "let most = 4");
    terminal.types(":reload\r").sees("here = pile").sees(PROMPT).types("outcome(here)\r").answers("win");
    terminal.types("gone()\r").sees("unknown name `gone`");
}

#[test]
fn play_completes_moves_and_ends_at_ctrl_c() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::start(home.path(), &["play", "counting", "--color", "never"]);
    terminal.sees("your move> ").types("say(2\t\r").sees("You play say(2).").sees("Hissho plays").sees("your move> ");
    assert_eq!(terminal.types("\x03").exit_code(), 130);
}

#[test]
fn a_dumb_terminal_gets_no_colour() {
    for (term, has_colour) in [("xterm", true), ("dumb", false)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hissho"));
        command.args(["eval", "1 // 0"]).env("TERM", term);
        for name in ["NO_COLOR", "CI", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        let said = rexpect::session::spawn_command(command, Some(120_000)).unwrap().exp_eof().unwrap();
        assert_eq!(said.contains('\x1b'), has_colour, "{said}");
    }
}

//! Endless and vast input ends in a message, and Ctrl-C is heard.

use crate::support::{hissho, with_input};

fn ends_in(code: i32, words: &str, script: impl Into<Vec<u8>>) {
    let ran = with_input(&["run", "-", "--memory", "200M"], script);
    assert!(ran.code == code && ran.err.contains(words), "exit {}\n{}", ran.code, ran.err);
}

#[test]
fn deep_nesting_names_its_limit() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("if true { ", " }"),
        ("-", ""),
        ("fn(x) = ", ""),
        ("", "[1]"),
        ("2 ** ", ""),
    ] {
        ends_in(3, "limit", format!("{}1{}", open.repeat(100_000), close.repeat(100_000)));
    }
    assert_eq!(hissho(&["eval", &format!("{}1{}", "(".repeat(200), ")".repeat(200))]).out, "1\n");
}

#[test]
fn deep_values_and_calls_need_no_deep_stack() {
    let script = "var x = []\nfor _ in 1..100_000 { x = [x] }\nlet deep = x\nlen(str(x))\nx == [x]\n\
                  fn depth(n) = if n == 0 { 0 } else { 1 + depth(n - 1) }\ndepth(100_000)\n\
                  game g { state s = deep; move m if s != [] { s = [] } }\noutcome(g)";
    assert_eq!(with_input(&["run", "-"], script).out, "200002\nfalse\n100000\nwin\n");
}

#[test]
fn vast_values_are_refused() {
    for script in [
        "[0] * 10 ** 12",
        "list({1..10 ** 12})",
        "permutations(1..20)",
        "subsets(1..60)",
        "1..10 ** 11",
        "\"ab\" * 10 ** 11",
    ] {
        ends_in(3, "memory limit", script);
    }
    for script in ["9 ** 9 ** 9", "1 << 10 ** 12", "factorial(10 ** 9)", "grid(10 ** 6, 10 ** 6)"] {
        ends_in(3, "limit", script);
    }
}

#[test]
fn an_error_far_along_a_line_is_shown() {
    ends_in(2, "<stdin>:1:400001", format!("{}missing", "1 + ".repeat(100_000)));
}

/// The first script of a pair is at the limit, and the second just past it.
fn on_both_sides(words: &str, printed: &str, [within, past]: [String; 2], flags: &[&str]) {
    let arguments = [&["run", "-", "--memory", "2G"], flags].concat();
    let ran = with_input(&arguments, within);
    assert_eq!((ran.code, ran.out.trim_end()), (0, printed), "{}", ran.err);
    let ran = with_input(&arguments, past);
    assert!(ran.code == 3 && ran.err.contains(words), "exit {}\n{}", ran.code, ran.err);
}

#[test]
fn a_source_file_has_its_limit() {
    on_both_sides("64 MiB", "7", [0, 1].map(|more| format!("7 #{}", "x".repeat((64 << 20) - 3 + more))), &[]);
    let one_line = format!("len([{}])", "1234567890123456789012345678901, ".repeat(1 << 19));
    assert!(one_line.len() > 16 << 20);
    assert_eq!(with_input(&["run", "-"], one_line).out, "524288\n");
}

#[test]
fn brackets_and_blocks_have_their_limit() {
    for (open, close) in [("(", ")"), ("if true { ", " }")] {
        on_both_sides(
            "256",
            "7",
            [256, 257].map(|depth| format!("{}7{}", open.repeat(depth), close.repeat(depth))),
            &[],
        );
    }
}

#[test]
fn nested_calls_have_their_limit() {
    let script = |calls| format!("fn down(n) = if n == 1 {{ 7 }} else {{ down(n - 1) }}\ndown({calls})");
    on_both_sides("200000", "7", [200_000, 200_001].map(script), &[]);
}

#[test]
fn steps_at_one_position_have_their_limit() {
    let script = |rounds| {
        format!(
            "game g {{ state n = 1; move m if n > 0 {{ var i = 0; while i < {rounds} {{ i += n }}; n = 0 }} }}\noutcome(g)"
        )
    };
    for backend in ["native", "interpreter"] {
        on_both_sides("steps", "win", [100_000_000, 100_000_001].map(script), &["--backend", backend]);
    }
}

#[test]
fn only_memory_limits_the_length_of_a_play() {
    let script =
        |last: u64| format!("game g {{ state n = (0, 0); move m if n[1] < {last} {{ n += (1, 0) }} }}\nremoteness(g)");
    assert_eq!(with_input(&["run", "-"], script(1_000_000)).out, "1000000\n");
    ends_in(3, "--memory", script(1 << 40));
}

#[test]
fn a_sort_that_never_repeats_itself_is_stopped_too() {
    let ran = hissho(&["eval", "fn away(inout A, k = 0) { away(A, k + 1) }; counterexample(away, 3)\ncost(away, 1)"]);
    assert!(ran.out == "[]\n" && ran.code == 3 && ran.err.contains("`away` nest deeper"), "{}", ran.err);
}

#[test]
fn the_timeout_stops_scripts_searches_and_counts() {
    for script in
        ["while true { }", "outcome(connect_four)", "perft(othello, 30)", "grundy(octal('0.007'), n = 0..9_000_000)"]
    {
        let ran = hissho(&["eval", script, "--timeout", "0.3"]);
        // A place shows that the work stopped by itself.
        assert!(
            ran.code == 3 && ran.err.contains("time limit") && ran.err.contains("<eval>:1:"),
            "{script}\n{}",
            ran.err
        );
    }
}

#[cfg(unix)]
mod process {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    const ENDLESS: &str = "print(1); perft(connect_four, 40)";

    fn interrupt(child: &std::process::Child) {
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).expect("the child is running");
    }

    #[test]
    fn ctrl_c_is_exit_code_130() {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hissho"));
        let mut child = command.args(["eval", ENDLESS]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        interrupt(&child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
    }

    #[test]
    fn long_work_shows_progress_on_a_terminal() {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_hissho"));
        command.args(["eval", ENDLESS, "--timeout", "60"]).env("TERM", "xterm").stdout(Stdio::null());
        let mut child = command.stderr(terminal.slave).spawn().unwrap();
        drop(command);
        let mut screen = std::fs::File::from(terminal.master);
        let mut shown = Vec::new();
        while !String::from_utf8_lossy(&shown).contains("positions") {
            let mut byte = [0];
            screen.read_exact(&mut byte).expect("progress comes before the end");
            shown.extend(byte);
        }
        interrupt(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

/// As a number, as ups, and as a form with no short name.
#[test]
fn a_form_nested_a_hundred_thousand_deep_is_computed_with_and_reads_back() {
    let script = "fn nested(open, core) = form(open * 100_000 + core + '}' * 100_000)
        assert nested('{0|', '1') == 1 / 2 ** 100_000 and nested('{0|', '0') == form('^99999')
        let deep = nested('{0|', '-1')
        assert form(str(deep)) == deep and -(-deep) == deep and deep + 1 > 0 and temperature(deep) == 0
        deep";
    let ran = with_input(&["run", "-"], script);
    assert!(
        ran.code == 0 && ran.out.len() < 400 && ran.out.contains("too long to print"),
        "{}{}",
        ran.out.len(),
        ran.err
    );
}

/// Positions are shared in memory and repeated in print, where this one would not fit in memory.
#[test]
fn a_form_too_large_to_print_is_cut_short_and_its_text_is_refused() {
    let script = "game bids {
          players A, B; state n = 30; state owed = 0
          fn side() = if turn == A { 1 } else { -1 }
          move take(k in 1..2) if k <= n { n -= k; owed += side() * n }
          move spend if n == 0 and side() * owed > 0 { owed -= side() }
        }
        canonical(bids)
        str(canonical(bids))";
    let ran = with_input(&["run", "-", "--memory", "256M"], script);
    assert!(ran.out.len() < 400 && ran.out.contains("too long to print"));
    assert!(ran.code == 3 && ran.err.contains("memory limit"), "{}", ran.err);
}

//! Limits bound what the process really holds. This is a program of its own, since it needs the counting allocator, and
//! since the system reports only the largest of all the children that a process has had.
#![cfg(target_os = "linux")]

mod support;

use std::sync::Mutex;

use hissho::{Kind, Outcome, Rules, Session, Settings, Value};
use nix::sys::resource::{UsageWho, getrusage};

#[global_allocator]
static ALLOCATOR: hissho::CountingAllocator = hissho::CountingAllocator;

/// Held by the tests that take memory in this process.
static ALONE: Mutex<()> = Mutex::new(());

fn with_megabytes(megabytes: u64) -> Session {
    Session::new(Settings { memory: Some(megabytes << 20), ..Settings::default() })
}

#[test]
fn endless_work_ends_within_the_memory_limit() {
    let scripts = [
        "game g { state n = 0; move up { n += 1 } }; outcome(g)",
        "game g { state a = 0; state b = 0; move up { a += 1 }; move across { b += 1 } }; census(g)",
        "puzzle g { state xs = []; move add(k in 1..2) { xs += [k] }; goal false }; shortest(g)",
        "var xs = []; while true { xs += [[len(xs)]] }",
    ];
    // The limit allows for the program's own pages in a release build. This one is less optimised, and has more.
    const KILOBYTES_OF_A_RELEASE: i64 = 16 << 10;
    support::hissho(&["eval", "outcome(multiply)"]).succeeds();
    let more_pages = (getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() - KILOBYTES_OF_A_RELEASE).max(0);
    for script in scripts {
        let ran = support::hissho(&["eval", script, "--memory", "200M"]);
        let kilobytes = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss();
        assert!(ran.code == 3 && ran.err.contains("memory limit of 200 MB"), "{script}\n{}", ran.err);
        assert!(kilobytes - more_pages <= 200 << 10, "{script} held {kilobytes} KB");
    }
}

#[test]
fn one_session_is_cancelled_and_one_runs_out_of_memory_while_another_goes_on() {
    let _alone = ALONE.lock();
    let [cancelled, exhausted, steady] = [2_000, 60, 200].map(with_megabytes);
    let endless = Rules::new(&cancelled);
    let greedy = Rules::new(&exhausted);
    let nim = Rules::new(&steady);
    // Bouton's theorem.
    let solve_nim = |heap: u64| {
        let position = nim.position(&format!("nim(heaps = [5, 9, {heap}])")).unwrap();
        assert_eq!(position.outcome().unwrap() == Outcome::Loss, heap == 5 ^ 9);
    };
    std::thread::scope(|scope| {
        let search = scope.spawn(|| endless.evaluate("outcome(othello(8))"));
        while cancelled.progress().positions == 0 {
            assert!(!search.is_finished(), "{:?}", search.join());
            solve_nim(12);
        }
        for script in
            ["game g { state n = 0; move up { n += 1 } }; outcome(g)", "var xs = []; while true { xs += [[1]] }"]
        {
            let growth = scope.spawn(|| greedy.evaluate(script));
            (0..).take_while(|_| !growth.is_finished()).for_each(|round| solve_nim(round % 16));
            assert_eq!(growth.join().unwrap().unwrap_err().kind(), Kind::OutOfMemory);
        }
        assert!(!search.is_finished());
        cancelled.cancel();
        solve_nim(11);
        assert_eq!(search.join().unwrap().unwrap_err().kind(), Kind::Cancelled);
    });
    for rules in [endless, greedy, nim] {
        assert_eq!(rules.position("tictactoe").unwrap().outcome().unwrap(), Outcome::Draw);
    }
    for session in [cancelled, exhausted, steady] {
        assert!(session.progress().bytes < 1 << 20, "{:?}", session.progress());
    }
}

#[test]
fn what_leaves_a_session_is_taken_off_its_account() {
    let _alone = ALONE.lock();
    let rules = Rules::new(&with_megabytes(40));
    for _ in 0..50 {
        let list = rules.evaluate("[str(n) for n in 1..20_000]").unwrap();
        assert!(matches!(list, Value::List(items) if items.len() == 20_000));
    }
    assert_eq!(rules.evaluate("1..10 ** 12").unwrap_err().kind(), Kind::OutOfMemory);
}

#[test]
fn a_thousand_sessions_in_turn_do_not_grow_the_process() {
    let _alone = ALONE.lock();
    let resident_kilobytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    // Each makes machine code, and several kilobytes of symbols and of forms that no other has.
    let use_one = |round: u64| {
        let script = format!(
            "symbols {}{round}
            game pile {{ state n = 30; move take(k in 1..min(n, 3)) {{ n -= k }} }}
            let forms = [form(f'{{{{{{{round} * 100 + n}}|0}}}}') for n in 1..60]
            outcome(pile)",
            "Long".repeat(1_000)
        );
        assert_eq!(Rules::new(&with_megabytes(100)).evaluate(&script).unwrap(), Value::Symbol("win".to_owned()));
    };
    (0..50).for_each(use_one);
    let before = resident_kilobytes();
    (50..1_050).for_each(use_one);
    let after = resident_kilobytes();
    assert!(after < before + 2_000, "it grew from {before} KB to {after} KB");
}

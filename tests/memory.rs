//! `--memory` bounds what the process really holds. This is a program of its own, since the system reports only the
//! largest of all the children that a process has had.
#![cfg(target_os = "linux")]

mod support;

use nix::sys::resource::{UsageWho, getrusage};

#[test]
fn endless_work_ends_within_the_memory_limit() {
    let scripts = [
        "game g { state n = 0; move up { n += 1 } }; outcome(g)",
        "game g { state a = 0; state b = 0; move up { a += 1 }; move across { b += 1 } }; census(g)",
        "puzzle g { state xs = []; move add(k in 1..2) { xs += [k] }; goal false }; shortest(g)",
        "var xs = []; while true { xs += [[len(xs)]] }",
    ];
    for script in scripts {
        let ran = support::hissho(&["eval", script, "--memory", "200M"]);
        let kilobytes = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss();
        assert!(ran.code == 3 && ran.err.contains("memory limit of 200 MB"), "{script}\n{}", ran.err);
        assert!(kilobytes <= 200 << 10, "{script} held {kilobytes} KB");
    }
}

//! Two real processes on the loopback address, each in a folder of its own.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Child;

use crate::support::{Folder, Ran};

struct Pair([Folder; 2]);

impl Pair {
    fn new() -> Pair {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("there is a free port"));
        let hosts: String = listeners.iter().flat_map(TcpListener::local_addr).map(|it| format!("{it}\n")).collect();
        let folders = [Folder::new(), Folder::new()];
        folders.iter().for_each(|folder| folder.write("hosts", &hosts));
        Pair(folders)
    }

    fn with_secrets(secrets: [&str; 2]) -> Pair {
        let pair = Pair::new();
        pair.0.iter().zip(secrets).for_each(|(folder, secret)| folder.write("secret", secret));
        pair
    }

    fn start(&self, at: usize, script: &str, threads: &str) -> Child {
        let arguments = ["eval", script, "--hosts", "hosts", "--process", ["1", "2"][at], "--threads", threads];
        let secret = if self.0[at].path().join("secret").exists() { &["--secret", "secret"][..] } else { &[] };
        self.0[at].start(&[&arguments[..], secret].concat())
    }

    fn run(&self, scripts: [&str; 2], threads: [&str; 2]) -> [Ran; 2] {
        [0, 1].map(|at| self.start(at, scripts[at], threads[at])).map(ended)
    }

    fn files(&self) -> std::collections::BTreeMap<String, Vec<u8>> {
        self.0.iter().flat_map(|folder| folder.files("db")).collect()
    }
}

fn ended(child: Child) -> Ran {
    Ran::of(child.wait_with_output().expect("it was started"))
}

const SECRET: &str = "a secret that is long enough";
const TABULATE: &str = "tabulate(connect_four(4, 5), \"db\")";

#[test]
fn layers_are_those_of_one_process() {
    let script =
        "[layers(connect_four, depth = 7), layers(tictactoe, symmetric = true), layers(morris), layers(kayles)]";
    let alone = crate::support::hissho(&["eval", script]).succeeds().out;
    // Positions after each number of moves (OEIS A212693).
    assert!(alone.starts_with("[[1, 7, 49, 238, 1120, 4263, 16422, 54859], "));
    assert_eq!(Pair::new().run([script; 2], ["2", "3"]).map(|ran| ran.succeeds().out), [alone.clone(), alone]);
}

#[test]
fn each_process_stores_its_half_and_together_they_are_a_database() {
    let pair = Pair::new();
    let alone = Folder::new();
    let script = "tabulate(morris, \"db\"); [remoteness(p) for p in reachable(morris)[1..200]]";
    let answer = alone.eval(script, &["--threads", "2"]).succeeds().out;
    for _ in 0..2 {
        assert_eq!(pair.run([script; 2], ["1"; 2]).map(|ran| ran.succeeds().out), [answer.clone(), answer.clone()]);
    }
    assert!(pair.files() == alone.files("db"));
    for (at, folder) in pair.0.iter().enumerate() {
        let manifest = String::from_utf8(folder.read(&format!("db/shard-{at}.manifest"))).unwrap();
        let counts =
            manifest.split("\"count\":").skip(1).map(|rest| rest.split(',').next().unwrap().parse::<u64>().unwrap());
        assert!((40 * 5_390..=60 * 5_390).contains(&(100 * counts.sum::<u64>())));
        folder.eval(script, &[]).fails(2, "is missing");
    }
}

#[test]
fn one_is_killed_at_twenty_moments_and_they_end_with_the_same_files() {
    let pair = Pair::new();
    let whole = Folder::new();
    let mut kills = 0;
    let answer = whole.eval(TABULATE, &["--threads", "2"]).succeeds().out;
    for (size, victim) in
        crate::support::seeded_sizes(whole.size("db") / 2, 20).into_iter().zip([0, 1].into_iter().cycle())
    {
        let [mut killed, other] = [victim, 1 - victim].map(|at| pair.start(at, TABULATE, "1"));
        pair.0[victim].wait_for("db", size, &mut killed);
        crate::support::kill(killed);
        let survivor = ended(other);
        if survivor.code != 0 {
            survivor.fails(2, &format!("process {}", victim + 1));
            kills += 1;
        }
    }
    assert!(kills >= 10, "only {kills} runs were cut off");
    assert_eq!(pair.run([TABULATE; 2], ["1"; 2]).map(|ran| ran.succeeds().out), [answer.clone(), answer]);
    assert!(pair.files() == whole.files("db"));
}

#[test]
fn a_peer_with_other_rules_or_a_mistake_stops_both() {
    for (other, cause) in [("layers(nim(heaps = [2]))", "another question"), ("layers(tictactoe)", "other rules")] {
        Pair::new().run(["layers(nim)", other], ["1"; 2]).into_iter().for_each(|ran| _ = ran.fails(2, cause));
    }
    let script = "game g { state n = 40; move down { n -= 1 + 0 // (n - 3) } }; layers(g)";
    Pair::new().run([script; 2], ["2"; 2]).into_iter().for_each(|ran| _ = ran.fails(2, "by zero"));
    let [first, _] = Pair::new().run(["layers(nim); layers(nim)", "layers(nim)"], ["1"; 2]);
    first.fails(2, "process 2");
}

#[test]
fn a_process_in_the_wrong_directory_costs_nothing() {
    let pair = Pair::new();
    let script = "tabulate(tictactoe, \"db\")";
    pair.run([script; 2], ["1"; 2]).into_iter().for_each(|ran| _ = ran.succeeds());
    let files = pair.files();
    pair.run([script, "tabulate(tictactoe, \"new\")"], ["1"; 2])
        .into_iter()
        .for_each(|ran| _ = ran.fails(2, "is missing"));
    assert!(pair.files() == files);
}

/// All wait at once, since each takes half a minute.
#[test]
fn a_peer_that_is_missing_or_silent_is_given_up_on() {
    let lonely = Pair::new();
    let pair = Pair::new();
    let waiting = lonely.start(0, TABULATE, "1");
    let strangers = Pair::with_secrets([SECRET, "another secret, as long as that"]);
    let [guarding, turned_away] = [0, 1].map(|at| strangers.start(at, "layers(nim)", "1"));
    let [first, mut second] = [0, 1].map(|at| pair.start(at, "tabulate(connect_four, \"db\")", "1"));
    pair.0[1].wait_for("db", 10_000, &mut second);
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(second.id() as i32), nix::sys::signal::SIGSTOP).unwrap();
    let survivor = ended(first);
    crate::support::kill(second);
    survivor.fails(2, "silent for 30 seconds");
    ended(waiting).fails(2, "has not joined");
    ended(guarding).fails(2, "has not joined");
    ended(turned_away).fails(2, "has not joined");
}

#[test]
fn a_wrong_list_of_hosts_names_its_line() {
    let folder = Folder::new();
    for (hosts, cause) in
        [("localhost", "line 1"), ("a:1\r\n\r\na:1", "line 3"), ("# none\n", "0 hosts"), ("a:70000", "line 1")]
    {
        folder.write("hosts", hosts);
        folder.eval("1", &["--hosts", "hosts", "--process", "1"]).fails(2, cause);
    }
    folder.eval("1", &["--process", "1"]).fails(2, "--hosts");
}

#[test]
fn only_loopback_may_do_without_a_secret() {
    let folder = Folder::new();
    folder.write("hosts", "127.0.0.1:7101\n192.0.2.1:7101");
    folder.write("short", "hunter2");
    folder.eval("1", &["--hosts", "hosts", "--process", "1"]).fails(2, "needs a secret");
    folder.eval("1", &["--hosts", "hosts", "--process", "1", "--secret", "short"]).fails(2, "at least 16");
}

/// Leads the second process's call through a relay, which flips a bit at an offset. Gives all that it has passed on.
fn relay(pair: &Pair, flipped: usize) -> std::thread::JoinHandle<Vec<u8>> {
    let hosts = String::from_utf8(pair.0[1].read("hosts")).expect("it is text");
    let (first, second) = hosts.split_once('\n').map(|(first, second)| (first.to_owned(), second)).expect("it has two");
    let listener = TcpListener::bind("127.0.0.1:0").expect("there is a free port");
    pair.0[1].write("hosts", format!("{}\n{second}", listener.local_addr().expect("it listens")));
    let pass_on = move || -> std::io::Result<Vec<u8>> {
        let (mut caller, mut callee) = loop {
            let (caller, _) = listener.accept()?;
            if let Ok(callee) = TcpStream::connect(&first) {
                break (caller, callee);
            }
        };
        let mut back = caller.try_clone()?;
        let mut forth = callee.try_clone()?;
        std::thread::spawn(move || std::io::copy(&mut forth, &mut back).and(back.shutdown(Shutdown::Both)));
        let mut seen = Vec::new();
        let mut piece = [0; 4096];
        while let Ok(length @ 1..) = caller.read(&mut piece) {
            if let Some(at) = flipped.checked_sub(seen.len()).filter(|&at| at < length) {
                piece[at] ^= 1;
            }
            seen.extend(&piece[..length]);
            _ = callee.write_all(&piece[..length]);
        }
        Ok(seen)
    };
    std::thread::spawn(move || pass_on().expect("the relay works"))
}

#[test]
fn with_a_secret_messages_are_neither_read_nor_changed_on_their_way() {
    let script = "layers(connect_four, depth = 5)";
    let pair = Pair::with_secrets([SECRET, &format!("{SECRET}\r\n")]);
    let overheard = relay(&pair, usize::MAX);
    assert_eq!(pair.run([script; 2], ["1"; 2]).map(|ran| ran.succeeds().out), ["[1, 7, 49, 238, 1120, 4263]\n"; 2]);
    assert!(!String::from_utf8_lossy(&overheard.join().unwrap()).contains("connect_four"));

    // Within the first message after the greeting.
    let pair = Pair::with_secrets([SECRET; 2]);
    relay(&pair, 300);
    let [first, second] = pair.run([script; 2], ["1"; 2]);
    first.fails(2, "was changed on its way");
    second.fails(2, "process 1");
}

#[cfg(target_os = "linux")]
#[test]
fn queries_leave_no_threads_or_stacks_behind() {
    let pair = Pair::new();
    let script = "for round in 1..2 { for _ in 1..40 { let _ = layers(nim) }; print(round) }; while true { }";
    let [mut first, second] = [0, 1].map(|at| pair.start(at, script, "1"));
    let lines = BufReader::new(first.stdout.take().unwrap()).lines().take(2);
    let mappings: Vec<_> =
        lines.map(|_| crate::support::read(format!("/proc/{}/maps", first.id())).lines().count()).collect();
    crate::support::kill(first);
    crate::support::kill(second);
    assert!(mappings[1] < mappings[0] + 40, "{mappings:?}");
}

//! `tabulate` in one process. It is held to minimax in `crates/engine/tests/properties/databases.rs`.
#![cfg(unix)]

use crate::support::{Folder, read};

/// Of positions that play reaches by seeded random moves, what a search gives and what the database gives.
fn sample_agrees(position: &str, positions: u64, flags: &[&str]) -> Folder {
    let script = format!(
        "fn walk(p, left) = if left == 0 or is_over(p) {{ p }} else {{ walk(shuffle(options(p))[1], left - 1) }}
        let root = {position}
        let sample = [walk(root, random(4, 20)) for _ in 1..100]
        let searched = [(outcome(p), remoteness(p)) for p in sample]
        assert tabulate(root, \"db\").positions == {positions}
        assert all(is_over(p) or \"database\" in solve(p).method for p in sample[1..5])
        assert [(outcome(p), remoteness(p)) for p in sample] == searched"
    );
    let folder = Folder::new();
    folder.eval(&script, &[flags, &["--seed", "1"]].concat()).succeeds();
    folder
}

/// The counts of Connect Four are John Tromp's.
#[test]
fn counts_are_the_published_ones_and_values_agree_with_search() {
    sample_agrees("tictactoe", 5_478, &[]);
    sample_agrees("connect_four(4, 4)", 161_029, &["--threads", "3"]);
    sample_agrees("connect_four(4, 5)", 3_945_711, &["--threads", "1", "--memory", "36M"]);
}

#[test]
fn back_ends_write_the_same_files() {
    let [native, plain] =
        ["native", "interpreter"].map(|it| sample_agrees("morris(fair = true)", 5_381, &["--backend", it]));
    assert!(native.files("db") == plain.files("db"));
}

#[test]
fn keys_that_are_outgrown_late_are_replaced() {
    let folder = Folder::new();
    let rules = "game g { state n = 1_500; state far = []; move take(k in 1..2) if k <= n { n -= k; if n < 3 { far += [2 ** (40 - n)] } } }";
    let script =
        format!("{rules}; assert tabulate(g, \"db\").positions == len(reachable(g)); (outcome(g), remoteness(g))");
    assert_eq!(folder.eval(&script, &[]).succeeds().out, "(loss, 1000)\n");
    assert!(!String::from_utf8_lossy(&folder.read("db/shard-0.manifest")).contains("\"outgrown\":[]"));
}

#[test]
fn play_answers_from_a_database() {
    let folder = Folder::new();
    let ran = crate::support::in_folder(folder.path(), &["play", "tabulate(morris, \"db\"); morris", "--stats"], "");
    assert_eq!(ran.code, 0, "{}", ran.err);
    let ran =
        folder.eval("tabulate(morris, \"db\"); len(best_line(morris)) == remoteness(morris)", &["--stats"]).succeeds();
    assert!(ran.out.ends_with("true\n") && ran.err.contains("expanded 0 positions"), "{}", ran.err);
}

/// Gives how often it had left a draft.
fn survives_kills(script: &str, flags: &[&str]) -> usize {
    let whole = Folder::new();
    let folder = Folder::new();
    let arguments = [&["eval", script, "--stats"], flags].concat();
    let answer = whole.run(&arguments).succeeds();
    let mut kills = 0;
    let mut drafts = 0;
    for size in crate::support::seeded_sizes(whole.size("db"), 20) {
        let mut child = folder.start(&arguments);
        folder.wait_for("db", size, &mut child);
        kills += usize::from(crate::support::kill(child));
        drafts += usize::from(folder.path().join("db/shard-0.draft").exists());
    }
    let last = folder.run(&arguments).succeeds();
    assert!(kills >= 10, "only {kills} runs were cut off");
    assert!(last.out == answer.out && last.err != answer.err, "it must not start again: {}", last.err);
    assert!(folder.files("db") == whole.files("db"));
    drafts
}

#[test]
fn killed_at_twenty_moments_it_ends_with_the_same_files() {
    survives_kills("tabulate(connect_four(4, 5), \"db\")", &["--threads", "2"]);
}

#[test]
fn so_does_a_game_with_cycles_that_does_not_fit_in_memory() {
    let rules = "game wide extends morris { state board = grid(4, 4); fn joined(a, b) = b - a in sides }";
    assert!(survives_kills(&format!("{rules}; tabulate(wide, \"db\")"), &["--threads", "1", "--memory", "32M"]) > 0);
}

#[test]
fn spoilt_files_are_refused_by_name_and_left_alone() {
    let folder = Folder::new();
    let mut chance = fastrand::Rng::with_seed(0);
    let script = "tabulate(tictactoe, \"db\"); outcome(tictactoe)";
    folder.eval(script, &["--threads", "2"]).succeeds();
    let files = folder.files("db");
    for (name, bytes) in files.iter().filter(|file| file.0 != "lock") {
        let path = format!("db/{name}");
        let at = chance.usize(..bytes.len());
        let mut flipped = bytes.clone();
        let twin = name.replace('0', "x").replace('1', "0").replace('x', "1");
        flipped[at] ^= 1 << chance.u8(..8);
        for spoilt in
            [Some(&flipped[..]), Some(&bytes[..at]), Some(&files[&twin]), Some(&[bytes, &b"\0"[..]].concat()), None]
        {
            spoilt
                .map_or_else(|| std::fs::remove_file(folder.path().join(&path)).unwrap(), |it| folder.write(&path, it));
            let before = folder.files("db");
            assert!(folder.eval(script, &[]).fails(2, name).out.is_empty() && folder.files("db") == before);
        }
        folder.write(&path, bytes);
    }
    folder.write(
        "db/shard-0.manifest",
        String::from_utf8_lossy(&files["shard-0.manifest"]).replace("database 1", "database 2"),
    );
    folder.eval(script, &[]).fails(2, "version 2");
}

#[test]
fn only_a_change_of_the_rules_makes_them_other_rules() {
    let folder = Folder::new();
    let rules = "let most = 3\nfn fits(k, n) = k <= n\ngame g(least = 1) { let spare = 0; let end = 0; state n = 9\n move take(k in least..most) if fits(k, n) { n -= k }\n terminal n == end => turn loses }\ntabulate(g, \"db\")";
    let answer = folder.eval(rules, &[]).succeeds().out;
    let harmless = [
        ("= 3", "= 1 + 2 # three"),
        ("n -= k", "\n n-=k # take\n"),
        ("spare = 0", "spare = 1; estimate n"),
        ("let most", "let n = 0; let most"),
    ];
    for (old, new) in harmless {
        assert_eq!(folder.eval(&rules.replace(old, new), &[]).succeeds().out, answer, "{new}");
    }
    let changes = [
        ("= 3", "= 4"),
        ("<= n", "< n"),
        ("least = 1", "least = 2"),
        ("end = 0", "end = 1"),
        ("loses", "wins"),
        ("move", "fallback move"),
    ];
    for (old, new) in changes {
        folder.eval(&rules.replace(old, new), &[]).fails(2, "shard-0.manifest` is from other rules");
    }
    // Both moves print alike.
    let rules_with = |heap| {
        format!(
            "let m = moves(subtraction(n = {heap}))[1]; game g {{ state n = 9; move take if n > m.to.n {{ n -= 1 }} }}; tabulate(g, \"other\")"
        )
    };
    folder.eval(&rules_with(5), &[]).succeeds();
    folder.eval(&rules_with(6), &[]).fails(2, "other rules");
    folder.eval(&rules.replace("(g,", "(g(n = 8),"), &[]).fails(2, "another position");
    folder.eval(&rules.replace("(g,", "(misere(g),"), &[]).fails(2, "another position");
}

#[test]
fn a_second_process_is_turned_away() {
    let folder = Folder::new();
    let script = "tabulate(connect_four, \"db\")";
    let mut first = folder.start(&["eval", script, "--threads", "1", "--memory", "100M"]);
    folder.wait_for("db", 10_000, &mut first);
    folder.eval(script, &[]).fails(2, "another process is working in `db`");
    assert!(crate::support::kill(first));
}

/// A limit on the size of a file stands in for the disk.
#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let whole = Folder::new();
    let folder = Folder::new();
    let script = "tabulate(connect_four(4, 4), \"db\")";
    whole.eval(script, &["--threads", "2"]).succeeds();
    for blocks in [0, 8, 60] {
        let line = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" eval '{script}' --threads 2");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &line, env!("CARGO_BIN_EXE_hissho")]).current_dir(folder.path()).output().unwrap();
        crate::support::Ran::of(output).fails(3, "no room on the disk");
    }
    folder.eval(script, &["--threads", "2"]).succeeds();
    assert!(folder.files("db") == whole.files("db"));
}

/// These files stay as they are, for good. The script holds each to a search, and one of them is unfinished.
#[test]
fn databases_of_every_version_open() {
    let folder = Folder::new();
    let stored = std::path::Path::new(crate::support::ROOT).join("tests/stored/1");
    for database in std::fs::read_dir(&stored).unwrap().flatten().filter(|entry| entry.path().is_dir()) {
        for file in std::fs::read_dir(database.path()).unwrap().flatten().map(|entry| entry.path()) {
            folder.write(file.strip_prefix(&stored).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    folder.write("rules.game", read("tests/stored/1/rules.game"));
    let keys = folder.read("unfinished/shard-1.keys");
    std::fs::remove_file(folder.path().join("unfinished/shard-1.keys")).unwrap();
    let before = folder.files("unfinished");
    folder.run(&["run", "rules.game"]).fails(2, "shard-1.keys` is missing");
    assert!(folder.files("unfinished") == before);
    folder.write("unfinished/shard-1.keys", keys);
    let ran =
        folder.eval("[tabulate(p, name).positions for (name, p) in finished]", &["--load", "rules.game", "--stats"]);
    assert!(ran.succeeds().err.contains("expanded 0 positions"));
    folder.run(&["run", "rules.game"]).succeeds();
}

#[test]
fn rules_may_call_a_conjecture() {
    let script = "let found = guess(subtraction({1, 2}), n = 0..60)[1].test
        game g { state n = 9; move take(k in 1..min(n, 2)) if found(n) or k == 2 { n -= k } }
        tabulate(g(n = 8), 'db').positions";
    // One stone may be taken only from a multiple of 3, so 7 is never reached: 8, 6, 5, 4, 3, 2, 1, 0.
    assert_eq!(Folder::new().eval(script, &[]).succeeds().out, "8\n");
}

/// An unfinished database of tic-tac-toe with right checksums, whose one key has every bit set.
fn forged(change: impl Fn(&mut serde_json::Value)) -> Folder {
    use sha2::{Digest, Sha256};
    let folder = Folder::new();
    folder.eval("tabulate(tictactoe, 'db')", &["--threads", "1"]).succeeds();
    let sealed = String::from_utf8(folder.read("db/shard-0.manifest")).expect("it is text");
    let mut manifest: serde_json::Value =
        serde_json::from_str(sealed.lines().nth(1).unwrap_or("")).expect("it is JSON");
    manifest["layers"] = serde_json::json!([manifest["layers"][0]]);
    manifest["solved"] = serde_json::json!([]);
    manifest["totals"].take();
    change(&mut manifest);
    let text = format!("hissho database 1\n{manifest}");
    let digest: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    folder.write("db/shard-0.manifest", format!("{text}\nsha256 {digest}\n"));

    let bytes_of = |field: &str| -> Vec<u8> {
        let hex = manifest["plan"][field].as_str().unwrap_or_default();
        (0..hex.len()).step_by(2).flat_map(|at| u8::from_str_radix(&hex[at..at + 2], 16)).collect()
    };
    let key = zstd::bulk::compress(&[&[0xff; 9][..], &[1]].concat(), 1).expect("it is short");
    let body = [&[1, 8][..], &[0xff; 8], &key].concat();
    let checked =
        [bytes_of("fingerprint"), bytes_of("root"), b"keys 0 1 0".to_vec(), vec![0; 8], body.clone()].concat();
    let head = [body.len() as u32, crc32fast::hash(&checked)].map(u32::to_le_bytes);
    folder.write("db/shard-0.keys", [head.as_flattened(), &body].concat());
    folder
}

#[test]
fn a_forged_key_or_layout_never_reaches_machine_code() {
    let resume = |folder: Folder| folder.eval("tabulate(tictactoe, 'db')", &["--backend", "native"]);
    resume(forged(|_| {})).fails(2, "a key that is no position");
    resume(forged(|it| it["plan"]["layout"] = serde_json::json!([{ "integer": [0, 5] }]))).fails(2, "another layout");
    resume(forged(|it| it["plan"]["shards"] = 1_000_000.into())).fails(2, "cannot share");
}

//! `prove` and `hissho verify`. The proofs that are changed and forged are in `crates/engine/tests/properties/proofs.rs`.

use sha2::{Digest, Sha256};

use crate::support::{Folder, files_in, hissho};

/// The same with a checksum that fits.
fn mended(bytes: &[u8]) -> Vec<u8> {
    let sealed = &bytes[..bytes.len() - "\nsha256 \n".len() - 64];
    let digest: String = Sha256::digest(sealed).iter().map(|byte| format!("{byte:02x}")).collect();
    [sealed, format!("\nsha256 {digest}\n").as_bytes()].concat()
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|it| it == old.as_bytes()).expect("it is there");
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

#[test]
fn published_results_are_proved_and_verified() {
    let cases = [
        ("tictactoe", "is a draw"),
        ("morris", "is a win"),
        ("morris(fair = true)", "is a draw"),
        ("multiply(n = 56)", "is a loss"),
        ("misere(nim(heaps = [1, 1, 1]))", "is a loss"),
        ("kayles(n = 200)", "is a win"),
        ("kayles(n = 1) + kayles(n = 4)", "is a loss"),
        ("octal(code = \"0.07\", n = 39)", "is a loss"),
        ("-domineering(rows = 2, cols = 3) + domineering(rows = 2, cols = 3)", "is a loss"),
        ("othello(rows = 4)", "has the value -8"),
        ("queens(n = 3)", "is a loss"),
        ("subtraction(n = 7000)", "is a loss"),
    ];
    for (position, result) in cases {
        let folder = Folder::new();
        folder.eval(&format!("prove({position}, \"a.proof\")"), &[]).succeeds();
        let ran = folder.run(&["verify", "a.proof"]).succeeds();
        assert!(
            ran.out.starts_with("verified: ") && ran.out.contains(&format!(" {result} for")),
            "{position}: {}",
            ran.out
        );
    }
}

#[test]
fn theorems_and_periods_are_proved_and_verified() {
    let golden = "fn golden(n) = (n + isqrt(5 * n * n)) // 2; let claim = fn(b, a) = min(a, b) == golden(abs(a - b))";
    let cases = [
        (
            golden,
            "theorem(wythoff, claim, a = 0..inf, b = 0..inf)",
            "for all a ≥ 0, b ≥ 0, wythoff is lost just when min(",
        ),
        ("", "theorem(octal('0.3'), fn(n) = n % 2, n = 3..inf, only = fn(n) = n < 99)", "n ≥ 3 with n < 99, octal("),
        (
            "fn modulo(size) = fn(n) = n % size; fn lost(rest) = fn(n) = rest(n) in {0, 2}",
            "theorem(subtraction, lost(modulo(7)), n = 0..inf)",
            "rest(n) in {0, 2} (where rest = (fn(size) = fn(n) = n % size)(7))",
        ),
        ("", "period(kayles, n = 0..200)", "kayles has the Grundy value if n < 71"),
        ("", "period(misere(subtraction({1, 2})), n = 0..50)", "misere(subtraction(takes = {1, 2})) is lost just when"),
    ];
    for (definitions, theorem, sentence) in cases {
        let folder = Folder::new();
        folder.eval(&format!("{definitions}\nprove({theorem}, 'a.proof')"), &[]).succeeds();
        let ran = folder.run(&["verify", "a.proof"]).succeeds();
        assert!(ran.out.starts_with("verified: ") && ran.out.contains(sentence), "{}", ran.out);
    }
    let refused = |script: &str, words: &str| drop(Folder::new().eval(script, &[]).fails(2, words));
    refused("prove(theorem(subtraction, fn(n) = true, n = 0..inf), 'a.proof')", "is false");
    refused("prove(period([1, 1, 1, 1]), 'a.proof')", "a proved period");
    refused(
        "let k = max(losing(subtraction, n = 0..8))\n\
        prove(theorem(subtraction, fn(n) = n % k in {0, 2}, n = 0..inf), 'a.proof')",
        "on its own",
    );
}

#[test]
fn automata_that_outgrow_the_memory_leave_a_theorem_undecided() {
    let script = "game g { state n = 0; move take if n > 0 { n -= 1 } }\n\
        theorem(g, fn(n) = n % 2 == 0 and n % 1_000_003 + n % 999_983 >= n % 99_991 - 10 ** 6 * n, n = 0..inf).why";
    assert!(hissho(&["eval", script, "--memory", "64M"]).succeeds().out.contains("outgrow"));
}

#[test]
fn a_proof_holds_all_that_its_rules_use_and_nothing_else() {
    let folder = Folder::new();
    folder.write("parts/base.game", "use nim\nsymbols Q\nlet most = 1 + 2\nlet secret = 1234567\nfn limit() = (most)\ngame base(f = limit) {\n state n = 8\n state g = grid(\"Q.\")\n move take(k in 1..f()) if k <= n { n -= k } }");
    folder.write("base.game", "use \"parts/base.game\"\nfn limit() = len(nim.heaps)\nuse nim\ngame own extends base { terminal n == limit() + 20 => draw }");
    folder.write("main.game", "use \"base.game\"\nlet (a, b) = (2, 2)\nlet c = a + b\nprove(own, \"a.proof\")\nprove(own(fn() = c), \"b.proof\")");
    assert_eq!(folder.run(&["run", "main.game"]).succeeds().out, "loss\nwin\n");
    let elsewhere = Folder::new();
    for name in ["a.proof", "b.proof"] {
        elsewhere.write(name, folder.read(name));
        let ran = elsewhere.run(&["verify", name, "--rules"]).succeeds();
        assert!(ran.out.contains("let most = 1 + 2") && !ran.out.contains("1234567"), "{}", ran.out);
    }
    assert_eq!(elsewhere.files(".").len(), 2);
}

#[test]
fn a_game_typed_in_the_repl_is_proved_by_its_latest_rules() {
    let folder = Folder::new();
    let typed = "fn most() = 2\ngame g { state n = 8; move take(k in 1..most()) if k <= n { n -= k } }\nfn most() = 3\nprove(here, \"a.proof\")";
    assert!(crate::support::in_folder(folder.path(), &[], typed).out.ends_with("loss\n"));
    let report: serde_json::Value =
        serde_json::from_str(&folder.run(&["verify", "a.proof", "--json"]).succeeds().out).unwrap();
    assert_eq!((report["position"].as_str(), report["result"].as_str()), (Some("g"), Some("loss")));
}

#[test]
fn rules_that_do_not_stand_on_their_own_are_refused() {
    let moves = "move take if n > 0 { n -= min(n, step) }";
    let cases = [
        (format!("game g {{ let step = grundy(nim); state n = 5; {moves} }}"), "the query `grundy`"),
        (format!("let step = grundy(nim); game g {{ state n = 5; {moves} }}"), "the query `grundy`"),
        (format!("let step = random(1, 1); game g {{ state n = 5; {moves} }}"), "random"),
        (format!("var x = 2; let step = x; game g {{ state n = 5; {moves} }}"), "unknown name `x`"),
    ];
    for (rules, cause) in cases {
        let folder = Folder::new();
        folder.eval(&format!("{rules}; prove(g, \"a.proof\")"), &[]).fails(2, cause);
        assert!(folder.files(".").is_empty());
    }
}

#[test]
fn a_result_that_rests_on_a_false_hint_gets_no_proof() {
    let folder = Folder::new();
    // The heap is lost. These hints are false only far from the start, where `prove` must meet them if no spot check does.
    let rules = "game g { state n = 90_000; move take(k in 1..2) if k <= n { n -= k }";
    let known = "assume known n == 45_000 => turn wins; assume known n == 45_001 => turn loses";
    let script = format!("{rules}; {known} }}; assert outcome(g) == win; prove(g, \"a.proof\")");
    folder.eval(&script, &["--backend", "interpreter"]).fails(2, "there is no proof");
    let script = format!("{rules}; symmetry {{ if n == 45_001 {{ n = 45_003 }} }} }}; prove(g, \"a.proof\")");
    folder.eval(&script, &["--backend", "interpreter"]).fails(2, "symmetry");
    assert!(folder.files(".").is_empty());
}

#[test]
fn an_unknown_ending_supports_no_claim() {
    let folder = Folder::new();
    let rules = "game g { state n = 0; move up if n < 3 { n += 1 }; terminal n == 2 => unknown; stuck => draw }";
    folder.eval(&format!("{rules}; prove(g, \"a.proof\")"), &[]).fails(2, "unknown");
    folder.eval(&format!("{rules}; prove(g(n = 3), \"a.proof\")"), &[]).succeeds();
    folder.write("b.proof", mended(&replaced(&folder.read("a.proof"), "g(n = 3)", "g(n = 2)")));
    folder.run(&["verify", "b.proof"]).fails(1, "cut off there as unknown");
}

#[test]
fn a_spoilt_file_is_refused_by_name() {
    let folder = Folder::new();
    folder.eval("prove(tictactoe, \"a.proof\")", &[]).succeeds();
    let proof = folder.read("a.proof");
    let mut chance = fastrand::Rng::with_seed(0);
    let refuse = |bytes: &[u8], code, cause| {
        folder.write("b.proof", bytes);
        let ran = folder.run(&["verify", "b.proof"]).fails(code, cause);
        assert!(ran.out.is_empty() && (code == 1 || ran.err.contains("b.proof")), "{}", ran.err);
    };
    for _ in 0..20 {
        let mut flipped = proof.clone();
        let at = chance.usize(15..proof.len());
        flipped[at] ^= 1 << chance.u8(..8);
        refuse(&flipped, 2, "damaged");
        refuse(&proof[..at], 2, "cut short");
    }
    refuse(b"", 2, "cut short");
    refuse(b"game g { state n = 0 }", 2, "not a Hissho proof");
    refuse(&mended(&replaced(&proof, "proof 2", "proof 3")), 2, "version 3");
    refuse(&mended(&replaced(&proof, "stuck => draw", "stuck => X wins")), 2, "other rules");
    refuse(&mended(&replaced(&proof, "\"value\":0", "\"value\":1")), 1, "at the position tictactoe");
}

#[test]
fn a_strangers_proof_can_do_nothing_but_take_its_limits() {
    let folder = Folder::new();
    folder.write("other.game", "let n = 1");
    folder.eval("prove(nim, \"a.proof\")", &[]).succeeds();
    let cases = [
        (r#"save([1], \"made.json\")"#, 2, "cannot be asked"),
        (r#"tabulate(nim, \"made\")"#, 2, "cannot be asked"),
        (r#"use \"other.game\""#, 2, "does not hold"),
        (r"# harmless\rlet n = 1", 2, "not those that it runs"),
        ("use coins", 2, "not those that it runs"),
        ("while true { }", 3, "time limit"),
        ("var xs = [1]; while true { xs += xs }", 3, "memory limit"),
    ];
    for (statement, code, cause) in cases {
        folder.write(
            "b.proof",
            mended(&replaced(&folder.read("a.proof"), r"\n\nnim\n", &format!(r"\n{statement}\nnim\n"))),
        );
        let timeout = if cause == "time limit" { "0.5" } else { "200" };
        folder.run(&["verify", "b.proof", "--timeout", timeout, "--memory", "100M"]).fails(code, cause);
        assert_eq!(folder.files(".").len(), 3);
    }
}

/// These files stay as they are, for good.
#[test]
fn proofs_of_every_version_verify() {
    for path in files_in("tests/stored/1", "proof").into_iter().chain(files_in("tests/stored/2", "proof")) {
        let result = path.file_stem().unwrap().to_str().unwrap().rsplit('_').next().unwrap().to_owned();
        let ran = hissho(&["verify", path.to_str().unwrap()]).succeeds();
        assert!(ran.out.contains(&format!(" {result} for the player to move")), "{}", ran.out);
    }
}

#[test]
fn stored_theorems_verify() {
    let paths = files_in("tests/stored/2/theorems", "proof");
    assert_eq!(paths.len(), 2);
    for path in paths {
        let ran = hissho(&["verify", path.to_str().unwrap()]).succeeds();
        assert!(ran.out.starts_with("verified: for all "), "{}", ran.out);
    }
}

#[test]
fn the_verifier_rests_on_no_solver_or_compiler() {
    let trusted = ["automata", "base", "examples", "grammar", "language", "theory"];
    assert_eq!(Vec::from_iter(crate::support::dependencies_of("stored")), trusted);
}

#[test]
fn a_score_takes_a_few_steps_for_each_position() {
    let folder = Folder::new();
    let rules = "game g { state n = 600; move take(k in 1..min(n, 3)) { n -= k; gain k * k; if k == 1 { again } } }";
    folder.eval(&format!("{rules}; prove(g, 'a.proof')"), &[]).succeeds();
    let verdict: serde_json::Value =
        serde_json::from_str(&folder.run(&["verify", "a.proof", "--json"]).succeeds().out).unwrap();

    let mut values = vec![0i64];
    for n in 1..=600 {
        let worth = |k: usize| (k * k) as i64 + if k == 1 { values[n - k] } else { -values[n - k] };
        values.push((1..=n.min(3)).map(worth).max().unwrap());
    }
    assert_eq!(verdict["result"], values[600]);
    assert!(verdict["steps"].as_u64().unwrap() <= 4 * 601, "{verdict}");
}

//! Every example in the manual and in `:help` runs and prints what it says, and the map of the code is true.
//!
//! In a page, a `hissho` block is a script. What it prints must be the `text` block right after it, and if its first
//! line is `# name.game`, it is also saved under that name. A `repl` block is a session, and a `console` block has
//! commands after `$`.
#![cfg_attr(not(unix), allow(dead_code, reason = "the examples need a Unix shell"))]

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{ROOT, dependencies_of, files_in, imports, in_folder, read, rust_files, with_input};

/// What a shell prints, on both streams, with this `hissho` on its path.
fn shell(folder: &Path, line: &str, input: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_hissho")).parent().expect("the binary is in a folder");
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap_or_default());
    std::fs::write(folder.join("input"), input).expect("the folder is there");
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("({line}) <input 2>&1")])
        .current_dir(folder)
        .env("PATH", path)
        .stderr(Stdio::inherit());
    String::from_utf8_lossy(&command.output().expect("there is a shell").stdout).into_owned()
}

/// Without what varies: the time that a report gives, and how many nodes it took.
fn steady(text: &str) -> Vec<&str> {
    text.trim_end().lines().filter(|line| !line.starts_with("  seconds ") && !line.starts_with("  nodes ")).collect()
}

/// The typed lines and the printed ones.
fn split_transcript(block: &str, prompts: &[&str]) -> (String, String) {
    let mut typed = String::new();
    let mut printed = String::new();
    for line in block.lines() {
        match prompts.iter().find_map(|prompt| line.strip_prefix(prompt)) {
            Some(rest) => typed.extend([rest, "\n"]),
            None => printed.extend([line, "\n"]),
        }
    }
    (typed, printed)
}

#[cfg(unix)]
#[test]
fn every_example_in_the_manual_prints_what_it_shows() {
    let mut count = 0;
    for page in files_in("docs", "md").into_iter().chain(["README.md".into()]) {
        let text = read(&page);
        let folder = tempfile::tempdir().unwrap();
        let pieces: Vec<_> = text.split("```").collect();
        for at in (1..pieces.len()).step_by(2) {
            let (kind, block) = pieces[at].split_once('\n').unwrap();
            let (printed, shown) = match kind {
                "hissho" => {
                    if let Some(name) =
                        block.lines().next().unwrap().strip_prefix("# ").filter(|it| it.ends_with(".game"))
                    {
                        std::fs::write(folder.path().join(name), block).unwrap();
                    }
                    let next = pieces.get(at + 2).filter(|_| pieces[at + 1].trim().is_empty());
                    let shown = next.and_then(|next| next.strip_prefix("text\n")).unwrap_or("");
                    (shell(folder.path(), "hissho run - --seed 1", block), shown.to_owned())
                }
                "repl" => {
                    let (typed, shown) = split_transcript(block, &["hissho> ", "   ...> ", "your move> "]);
                    (shell(folder.path(), "hissho --seed 1", &typed), shown)
                }
                "console" => {
                    let (typed, shown) = split_transcript(block, &["$ "]);
                    (shell(folder.path(), &typed, ""), shown)
                }
                _ => continue,
            };
            assert_eq!(steady(&printed), steady(&shown), "in {}:\n{block}\nprints:\n{printed}", page.display());
            count += 1;
        }
    }
    assert!(count > 30);
}

/// Those of built-ins come from the same table as the reference page, which the next test runs.
#[test]
fn every_example_in_help_runs() {
    let overview = with_input(&[], ":help").out;
    let commands =
        overview.lines().filter_map(|line| line.strip_prefix("  :")?.split(' ').next()).map(|it| format!(":{it}"));
    let mut transcript = String::new();
    for topic in commands.chain(["game", "puzzle", "fn", "use"].map(String::from)) {
        let help = with_input(&[], format!(":help {topic}")).out;
        let example = help.split_once("For example:\n\n").unwrap().1;
        let ran = with_input(&[], example);
        assert!(ran.has_only_notes(), "{example}\n{}", ran.err);
        crate::support::assert_fits(&help);
        transcript += &format!("{help}\n{}\n\n", steady(&ran.out).join("\n"));
    }
    insta::assert_snapshot!(transcript);
    assert!(with_input(&[], ":help mex").out.ends_with("  hissho> mex({0, 1, 4})\n  2\n"));
}

#[test]
fn the_grammar_for_editors_knows_every_keyword() {
    let editors = read("editors/hissho.tmLanguage.json");
    serde_json::from_str::<serde_json::Value>(&editors).unwrap();
    let grammar = read("grammar/hissho.pest");
    let highlighter = read("crates/language/src/syntax/mod.rs");
    let quoted = grammar.split('"').filter(|it| it.len() > 1 && it.chars().all(|it| it.is_ascii_lowercase()));
    let known: Vec<_> =
        editors.split(|it: char| !it.is_alphabetic() && it != '\\').flat_map(|it| it.split("\\\\b")).collect();
    // These are far more often names, so the prompt does not colour them.
    let plain = ["draw", "unknown", "win", "lose", "at", "least", "most"];
    for word in quoted {
        assert!(known.contains(&word), "{word}");
        assert!(plain.contains(&word) || highlighter.contains(&format!("\"{word}\"")), "{word}");
    }
}

#[test]
fn every_example_of_a_built_in_prints_what_it_says() {
    let page = read("docs/builtins.md");
    let rows: Vec<Vec<_>> = page.lines().map(|line| line.trim_end_matches(" |").split(" | ").collect()).collect();
    let examples: Vec<_> = rows.iter().filter(|row| row.len() == 4 && row[0].starts_with("| `")).collect();
    assert!(examples.len() > 80);
    for row in examples {
        let [example, printed] = [row[2], row[3]].map(|cell| cell.trim_matches('`').replace("\\|", "|"));
        let ran = in_folder(tempfile::tempdir().unwrap().path(), &["eval", &example], "");
        assert_eq!(ran.out.trim_end(), printed, "{example}\n{}", ran.err);
    }
}

/// The names in the first column of the table under a heading of the architecture page.
fn listed_under(heading: &str) -> Vec<String> {
    let page = read("docs/architecture.md");
    let section = page.split("\n#").find(|section| section.trim_start_matches(['#', ' ']).starts_with(heading));
    let rows = section.expect("the page has that heading").lines();
    rows.filter_map(|line| Some(line.strip_prefix("| `")?.split('`').next()?.to_owned())).collect()
}

fn folders_in(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).expect("the folder is there").flatten();
    entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().to_string_lossy().into()).collect()
}

#[test]
fn crates_depend_only_on_those_above_them_in_the_map() {
    let crates = listed_under("The crates");
    assert_eq!(folders_in(&Path::new(ROOT).join("crates")), BTreeSet::from_iter(crates.clone()));
    for (rank, name) in crates.iter().enumerate() {
        for dependency in dependencies_of(name) {
            assert!(!crates[rank..].contains(&dependency), "`{name}` depends on `{dependency}`");
        }
    }
    assert!(!dependencies_of("solvers").contains("language"));
}

#[test]
fn the_modules_of_the_language_import_only_from_those_above_them() {
    let modules = listed_under("The language");
    let source = Path::new(ROOT).join("crates/language/src");
    assert_eq!(folders_in(&source), BTreeSet::from_iter(modules.clone()));
    for (rank, module) in modules.iter().enumerate() {
        for path in rust_files(&source.join(module)) {
            for imported in imports(&read(&path)) {
                assert!(modules[..=rank].contains(&imported.to_owned()), "{} imports `{imported}`", path.display());
            }
        }
    }
}

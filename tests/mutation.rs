//! The library with tokens dropped, swapped and repeated: each such file ends in an answer or in a message for people.
//!
//! `HISSHO_MUTANTS=20000 cargo test mutation::` tries more.

use crate::support::{files_in, read, with_input};

fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::<String>::new();
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    for character in text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.chars().chain(['\n'])) {
        match tokens.last_mut() {
            Some(last) if character == ' ' || is_letter(character) && last.ends_with(is_letter) => last.push(character),
            _ => tokens.push(character.into()),
        }
    }
    tokens
}

fn mutant(mut tokens: Vec<String>, chance: &mut fastrand::Rng) -> String {
    for _ in 0..chance.usize(1..3) {
        let at = chance.usize(..tokens.len());
        // Tokens of one kind more often leave a file that runs, and so reach the later phases.
        let kind = |token: &String| token.chars().next().map(|it| (it.is_alphabetic(), it.is_numeric()));
        let alike: Vec<_> = (0..tokens.len()).filter(|&other| kind(&tokens[other]) == kind(&tokens[at])).collect();
        match chance.u8(..5) {
            0 => drop(tokens.remove(at)),
            1 => tokens.insert(at, tokens[at].clone()),
            2 => tokens.swap(at, at.saturating_sub(1)),
            _ => tokens.swap(at, alike[chance.usize(..alike.len())]),
        }
    }
    tokens.concat()
}

/// The names of the grammar's rules that are not also plain English, and the marks of Rust's types.
fn inner_names() -> Vec<String> {
    let grammar = read("grammar/hissho.pest");
    let rules = grammar.lines().filter_map(|line| Some(line.split_once(" =")?.0.trim()));
    let rules =
        rules.filter(|name| name.contains('_') || ["WHITESPACE", "nl", "infix", "prefix", "primary"].contains(name));
    rules.chain(["EOI", "Rule", "Some", "ExprKind", "BigInt", "i64", "usize"]).map(String::from).collect()
}

#[test]
fn no_mutant_panics_hangs_or_names_a_rule_of_the_grammar() {
    let originals: Vec<_> = files_in("examples", "game").into_iter().map(|path| tokens(&read(path))).collect();
    let forbidden = inner_names();
    let mut codes = [0; 4];
    assert!(forbidden.contains(&"close_paren".to_owned()));
    for seed in 0..std::env::var("HISSHO_MUTANTS").map_or(500, |count| count.parse().unwrap()) {
        let text = mutant(originals[seed % originals.len()].clone(), &mut fastrand::Rng::with_seed(seed as u64));
        let command = [&["run", "-"][..], &["run", "-"], &["check", "-"], &["repl"]][seed / originals.len() % 4];
        // A mutant may well loop for ever, and must then stop when it is told to.
        let ran =
            with_input(&[command, &["--timeout", "0.3", "--memory", "300M", "--seed", "1"]].concat(), text.clone());
        let mut words = ran.err.split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_sound = (0..4).contains(&ran.code)
            && !words.any(|word| word == "panicked" || forbidden.iter().any(|it| it == word));
        assert!(is_sound, "seed {seed}, exit {}\n{text}\n{}", ran.code, ran.err);
        codes[ran.code as usize] += 1;
    }
    assert!(codes[..3].iter().all(|&count| count > 0), "{codes:?}");
}

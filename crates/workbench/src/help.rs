//! `:help` and `:games`.

use hissho_base::text::{is_letter, plain};
use hissho_base::{Result, mistake};
use hissho_language::check::table::{CONSTANTS, TABLE};
use hissho_language::check::{Builtin, Definition, LIBRARY, declared_names, table};
use hissho_language::interp::Host;
use hissho_language::syntax::{CONTEXTUAL, RESERVED};
use hissho_presentation::render::{columns, wrapped};

use crate::commands::COMMANDS;
use crate::{Command, Workbench};

const OVERVIEW: &str = "\
Type anything in the language; it goes on over more lines while a bracket is open. `here` is the current position, \
and `_` the last value. Tab completes, and Ctrl-C stops a long query.";

const TOPICS: &str = "`:help game` and `:help fn` show how to write your own, and `:help builtins` lists the rest.";

/// The words that each one explains, and a whole example.
const CONSTRUCTS: [(&str, &str, &str); 4] = [
    (
        "game state move terminal stuck players assume symmetry known estimate show fallback extends wins loses score turn \
         previous require again gain split symbols cannot only",
        "A game has `state` fields, moves that change them, and `terminal` rules. A player who cannot move loses, \
         unless `stuck => draw` or the like says otherwise. Add `players X, O` where the sides differ; `turn` is then \
         the player to move. In a move's block, `require c` refuses the move, `again` keeps the turn, `gain e` scores, \
         and `split field = list` makes a sum. `estimate` orders moves, and `show` draws. `symmetry` and `known` \
         shorten the search once Hissho has proved them, or with `assume` on your word.",
        "game race(goal = 10) {\n  state n = 0\n  move add(k in 1..3) { n += k }\n  terminal n >= goal => previous wins\n}\n\
         losing(race, n = 0..9)",
    ),
    (
        "puzzle goal",
        "A puzzle is a game for one player, with `goal` in place of `terminal`.",
        "puzzle reach {\n  state n = 1\n  move double if n < 10 { n *= 2 }\n  move step if n < 10 { n += 1 }\n  \
         goal n == 10\n}\nshortest(reach)",
    ),
    (
        "fn inout memo return swap let var for in while if else break continue assert",
        "`let` names a constant and `var` a variable. Lists start at 1, and ranges hold both ends. A function can change \
         a parameter that is marked `inout`; one whose first parameter is such a list is a sort.",
        "fn exchange_sort(inout A) {\n  for i in 1..len(A) {\n    for j in i + 1..len(A) {\n      \
         if A[j] < A[i] { swap A[i], A[j] }\n    }\n  }\n}\ncost(exchange_sort, 4).mean",
    ),
    (
        "use",
        "`use name` takes a file of the library, and `use \"path.game\"` one of yours.",
        "use sorts\ncounterexample(heap_sort, 4)",
    ),
];

fn with_example(heading: &str, help: &str, example: &str) -> String {
    format!("{heading}\n\n{}\n\nFor example:\n\n  {}", wrapped(help, 0), example.trim_end().replace('\n', "\n  "))
}

pub fn help(bench: &mut Workbench, topic: &str) -> Result<()> {
    let topic = plain(topic);
    let name = topic.trim_start_matches(':').trim_end_matches("()");
    let is_command = topic.starts_with(':');
    if name.is_empty() {
        let rows: Vec<_> = COMMANDS.iter().map(|it| vec![format!("  {}", it.usage()), it.help.to_owned()]).collect();
        return bench.screen.say(&format!(
            "{}\n\n{}\n\n{}",
            wrapped(OVERVIEW, 0),
            columns("<<", &rows),
            wrapped(TOPICS, 0)
        ));
    }
    let command = Command::named(name).filter(|command| is_command || command.name == name);
    let command = command.map(|command| with_example(&command.usage(), command.help, command.example));
    let others = [own(bench, name), of_the_language(name), from_library(name)];
    let pages: Vec<_> = others.into_iter().flatten().filter(|_| !is_command).take(1).chain(command).collect();
    if pages.is_empty() {
        let library = LIBRARY.iter().flat_map(|(_, text)| declared_names(text)).map(|declared| declared.1);
        let names = TABLE.iter().map(|entry| entry.name()).chain(COMMANDS.iter().map(|it| it.name)).chain(library);
        let error = mistake!("there is no help on `{}`", hissho_presentation::render::clipped(name, 40));
        let hint =
            hissho_language::syntax::habits::of_word(name).unwrap_or("`:help builtins` lists the built-in functions");
        return Err(error.hint(hint).suggest(name, names));
    }
    bench.screen.say(&pages.join("\n\n"))
}

/// Of a built-in or a keyword.
pub fn of_the_language(name: &str) -> Option<String> {
    built_in(name).or_else(|| construct(name))
}

fn built_in(name: &str) -> Option<String> {
    if name == "builtins" {
        let section = |(section, entries): (table::Section, Vec<&table::Entry>)| {
            let names: Vec<_> = entries.iter().map(|entry| entry.name()).collect();
            wrapped(&format!("{:<12} {}", format!("{section:?}"), names.join(" ")), 13)
        };
        let sections = table::sections().into_iter().map(section);
        return Some(
            sections
                .chain([wrapped(&format!("Constants    {}", CONSTANTS.join(" ")), 13)])
                .collect::<Vec<_>>()
                .join("\n"),
        );
    } else if let Some(value) = table::constant(name) {
        return Some(wrapped(&format!("`{name}` is built in, and is {}.", value.described()), 0));
    }
    let entry = Builtin::named(name)?.entry();
    Some(with_example(entry.signature, entry.help, &format!("hissho> {}\n{}", entry.example.0, entry.example.1)))
}

fn construct(name: &str) -> Option<String> {
    let fitting = CONSTRUCTS.iter().find(|(words, ..)| words.split(' ').any(|word| word == name));
    let (words, help, example) =
        fitting.or((RESERVED.contains(&name) || CONTEXTUAL.contains(&name)).then_some(&CONSTRUCTS[2]))?;
    Some(with_example(words.split(' ').next()?, help, example))
}

fn own(bench: &Workbench, name: &str) -> Option<String> {
    match name {
        "here" | "_" => Some(wrapped(OVERVIEW, 0)),
        _ => bench.checker.source_of(name),
    }
}

/// The declaration with the comment above it.
fn from_library(name: &str) -> Option<String> {
    let declares = |text: &str| declared_names(text).any(|(keyword, it)| it == name && keyword != "let");
    let (file, text) = LIBRARY.iter().find(|(_, text)| declares(text))?;
    let lines: Vec<_> = text.lines().collect();
    let at = lines.iter().position(|line| line.starts_with(is_letter) && declares(line))?;
    let first = at - lines[..at].iter().rev().take_while(|line| line.starts_with('#')).count();
    let last = at + lines[at + 1..].iter().take_while(|line| line.starts_with([' ', '}'])).count();
    Some(format!("{}\n\n`hissho examples {file}` prints the whole file.", lines[first..=last].join("\n")))
}

pub fn games(bench: &mut Workbench, _: &str) -> Result<()> {
    let program = &bench.engine.world().program;
    let own = bench.checker.names().iter().filter(|(_, definition)| match definition {
        Definition::Game(_) => true,
        Definition::Function(id) => program.functions[*id].signature.parameters.first().is_some_and(|it| it.is_inout),
        Definition::Symbol(_) | Definition::Global(_) => false,
    });
    let library = |wanted: &str| -> Vec<&str> {
        let lines = LIBRARY.iter().flat_map(|(_, text)| text.lines()).filter(|line| wanted != "fn" || is_sort(line));
        lines.flat_map(declared_names).filter(|(keyword, _)| *keyword == wanted).map(|(_, name)| name).collect()
    };
    let groups = [
        ("Yours", own.map(|(name, _)| name.as_str()).collect()),
        ("Games", library("game")),
        ("Puzzles", library("puzzle")),
        ("Sorts", library("fn")),
    ];
    for (title, names) in groups.iter().filter(|(_, names)| !names.is_empty()) {
        bench.screen.say(&wrapped(&format!("{title:<8} {}", names.join(", ")), 9))?;
    }
    bench.screen.say("\n`:at NAME` moves to a game, and `:help NAME` shows its rules.")
}

/// Whether the line declares a function that needs nothing but an `inout` list.
fn is_sort(line: &str) -> bool {
    line.split_once("(inout ").is_some_and(|(_, rest)| {
        let mut others = rest.split(") ").next().unwrap_or_default().split(", ").skip(1);
        others.all(|parameter| parameter.contains('='))
    })
}

//! Keeps `docs/builtins.md` true to the table. `HISSHO_WRITE_REFERENCE=1 cargo test reference` writes it anew.

use std::fmt::Write;

use hissho_language::check::table::{CONSTANTS, Section, constant, sections};

const INTRODUCTION: &str = "\
# Built-in functions

This page is made from the table in `crates/language/src/check/entries.rs`, and every example on it runs as a test. To try one, give it
to `hissho eval`.

A collection is a list, a tuple, a set, cells, or the keys of a map. In a signature, `x?` may be left out and `...`
stands for more arguments. `x.f(y)` is another way to write `f(x, y)`.
";

fn introduction(section: Section) -> &'static str {
    match section {
        Section::Boards => {
            "`s` and `through` must be cells, not plain sets, since these functions need to know the board.\n\n"
        }
        Section::Queries => {
            "`p` is a position. What a query learns about a variant is kept for the next one.\n\n\
             `SWEEP` stands for fields, parameters or `turn`, by name. A collection of values sweeps the name, and gives a \
             list;\nseveral sweeps nest, the first outermost. Any other value just sets the name. `only` is a function \
             of the swept names\nthat says which points to keep.\n\n"
        }
        Section::Sorts => {
            "`f` is a function whose first parameter is an `inout` list. [Sorts](sorts.md) says what is counted.\n\n"
        }
        Section::Discovery => "[From a table to a theorem](discovery.md) says more.\n\n",
        Section::Files => {
            "See also [saving and loading](discovery.md), [proofs](proofs.md) and [databases](databases.md).\n\n"
        }
        Section::Graphs => {
            "A graph is a map from each node to a list of its neighbours. See [games on graphs](values.md#graphs).\n\n"
        }
        Section::Misere => "[Misère play](values.md#misère-play) says more.\n\n",
        Section::Forms => "`x` is a position, a form or a number. [Partizan games](partizan.md) says more.\n\n",
        _ => "",
    }
}

fn page() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    let cell = |text: &str| text.replace('|', "\\|");
    for (section, entries) in sections() {
        write!(
            page,
            "\n## {section:?}\n\n{}| function | result | example | prints |\n|---|---|---|---|\n",
            introduction(section)
        )?;
        for entry in entries {
            let (example, printed) = entry.example;
            writeln!(
                page,
                "| `{}` | {} | `{}` | `{}` |",
                entry.signature,
                cell(entry.help),
                cell(example),
                cell(printed)
            )?;
        }
    }
    page += "\n## Constants\n\n| name | value |\n|---|---|\n";
    for (name, value) in CONSTANTS.iter().filter_map(|name| Some((name, constant(name)?))) {
        match value.to_string() == *name {
            true => writeln!(page, "| `{name}` | {} |", value.kind().noun())?,
            false => writeln!(page, "| `{name}` | `{value}` |")?,
        }
    }
    Ok(page)
}

#[test]
fn the_reference_page_matches_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/builtins.md");
    let page = page().unwrap();
    if std::env::var_os("HISSHO_WRITE_REFERENCE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `HISSHO_WRITE_REFERENCE=1 cargo test reference`");
}

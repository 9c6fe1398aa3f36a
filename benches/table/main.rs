//! Prints the benchmark table as Markdown: Hissho beside hand-written Rust and beside Python.
//!
//! `cargo bench --bench table` runs every case, and with `-- WORD` those whose name contains the word.
//! A wrong answer or a failed run is an error.  Times are only reported, since they depend on what
//! else the machine is doing.

mod baselines;
mod cases;
mod child;
mod habits;
mod program;
mod report;
mod rounds;
mod sweeps;
mod work;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match arguments.as_slice() {
        [flag, name] if flag == program::BASELINE_FLAG => print_baseline(name),
        _ if arguments.iter().any(|word| word == "--bench") => print_table(&arguments),
        // `cargo test --all-targets` runs this too, unoptimised and without `--bench`.
        _ => Ok(()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn print_baseline(name: &str) -> Result<()> {
    let answer = baselines::run(name).ok_or_else(|| format!("no baseline is called `{name}`"))?;
    println!("{answer}");
    Ok(())
}

fn print_table(arguments: &[String]) -> Result<()> {
    let filters: Vec<&String> = arguments.iter().filter(|word| !word.starts_with('-')).collect();
    let (chosen, rest): (Vec<_>, Vec<_>) = cases::all()
        .into_iter()
        .chain(habits::all())
        .partition(|case| filters.is_empty() || filters.iter().any(|word| case.name.contains(*word)));
    if chosen.is_empty() {
        let names: Vec<String> = rest.into_iter().map(|case| case.name).collect();
        return Err(format!("no case matches; the cases are {}", names.join(", ")).into());
    }

    println!("{}", report::HEADER);
    let mut failures = Vec::new();
    for case in &chosen {
        match rounds::measure(case) {
            Ok((hissho, baseline)) => println!("{}", report::row(case, hissho, baseline)),
            Err(error) => failures.push(format!("{}: {error}", case.name)),
        }
    }
    println!("\n{}", report::LEGEND);
    if failures.is_empty() {
        return Ok(());
    }
    Err(format!("some cases failed\n{}", failures.join("\n")).into())
}

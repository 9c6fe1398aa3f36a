//! The rows of the table: what Hissho is set against.

use crate::program::Program;
use crate::sweeps;
use crate::work::{self, Work};

const TARGETS_ONE_BY_ONE: &str = "count(outcome(multiply(target)) == loss for target in 2..10_000)";

/// The size of the long sweeps. This and the other sizes are constants in the Rust baselines too.
const LONG: u64 = 100_000_000;

pub struct Case {
    pub name: String,
    pub work: String,
    pub count: Option<(u64, &'static str)>,
    pub hissho: Side,
    pub baseline: Side,
}

pub struct Side {
    pub program: Program,
    pub answer: Answer,
}

/// What a run must print.
pub enum Answer {
    Exactly(String),
    Containing(&'static str),
}

pub fn all() -> Vec<Case> {
    vec![
        against_rust(work::subtraction(LONG)),
        against_rust(work::multiply(LONG)),
        against_rust(work::wythoff(1000, 625_228_498)),
        against_rust(work::kayles(20_000)),
        against_rust(sweeps::wythoff_lost("wythoff_lost", 2_000)),
        against_rust(sweeps::at_most_half("half", 100_000)),
        against_rust(sweeps::squares()),
        against_rust(sweeps::unequal_heaps()),
        against_rust(sweeps::shared_bit()),
        against_trick("trick/wythoff", work::wythoff(1000, 625_228_498)),
        against_trick("trick/wythoff_lost", sweeps::wythoff_lost("wythoff_lost", 2_000)),
        against_trick("trick/wythoff_lost_large", sweeps::wythoff_lost("wythoff_lost_large", 20_000)),
        against_trick("trick/half", sweeps::at_most_half("half", 100_000)),
        against_trick("trick/half_large", sweeps::at_most_half("half_large", 10_000_000)),
        against_trick("trick/squares", sweeps::squares()),
        case("form", sweeps::fibonacci("upward", "2..3000"), query(&sweeps::fibonacci("downward", "reverse(2..3000)"))),
        against_python_loop(sweeps::targets("targets", "len(losing(multiply, target = 2..10_000))"), 10_000),
        case("form", sweeps::targets("comprehension", TARGETS_ONE_BY_ONE), python("targets", 10_000, 3_087)),
        case("form", sweeps::heaps_one_by_one(), python("subtraction", 5_000_000, work::subtraction(5_000_000).answer)),
        against_rust(work::connect_four()),
        against_rust(work::othello()),
        against_rust(work::digits()),
        against_rust(work::queens()),
        against_rust(work::othello_six()),
        database(work::database()),
        // At these sizes Python takes seconds, so Hissho's start is a small part of its share.
        against_python(work::subtraction, 5_000_000),
        against_python(work::multiply, 4_000_000),
        against_python(|last| work::wythoff(last, 17_003_984), 300),
        against_python(work::kayles, 8000),
        against_python_loop(work::quicksort(), 8),
        against_python_loop(work::variants(1000), 1000),
        case("rust", work::octal(), side(Program::Rust("octal"), &work::octal())),
        start(&["eval", "outcome(multiply)"], Answer::Exactly("win".into())),
        start(&["run", "examples/multiply.game"], Answer::Containing("{4..6, 56..111}")),
        scaling(work::subtraction),
        scaling(work::multiply),
        scaling(|last| sweeps::at_most_half("half", last / 10)),
        reading(100_000),
    ]
}

fn database(work: Work) -> Case {
    let hissho = side(Program::Fresh(work.expression.clone()), &work);
    Case { hissho, ..against_rust(work) }
}

fn against_rust(work: Work) -> Case {
    let baseline = side(Program::Rust(work.name), &work);
    case("rust", work, baseline)
}

fn against_trick(baseline: &'static str, work: Work) -> Case {
    let baseline = side(Program::Rust(baseline), &work);
    case("trick", work, baseline)
}

fn python(script: &'static str, size: u64, answer: u64) -> Side {
    Side { program: Program::Python { script, size }, answer: Answer::Exactly(answer.to_string()) }
}

fn against_python(work_at: fn(u64) -> Work, size: u64) -> Case {
    let work = work_at(size);
    let baseline = side(Program::Python { script: work.name, size }, &work);
    case("python", work, baseline)
}

/// Ten times the work should take about ten times as long.
fn scaling(work_at: fn(u64) -> Work) -> Case {
    let mut work = work_at(LONG);
    work.description += ", against a tenth of that";
    case("scaling", work, query(&work_at(LONG / 10)))
}

fn against_python_loop(work: Work, size: u64) -> Case {
    let baseline = side(Program::Python { script: work.name, size }, &work);
    case("python", work, baseline)
}

fn reading(count: u64) -> Case {
    let side = |count: u64| Side { program: Program::Reading(count), answer: Answer::Exactly(count.to_string()) };
    Case {
        name: "scaling/reading".to_owned(),
        work: "a file of 100,000 games, 17 MB, against a tenth of that".to_owned(),
        count: None,
        hissho: side(count),
        baseline: side(count / 10),
    }
}

fn start(arguments: &'static [&'static str], answer: Answer) -> Case {
    Case {
        name: format!("start/{}", arguments[0]),
        work: format!("`{}`, against `python3 -c pass`", arguments.join(" ")),
        count: None,
        hissho: Side { program: Program::Hissho(arguments), answer },
        baseline: Side { program: Program::IdlePython, answer: Answer::Exactly(String::new()) },
    }
}

fn case(group: &str, work: Work, baseline: Side) -> Case {
    Case {
        name: format!("{group}/{}", work.name),
        hissho: query(&work),
        work: work.description,
        count: Some(work.count),
        baseline,
    }
}

fn query(work: &Work) -> Side {
    side(Program::Query(work.expression.clone()), work)
}

fn side(program: Program, work: &Work) -> Side {
    Side { program, answer: Answer::Exactly(work.answer.to_string()) }
}

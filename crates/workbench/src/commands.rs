//! The REPL's commands: their names, their help, and what they do.

use std::sync::Arc;

use hissho_base::text::{is_letter, plain, plain_character};
use hissho_base::{Result, bail, mistake};
use hissho_engine::queries::sorts::trace_record;
use hissho_engine::queries::{report, trees, why};
use hissho_language::trace::{Sort, Trace};
use hissho_language::value::{Position, Value};
use hissho_presentation::render::TraceView;

use crate::{Workbench, help, positions};
use Action::{Quit, Talk, Work};

/// What the shell is to do after an entry.
pub enum Next {
    Prompt,
    /// From `here`.
    Play,
    Step(TraceView),
    Quit,
}

pub struct Command {
    pub name: &'static str,
    /// In square brackets if it may be left out.
    pub argument: &'static str,
    pub help: &'static str,
    /// Lines to type.
    pub example: &'static str,
    action: Action,
}

enum Action {
    Work(fn(&mut Workbench, &str) -> Result<()>),
    /// One that goes on with the user, as only the shell can.
    Talk(fn(&mut Workbench, &str) -> Result<Next>),
    Quit,
}

const fn command(
    name: &'static str,
    argument: &'static str,
    help: &'static str,
    example: &'static str,
    action: Action,
) -> Command {
    Command { name, argument, help, example, action }
}

pub const COMMANDS: [Command; 15] = [
    command("load", "FILE", "Runs a file, and moves to its last game.", ":load examples/nim.game", Work(load)),
    command("reload", "", "Runs that file again, after an edit.", ":load examples/nim.game\n:reload", Work(reload)),
    command("at", "EXPR", "Moves to a position.", ":at nim(heaps = [1, 2])", Work(at)),
    command("solve", "", "Says who wins here, and how that was found.", ":at nim\n:solve", Work(solve)),
    command("moves", "", "Lists the moves, with their results and remoteness.", ":at counting(5)\n:moves", Work(moves)),
    command(
        "go",
        "MOVE",
        "Makes a move, by its text, its arguments or its number.",
        ":at nim\n:go take(1, 2)",
        Work(go),
    ),
    command("back", "", "Takes the last move back.", ":at nim\n:go 1\n:back", Work(back)),
    command(
        "tree",
        "[DEPTH]",
        "Draws the tree; `:tree 3 prune` shows the cut-offs.",
        ":at counting(3)\n:tree",
        Work(tree),
    ),
    command("why", "", "Explains the outcome in words.", ":at nim(heaps = [1, 2])\n:why", Work(why)),
    command("play", "", "Plays from here against you.", ":at counting(5)\n:play\nhint\n1\n1\n", Talk(play_here)),
    command(
        "trace",
        "SORT LIST",
        "Draws every step of a sort, and its recursion tree.",
        ":trace lomuto [2, 1]",
        Work(trace),
    ),
    command("step", "SORT LIST", "The same, one step for each key press.", ":step lomuto [2, 1]\nn\nb\nq", Talk(step)),
    command("games", "", "Lists the games, puzzles and sorts at hand.", ":games", Work(help::games)),
    command("help", "[NAME]", "Explains a command, built-in or game, with an example.", ":help mex", Work(help::help)),
    command("quit", "", "Leaves. So does Ctrl-D.", ":quit", Quit),
];

impl Command {
    /// By its name, or by a start that no other has.
    pub fn named(word: &str) -> Option<&'static Command> {
        let word = if word == "exit" { "quit" } else { word };
        let mut fitting = COMMANDS.iter().filter(|command| command.name.starts_with(word));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn split(line: &str) -> Option<(String, &str)> {
        let rest = line.trim_start_matches(['\u{feff}']).trim().strip_prefix(|it| plain_character(it) == ':')?;
        let (word, argument) = rest.split_at(rest.find(|it| !is_letter(it)).unwrap_or(rest.len()));
        Some((plain(word), argument.trim()))
    }

    /// Whether the line is surely a command, even in the middle of an entry.
    pub fn starts(line: &str) -> bool {
        Command::split(line).is_some_and(|(word, _)| word == "q" || COMMANDS.iter().any(|command| command.name == word))
    }

    /// The command and its argument, unless the text is code.
    pub fn read(text: &str) -> Option<Result<(&'static Command, String)>> {
        let (word, argument) = Command::split(text)?;
        let unknown = || {
            let error = mistake!("there is no command `:{}`", hissho_presentation::render::clipped(&word, 40));
            match hissho_base::diagnostic::nearest(&word, COMMANDS.iter().map(|command| command.name)) {
                Some(name) => error.hint(format!("did you mean `:{name}`?")),
                None if let fitting @ [_, ..] =
                    &COMMANDS.iter().map(|it| it.name).filter(|it| it.starts_with(&word)).collect::<Vec<_>>()[..] =>
                {
                    error.hint(format!("write one of `:{}`", fitting.join("`, `:")))
                }
                None => error.hint("`:help` lists the commands"),
            }
        };
        Some(Command::named(&word).map(|command| (command, argument.to_owned())).ok_or_else(unknown))
    }

    pub fn usage(&self) -> String {
        format!(":{} {}", self.name, self.argument).trim_end().to_owned()
    }

    pub(crate) fn run(&self, argument: &str, bench: &mut Workbench) -> Result<Next> {
        let takes_code = ["load", "at", "trace", "step"].contains(&self.name);
        let argument = if takes_code { argument } else { argument.split('#').next().unwrap_or_default().trim() };
        if argument.is_empty() != self.argument.is_empty() && !self.argument.starts_with('[') {
            bail!("the command is written `{}`", self.usage(); hint: "`:help {}` shows an example", self.name);
        }
        match self.action {
            Work(work) => work(bench, argument).map(|()| Next::Prompt),
            Talk(talk) => talk(bench, argument),
            Quit => Ok(Next::Quit),
        }
    }
}

fn load(bench: &mut Workbench, written: &str) -> Result<()> {
    let path = bench.screen.locate(written)?;
    let input = bench.screen.read(&path).map_err(|error| {
        match hissho_language::check::library_file(path.to_string_lossy().trim_end_matches(".game")) {
            Ok(_) => error.hint("the library's games need no loading: `:games` lists them, and `:at` moves to one"),
            Err(_) => error,
        }
    })?;
    bench.load(&path, input)
}

fn reload(bench: &mut Workbench, _: &str) -> Result<()> {
    let Some(path) = bench.loaded.clone() else { bail!("no file has been loaded"; hint: "write `:load FILE`") };
    bench.load(&path, bench.screen.read(&path)?)
}

fn at(bench: &mut Workbench, expression: &str) -> Result<()> {
    let position = bench.evaluate(expression)?.as_position()?.clone();
    bench.move_to(position)
}

fn answer(bench: &mut Workbench, value: Value) -> Result<()> {
    bench.last_value = value;
    bench.screen.show(&bench.engine, &bench.last_value)
}

fn solve(bench: &mut Workbench, _: &str) -> Result<()> {
    answer(bench, report::report(&bench.engine, bench.here()?)?)
}

fn moves(bench: &mut Workbench, _: &str) -> Result<()> {
    bench.screen.say(&positions::rated_moves(&bench.engine, bench.here()?)?)
}

fn go(bench: &mut Workbench, typed: &str) -> Result<()> {
    let played = positions::read_move(&bench.engine, bench.here()?, typed)?;
    bench.trail.push(Position::clone(&played.to));
    bench.screen.say(&format!("after {}:", played.text()))?;
    bench.screen.show_here(&bench.engine, &played.to)
}

fn back(bench: &mut Workbench, _: &str) -> Result<()> {
    if bench.here().map(|_| bench.trail.len())? == 1 {
        bail!("there is no move to take back");
    }
    bench.trail.pop();
    bench.screen.show_here(&bench.engine, bench.here()?)
}

fn tree(bench: &mut Workbench, options: &str) -> Result<()> {
    let mut depth = usize::MAX;
    let mut is_pruned = false;
    for word in plain(options).split_whitespace() {
        match word.parse() {
            Ok(number) => depth = number,
            Err(_) if word == "prune" || word == "pruned" => is_pruned = true,
            Err(_) => bail!("`:tree` takes a depth, the word `prune`, or both"; hint: "write `:tree 2`"),
        }
    }
    let tree = match depth {
        usize::MAX => trees::glance_at_tree(&bench.engine, bench.here()?, is_pruned)?,
        _ => trees::tree(&bench.engine, bench.here()?, depth, is_pruned)?,
    };
    answer(bench, tree)
}

fn why(bench: &mut Workbench, _: &str) -> Result<()> {
    bench.screen.say(&why::why(&bench.engine, bench.here()?)?)
}

fn play_here(bench: &mut Workbench, _: &str) -> Result<Next> {
    bench.here().map(|_| Next::Play)
}

/// Reads `SORT LIST` or `SORT(LIST)`, where more arguments may follow after commas, and bare numbers make a list too.
fn run_sort(bench: &mut Workbench, written: &str) -> Result<Arc<Trace>> {
    let (name, rest) = written.split_at(
        written.find(|it: char| it.is_whitespace() || "[,(".contains(plain_character(it))).unwrap_or(written.len()),
    );
    let rest = rest
        .strip_prefix('(')
        .and_then(|call| call.strip_suffix(')'))
        .unwrap_or(rest)
        .trim()
        .trim_start_matches(',')
        .trim();
    if name.is_empty() || rest.is_empty() {
        bail!("give a sort and a list"; hint: "write `:trace quicksort [3, 1, 2]`");
    }
    let spelled = plain(rest);
    let numbers: Vec<_> = spelled.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_bare = numbers.iter().all(|word| word.parse::<i64>().is_ok());
    let rest = if is_bare { format!("[{}]", numbers.join(", ")) } else { rest.to_owned() };
    let sort = &bench.evaluate(name)?;
    let values = bench.evaluate(&format!("(0, {rest}\n)"))?.to_vec()?;
    let [_, list, more @ ..] = &values[..] else { bail!("give a sort and a list") };
    let more = more.iter().map(|value| (None, value.clone())).collect();
    Ok(Sort::new(&bench.engine, sort, more)?.trace(list)?.into())
}

fn trace(bench: &mut Workbench, written: &str) -> Result<()> {
    let trace = run_sort(bench, written)?;
    answer(bench, trace_record(TraceView { trace, most: usize::MAX }))
}

fn step(bench: &mut Workbench, written: &str) -> Result<Next> {
    Ok(Next::Step(TraceView::new(run_sort(bench, written)?)))
}

//! Plays a position against the user.

use hissho_base::text::{counted, plain};
use hissho_base::{Result, Severity, Sources, bail};
use hissho_engine::Engine;
use hissho_engine::queries::advice;
use hissho_engine::queries::advice::Grounds;
use hissho_engine::queries::why::mover;
use hissho_language::interp::Move;
use hissho_language::value::{Position, Value};
use hissho_presentation::render::wrapped;
use hissho_workbench::{Command, Vocabulary, positions};

use super::keyboard::{Keyboard, Typed};
use crate::system::terminal;
use crate::system::terminal::write_text;
use crate::system::watchdog::Task;

const WORDS: [&str; 6] = ["hint", "undo", "moves", "switch", "help", "quit"];
const HELP: &str = "Type a move or its number. `hint` suggests one, `moves` rates them all, `undo` takes yours back, \
                    `switch` lets Hissho take your side, and `quit` stops.";
const MOST_LISTED: usize = 100;

#[derive(Clone)]
struct Turn {
    position: Position,
    is_users: bool,
    /// The user's points less Hissho's.
    lead: i64,
}

struct Match<'a> {
    engine: &'a Engine,
    now: Turn,
    /// Where the user was before each of their moves.
    undone_to: Vec<Turn>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Playing,
    /// Play has ended, but the user may want a move back.
    Beaten,
    Done,
}

/// Gives [`Severity::Interrupted`] if the user left by Ctrl-C.
pub fn play(engine: &Engine, start: &Position, keyboard: &mut Keyboard, sources: &Sources) -> Result<Severity> {
    let now = Turn { position: start.clone(), is_users: true, lead: 0 };
    let mut game = Match { engine, now, undone_to: Vec::new(), stage: Stage::Playing };
    let side = mover(start).map(|player| format!(", as {player}")).unwrap_or_default();
    write_text(&wrapped(&format!("Playing {}. You move first{side}.\n{HELP}", Value::from(start.clone()).brief()), 0))?;
    let task = Task::begin();
    game.advance()?;
    drop(task);
    while game.stage != Stage::Done {
        keyboard.offer(|| Vocabulary::of_play(engine, &game.now.position, &WORDS));
        let prompt = if game.stage == Stage::Playing { "your move> " } else { "`undo`, or Enter to stop> " };
        let line = match keyboard.line(prompt) {
            Typed::Line(line) => line,
            Typed::Interrupt => return Ok(Severity::Interrupted),
            Typed::End => break,
        };
        let _task = Task::begin();
        let before = (game.now.clone(), game.undone_to.clone());
        match game.obey(&line) {
            Ok(true) => {}
            Ok(false) => {
                keyboard.put_back(line);
                break;
            }
            Err(error) => {
                let was_made = game.undone_to.len() > before.1.len();
                terminal::report(&if was_made { error.note("your move is taken back") } else { error }, sources);
                (game.now, game.undone_to) = before;
            }
        }
    }
    Ok(Severity::Note)
}

impl Match<'_> {
    /// Says whether the line was meant for the game, and not for the REPL around it.
    fn obey(&mut self, line: &str) -> Result<bool> {
        let chosen = positions::read_move(self.engine, &self.now.position, line);
        match (plain(line).trim().trim_start_matches(':'), chosen) {
            ("undo" | "back", Err(_)) => {
                let Some(earlier) = self.undone_to.pop() else { bail!("you have made no move to take back") };
                self.now = earlier;
                self.stage = Stage::Playing;
                self.advance()?;
            }
            ("" | "quit" | "q", _) if self.stage == Stage::Beaten && !Command::starts(line) => self.stage = Stage::Done,
            _ if self.stage == Stage::Beaten => return Ok(false),
            ("", _) => {}
            (_, Ok(played)) => {
                write_text(&format!("You play {}.", played.text()))?;
                self.undone_to.push(self.now.clone());
                self.make(&played);
                self.advance()?;
            }
            ("hint", _) => self.hint()?,
            ("moves", _) => write_text(&positions::rated_moves(self.engine, &self.now.position)?)?,

            ("switch", _) => {
                self.undone_to.push(self.now.clone());
                self.now.is_users = false;
                self.now.lead = -self.now.lead;
                self.advance()?;
            }
            ("help" | "?", _) => write_text(&wrapped(HELP, 0))?,
            _ if Command::starts(line) => return Ok(false),
            ("quit" | "q" | "exit" | "resign", _) => self.stage = Stage::Done,
            (_, Err(error)) => return Err(error),
        }
        Ok(true)
    }

    fn make(&mut self, played: &Move) {
        let Turn { is_users, lead, .. } = self.now;
        let lead = lead.saturating_add(if is_users { played.gain } else { -played.gain });
        self.now = Turn { position: Position::clone(&played.to), is_users: is_users == played.again, lead };
    }

    /// Makes Hissho's moves, and shows where they leave the user.
    fn advance(&mut self) -> Result<()> {
        // With `again`, one side could keep the turn for ever.
        let mut seen = std::collections::HashSet::new();
        while !self.now.is_users
            && let Some((played, grounds)) = advice::choose(self.engine, &self.now.position, -self.now.lead)?
        {
            if !seen.insert(self.now.position.clone()) {
                self.stage = Stage::Done;
                return write_text("Play goes round in a circle, so nobody wins.");
            }
            let doubt = match grounds {
                Grounds::Solved(_) => String::new(),
                Grounds::Guessed(plays) => format!(" ({})", guessed(plays)),
            };
            write_text(&format!("Hissho plays {}{doubt}.", played.text()))?;
            self.make(&played);
        }
        write_text(&format!("\n{}", positions::describe(self.engine, &self.now.position)?))?;
        match self.engine.ending(&self.now.position)? {
            Some(value) => self.finish(value),
            None => self.list_moves(),
        }
    }

    fn list_moves(&self) -> Result<()> {
        if self.engine.features(&self.now.position).scores.is_some() && self.now.lead != 0 {
            write_text(&format!(
                "You are {} by {}.",
                if self.now.lead > 0 { "ahead" } else { "behind" },
                self.now.lead.abs()
            ))?;
        }
        let moves = self.engine.moves(&self.now.position)?;
        let is_numbered = positions::are_numbered(&moves);
        let label = |number| if is_numbered { format!("[{number}] ") } else { String::new() };
        let listed = moves.iter().take(MOST_LISTED).zip(1..).map(|(played, number)| label(number) + &played.text());
        let more = (moves.len() > MOST_LISTED).then(|| format!("and {} more", moves.len() - MOST_LISTED));
        write_text(&hissho_presentation::render::flowed(&listed.chain(more).collect::<Vec<_>>()))
    }

    /// `value` is for the player to move.
    fn finish(&mut self, value: i64) -> Result<()> {
        let features = self.engine.features(&self.now.position);
        let total = self.now.lead.saturating_add(if self.now.is_users { value } else { -value });
        let margin = features.scores.map(|_| format!(" by {}", total.abs())).unwrap_or_default();
        self.stage = if total < 0 && !self.undone_to.is_empty() { Stage::Beaten } else { Stage::Done };
        match total.signum() {
            _ if features.is_puzzle => Ok(()),
            1 => write_text(&format!("You win{margin}!")),
            0 => write_text("It is a draw."),
            _ => write_text(&format!("Hissho wins{margin}.")),
        }
    }

    fn hint(&self) -> Result<()> {
        let Some((played, grounds)) = advice::choose(self.engine, &self.now.position, self.now.lead)? else {
            return Ok(());
        };
        let text = played.text();
        let features = self.engine.features(&self.now.position);
        write_text(&match grounds {
            Grounds::Guessed(plays) => format!("Hint: {text} looks best ({}).", guessed(plays)),
            Grounds::Solved(value) if features.scores.is_some() => {
                format!("Hint: {text} is worth {} from here on.", self.engine.value_text(&self.now.position, value))
            }
            Grounds::Solved(1) if features.is_puzzle => format!("Hint: {text} leads to a goal."),
            Grounds::Solved(_) if features.is_puzzle => {
                "Hint: no goal can be reached from here; try `undo`.".to_owned()
            }
            Grounds::Solved(1) => format!("Hint: {text} wins."),
            Grounds::Solved(0) => format!("Hint: {text} holds the draw."),
            Grounds::Solved(_) => format!("Hint: every move loses against best play; try {text}."),
        })
    }
}

fn guessed(plays: u64) -> String {
    format!("not solved; a guess from {}", counted(plays, "random play"))
}

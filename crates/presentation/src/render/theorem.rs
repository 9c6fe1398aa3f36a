//! What `theorem` has found, as sentences.

use std::fmt;

use hissho_automata::games::Solution;
use hissho_language::symbolic::Statement;
use hissho_language::value::{Value, View};

use super::wrapped;

pub struct Theorem {
    pub statement: Statement,
    /// What is claimed, if anything is.
    pub sentence: Option<String>,
    pub finding: Finding,
}

pub enum Finding {
    Proved {
        solution: Solution,
        /// The numbers that make up a position.
        width: usize,
        /// For the swept names.
        automaton: Value,
        latex: String,
    },
    /// With the point, as text.
    Refuted(String),
    Undecided(String),
}

impl fmt::Display for Theorem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sentence = self.sentence.as_deref().unwrap_or("which positions are lost");
        let (verdict, grounds) = match &self.finding {
            Finding::Proved { automaton, .. } if self.statement.claim.is_none() => {
                ("theorem", format!("That is {automaton}, learned from a table and then proved."))
            }
            Finding::Proved { automaton, .. } => ("theorem", format!("It is proved by {automaton}.")),
            Finding::Refuted(point) => ("false", format!("It fails at {point}.")),
            Finding::Undecided(why) => ("undecided", format!("Why: {why}.")),
        };
        let lines = [wrapped(&format!("{verdict}: {sentence}"), 2), wrapped(&format!("  {grounds}"), 2)];
        f.write_str(&lines.join("\n"))
    }
}

impl View for Theorem {}

//! Words for an answer that says little by itself, where its query stands alone in a script.

use hissho_base::{Diagnostic, Severity};
use hissho_language::check::Query;
use hissho_language::value::Value;

use crate::Engine;

impl Engine {
    /// Keeps what the latest query would say of its answer.
    pub(crate) fn set_remark(&self, query: Query, remark: Diagnostic) {
        self.remark.set(Some((query, remark)));
    }

    pub(crate) fn remark_on(&self, query: Query, answer: &Value) {
        let kept = self.remark.take().filter(|remark| remark.0 == query).map(|remark| remark.1);
        let usual = || meaning(query, answer).map(|words| Diagnostic::new(Severity::Note, words));
        if let Some(remark) = kept.or_else(usual) {
            self.console.note(&remark);
        }
    }
}

fn meaning(query: Query, answer: &Value) -> Option<&'static str> {
    Some(match (query, answer) {
        (Query::Refute, Value::None) => "the claim holds at every point of the sweep",
        (Query::Period, Value::None) => "these values have no period; a longer run of them may show one",
        (Query::Shortest | Query::Value | Query::BestLine, Value::None) => "the puzzle has no solution",
        (Query::Remoteness, Value::None) => "there is no remoteness: it is a draw, or a puzzle with no solution",
        (Query::Guess | Query::GuessGrundy, _) if answer.to_size() == Some(0) => {
            "no short conjecture fits these values"
        }
        _ => return None,
    })
}

//! A sort's recursion tree, and the cost of each of its levels.

use std::fmt;
use std::sync::Arc;

use hissho_base::limits;
use hissho_base::text::{counted, grouped};
use hissho_language::trace::{Call, Level, Trace};
use hissho_language::value::{Record, Value, View};

use super::layout::{Outline, WIDTH, clipped, columns, depth_that_fits, right, widest, wrapped};

const DEEPEST: usize = 14;
const LEVELS_AT_EACH_END: usize = 16;
const LONGEST_BAR: u64 = 40;

pub struct RecursionView(pub Arc<Trace>);

impl RecursionView {
    /// The calls that fit, each with the number that are folded under it.
    fn shown(&self) -> Vec<(&Call, u64)> {
        self.first_levels(limits::TREE_LINES, DEEPEST)
    }

    pub fn first_levels(&self, most: usize, deepest: usize) -> Vec<(&Call, u64)> {
        let tree = &self.0.recursion;
        let depth = depth_that_fits(tree.levels.iter().map(|level| level.calls), most).min(deepest);
        let calls = tree.calls.iter().filter(|call| call.depth <= depth).take(most);
        calls.map(|call| (call, if call.depth == depth { call.below } else { 0 })).collect()
    }

    fn calls(&self, total: u64) -> String {
        let shown = self.shown();
        let outline = Outline(shown.iter().map(|(call, _)| call.depth).collect());
        let width = widest(shown.iter().flat_map(|(call, _)| call.items.iter().flatten().map(Value::brief)));
        let item = |item: &Option<Value>| right(&item.as_ref().map(Value::brief).unwrap_or_default(), width);
        let row = |(at, (call, folded)): (usize, &(&Call, u64))| {
            let folded = if *folded > 0 { format!(" (+{})", grouped(*folded)) } else { String::new() };
            let items = call.items.iter().map(item).collect::<Vec<_>>().join(" ");
            vec![outline.stem(at) + &clipped(&call.text, WIDTH / 2) + &folded, grouped(call.comparisons), items]
        };
        let head = ["call", "comparisons", "items"].map(String::from).to_vec();
        let rows: Vec<_> = [head].into_iter().chain(shown.iter().enumerate().map(row)).collect();
        let with_items = Some(columns("<><", &rows)).filter(|table| width > 0 && widest(table.lines()) <= WIDTH);
        let table = with_items.unwrap_or_else(|| columns("<>", &rows));
        match total - shown.len() as u64 {
            0 => table,
            folded => format!("{table}\n{} folded; a shorter list shows them all.", counted(folded, "call")),
        }
    }

    fn levels(&self) -> String {
        let levels = &self.0.recursion.levels;
        let most = levels.iter().map(|level| level.comparisons).max().unwrap_or(0).max(LONGEST_BAR);
        let row = |(level, number): (&Level, u64)| {
            let bar = "█".repeat((level.comparisons * LONGEST_BAR).div_ceil(most) as usize);
            vec![grouped(number), grouped(level.calls), grouped(level.comparisons), bar]
        };
        let mut rows = vec![["level", "calls", "comparisons"].map(String::from).to_vec()];
        let left_out = levels.len().saturating_sub(2 * LEVELS_AT_EACH_END);
        let numbered = || levels.iter().zip(1..);
        if left_out > LEVELS_AT_EACH_END {
            rows.extend(numbered().take(LEVELS_AT_EACH_END).map(row));
            rows.push(vec!["…".to_owned()]);
            rows.extend(numbered().skip(LEVELS_AT_EACH_END + left_out).map(row));
        } else {
            rows.extend(numbered().map(row));
        }
        columns(">>><", &rows)
    }
}

impl fmt::Display for RecursionView {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let calls = self.0.recursion.levels.iter().map(|level| level.calls).sum();
        let total = counted(calls, "call");
        let comparisons = counted(self.0.counts.comparisons, "comparison");
        let heading = wrapped(&format!("Recursion tree of {}: {total}, {comparisons}", self.0.name), 2);
        write!(f, "{heading}\n\n{}\n\n{}", self.calls(calls), self.levels())
    }
}

impl View for RecursionView {
    fn details(&self) -> Vec<(&'static str, Value)> {
        let record = |(call, folded): (&Call, u64)| {
            let fields = vec![
                ("depth", call.depth.into()),
                ("call", call.text.clone().into()),
                ("comparisons", call.comparisons.into()),
                ("folded", folded.into()),
            ];
            Record { kind: "call", fields, view: None }
        };
        vec![("shown", Value::list(self.shown().into_iter().map(record)))]
    }
}

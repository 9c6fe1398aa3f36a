//! HTML pages that need no other file: a tree that folds, and a trace that steps.

use crate::figures::Diagram;
use crate::figures::escape::markup;
use crate::render::TraceView;

/// Levels that are open at first.
const OPEN_LEVELS: usize = 2;
const MOST_BARS: usize = 200;

fn page(heading: &str, body: &str) -> String {
    let (title, legend) = heading.split_once('\n').unwrap_or((heading, ""));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n<h1>{title}</h1>\n<p>{}</p>\n{body}<script>\n{}</script>\n</html>\n",
        include_str!("page.css"),
        markup(legend),
        include_str!("page.js"),
        title = markup(title),
    )
}

pub fn folding(diagram: &Diagram) -> String {
    let mut body =
        "<nav><button id=\"unfold\">Unfold all</button> <button id=\"fold\">Fold all</button></nav>\n".to_owned();
    for (at, node) in diagram.nodes.iter().enumerate() {
        let classes = [(node.is_round, " round"), (node.is_bold, " best"), (node.is_cut, " cut")];
        let classes: String = classes.iter().filter(|class| class.0).map(|class| class.1).collect();
        let text = markup(&node.lines.join(if node.lines.len() > 4 { "\n" } else { "   " }));
        let card = format!("<span class=\"node{classes}\">{text}</span>");
        let next_depth = diagram.nodes.get(at + 1).map_or(0, |it| it.depth);
        body += &match next_depth > node.depth {
            true => {
                format!("<details{}><summary>{card}</summary>\n", if node.depth < OPEN_LEVELS { " open" } else { "" })
            }
            false => format!("<div class=\"leaf\">{card}</div>{}\n", "</details>".repeat(node.depth - next_depth)),
        };
    }
    page(&diagram.caption(), &body)
}

pub fn stepping(view: &TraceView) -> String {
    let trace = &view.trace;
    let steps = view.trace.steps.len();
    let mut body = format!(
        "<nav><button id=\"back\">Back</button> <button id=\"next\">Next</button> \
         <input id=\"step\" type=\"range\" max=\"{steps}\" value=\"0\" aria-label=\"step\"></nav>\n<div id=\"bars\"></div>\n"
    );
    let mut sorted: Vec<_> = trace.input.items().into_iter().flatten().take(MOST_BARS + 1).collect();
    sorted.sort();
    for at in 0..=steps {
        let (list, involved) = trace.steps.get(at).map_or((&trace.items, &[][..]), |step| (&step.list, &step.involved));
        // A bar is as high as its item's rank, and negative where the item takes part.
        let bars =
            list.items().into_iter().flatten().zip(1..).take(if sorted.len() > MOST_BARS { 0 } else { MOST_BARS });
        let bars = bars.map(|(item, index)| {
            (sorted.partition_point(|it| *it < item) as i64 + 1) * if involved.contains(&index) { -1 } else { 1 }
        });
        body += &format!(
            "<pre class=\"step\" data-bars=\"{:?}\">{}</pre>\n",
            bars.collect::<Vec<_>>(),
            markup(&view.slide(at))
        );
    }
    page(&format!("{}\nThe arrow keys step too.", view.heading().replace('\n', " ")), &body)
}

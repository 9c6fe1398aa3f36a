//! Grundy values of a game on one heap that may break in two, whether or not its moves are alike at every size.

use hissho_base::watch;
use hissho_theory::sparse::Heaps;

use crate::rules::{At, Attempt, OUT_OF_ORDER, Plan, Setback, Shape, Sum, X};

pub fn name(shape: &Shape) -> &'static str {
    if let Shape::Break(..) = shape { "the sparse-space method" } else { "plain moves" }
}

pub fn fill(plan: &Plan) -> Attempt<Vec<u32>> {
    let frame = &plan.frame;
    if frame.rows() > 1 || !plan.plain.is_empty() {
        return Err("only a game on one heap, whose moves all have a shape, breaks by the sparse-space method".into());
    }
    let row = At::new(plan.host, &[]);
    let endings = plan.endings_in_row(&row)?;
    let shifts = plan.shifts()?;
    let spans = shifts.iter().map(|it| plan.span_of(it, &row, &endings)).collect::<Attempt<Vec<_>>>()?;
    let mut heaps = Heaps::new(&[], frame.entries())?;
    for x in 0..frame.sides[X] {
        watch::count_position()?;
        if !endings[0].all.contains(x) {
            let legal = shifts.iter().zip(&spans).filter(|(_, span)| span.contains(&x));
            legal.for_each(|((_, distance), _)| heaps.note_option([(x - distance) as usize]));
            plan.shapes().try_for_each(|shape| note_options(plan, shape, &row.with(X, x), &mut heaps))?;
        }
        if !heaps.push_mex() {
            return Err("its values outgrow 15 bits".into());
        }
    }
    Ok(heaps.values().iter().copied().map(u32::from).collect())
}

/// The heap that has these coordinates, if it comes before that of `at`.
fn earlier(coordinates: Vec<i64>, at: &At) -> Attempt<usize> {
    if coordinates[X] < 0 || coordinates[1..].iter().any(|&it| it != 0) {
        return Err(Setback::Outside(coordinates));
    }
    if coordinates[X] < at.numbers[X] { Ok(coordinates[X] as usize) } else { Err(OUT_OF_ORDER.into()) }
}

fn note_options(plan: &Plan, shape: &Shape, at: &At, heaps: &mut Heaps) -> Attempt<()> {
    let segment = match shape {
        Shape::Parts(guard, parts) if guard.holds(at)? => {
            let heap = |part: &Vec<Sum>| earlier(part.iter().map(|it| it.word_at(at)).collect::<Attempt<_>>()?, at);
            heaps.note_option(parts.iter().map(heap).collect::<Attempt<Vec<_>>>()?);
            return Ok(());
        }
        Shape::Segment(segment) | Shape::Break(segment, _) if !shape.is_shift() && segment.guard.holds(at)? => segment,
        _ => return Ok(()),
    };
    let Some([lowest, highest]) = segment.children(&plan.frame, at, at.numbers[X])? else { return Ok(()) };
    if let Shape::Break(_, total) = shape {
        let total = total.word_at(at)?;
        for piece in [lowest, highest] {
            let mut other = vec![0; plan.frame.sides.len()];
            other[X] = total.saturating_sub(piece);
            earlier(other, at)?;
        }
        heaps.note_breaks(lowest as usize..=highest as usize, total as usize);
    } else {
        (lowest..=highest)
            .step_by(segment.stride.max(1) as usize)
            .for_each(|child| heaps.note_option([child as usize]));
    }
    Ok(())
}

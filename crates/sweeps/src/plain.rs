//! Fills an array by trying every move, in machine code.

use std::cmp::Ordering;
use std::sync::Arc;

use hissho_base::memory::{self, Zeroed};
use hissho_base::{Result, activity, watch};
use hissho_compiler::{BATCH, Kernel, Table, Task};
use hissho_rules::lattice::{Axis, BAND, Filled, Frame, Measure, Region};

use crate::array::{Array, Entries};
use crate::{Filling, Request, regions};

const METHOD: &str = "trying every move";

/// The most entries, and whether it is worth filling those where play leaves them.
#[derive(Clone, Copy)]
pub enum Budget {
    AsFarAs(usize),
    AllOrNothing(usize),
}

enum Pass {
    TooLarge,
    Done {
        is_cramped: bool,
    },
    Outgrown(Region),
    /// Some entry can have no bit.
    NeedsCodes,
}

pub fn fill(request: &Request, mut region: Region, granted: Budget) -> Result<Filling> {
    let (Budget::AsFarAs(budget) | Budget::AllOrNothing(budget)) = granted;
    let covers = |(ready, needed): (&Axis, &Axis)| {
        (ready.field, ready.fills_down) == (needed.field, needed.fills_down)
            && ready.low <= needed.low
            && needed.high <= ready.high
    };
    let serves = |ready: &Region| ready.entries() <= budget && ready.axes.iter().zip(&region.axes).all(covers);
    if let Some(ready) = request.family.and_then(|family| family.ready_region()).filter(serves) {
        region = ready;
    }
    let measure = request.measure;
    let mut margins = vec![0; region.axes.len()];
    let mut may_have_bits = measure != Measure::Grundy;
    loop {
        let frame = Frame::new(&region, measure);
        let has_bits = may_have_bits && region.entries() >= request.large && frame.entries() / 8 <= region.entries();
        let room = memory::available() / 4 * 3;
        let most = if may_have_bits { room.saturating_mul(8) } else { room / measure.bytes() };
        let budget = budget.min(most);
        if region.entries() > budget || has_bits && frame.entries() > most || !has_bits && region.entries() > room {
            return Ok(Filling::Cramped(None));
        }
        let mut entries = match has_bits {
            true => Entries::Lost(frame.clone(), vec![0; frame.entries() / 64].into()),
            false => Entries::Codes(region.clone(), Zeroed::new(measure.bytes() * region.entries())),
        };
        let task = Task { region: region.clone(), measure, has_bits, is_wavefront: false };
        let pass = if fills_on_threads(request, &task, &mut entries)? {
            Pass::Done { is_cramped: false }
        } else {
            let Some(kernel) = Kernel::new(request.host, request.part, request.family, task)? else {
                return Ok(Filling::Unsuited);
            };
            let mut grown = |child: &[i64]| {
                let larger = regions::grown(&region, child, &mut margins);
                // Members of a family share a kernel only where they have the same region.
                let rounded = request.family.map(|_| regions::rounded(&larger));
                rounded.into_iter().chain([larger]).find(|it| it.entries() <= budget)
            };
            fill_in_order(kernel, &frame, &mut entries, &mut grown, granted)?
        };
        let array = || Array { measure, entries, method: METHOD.to_owned() };
        match pass {
            Pass::Done { is_cramped: false } => return Ok(Filling::Whole(array())),
            Pass::Done { is_cramped: true } => return Ok(Filling::Cramped(Some(array()))),
            Pass::TooLarge => return Ok(Filling::Cramped(None)),
            Pass::Outgrown(larger) => region = larger,
            Pass::NeedsCodes => may_have_bits = false,
        }
    }
}

fn table_of(entries: &mut Entries) -> Table<'_> {
    match entries {
        Entries::Codes(_, codes) => Table::Codes(codes),
        Entries::Lost(_, bits) => Table::Bits(Arc::make_mut(bits).as_mut_slice()),
        _ => unreachable!("machine code fills no other kind"),
    }
}

/// What a failed attempt has written is right, as far as it goes.
fn fills_on_threads(request: &Request, task: &Task, entries: &mut Entries) -> Result<bool> {
    let frame = Frame::new(&task.region, task.measure);
    if request.threads < 2 || task.region.entries() < request.large || frame.rows() <= BAND as i64 {
        return Ok(false);
    }
    let along = task.region.axes[task.region.axes.len() - 1];
    let further = if along.fills_down { Ordering::Less } else { Ordering::Greater };
    if regions::sampled_changes(request).iter().any(|change| change[along.field] == further) {
        return Ok(false);
    }
    let kernel = Kernel::new(request.host, request.part, None, Task { is_wavefront: true, ..task.clone() })?;
    let is_filled = kernel.is_some_and(|kernel| kernel.fill_as_wavefront(&mut table_of(entries), request.threads));
    if is_filled {
        activity::note_choice(|| "threads follow each other across the rows".to_owned());
    }
    watch::check().map(|()| is_filled)
}

fn fill_in_order(
    mut kernel: Kernel,
    frame: &Frame,
    entries: &mut Entries,
    grown: &mut dyn FnMut(&[i64]) -> Option<Region>,
    budget: Budget,
) -> Result<Pass> {
    let mut table = table_of(entries);
    let along = frame.region.axes[frame.sides.len() - 1].field;
    let mut is_cramped = false;
    for row in 0..frame.rows() {
        let mut coordinates = frame.coordinates_of_row(row);
        while coordinates[0] < frame.sides[0] {
            watch::check()?;
            let mut point = frame.point(&coordinates);
            let from = point[along];
            let count = BATCH.min(frame.sides[0] - coordinates[0]);
            let filled = kernel.fill(&mut table, &mut point, count);
            match &filled {
                Filled::TooSlow if matches!(table, Table::Codes(_)) => return Ok(Pass::Done { is_cramped: false }),
                Filled::Outside(child) if !is_cramped => match (grown(child), budget) {
                    (Some(larger), _) => return Ok(Pass::Outgrown(larger)),
                    (None, Budget::AllOrNothing(_)) => return Ok(Pass::TooLarge),
                    (None, Budget::AsFarAs(_)) => is_cramped = true,
                },
                _ => {}
            }
            let done = match (filled, &table) {
                (Filled::All, _) => count,
                (_, Table::Bits(_)) => return Ok(Pass::NeedsCodes),
                _ => from.abs_diff(point[along]) as i64 + 1,
            };
            watch::add_positions(done as u64 * frame.region.turns as u64);
            coordinates[0] += done;
        }
    }
    Ok(Pass::Done { is_cramped })
}

//! Says where the time goes: in full for `--profile`, and otherwise in one note where a line is far slower than it could be.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hissho_base::activity::{Activity, Runner};
use hissho_base::{Diagnostic, Severity, Sources, Span, text, watch};

use super::terminal;
use crate::Session;

const FINE_TICK: Duration = Duration::from_millis(1);
const COARSE_TICK: Duration = Duration::from_millis(50);
/// The samples that the note rests on: those of the last three seconds.
const WINDOW: u32 = 60;
/// A line with a smaller share of a profile is not listed.
const LEAST_SHARE: f64 = 0.005;
const SHOWN_CHARACTERS: usize = 56;

/// How often each line was seen with each runner, and a stretch of it.
type Samples = BTreeMap<(Runner, Option<Line>), (u32, Option<Span>)>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    file: String,
    number: usize,
    text: String,
}

struct Sampling {
    /// Of the script that is running.
    sources: Option<Sources>,
    fresh: BTreeMap<Activity, u32>,
    samples: Samples,
}

static SAMPLING: Mutex<Sampling> =
    Mutex::new(Sampling { sources: None, fresh: BTreeMap::new(), samples: BTreeMap::new() });

fn sampling() -> MutexGuard<'static, Sampling> {
    SAMPLING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sampling {
    fn take(&mut self, session: &Session) {
        *self.fresh.entry(session.state().monitor.activity()).or_default() += 1;
    }

    /// Finds the lines of the fresh samples.
    fn settle(&mut self) {
        for (activity, count) in std::mem::take(&mut self.fresh) {
            let place = activity.place().filter(|_| activity.runner() != Runner::Compiler);
            let line = place.zip(self.sources.as_ref()).map(|(span, sources)| line_at(span, sources));
            self.samples.entry((activity.runner(), line)).or_insert((0, place)).0 += count;
        }
    }
}

fn line_at(span: Span, sources: &Sources) -> Line {
    let source = sources.get(span.file);
    let (number, _) = source.line_and_column(span);
    let text = source.typed.lines().nth(number - 1).unwrap_or_default().trim().to_owned();
    Line { file: source.name.clone(), number, text }
}

/// Places are in these sources from now on.
pub fn follow(sources: &Sources) {
    let mut sampling = sampling();
    sampling.settle();
    sampling.sources = Some(sources.clone());
}

/// Gives one note, once most of some seconds has gone to the interpreter's work for machine code.
pub fn watch_for_slow_lines(session: &Session) {
    let session = session.clone();
    let watch = move || {
        loop {
            for _ in 0..WINDOW {
                std::thread::sleep(COARSE_TICK);
                sampling().take(&session);
            }
            let mut sampling = sampling();
            sampling.settle();
            let samples = std::mem::take(&mut sampling.samples);
            if let Some((note, sources)) = slow_line(&samples).zip(sampling.sources.as_ref()) {
                return terminal::report(&note, sources);
            }
        }
    };
    // Without the thread, there is just no note.
    drop(std::thread::Builder::new().spawn(watch));
}

fn slow_line(samples: &Samples) -> Option<Diagnostic> {
    let slow = samples.iter().filter(|((runner, _), _)| matches!(runner, Runner::Helper | Runner::Repeat));
    let ((runner, _), (_, place)) = slow.clone().max_by_key(|(_, (count, _))| count)?;
    let message = match runner {
        Runner::Helper => "most of the time goes to the interpreter, above all for this, which has no machine code",
        _ => "most of the time goes to the interpreter, since the machine code keeps giving up in this game",
    };
    let note = Diagnostic::new(Severity::Note, message).at((*place)?).hint("`--profile` gives the time of each line");
    (2 * slow.map(|(_, (count, _))| count).sum::<u32>() > WINDOW).then_some(note)
}

pub struct Profile {
    session: Session,
    began: Instant,
}

impl Profile {
    pub fn start(session: &Session) -> Profile {
        session.state().monitor.start_profile();
        let sampled = session.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(FINE_TICK);
                sampling().take(&sampled);
            }
        });
        Profile { session: session.clone(), began: Instant::now() }
    }

    pub fn report(self) {
        let seconds = self.began.elapsed().as_secs_f64();
        let positions = watch::all_positions();
        let choices = self.session.state().monitor.choices();
        let mut sampling = sampling();
        sampling.settle();
        let total = sampling.samples.values().map(|(count, _)| f64::from(*count)).sum::<f64>();
        let mut rows: Vec<_> =
            sampling.samples.iter().map(|(row, (count, _))| (f64::from(*count) / total, row)).collect();
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        rows.retain(|(share, _)| *share >= LEAST_SHARE);

        if terminal::is_json() {
            let row = |(share, (runner, line)): &(f64, &(Runner, Option<Line>))| {
                let file = line.as_ref().map(|line| &line.file);
                let number = line.as_ref().map(|line| line.number);
                serde_json::json!({ "share": share, "runs_as": name_of(*runner), "file": file, "line": number })
            };
            let lines: Vec<_> = rows.iter().map(row).collect();
            let profile =
                serde_json::json!({ "seconds": seconds, "positions": positions, "choices": choices, "lines": lines });
            return terminal::remark(&serde_json::json!({ "profile": profile }).to_string());
        }
        let rate = text::grouped((positions as f64 / seconds) as u64);
        terminal::remark(&format!(
            "profile: {seconds:.2} s, {}, {rate} a second",
            text::counted(positions, "position")
        ));
        choices.iter().for_each(|choice| terminal::remark(&text::visible(&format!("  {choice}"))));
        for (share, (runner, line)) in rows {
            let row = format!(
                "{:>7.1}%  {:<12}  {}",
                100.0 * share,
                name_of(*runner),
                line.as_ref().map(shown).unwrap_or_default()
            );
            terminal::remark(&text::visible(row.trim_end()));
        }
    }
}

fn name_of(runner: Runner) -> &'static str {
    match runner {
        Runner::Solver => "solver",
        Runner::Compiler => "compiler",
        Runner::MachineCode => "machine code",
        Runner::Helper => "helper",
        Runner::Repeat | Runner::Interpreter => "interpreter",
    }
}

fn shown(line: &Line) -> String {
    let start: String = line.text.chars().take(SHOWN_CHARACTERS).collect();
    let name = line.file.rsplit(['/', '\\']).next().unwrap_or_default();
    format!("{name}:{:<3}  {start}{}", line.number, if start.len() < line.text.len() { "…" } else { "" })
}

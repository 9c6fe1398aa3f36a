//! One worker's view of all of them. They work in rounds: in each, every worker sends every other one letter.
//!
//! A round is an epoch of a dataflow with one exchange. A worker ends it once it has all its letters. So nobody is
//! ever more than one round ahead, which bounds the memory that letters take.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hissho_base::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use timely::WorkerConfig;
use timely::communication::{Allocator, AllocatorBuilder};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

/// Going to sleep costs about the least of these. A worker stays awake for about as long as it has lately worked between rounds.
const LEAST_AWAKE: Duration = Duration::from_micros(40);
const MOST_AWAKE: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_millis(20);

/// Words for each worker, or from each.
pub type Mail = Vec<Vec<u64>>;

/// To whom, from whom, in which round, and what.
type Letter = (usize, usize, u64, Words);
type Letters = CapacityContainerBuilder<Vec<Letter>>;

/// They go over the network as one run of bytes, which is several times quicker than word by word.
#[derive(Clone)]
struct Words(Vec<u64>);

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Words, D::Error> {
        Ok(Words(
            <&[u8]>::deserialize(deserializer)?.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect(),
        ))
    }
}

pub struct Team<'a> {
    pub index: usize,
    pub size: usize,
    /// Whether it is the first of its process.
    pub is_spokesman: bool,
    input: Option<InputHandle<u64, Letters>>,

    inbox: Rc<RefCell<Vec<Letter>>>,
    worker: Worker,
    last_round: Instant,
    awake: Duration,
    /// Fails once any worker or link has.
    check: &'a dyn Fn() -> Result<()>,
}

impl<'a> Team<'a> {
    pub(super) fn new(builder: AllocatorBuilder, threads: usize, check: &'a dyn Fn() -> Result<()>) -> Team<'a> {
        // Timely's own way to start workers cannot lend them anything.
        let allocator = match builder {
            AllocatorBuilder::Thread(_) => Allocator::Thread(Default::default()),
            AllocatorBuilder::Process(builder) => Allocator::Process(builder.build()),
            AllocatorBuilder::Tcp(builder) => Allocator::Tcp(builder.build()),
        };
        // Without a clock it would never sleep.
        let mut worker =
            Worker::new(WorkerConfig::default().idle_spin(Duration::ZERO), allocator, Some(Instant::now()));
        let mut input = InputHandle::new();
        let inbox = Rc::new(RefCell::new(Vec::new()));
        let delivered = inbox.clone();
        worker.dataflow(|scope| {
            let by_addressee = Exchange::new(|letter: &Letter| letter.0 as u64);
            input.to_stream(scope).unary::<Letters, _, _, _>(by_addressee, "deliver", |_, _| {
                move |letters, _| letters.for_each(|_, letters| delivered.borrow_mut().append(letters))
            });
        });
        let index = worker.index();
        let size = worker.peers();
        Team {
            index,
            size,
            is_spokesman: index.is_multiple_of(threads),
            input: Some(input),
            inbox,
            worker,
            last_round: Instant::now(),
            awake: LEAST_AWAKE,
            check,
        }
    }

    pub fn blank_mail(&self) -> Mail {
        vec![Vec::new(); self.size]
    }

    /// Replaces what is for each worker with what comes from it. Gives the greatest `flag` of any.
    pub fn exchange(&mut self, mail: &mut Mail, flag: u64) -> Result<u64> {
        self.post(mail, flag);
        self.collect(mail, flag)
    }

    /// The first half of that. Work that is done before the second gives the others time to catch up.
    pub fn post(&mut self, mail: &mut Mail, flag: u64) {
        let Some(input) = self.input.as_mut().filter(|_| self.size > 1) else { return };
        let round = *input.time();
        for (to, words) in mail.iter_mut().enumerate().filter(|(to, _)| *to != self.index) {
            words.push(flag);
            input.send((to, self.index, round, Words(std::mem::take(words))));
        }
        input.advance_to(round + 1);
        self.worker.step();
    }

    pub fn collect(&mut self, mail: &mut Mail, mut flag: u64) -> Result<u64> {
        (self.check)()?;
        let Some(round) = self.input.as_ref().and_then(|input| input.time().checked_sub(1)) else { return Ok(flag) };
        self.awake = self.last_round.elapsed().max(self.awake * 3 / 4).clamp(LEAST_AWAKE, MOST_AWAKE);
        let bedtime = Instant::now() + self.awake;
        while self.inbox.borrow().iter().filter(|letter| letter.2 == round).count() + 1 < self.size {
            (self.check)()?;
            self.worker.step_or_park(Some(if Instant::now() < bedtime { Duration::ZERO } else { NAP }));
            // The threads of the network may need this core to bring what is being waited for.
            std::thread::yield_now();
        }
        self.last_round = Instant::now();
        for (_, from, _, Words(mut words)) in self.inbox.borrow_mut().extract_if(.., |letter| letter.2 == round) {
            flag = flag.max(words.pop().unwrap_or(0));
            mail[from] = words;
        }
        Ok(flag)
    }

    /// What each worker says.
    pub fn gather(&mut self, words: &[u64]) -> Result<Mail> {
        let mut mail = vec![words.to_vec(); self.size];
        self.exchange(&mut mail, 0).map(|_| mail)
    }

    pub fn max(&mut self, number: u64) -> Result<u64> {
        self.exchange(&mut self.blank_mail(), number)
    }

    pub fn min(&mut self, number: u64) -> Result<u64> {
        self.max(!number).map(|greatest| !greatest)
    }

    pub fn sum<const N: usize>(&mut self, numbers: [u64; N]) -> Result<[u64; N]> {
        let all = self.gather(&numbers)?;
        Ok(std::array::from_fn(|at| all.iter().map(|numbers| numbers[at]).sum()))
    }

    /// Waits until no other worker needs this one.
    pub(super) fn disband(&mut self) -> Result<()> {
        self.input = None;
        while self.worker.has_dataflows() {
            (self.check)()?;
            self.worker.step_or_park(Some(NAP));
        }
        Ok(())
    }
}

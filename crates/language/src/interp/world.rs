//! What a run remembers: its constants, its `memo` results, and its variants.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::{HashMap, HashSet};
use hissho_base::{Diagnostic, Result, bail, limits, memory};

use super::Machine;
use super::sandbox::Parsed;
use crate::check::Power;
use crate::check::tree::{Features, FunctionId, Game, GlobalId, Program};
use crate::value::{Exact, FieldKind, GameId, Position, Settings, Value, Variant};

type Arguments = Exact<Vec<Value>>;
/// The variants with one choice of parameters, which differ in the kinds that their fields start with.
pub(super) struct Family {
    pub settings: Arc<Settings>,
    variants: Mutex<Variants>,
}

type Variants = HashMap<Vec<Option<FieldKind>>, Arc<Variant>>;

impl Family {
    pub fn new(settings: Arc<Settings>) -> Arc<Family> {
        Arc::new(Family { settings, variants: Mutex::default() })
    }

    /// The one whose fields start with these kinds.
    pub fn variant(&self, kinds: &[Option<FieldKind>]) -> Arc<Variant> {
        // Variants pass between the worlds of threads.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let new = || {
            let kinds = kinds.iter().map(|kind| kind.map_or_else(OnceLock::new, OnceLock::from)).collect();
            Arc::new(Variant { id: COUNT.fetch_add(1, Relaxed), settings: self.settings.clone(), kinds })
        };
        self.variants().entry_ref(kinds).or_insert_with(new).clone()
    }

    fn variants(&self) -> MutexGuard<'_, Variants> {
        self.variants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
enum Global {
    Waiting,
    Evaluating,
    Known(Value),
}

/// What the world of another thread starts from.
pub struct Heritage {
    program: Arc<Program>,
    globals: Vec<Global>,
}

pub struct World {
    pub program: Arc<Program>,
    pub(super) parsed: RefCell<HashMap<String, Arc<Mutex<Parsed>>>>,
    globals: RefCell<Vec<Global>>,
    pub(super) memos: RefCell<HashMap<(FunctionId, Arguments), Value>>,
    pub(super) families: RefCell<HashMap<(GameId, Arguments), Arc<Family>>>,
    /// A sweep asks for one family again and again, and parameters can be slow to hash.
    pub(super) last_family: RefCell<Option<Arc<Family>>>,
    /// The families whose constants and fields are being evaluated.
    pub(super) unfinished: RefCell<HashSet<(GameId, Arguments)>>,
    /// Starting positions that drew no random number.
    pub(super) starts: RefCell<HashMap<GameId, Value>>,

    pub(super) draws: Cell<u64>,
    /// Counted across machines, since a constant's query can lead back to it.
    depth: Cell<usize>,
}

impl World {
    pub fn new(program: Program) -> World {
        World::with(&Heritage { globals: vec![Global::Waiting; program.globals.len()], program: program.into() })
    }

    pub fn heritage(&self) -> Heritage {
        Heritage { program: self.program.clone(), globals: self.globals.borrow().clone() }
    }

    /// Takes on the constants of a variant that another world has made.
    pub fn adopt(&self, settings: &Arc<Settings>) {
        let family = Family::new(settings.clone());
        self.families.borrow_mut().insert((settings.game.id, Exact(settings.parameters.clone())), family);
    }

    pub fn with(heritage: &Heritage) -> World {
        World {
            globals: RefCell::new(heritage.globals.clone()),
            program: heritage.program.clone(),
            parsed: RefCell::default(),
            memos: RefCell::default(),
            families: RefCell::default(),
            last_family: RefCell::default(),
            unfinished: RefCell::default(),
            starts: RefCell::default(),

            draws: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    /// Lets `extend` add to the program.
    pub fn grow<T>(&mut self, extend: impl FnOnce(&mut Program) -> T) -> T {
        let extended = extend(Arc::get_mut(&mut self.program).expect("other threads end with their query"));
        self.globals.get_mut().resize(self.program.globals.len(), Global::Waiting);
        extended
    }

    pub fn has_drawn(&self) -> bool {
        self.draws.get() > 0
    }

    pub fn game(&self, variant: &Variant) -> &Game {
        &self.program.games[variant.game().id]
    }

    /// A sum has none of them.
    pub fn features(&self, position: &Position) -> Features {
        let mut all = position.parts.iter().map(|part| self.game(&part.variant).features);
        match all.next() {
            Some(own) if position.parts.len() == 1 => own,
            Some(Features { scores: scores @ Some(_), again, .. }) => {
                Features { scores, again: again.or_else(|| all.find_map(|it| it.again)), ..Features::default() }
            }
            _ => Features::default(),
        }
    }

    /// Their ids.
    pub fn variants_of(&self, game: GameId) -> Vec<usize> {
        let families = self.families.borrow();
        let families = families.iter().filter(|(key, _)| key.0 == game);
        families.flat_map(|(_, family)| family.variants().values().map(|it| it.id).collect::<Vec<_>>()).collect()
    }

    /// The constant's value, if it has one by now.
    pub fn known_global(&self, id: GlobalId) -> Option<Value> {
        match &self.globals.borrow()[id] {
            Global::Known(value) => Some(value.clone()),
            _ => None,
        }
    }

    pub(super) fn set_global(&self, id: GlobalId, value: Value) {
        self.globals.borrow_mut()[id] = Global::Known(value);
    }

    /// Runs `work` one call deeper.
    #[inline]
    pub(super) fn nested<T, E: From<Diagnostic>>(
        &self,
        name: &str,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        #[cold]
        fn too_deep(name: &str) -> Diagnostic {
            Diagnostic::limit(format!("calls of `{name}` nest deeper than the limit of {}", limits::CALL_DEPTH))
                .hint("does the recursion have a case that ends it?")
        }
        let depth = self.depth.get();
        if depth >= limits::CALL_DEPTH {
            return Err(too_deep(name).into());
        }
        self.depth.set(depth + 1);
        let result = memory::with_ample_stack(work);
        self.depth.set(depth);
        result
    }
}

impl Machine<'_> {
    pub fn global(&self, id: GlobalId) -> Result<Value> {
        self.world.known_global(id).map_or_else(|| self.evaluate_global(id), Ok)
    }

    #[cold]
    fn evaluate_global(&self, id: GlobalId) -> Result<Value> {
        let world = self.world;
        let global = &self.program().globals[id];
        let Some(definition) = &global.definition else {
            bail!("the constant `{}` has no value yet", global.name;
                hint: "move its `let` above the line that needs it");
        };
        if let Global::Evaluating = std::mem::replace(&mut world.globals.borrow_mut()[id], Global::Evaluating) {
            bail!("the constant `{}` depends on itself", global.name);
        }
        let result = world.nested(&global.name, || Machine::new(self.host, Power::Print).run(definition));
        result.inspect_err(|_| world.globals.borrow_mut()[id] = Global::Waiting)?;
        self.global(id)
    }
}

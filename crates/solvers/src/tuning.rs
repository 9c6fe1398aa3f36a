//! Sizes that tests make tiny.

#[derive(Clone, Copy)]
pub struct Tuning {
    /// Moves that the plain search may make before the search for large games takes over.
    pub plain_moves: u64,
    /// Positions in a test's first round, which runs on one thread.
    pub first_round: u64,
    pub first_trial: u64,
    /// Until the first trial, a subtree that usually takes fewer positions is left whole to the machine code.
    pub whole_below: u32,
    pub table_bytes: usize,
    pub most_table_bytes: usize,
    pub recent_bytes: usize,
    /// A game with so many moves at the root is searched for a sequence of threats.
    pub wide: usize,
    /// Nodes within which a part's form must come, for a search to take the part for small.
    pub small_part: u64,
    /// The most memory for a worker that builds a database.
    pub worker_bytes: usize,
    /// Moves that the path of a search for Grundy values may hold.
    pub path_moves: usize,
    /// Positions in which breadth-first search may find a puzzle's goal, before other methods are tried.
    pub near_positions: usize,
    /// Positions of a graph with cycles that may be kept with their edges.
    pub graph_positions: usize,
    /// The most memory for the keys of a larger graph. The rest goes to disk.
    pub run_bytes: usize,
    /// Positions that the searches of a variant take before the prover gets its first turn.
    pub first_proof: u64,
    /// The positions or moves that a count or a breadth-first search takes on one thread, before others help.
    pub alone_for: u64,
    /// Positions that alpha-beta takes at a root before proof-number search has its first turn.
    pub first_proof_search: u64,
    /// Whether an array may be filled without trying every move.
    pub derives_sweeps: bool,
    /// Entries from which a plain kernel keeps an outcome in a bit, and has the help of threads.
    pub large_array: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            plain_moves: 20_000,
            first_round: 2_000,
            first_trial: 60_000,
            whole_below: 0,
            recent_bytes: 1 << 20,
            table_bytes: 1 << 20,
            most_table_bytes: usize::MAX,
            wide: 40,
            small_part: 20_000,
            worker_bytes: usize::MAX,
            path_moves: 1 << 21,
            near_positions: 50_000,
            graph_positions: 400_000,
            run_bytes: usize::MAX,
            first_proof: 200_000,
            alone_for: 300_000,
            first_proof_search: 20_000,
            derives_sweeps: true,
            large_array: 1 << 17,
        }
    }
}

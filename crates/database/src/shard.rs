//! One shard's files, with the place of each table in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hissho_base::Result;
use hissho_rules::scoring_cycle;
use hissho_stored::damaged;

use super::blocks::{Access, BlockFile, Column, Writer};
use super::directory::{self, file_of};
use super::key::Key;
use super::lookup::Source;
use super::manifest::{Layer, Manifest, OPEN, Outline, TABLES};
use super::scale::{self, UNDECIDED};

/// Small layers are saved several at a time, so that waiting for the disk takes little of the time.
const WORK_PER_SAVE: u32 = 50;
const LONGEST_UNSAVED: Duration = Duration::from_secs(10);

pub struct Shard {
    folder: PathBuf,
    pub manifest: Manifest,
    pub keys: BlockFile,
    pub values: BlockFile,
    /// By layer.
    tables: Vec<[Column; TABLES]>,
    /// For each table, the outline of that table in all layers up to each one that has it.
    spans: [Vec<(usize, Outline)>; TABLES],
    /// From the last layer back, as in the manifest.
    solved: Vec<Column>,
    /// When the next save is due. A shard that is not kept has none.
    due: Option<Instant>,
}

impl Shard {
    /// For positions that are only counted.
    pub fn scratch(folder: &Path, manifest: Manifest) -> Result<Shard> {
        Ok(Shard::new(folder, manifest, BlockFile::scratch(folder)?, BlockFile::scratch(folder)?))
    }

    fn new(folder: &Path, manifest: Manifest, keys: BlockFile, values: BlockFile) -> Shard {
        Shard {
            folder: folder.into(),
            manifest,
            keys,
            values,
            tables: Vec::new(),
            spans: Default::default(),
            solved: Vec::new(),
            due: None,
        }
    }

    /// Checks every block that the manifest counts. Gives the shard, and where those end in each file.
    fn checked(folder: &Path, manifest: Manifest, is_written: bool) -> Result<(Shard, [u64; 2])> {
        let access = match (is_written, manifest.layers.is_empty()) {
            (false, _) => Access::Read,
            (true, false) => Access::Write,
            (true, true) => Access::Create,
        };
        let open = |kind| BlockFile::open(file_of(folder, manifest.shard, kind), &manifest.seed(kind), access);
        let keys = open("keys")?;
        let values = open("values")?;
        let mut ends = [0; 2];
        let mut shard = Shard::new(folder, manifest, keys, values);
        for layer in std::mem::take(&mut shard.manifest.layers) {
            let mut tables: [Column; TABLES] = Default::default();
            for (table, column) in tables.iter_mut().enumerate() {
                *column = shard.keys.scan(&mut ends[0], layer.count(table))?;
            }
            shard.add_layer(layer, tables);
        }
        for layer in shard.manifest.layers.iter().rev().take(shard.manifest.solved.len()) {
            shard.solved.push(shard.values.scan(&mut ends[1], layer.count(OPEN))?);
        }
        Ok((shard, ends))
    }

    pub fn open_finished(folder: &Path, manifest: Manifest) -> Result<Shard> {
        let (shard, ends) = Shard::checked(folder, manifest, false)?;
        if shard.solved.len() != shard.tables.len() {
            return Err(damaged(&file_of(folder, shard.manifest.shard, "manifest")));
        }
        let too_long = [&shard.keys, &shard.values].into_iter().zip(ends).find(|(file, end)| file.end() != *end);
        too_long.map(|(file, _)| damaged(&file.path)).map_or(Ok(shard), Err)
    }

    /// Drops what the files hold beyond the manifest, but only once that is on the disk, and `all_are_whole` has heard from
    /// every shard.
    pub fn resume(folder: &Path, manifest: Manifest, all_are_whole: impl FnOnce() -> Result<()>) -> Result<Shard> {
        if manifest.layers.is_empty() {
            directory::save(folder, &manifest)?;
        }
        let (mut shard, ends) = Shard::checked(folder, manifest, true)?;
        all_are_whole()?;
        shard.due = Some(Instant::now());
        shard.save()?;
        shard.keys.cut(ends[0])?;
        shard.values.cut(ends[1]).map(|()| shard)
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(due) = &mut self.due else { return Ok(()) };
        let start = Instant::now();
        self.keys.sync()?;
        self.values.sync()?;
        directory::save(&self.folder, &self.manifest)?;
        *due = Instant::now() + LONGEST_UNSAVED.min(WORK_PER_SAVE * start.elapsed());
        Ok(())
    }

    /// Each shard goes by its own clock. After a stop, all go back to the one that had saved least.
    pub fn save_if_due(&mut self) -> Result<()> {
        if self.due.is_some_and(|due| due <= Instant::now()) { self.save() } else { Ok(()) }
    }

    pub fn layers(&self) -> &[Layer] {
        &self.manifest.layers
    }

    pub fn add_layer(&mut self, layer: Layer, tables: [Column; TABLES]) {
        for (table, spans) in self.spans.iter_mut().enumerate() {
            if let Some(outline) = layer.outline(table) {
                let mut span = spans.last().map(|last| last.1.clone()).unwrap_or_default();
                span.join(outline.clone());
                spans.push((self.tables.len(), span));
            }
        }
        self.manifest.layers.push(layer);
        self.tables.push(tables);
    }

    /// The layers whose table may hold some of these keys.
    pub fn suspects(&self, table: usize, keys: &Outline) -> impl Iterator<Item = usize> {
        let spans = &self.spans[table];
        let layers = spans[spans.partition_point(|span| !span.1.may_meet(keys))..].iter().map(|span| span.0);
        layers.filter(move |&layer| self.layers()[layer].outline(table).is_some_and(|outline| outline.may_meet(keys)))
    }

    /// How many of the first layers have no values yet.
    pub fn unsolved(&self) -> usize {
        self.tables.len() - self.solved.len()
    }

    /// Stores what `produce` writes as the values of the last of those.
    pub fn add_values(
        &mut self,
        produce: impl FnOnce(&Shard, &mut dyn FnMut(&[i64]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut writer = Writer::new(&self.values);
        let mut tally = [0; 3];
        produce(self, &mut |values| {
            scale::tally(&mut tally, values);
            if values.contains(&UNDECIDED) { Err(scoring_cycle()) } else { writer.extend(values) }
        })?;
        let column = writer.finish()?;
        self.manifest.solved.push(tally);
        self.solved.push(column);
        Ok(())
    }

    pub fn table(&self, layer: usize, table: usize) -> &[u64] {
        &self.tables[layer][table]
    }

    /// How many open positions some layers have, in this shard and in all.
    pub fn open_in(&self, layers: Range<usize>) -> (u64, u64) {
        self.layers()[layers].iter().fold((0, 0), |(own, all), layer| (own + layer.count(OPEN), all + layer.open))
    }

    /// The keys of those, from the last layer back.
    pub fn open_column(&self, layers: Range<usize>) -> Column {
        layers.rev().flat_map(|layer| self.table(layer, OPEN)).copied().collect()
    }

    pub fn solved(&self, layer: usize) -> Source<'_> {
        Source {
            keys: (&self.keys, self.table(layer, OPEN)),
            values: (&self.values, &self.solved[self.tables.len() - 1 - layer]),
        }
    }

    /// The stored value of an open position.
    pub fn find<K: Key>(&self, key: &K) -> Result<Option<i64>> {
        let mut outline = Outline::default();
        let mut keys = Vec::<K>::new();
        let mut values = Vec::new();
        outline.include(std::slice::from_ref(key));
        for layer in self.suspects(OPEN, &outline) {
            let block = self.keys.seek(self.table(layer, OPEN), &outline.first.0)?;
            let Some(&offset) = self.table(layer, OPEN).get(block) else { continue };
            self.keys.read(offset, &mut keys)?;
            if let Ok(at) = keys.binary_search(key) {
                self.values.read(self.solved(layer).values.1[block], &mut values)?;
                return Ok(values.get(at).copied());
            }
        }
        Ok(None)
    }
}

//! Places the nodes of a tree as tightly as their outlines allow (after Reingold and Tilford, 1981), in whichever way
//! leaves them largest on a slide.

use super::figure::{Area, Point};

const SLIDE: Point = [1240.0, 620.0];
const GAP: f64 = 6.0;
/// A wide tree gets more, so that its lines do not lie flat.
const LEVEL_GAP: f64 = 30.0;
const WIDEST_LEVEL_GAP: f64 = 70.0;
/// Between the leaves of a stack, and beside them for the line that they hang on.
const STACK_GAP: f64 = 6.0;
const SPINE: f64 = 9.0;
/// How much larger the nodes must get, for a tree to be drawn in another way than the usual one.
const GAIN_FOR_STACKS: f64 = 1.08;
const GAIN_FOR_SIDEWAYS: f64 = 1.25;

pub struct Placing {
    pub areas: Vec<Area>,
    /// For each node but the root, the line from its parent.
    pub edges: Vec<(usize, Vec<Point>)>,
    pub size: Point,
}

/// From the least to the most, across the levels.
type Extent = [f64; 2];

/// Works *across* the levels and *along* the depth, whichever way those lie on the page.
struct Placer<'a> {
    children: &'a [Vec<usize>],
    sizes: Vec<Point>,
    /// The most leaves that hang on one line, or 1 for no stacks.
    stack: usize,
    level_gap: f64,
    /// Where each level starts, and then where the last one ends.
    levels: Vec<f64>,
    /// Of each node's middle from its parent's.
    offsets: Vec<f64>,
}

impl Placing {
    /// `sizes` are widths and heights. With `keeps_levels`, each level is one row.
    pub fn new(children: &[Vec<usize>], sizes: &[Point], keeps_levels: bool) -> Placing {
        let ways = [false, true].into_iter().flat_map(|is_sideways| [1, 2, 4, 8, 16].map(|stack| (is_sideways, stack)));
        let rated = ways.take(if keeps_levels { 1 } else { usize::MAX }).map(|(is_sideways, stack)| {
            let place = |level_gap| Placer::place(children, sizes, is_sideways, stack, level_gap);
            let gaps = [WIDEST_LEVEL_GAP, (WIDEST_LEVEL_GAP + LEVEL_GAP) / 2.0];
            let is_flat = |placing: &Placing| placing.size[0] / SLIDE[0] > (placing.size[1] / SLIDE[1]).max(0.7);
            let placing = gaps.into_iter().map(place).find(is_flat).unwrap_or_else(|| place(LEVEL_GAP));
            let scale = (SLIDE[0] / placing.size[0]).min(SLIDE[1] / placing.size[1]).min(1.0);
            let needed = [(stack > 1, GAIN_FOR_STACKS), (is_sideways, GAIN_FOR_SIDEWAYS)];
            (scale / needed.iter().filter(|it| it.0).map(|it| it.1).product::<f64>(), placing)
        });
        rated.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("there is a first way").1
    }
}

impl Placer<'_> {
    fn place(children: &[Vec<usize>], sizes: &[Point], is_sideways: bool, stack: usize, level_gap: f64) -> Placing {
        let turned = |[a, b]: Point| if is_sideways { [b, a] } else { [a, b] };
        let sizes = sizes.iter().copied().map(turned).collect();
        let mut placer =
            Placer { children, sizes, stack, level_gap, levels: Vec::new(), offsets: vec![0.0; children.len()] };
        placer.find_levels();
        let outline = placer.arrange(0, 0);
        let least = outline.iter().map(|extent| extent[0]).fold(0.0, f64::min);
        let mut corners = vec![[0.0; 2]; children.len()];
        let mut edges = Vec::new();
        corners[0] = [-least - placer.sizes[0][0] / 2.0, 0.0];
        placer.settle(0, 0, &mut corners, &mut edges);
        let area = |(corner, size): (&Point, &Point)| {
            let [x, y] = turned(*corner);
            let [width, height] = turned(*size);
            Area { x, y, width, height }
        };
        let areas: Vec<_> = corners.iter().zip(&placer.sizes).map(area).collect();
        edges.iter_mut().flat_map(|(_, points)| points).for_each(|point| *point = turned(*point));
        let size = areas.iter().fold([1.0, 1.0], |[x, y], area| [area.right().max(x), area.bottom().max(y)]);
        Placing { areas, edges, size }
    }

    fn find_levels(&mut self) {
        let mut level = vec![0];
        let mut start = 0.0;
        while !level.is_empty() {
            self.levels.push(start);
            start += level.iter().map(|&node| self.sizes[node][1]).fold(0.0, f64::max) + self.level_gap;
            level = level.iter().flat_map(|&node| &self.children[node]).copied().collect();
        }
        self.levels.push(start);
    }

    /// The children in the groups that stand side by side. A group of several is a stack of leaves.
    fn groups(&self, node: usize) -> Vec<&[usize]> {
        let are_leaves = |a: &usize, b: &usize| self.children[*a].is_empty() && self.children[*b].is_empty();
        self.children[node].chunk_by(are_leaves).flat_map(|run| run.chunks(self.stack)).collect()
    }

    /// Sets the offsets below a node, and gives the extent of its subtree on each level from its own, round its middle.
    fn arrange(&mut self, node: usize, depth: usize) -> Vec<Extent> {
        let mut outline: Vec<Extent> = Vec::new();
        let mut middles = Vec::new();
        for group in self.groups(node).into_iter().map(<[usize]>::to_vec).collect::<Vec<_>>() {
            let own = if let [only] = group[..] {
                self.arrange(only, depth + 1)
            } else {
                self.stack_outline(&group, depth + 1)
            };
            let needed = outline.iter().zip(&own).map(|(before, own)| before[1] + GAP - own[0]);
            let middle = needed.fold(0.0, f64::max);
            for (level, extent) in own.iter().enumerate() {
                match outline.get_mut(level) {
                    Some(before) => before[1] = middle + extent[1],
                    None => outline.push(extent.map(|end| middle + end)),
                }
            }
            group.iter().for_each(|&child| self.offsets[child] = middle);
            middles.push(middle);
        }
        let centre = middles.last().map_or(0.0, |last| (middles[0] + last) / 2.0);
        self.children[node].iter().for_each(|&child| self.offsets[child] -= centre);
        let half = self.sizes[node][0] / 2.0;
        [[-half, half]].into_iter().chain(outline.into_iter().map(|extent| extent.map(|end| end - centre))).collect()
    }

    fn breadth(&self, stack: &[usize]) -> f64 {
        stack.iter().map(|&leaf| self.sizes[leaf][0]).fold(0.0, f64::max)
    }

    /// It takes up every level that it reaches into.
    fn stack_outline(&self, stack: &[usize], depth: usize) -> Vec<Extent> {
        let end = self.levels[depth] + stack.iter().map(|&leaf| self.sizes[leaf][1] + STACK_GAP).sum::<f64>();
        let levels = self.levels[depth..].iter().take_while(|&&start| start - self.level_gap + STACK_GAP < end).count();
        let half = self.breadth(stack) / 2.0;
        vec![[-half - SPINE, half]; levels]
    }

    /// From a node whose corner is known, down.
    fn settle(&self, node: usize, depth: usize, corners: &mut [Point], edges: &mut Vec<(usize, Vec<Point>)>) {
        let foot = [corners[node][0] + self.sizes[node][0] / 2.0, corners[node][1] + self.sizes[node][1]];
        for group in self.groups(node) {
            let middle = foot[0] + self.offsets[group[0]];
            let side = middle - self.breadth(group) / 2.0;
            let top = self.levels[depth + 1];
            let mut start = top;
            for &child in group {
                corners[child] = [side, start];
                let hook = start + self.sizes[child][1] / 2.0;
                let line = match group {
                    [_] => vec![foot, [middle, top]],
                    _ => vec![foot, [side - SPINE, top], [side - SPINE, hook], [side, hook]],
                };
                edges.push((child, line));
                start += self.sizes[child][1] + STACK_GAP;
                self.settle(child, depth + 1, corners, edges);
            }
        }
    }
}

//! The edges outside the spanning tree that lead from one branch into another.

use std::ops::Range;

use rayon::prelude::*;

use super::graph::ObjectId;
use super::spanning::Spanning;
use super::tree::{BranchId, Tree};

/// Few enough for their crossings to be sorted within the processor's cache.
const SOURCES_PER_PART: usize = 1 << 15;

#[derive(Clone, Copy)]
pub struct Crossing {
    pub source: ObjectId,
    pub slot: u32,
    pub from: BranchId,
    into: BranchId,
}

/// In parts, each of which one thread makes and later searches.
pub struct Crossings(Vec<Part>);

/// Those from some neighbouring objects, sorted by the branch that they lead into.
pub struct Part(Box<[Crossing]>);

impl Crossings {
    pub fn new(spanning: &Spanning, tree: &Tree) -> Self {
        let is_tangled = |it: ObjectId| spanning.tangled.contains(it.index());
        let of = |source: ObjectId| {
            let from = tree.branch_of[source.index()];
            let edges = spanning
                .other_edges(source)
                .filter(move |it| is_tangled(it.1));
            let crossings = edges.map(move |(slot, target)| Crossing {
                source,
                slot: slot as u32,
                from,
                into: tree.branch_of[target.index()],
            });
            // Any set of branches that has one has all below it.
            crossings.filter(|it| !tree[it.into].family.contains(&it.from.index()))
        };
        let end = spanning.graph.nodes.len();
        let part = |first: usize| {
            let sources = (first..end.min(first + SOURCES_PER_PART)).map(ObjectId::new);
            let mut all: Box<[_]> = sources.filter(|&it| is_tangled(it)).flat_map(of).collect();
            all.sort_unstable_by_key(|it| it.into);
            Part(all)
        };
        let firsts = (1..end).into_par_iter().step_by(SOURCES_PER_PART);
        Self(firsts.map(part).collect())
    }

    pub fn parts(&self) -> impl ParallelIterator<Item = &Part> {
        self.0.par_iter().with_max_len(1)
    }
}

impl Part {
    pub fn entering(&self, branches: &Range<usize>) -> &[Crossing] {
        let before = |branch| self.0.partition_point(|it| it.into.index() < branch);
        &self.0[before(branches.start)..before(branches.end)]
    }
}

//! The objects and their strong references, and which roots keep which objects alive.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

impl ObjectId {
    /// Stands for any object that the dump mentions but leaves out. It is empty.
    pub(super) const MISSING: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Graph {
    nodes: Vec<Node>,
    targets: Vec<ObjectId>,
}

#[derive(Clone, Default)]
struct Node {
    /// The size in units of 8 bytes, so that the longest array fits.
    words: u32,
    targets: Range<u32>,
}

impl Graph {
    pub(super) fn with_capacity(objects: usize, references: u64) -> Self {
        Self {
            nodes: vec![Node::default(); objects + 1],
            // Pages that stay unused cost nothing, whereas growing would copy.
            targets: Vec::with_capacity(references.min(u32::MAX.into()) as usize),
        }
    }

    /// `targets` is where the object's references stand, or will, among those of `add_targets`.
    #[inline]
    pub(super) fn define(&mut self, object: ObjectId, bytes: u64, targets: Range<u32>) {
        let words = (bytes / 8) as u32;
        self.nodes[object.index()] = Node { words, targets };
    }

    pub(super) fn add_targets(&mut self, targets: impl IndexedParallelIterator<Item = ObjectId>) {
        self.targets.par_extend(targets);
    }

    pub(super) fn references(&self, object: ObjectId) -> &[ObjectId] {
        let Range { start, end } = self.nodes[object.index()].targets;
        &self.targets[start as usize..end as usize]
    }

    pub fn objects(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn marking(&self) -> Marking<'_> {
        Marking {
            graph: self,
            claimed: FixedBitSet::with_capacity(self.nodes.len()),
        }
    }

    /// The bytes of the objects that `enter` lets in, from `roots` on. It must let none in twice.
    fn walk(
        &self,
        roots: impl IntoIterator<Item = ObjectId>,
        mut enter: impl FnMut(ObjectId) -> bool,
    ) -> u64 {
        // Level by level and in address order, since in a large heap a jump is a cache miss.
        let mut level: Vec<_> = roots.into_iter().filter(|&root| enter(root)).collect();
        let (mut next, mut words) = (Vec::new(), 0);
        while !level.is_empty() {
            level.par_sort_unstable();
            for object in level.drain(..) {
                words += u64::from(self.nodes[object.index()].words);
                next.extend(
                    self.references(object)
                        .iter()
                        .copied()
                        .filter(|&to| enter(to)),
                );
            }
            std::mem::swap(&mut level, &mut next);
        }
        words * 8
    }
}

/// Shares out the heap: each object goes to the first claim that reaches it.
pub struct Marking<'g> {
    graph: &'g Graph,
    claimed: FixedBitSet,
}

/// What a set of suspect roots reaches and no claim does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retained {
    pub bytes: u64,
    /// The part that other suspects reach too.
    pub shared: u64,
}

impl Marking<'_> {
    /// Takes all that `roots` reach and no earlier claim does, and gives its bytes.
    pub fn claim(&mut self, roots: impl IntoIterator<Item = ObjectId>) -> u64 {
        self.graph
            .walk(roots, |object| !self.claimed.put(object.index()))
    }

    /// What each set of suspects retains, and the bytes of all of them together.
    pub fn measure(self, suspects: &[Vec<ObjectId>]) -> (Vec<Retained>, u64) {
        let Self { graph, claimed } = self;
        let (firsts, shared) = overlap(graph, &claimed, suspects);
        let total = firsts.iter().sum();
        if shared.is_clear() {
            let alone = firsts
                .into_iter()
                .map(|bytes| Retained { bytes, shared: 0 });
            return (alone.collect(), total);
        }

        // Many threads may lead into one shared structure. They do so through the same objects,
        // so it is walked once for all of them.
        let mut behind = FxHashMap::default();
        let mut seen = claimed;
        let measure = |roots: &Vec<ObjectId>| {
            let mut entrances = Vec::new();
            let own = graph.walk(roots.iter().copied(), |object| {
                if shared.contains(object.index()) {
                    entrances.push(object);
                    return false;
                }
                !seen.put(object.index())
            });
            entrances.sort_unstable();
            entrances.dedup();
            let shared = *behind.entry(entrances).or_insert_with_key(|entrances| {
                let (bytes, entered) = walk_new(graph, entrances, &mut seen, |_| {});
                entered
                    .iter()
                    .for_each(|object| seen.remove(object.index()));
                bytes
            });
            Retained {
                bytes: own + shared,
                shared,
            }
        };
        (suspects.iter().map(measure).collect(), total)
    }
}

/// The bytes that each suspect is the first to reach, and the objects that several reach.
fn overlap(
    graph: &Graph,
    claimed: &FixedBitSet,
    suspects: &[Vec<ObjectId>],
) -> (Vec<u64>, FixedBitSet) {
    let mut earlier = FixedBitSet::with_capacity(claimed.len());
    let (mut shared, mut entrances) = (earlier.clone(), earlier.clone());
    let (mut seen, mut firsts) = (claimed.clone(), Vec::new());
    for roots in suspects {
        let (bytes, entered) = walk_new(graph, roots, &mut seen, |object| {
            if earlier.contains(object.index()) {
                entrances.insert(object.index());
            }
        });
        earlier.extend(entered.into_iter().map(ObjectId::index));
        firsts.push(bytes);
    }
    graph.walk(entrances.ones().map(|at| ObjectId(at as u32)), |object| {
        !claimed.contains(object.index()) && !shared.put(object.index())
    });
    (firsts, shared)
}

/// Walks the objects not yet `seen`, and gives their bytes and the objects themselves.
fn walk_new(
    graph: &Graph,
    roots: &[ObjectId],
    seen: &mut FixedBitSet,
    mut met_again: impl FnMut(ObjectId),
) -> (u64, Vec<ObjectId>) {
    let mut entered = Vec::new();
    let bytes = graph.walk(roots.iter().copied(), |object| {
        let new = !seen.put(object.index());
        if new {
            entered.push(object)
        } else {
            met_again(object)
        }
        new
    });
    (bytes, entered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_agree_with_one_walk_for_each_suspect() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let count = random.u32(1..40);
            let mut some = |most| -> Vec<_> {
                (0..random.usize(..=most))
                    .map(|_| ObjectId(random.u32(..count)))
                    .collect()
            };
            let mut graph = Graph::with_capacity(count as usize, 0);
            for object in (0..count).map(ObjectId) {
                // Distinct bits: a sum then says which objects were counted.
                let (start, targets) = (graph.targets.len() as u32, some(2));
                graph.define(
                    object,
                    8 << (object.0 % 31),
                    start..start + targets.len() as u32,
                );
                graph.add_targets(targets.into_par_iter());
            }
            let (held, suspects) = (some(1), [some(2), some(2), some(1), some(1)]);
            let beyond = |first: &[ObjectId], roots: &[ObjectId]| {
                let mut marking = graph.marking();
                marking.claim(held.iter().chain(first).copied());
                marking.claim(roots.iter().copied())
            };

            let mut marking = graph.marking();
            marking.claim(held.iter().copied());
            let (retained, total) = marking.measure(&suspects);
            assert_eq!(total, beyond(&[], &suspects.concat()));
            for (at, roots) in suspects.iter().enumerate() {
                let others = [suspects[..at].concat(), suspects[at + 1..].concat()].concat();
                let bytes = beyond(&[], roots);
                assert_eq!(
                    retained[at],
                    Retained {
                        bytes,
                        shared: bytes - beyond(&others, roots)
                    }
                );
            }
        }
    }
}

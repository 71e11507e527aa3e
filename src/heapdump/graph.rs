//! The objects and their strong references, and which roots keep which objects alive.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

impl ObjectId {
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
            nodes: vec![Node::default(); objects],
            // Pages that stay unused cost nothing, whereas growing would copy.
            targets: Vec::with_capacity(references.min(u32::MAX.into()) as usize),
        }
    }

    #[inline]
    pub(super) fn define(&mut self, object: ObjectId, bytes: u64) {
        let start = self.targets.len() as u32;
        self.nodes[object.index()] = Node {
            words: (bytes / 8) as u32,
            targets: start..start,
        };
    }

    /// Adds references to the object defined last.
    #[inline]
    pub(super) fn refer(
        &mut self,
        object: ObjectId,
        targets: impl Iterator<Item = ObjectId>,
    ) -> Result<(), Fault> {
        self.targets.extend(targets);
        let end = self
            .targets
            .len()
            .try_into()
            .map_err(|_| Fault::TooLarge("references"))?;
        self.nodes[object.index()].targets.end = end;
        Ok(())
    }

    pub(super) fn references(&self, object: ObjectId) -> &[ObjectId] {
        let Range { start, end } = self.nodes[object.index()].targets;
        &self.targets[start as usize..end as usize]
    }

    pub fn objects(&self) -> usize {
        self.nodes.len()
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
        // Level by level, since the next object of a queue, unlike that of a stack, is known
        // early enough for the processor to fetch it ahead.
        let mut level: Vec<_> = roots.into_iter().filter(|&root| enter(root)).collect();
        let (mut next, mut words) = (Vec::new(), 0);
        while !level.is_empty() {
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
        let (shared, total) = shared_objects(graph, &claimed, suspects);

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

/// The unclaimed objects that several suspects reach, and the bytes that any of them reaches.
fn shared_objects(
    graph: &Graph,
    claimed: &FixedBitSet,
    suspects: &[Vec<ObjectId>],
) -> (FixedBitSet, u64) {
    let mut earlier = FixedBitSet::with_capacity(graph.objects());
    let (mut shared, mut entrances) = (earlier.clone(), earlier.clone());
    let (mut seen, mut total) = (claimed.clone(), 0);
    for roots in suspects {
        let (bytes, entered) = walk_new(graph, roots, &mut seen, |object| {
            if earlier.contains(object.index()) {
                entrances.insert(object.index());
            }
        });
        earlier.extend(entered.into_iter().map(ObjectId::index));
        total += bytes;
    }
    graph.walk(entrances.ones().map(|at| ObjectId(at as u32)), |object| {
        !claimed.contains(object.index()) && !shared.put(object.index())
    });
    (shared, total)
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
                graph.define(object, 8 << (object.0 % 31));
                graph.refer(object, some(2).into_iter()).unwrap();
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

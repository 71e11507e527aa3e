//! What the collector would free if a link were cleared in all its instances, or its collections emptied.
//!
//! Only objects whose path has that link can be freed. Of those, all survive that some other edge
//! still leads to. Dominators cannot tell this, since the instances may share what they hold.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::crossings::Part;
use super::graph::ObjectId;
use super::link::Link;
use super::ownership::Ownership;
use super::shared_set::SharedSet;
use super::tree::BranchId;

#[derive(Clone, Default)]
pub struct Freed {
    pub bytes: u64,
    /// The links that keep the rest alive, each with the weight of what it leads to, the most first.
    pub keepers: Vec<(Link, u64)>,
    /// Other links that refer to the very collections.
    pub aliases: Vec<Link>,
    /// Whether its weak entries stay only because it holds their keys itself.
    pub holds_own_keys: bool,
}

/// What some edges from outside keep alive. Threads gather it in parts, and count each object in one.
#[derive(Default)]
struct Kept {
    bytes: u64,
    keepers: FxHashMap<Link, u64>,
    aliases: Vec<Link>,
}

impl Kept {
    fn add_alias(&mut self, link: Link) {
        if !self.aliases.contains(&link) {
            self.aliases.push(link);
        }
    }

    fn union(mut self, other: Self) -> Self {
        self.bytes += other.bytes;
        for (link, bytes) in other.keepers {
            *self.keepers.entry(link).or_default() += bytes;
        }
        other.aliases.into_iter().for_each(|it| self.add_alias(it));
        self
    }
}

impl Ownership<'_> {
    pub(super) fn freed(&self, links: &[Link]) -> Freed {
        let (spanning, tree, graph) = (&self.spanning, &self.tree, self.spanning.graph);
        let tops = tree.outermost(links);
        let mut doomed = FixedBitSet::with_capacity(tree.branches.len());
        (tops.iter()).for_each(|&it| doomed.insert_range(tree[it].family.clone()));
        let is_doomed = |it: ObjectId| doomed.contains(tree.branch_of[it.index()].index());
        let is_emptied = |it: ObjectId| {
            tree.members.contains(it.index())
                && tops.contains(&tree.branch_of[it.index()])
                && graph.class(it).is_container
        };

        let survivors = SharedSet::new(graph.nodes.len());
        let survives = |it| is_doomed(it) && !is_emptied(it) && survivors.insert(it);
        let follow = |entrances: Vec<(Link, ObjectId)>| {
            let mut kept = Kept::default();
            let others = entrances.iter().filter(|it| !links.contains(&it.0));
            for &(link, object) in others.clone() {
                match is_emptied(object) {
                    true => kept.add_alias(link),
                    false => *kept.keepers.entry(link).or_default() += spanning.weight(object),
                }
            }
            kept.bytes = graph.walk(others.map(|it| it.1), survives);
            kept
        };
        let kept = (self.entrances(&tops, &doomed).map(follow)).reduce(Kept::default, Kept::union);

        let mut keepers = Vec::from_iter(kept.keepers);
        keepers.sort_unstable_by_key(|&(link, bytes)| (Reverse(bytes), link));
        let entries = tops.iter().flat_map(|&it| &tree[it].weak_entries);
        let keys: Vec<_> = entries.filter_map(|&it| graph.referent(it)).collect();
        let is_own = |&&key: &&ObjectId| is_doomed(key) && !survivors.contains(key);
        Freed {
            bytes: tops.iter().map(|&it| tree[it].bytes).sum::<u64>() - kept.bytes,
            keepers,
            aliases: kept.aliases,
            holds_own_keys: keys.iter().filter(is_own).count() * 2 > keys.len(),
        }
    }

    /// The edges outside the spanning tree that lead into some branches, each with its owner, in parts.
    fn entrances(
        &self,
        tops: &[BranchId],
        inside: &FixedBitSet,
    ) -> impl ParallelIterator<Item = Vec<(Link, ObjectId)>> {
        let (spanning, tree, graph) = (&self.spanning, &self.tree, self.spanning.graph);
        let edges = move |part: &Part| {
            let crossings = tops.iter().flat_map(|&it| part.entering(&tree[it].family));
            let from_outside = crossings.filter(|it| !inside.contains(it.from.index()));
            Vec::from_iter(from_outside.map(|it| {
                let slot = it.slot as usize;
                let field = graph.classes.named_field(graph.class(it.source), slot);
                let link = field.map_or(spanning.link(it.source), Link::Field);
                (link, graph.references(it.source)[slot])
            }))
        };
        let is_entered = |it: ObjectId| inside.contains(tree.branch_of[it.index()].index());
        let roots = (spanning.roots.iter()).filter(|it| !it.is_first && is_entered(it.object));
        let roots = roots.map(|it| (Link::Root(it.origin), it.object)).collect();
        (self.crossings.parts().map(edges)).chain([roots])
    }
}

//! The summary of every node. Millions of methods have only some thousands of distinct ones.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::classes::NodeId;
use crate::retention::summary::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SummaryId(u32);

/// A summary that has been looked up, which any thread can do, but perhaps not yet stored.
pub enum Lookup {
    Known(SummaryId),
    New(Box<Summary>),
}

#[derive(Default)]
pub struct Summaries {
    by_node: Vec<SummaryId>,
    distinct: Vec<Summary>,
    index: HashTable<SummaryId>,
}

impl std::ops::Index<NodeId> for Summaries {
    type Output = Summary;

    #[inline]
    fn index(&self, node: NodeId) -> &Summary {
        &self[self.by_node[node.index()]]
    }
}

impl std::ops::Index<SummaryId> for Summaries {
    type Output = Summary;

    #[inline]
    fn index(&self, id: SummaryId) -> &Summary {
        &self.distinct[id.0 as usize]
    }
}

impl Summaries {
    pub fn node_count(&self) -> usize {
        self.by_node.len()
    }

    fn find(&self, summary: &Summary) -> Option<SummaryId> {
        let is_it = |id: &SummaryId| self.distinct[id.0 as usize] == *summary;
        self.index
            .find(FxBuildHasher.hash_one(summary), is_it)
            .copied()
    }

    pub fn look_up(&self, summary: Summary) -> Lookup {
        self.find(&summary)
            .map_or_else(|| Lookup::New(Box::new(summary)), Lookup::Known)
    }

    pub fn store(&mut self, lookup: Lookup) -> SummaryId {
        let summary = match lookup {
            Lookup::Known(id) => return id,
            Lookup::New(summary) => *summary,
        };
        self.find(&summary).unwrap_or_else(|| {
            let id = SummaryId(self.distinct.len() as u32);
            self.distinct.push(summary);
            let hash = |id: &SummaryId| FxBuildHasher.hash_one(&self.distinct[id.0 as usize]);
            self.index.insert_unique(hash(&id), id, hash);
            id
        })
    }

    pub fn intern(&mut self, summary: Summary) -> SummaryId {
        self.store(self.look_up(summary))
    }

    pub fn add_node(&mut self, summary: SummaryId) -> NodeId {
        self.by_node.push(summary);
        NodeId(self.by_node.len() as u32 - 1)
    }

    /// Gives the one that it had.
    pub fn set(&mut self, node: NodeId, summary: SummaryId) -> SummaryId {
        std::mem::replace(&mut self.by_node[node.index()], summary)
    }
}

//! The summary of every node. Millions of methods have only some thousands of distinct ones.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::demand::Interest;
use super::domains::Summary;
use crate::program::NodeId;

/// A summary that has been looked up, which any thread can do, but perhaps not yet stored.
pub enum Interned {
    Known(u32),
    New(Box<Summary>),
}

pub struct Summaries {
    /// From this many bytes on, a size is large.
    pub threshold: f64,
    by_node: Vec<u32>,
    distinct: Vec<Summary>,
    /// Of each of those. It is asked for at every call in the program.
    interests: Vec<Interest>,
    index: HashTable<u32>,
}

impl std::ops::Index<NodeId> for Summaries {
    type Output = Summary;

    #[inline]
    fn index(&self, node: NodeId) -> &Summary {
        &self.distinct[self.by_node[node.index()] as usize]
    }
}

impl Summaries {
    /// Each starts as the summary of a method that does nothing.
    pub fn new(node_count: usize, threshold: u64) -> Self {
        let mut summaries = Self {
            threshold: threshold as f64,
            by_node: vec![0; node_count],
            distinct: Vec::new(),
            interests: Vec::new(),
            index: HashTable::new(),
        };
        summaries.store(Summary::default());
        summaries
    }

    #[inline]
    pub fn interest(&self, node: NodeId) -> Interest {
        self.interests[self.by_node[node.index()] as usize]
    }

    fn find(&self, summary: &Summary) -> Option<u32> {
        let is_it = |&id: &u32| self.distinct[id as usize] == *summary;
        (self.index.find(FxBuildHasher.hash_one(summary), is_it)).copied()
    }

    fn store(&mut self, summary: Summary) -> u32 {
        let id = self.distinct.len() as u32;
        self.interests.push(Interest::of(&summary));
        self.distinct.push(summary);
        let hash = |&id: &u32| FxBuildHasher.hash_one(&self.distinct[id as usize]);
        *self.index.insert_unique(hash(&id), id, hash).get()
    }

    pub fn intern(&self, summary: Summary) -> Interned {
        (self.find(&summary)).map_or_else(|| Interned::New(Box::new(summary)), Interned::Known)
    }

    /// Tells whether the node had another.
    pub fn set(&mut self, node: NodeId, summary: Interned) -> bool {
        let id = match summary {
            Interned::Known(id) => id,
            Interned::New(summary) => self.find(&summary).unwrap_or_else(|| self.store(*summary)),
        };
        std::mem::replace(&mut self.by_node[node.index()], id) != id
    }
}

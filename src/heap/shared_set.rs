//! A set of objects that several threads fill at once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::graph::ObjectId;

pub struct SharedSet(Box<[AtomicU64]>);

impl SharedSet {
    /// For the objects below `count`.
    pub fn new(count: usize) -> Self {
        Self((0..count.div_ceil(64)).map(|_| AtomicU64::new(0)).collect())
    }

    fn place(&self, object: ObjectId) -> (&AtomicU64, u64) {
        (&self.0[object.index() / 64], 1 << (object.index() % 64))
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        let (word, bit) = self.place(object);
        word.load(Relaxed) & bit != 0
    }

    /// True for only one caller: the first to insert the object.
    pub fn insert(&self, object: ObjectId) -> bool {
        let (word, bit) = self.place(object);
        // A write takes the cache line from every other core, and most objects are met many times.
        !self.contains(object) && word.fetch_or(bit, Relaxed) & bit == 0
    }
}

//! Numbers a dump's objects densely, in address order, whatever order they come in.
//!
//! Addresses cluster, so a bitmap for each 512 bytes of heap takes a fraction of a table of
//! addresses, and finds an object's number in one probe.

use rustc_hash::FxHashMap;

use super::records::Id;
use super::{Fault, ObjectId};

#[derive(Default)]
pub struct Index {
    pages: FxHashMap<u64, Page>,
    count: u32,
    /// The union of all addresses' bits.
    bits: u64,
}

#[derive(Default)]
struct Page {
    objects: u64,
    first: u32,
}

/// The page and the bit in it. Rotating keeps apart any identifiers that are not 8-aligned.
fn place(id: Id) -> (u64, u64) {
    let word = id.rotate_right(3);
    (word >> 6, 1 << (word & 63))
}

impl Index {
    #[inline]
    pub fn insert(&mut self, id: Id) -> Result<(), Fault> {
        let (page, bit) = place(id);
        let page = self.pages.entry(page).or_default();
        if id == 0 || page.objects & bit != 0 {
            return Err(Fault::Damaged(format!(
                "a second object at address {id:#x}"
            )));
        }
        page.objects |= bit;
        self.bits |= id;
        self.count += 1;
        if self.count == u32::MAX {
            return Err(Fault::TooLarge("objects"));
        }
        Ok(())
    }

    /// Gives out the numbers, once every object is in.
    pub fn number(&mut self) {
        let mut pages: Vec<_> = self
            .pages
            .iter_mut()
            .map(|(&at, page)| (at, page))
            .collect();
        pages.sort_unstable_by_key(|&(at, _)| at);
        let mut next = ObjectId::MISSING.0 + 1;
        for (_, page) in pages {
            page.first = next;
            next += page.objects.count_ones();
        }
    }

    /// None for null, and for an object that the dump mentions but leaves out.
    #[inline]
    pub fn get(&self, id: Id) -> Option<ObjectId> {
        let (page, bit) = place(id);
        let page = self
            .pages
            .get(&page)
            .filter(|page| page.objects & bit != 0)?;
        Some(ObjectId(
            page.first + (page.objects & (bit - 1)).count_ones(),
        ))
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The JVM's `ObjectAlignmentInBytes`.
    pub fn alignment(&self) -> u64 {
        1 << self.bits.trailing_zeros().clamp(3, 8)
    }
}

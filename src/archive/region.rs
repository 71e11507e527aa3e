//! The bytes of an archive: a mapped file, a buffer, or a part of either.
//!
//! Mapped pages count as the process's memory once touched. So reads are tallied, and all mapped
//! pages are handed back every so often. They stay in the page cache and return when next read.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use memmap2::Mmap;

const RELEASE_AFTER: usize = 32 << 20;
/// The kernel maps at least this much around a touched page.
const FAULT_AROUND: usize = 64 << 10;

static MAPS: Mutex<Vec<Weak<Mmap>>> = Mutex::new(Vec::new());
static TOUCHED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
/// The address of this thread's latest read.
 static LAST_READ: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone)]
enum Backing {
    Mapped(Arc<Mmap>),
    Owned(Arc<Vec<u8>>),
}

#[derive(Clone)]
pub struct Region {
    backing: Backing,
    range: Range<usize>,
}

impl Region {
    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: we only ever replace files by renaming, so the mapped one never changes under
        // us. Like any build step, we rely on others not to overwrite an input while we run.
        let map = Arc::new(unsafe { Mmap::map(file) }?);
        MAPS.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Arc::downgrade(&map));
        let region = Self {
            range: 0..map.len(),
            backing: Backing::Mapped(map),
        };
        region.tally(FAULT_AROUND);
        Ok(region)
    }

    pub fn owned(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            backing: Backing::Owned(Arc::new(bytes)),
        }
    }

    pub fn part(&self, part: Range<usize>) -> Self {
        let start = self.range.start;
        Self {
            backing: self.backing.clone(),
            range: start + part.start..start + part.end,
        }
    }

    /// All bytes, for looking at headers. Bulk reads go through `read` or `chunks`.
    pub fn bytes(&self) -> &[u8] {
        match &self.backing {
            Backing::Mapped(map) => &map[self.range.clone()],
            Backing::Owned(bytes) => &bytes[self.range.clone()],
        }
    }

    pub fn read(&self, range: Range<usize>) -> &[u8] {
        let bytes = &self.bytes()[range];
        let is_far = LAST_READ
            .replace(bytes.as_ptr().addr())
            .abs_diff(bytes.as_ptr().addr())
            > FAULT_AROUND;
        self.tally(bytes.len() + if is_far { FAULT_AROUND } else { 0 });
        bytes
    }

    /// Reads a range of any length without ever holding much of it.
    pub fn chunks(&self, range: Range<usize>) -> impl Iterator<Item = &[u8]> {
        self.bytes()[range]
            .chunks(RELEASE_AFTER / 8)
            .inspect(|chunk| self.tally(chunk.len()))
    }

    fn tally(&self, length: usize) {
        if let Backing::Mapped(_) = self.backing
            && TOUCHED.fetch_add(length, Relaxed) > RELEASE_AFTER
        {
            TOUCHED.store(0, Relaxed);
            let mut maps = MAPS.lock().unwrap_or_else(PoisonError::into_inner);
            maps.retain(|map| map.upgrade().inspect(|map| release(map)).is_some());
        }
    }
}

#[cfg(unix)]
fn release(map: &Mmap) {
    // SAFETY: the map is shared and read-only, so a dropped page comes back with the same bytes.
    // A failure only leaves the pages resident.
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

#[cfg(not(unix))]
fn release(_: &Mmap) {}

//! An input file, which another program may change or replace at any moment.
//!
//! Files are read by position and never mapped: a mapped file that shrinks kills its reader, and
//! Windows renames nothing over one. Only the files opened last stay open, as a folder may hold more
//! archives than a process may have descriptors.

use std::collections::VecDeque;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use rawzip::{FileReader, ReaderAt};

use super::Cause;

/// macOS allows a process 256 descriptors by default.
const MAX_OPEN: usize = 32;

/// The open files, oldest first. A read in progress keeps its own open a little longer.
static OPEN: Mutex<VecDeque<(Stamp, Arc<FileReader>)>> = Mutex::new(VecDeque::new());

/// Tells a file from another at its path, and from itself after a write. The time of the last
/// status change is no part of it, since a rename or a new hard link moves that too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(metadata),
        }
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&fs::metadata(path)?))
    }

    /// Fails unless this is still the file at `path`.
    pub fn check(self, path: &Path) -> Result<(), Cause> {
        match Self::at(path) {
            Ok(now) if now == self => Ok(()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Err(Cause::Changed),
        }
    }

    /// Opens the file at `path`, if it is still this one.
    pub fn open(self, path: &Path) -> Result<File, Cause> {
        let file =
            File::open(path).map_err(|error| self.check(path).err().unwrap_or(error.into()))?;
        if Self::of(&file.metadata()?) != self {
            return Err(Cause::Changed);
        }
        Ok(file)
    }

    /// Closes this file for every [`Source`], until that next reads it. An input may be open a
    /// second time, as a part of the classpath.
    pub fn close_everywhere(self) {
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|&(stamp, _)| stamp != self);
    }
}

pub struct Source {
    path: PathBuf,
    stamp: Stamp,
    reader: Mutex<Weak<FileReader>>,
}

impl Source {
    pub fn new(path: &Path, stamp: Stamp) -> Self {
        Self {
            path: path.into(),
            stamp,
            reader: Mutex::default(),
        }
    }

    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    pub fn check_unchanged(&self) -> Result<(), Cause> {
        self.stamp.check(&self.path)
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], position: u64) -> Result<(), Cause> {
        let read = self.reader()?.read_exact_at(buffer, position);
        read.map_err(|error| self.check_unchanged().err().unwrap_or(error.into()))
    }

    fn reader(&self) -> Result<Arc<FileReader>, Cause> {
        let mut known = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reader) = known.upgrade() {
            return Ok(reader);
        }
        let reader = Arc::new(FileReader::from(self.stamp.open(&self.path)?));
        *known = Arc::downgrade(&reader);
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if open.len() == MAX_OPEN {
            open.pop_front();
        }
        open.push_back((self.stamp, reader.clone()));
        Ok(reader)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        let known = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|(_, reader)| Arc::as_ptr(reader) != known.as_ptr());
    }
}

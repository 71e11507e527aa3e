//! Temporary files beside the outputs, all of which can be removed when the process is interrupted.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use tempfile::NamedTempFile;

/// A thread holds the outer lock for reading while it makes, renames or removes one.
static UNFINISHED: RwLock<Mutex<BTreeSet<PathBuf>>> = RwLock::new(Mutex::new(BTreeSet::new()));

/// Removes the temporary files of every [`rewrite`](crate::rewrite()) in progress, for a program that
/// was interrupted. Each output stays whole, old or new. Those rewrites then wait for ever, so
/// the caller must end the process.
pub fn abandon_rewrites() {
    let mut all = UNFINISHED.write().unwrap_or_else(PoisonError::into_inner);
    for path in &*all.get_mut().unwrap_or_else(PoisonError::into_inner) {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(all);
}

/// Makes an interrupt wait for a short piece of work, which cleans up after itself.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _held = UNFINISHED.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// The name of a temporary file. Whatever has that name when this is dropped is removed.
pub struct StagedPath(PathBuf);

impl StagedPath {
    /// Creates a file in the folder of `place`, to which only its owner has access.
    pub fn create(place: &Path) -> io::Result<(File, Self)> {
        let all = UNFINISHED.read().unwrap_or_else(PoisonError::into_inner);
        let (file, path) = NamedTempFile::new_in(place.parent().unwrap_or(place))?.keep()?;
        all.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.clone());
        Ok((file, Self(path)))
    }

    /// Runs the renames that put the file in its place, with no interrupt between them.
    pub fn finish<T>(self, renames: impl FnOnce(&Path) -> T) -> T {
        uninterrupted(|| renames(&self.0))
    }
}

impl Drop for StagedPath {
    fn drop(&mut self) {
        let all = UNFINISHED.read().unwrap_or_else(PoisonError::into_inner);
        let _ = fs::remove_file(&self.0);
        all.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&self.0);
    }
}

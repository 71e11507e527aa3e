//! Writes a report or a baseline so that a reader, or an interrupt, never meets half of it.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::archive::uninterrupted;

/// Creates or replaces the file, and the folders above it.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    // A rename would put a file in the place of a pipe, or of `/dev/null`.
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return fs::write(path, content);
    }
    let place = prepare_place(path)?;
    uninterrupted(|| {
        let mut file = AtomicWriteFile::open(place)?;
        file.write_all(content)?;
        file.commit()
    })
}

/// The absolute form of `path` or, for a link, the link's target.
pub fn place_of(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| path::absolute(path))
}

/// Creates the folders above that place, and gives it.
pub fn prepare_place(path: &Path) -> io::Result<PathBuf> {
    let place = place_of(path)?;
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(place)
}

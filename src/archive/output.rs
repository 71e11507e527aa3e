//! A file that appears whole or not at all: it is written beside its place, then renamed.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, IntoInnerError, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::NamedTempFile;

const BUFFER_SIZE: usize = 256 << 10;

pub enum Target<'a> {
    /// Over the input, which keeps its owner and mode. A sync guards against a power cut too, but
    /// costs more than all other work on a class file.
    Original { path: &'a Path, sync: bool },
    /// A file that can be made again. It takes the mode of `like`.
    Copy { path: PathBuf, like: &'a Path },
}

/// Nothing is created before the first write, and nothing is left if it is dropped.
pub struct Output<'a> {
    target: Target<'a>,
    staged: Option<BufWriter<Staged>>,
}

enum Staged {
    Synced(AtomicWriteFile),
    Unsynced(NamedTempFile, PathBuf),
}

impl<'a> Output<'a> {
    pub fn new(target: Target<'a>) -> Self {
        Self {
            target,
            staged: None,
        }
    }

    /// Puts what was written in its place. If nothing was, the result equals the file `same`.
    pub fn commit(self, same: &Path) -> io::Result<()> {
        let staged = match (self.staged, &self.target) {
            (Some(staged), _) => staged.into_inner().map_err(IntoInnerError::into_error)?,
            (None, Target::Original { .. }) => return Ok(()),
            (None, Target::Copy { .. }) => {
                let mut staged = self.target.stage()?;
                let mut source = File::open(same)?;
                io::copy(&mut source, staged.file())?;
                // Clojure, for one, compares the times of a class and its source.
                staged.file().set_modified(source.metadata()?.modified()?)?;
                staged
            }
        };
        match staged {
            Staged::Synced(file) => file.commit(),
            Staged::Unsynced(file, path) => Ok(file.into_temp_path().persist(path)?),
        }
    }
}

impl Target<'_> {
    fn stage(&self) -> io::Result<Staged> {
        let (path, sync) = match *self {
            Self::Copy { ref path, like } => return Staged::unsynced(path, &fs::metadata(like)?),
            Self::Original { path, sync } => (path, sync),
        };
        let old = fs::metadata(path)?;
        if old.permissions().readonly() {
            // A rename would succeed, but someone has said that this file is not to change.
            return Err(io::Error::other("it is read-only"));
        }
        if sync {
            return AtomicWriteFile::open(path).map(Staged::Synced);
        }
        let mut staged = Staged::unsynced(path, &old)?;
        // Only root may give a file away, and for others the new file is rightly theirs.
        #[cfg(unix)]
        let _ = fchown(staged.file(), Some(old.uid()), Some(old.gid()));
        Ok(staged)
    }
}

impl Staged {
    fn unsynced(path: &Path, like: &Metadata) -> io::Result<Self> {
        let file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.as_file().set_permissions(like.permissions())?;
        Ok(Self::Unsynced(file, path.to_owned()))
    }

    fn file(&mut self) -> &mut File {
        match self {
            Self::Synced(file) => file.as_file_mut(),
            Self::Unsynced(file, _) => file.as_file_mut(),
        }
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let staged = match &mut self.staged {
            Some(staged) => staged,
            empty => empty.insert(BufWriter::with_capacity(BUFFER_SIZE, self.target.stage()?)),
        };
        staged.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.staged.as_mut().map_or(Ok(()), Write::flush)
    }
}

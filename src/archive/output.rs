//! A file that appears whole or not at all: it is written beside its place, then renamed.

use std::fs::{self, File};
use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::NamedTempFile;

const BUFFER_SIZE: usize = 256 << 10;

pub enum Target<'a> {
    /// Over the only copy. It keeps its owner and mode, and is synced to survive a power cut.
    Original(&'a Path),
    /// A file that can be made again, so not worth a sync. It takes the mode of `like`.
    Copy { path: PathBuf, like: &'a Path },
}

/// Nothing is created before the first write, and nothing is left if it is dropped.
pub struct Output<'a> {
    target: Target<'a>,
    staged: Option<BufWriter<Staged>>,
}

enum Staged {
    Original(AtomicWriteFile),
    Copy(NamedTempFile, PathBuf),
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
            (None, Target::Original(_)) => return Ok(()),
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
            Staged::Original(file) => file.commit(),
            Staged::Copy(file, path) => Ok(file.into_temp_path().persist(path)?),
        }
    }
}

impl Target<'_> {
    fn stage(&self) -> io::Result<Staged> {
        match self {
            // A rename would succeed, but someone has said that this file is not to change.
            Self::Original(path) if fs::metadata(path)?.permissions().readonly() => Err(
                io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"),
            ),
            Self::Original(path) => AtomicWriteFile::open(path).map(Staged::Original),
            Self::Copy { path, like } => {
                let file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
                file.as_file()
                    .set_permissions(fs::metadata(like)?.permissions())?;
                Ok(Staged::Copy(file, path.clone()))
            }
        }
    }
}

impl Staged {
    fn file(&mut self) -> &mut File {
        match self {
            Self::Original(file) => file.as_file_mut(),
            Self::Copy(file, _) => file.as_file_mut(),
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

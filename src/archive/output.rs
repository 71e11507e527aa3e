//! A file that appears whole or not at all: it is written beside its place, then renamed.

use std::fs::{self, File};
use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use super::rename;
use super::rights::{Ceiling, Rights};
use super::source::Stamp;
use super::staging::StagedPath;

const BUFFER_SIZE: usize = 256 << 10;

/// Nothing is created before the first write, and nothing is left if it is dropped.
pub struct Output {
    path: PathBuf,
    staged: Option<(BufWriter<File>, StagedPath)>,
}

impl Output {
    pub fn new(path: PathBuf) -> Self {
        Self { path, staged: None }
    }

    pub fn is_empty(&self) -> bool {
        self.staged.is_none()
    }

    /// Writes the content of another file, and takes over its time.
    pub fn copy(&mut self, original: &Path) -> io::Result<()> {
        let file = self.writer()?.get_mut();
        let mut original = File::open(original)?;
        io::copy(&mut original, file)?;
        // Clojure, for one, compares the times of a class and its source.
        file.set_modified(original.metadata()?.modified()?)
    }

    /// Puts a file that can be made again in its place. Nobody gets access that they have not to
    /// `input`, or to the file that it replaces.
    pub fn commit_copy(self, input: &Path, ceiling: Ceiling) -> io::Result<()> {
        let Some((writer, staged)) = self.staged else {
            return Ok(());
        };
        let mut rights = Rights::of(input)?;
        if fs::symlink_metadata(&self.path).is_ok_and(|old| old.is_file()) {
            rights = Rights::of(&self.path)?.within(&rights);
        }
        let file = writer.into_inner().map_err(IntoInnerError::into_error)?;
        rights.below(ceiling).give_to_copy(&file)?;
        drop(file);
        staged.finish(|staged| rename::over_output(staged, &self.path))
    }

    /// Replaces the input, if that is still the file of `stamp`. A sync guards against a power cut
    /// too, but costs more than all other work on a class file.
    pub fn commit_in_place(self, stamp: Stamp, sync: bool) -> io::Result<()> {
        let Some((writer, staged)) = self.staged else {
            return Ok(());
        };
        if fs::metadata(&self.path)?.permissions().readonly() {
            // A rename would succeed, but someone has said that this file is not to change.
            return Err(io::Error::other("it is read-only"));
        }
        let file = writer.into_inner().map_err(IntoInnerError::into_error)?;
        Rights::hand_over(&self.path, &file)?;
        if sync {
            file.sync_all()?;
        }
        drop(file);
        staged.finish(|staged| rename::over_input(staged, &self.path, stamp))
    }

    fn writer(&mut self) -> io::Result<&mut BufWriter<File>> {
        let (writer, _) = match &mut self.staged {
            Some(staged) => staged,
            empty => {
                let (file, staged) = StagedPath::create(&self.path)?;
                empty.insert((BufWriter::with_capacity(BUFFER_SIZE, file), staged))
            }
        };
        Ok(writer)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.staged
            .as_mut()
            .map_or(Ok(()), |(writer, _)| writer.flush())
    }
}

//! Passes every class of one input through an edit, and writes each file to its destination.

use std::borrow::Cow;
use std::io::{self, Write};
use std::marker::PhantomData;

use rayon::prelude::*;

use super::destination::OutputPath;
use super::inputs::{Content, InputFile};
use super::modules::Hashes;
use super::output::Output;
use super::source::Stamp;
use super::tree::Archive;
use super::walk::Root;
use super::{Cause, ClassId, Destination, Inputs, Location, Problem, Rewritten, Seal, signature};

/// What a rewrite does to each class.
pub trait ClassEdit<T>: Sync {
    /// What there is to report of a class that is known to stay as it is, and so need not be read.
    fn foregone(&self, _id: ClassId) -> Option<T> {
        None
    }

    /// Gives each class's new bytes, if it changes, and anything worth reporting. A few classes come
    /// at once, so that each stage of the work can be done for all while its code is in the cache.
    fn edit(&self, classes: &[(ClassId, Cow<[u8]>)]) -> Vec<(Option<Vec<u8>>, T)>;
}

/// What to do when the input itself is a signed jar or a hashed module.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signatures {
    Refuse,
    Strip,
}

/// One run of an edit over the inputs.
pub(super) struct Pass<'a, T, F> {
    inputs: &'a Inputs,
    root: &'a Root,
    hashes: Hashes,
    output: Option<OutputPath>,
    /// False when only checking.
    pub writes: bool,
    edit: F,
    result: PhantomData<fn() -> T>,
}

impl Inputs {
    /// Runs `edit` on the classes in parallel, and writes each file atomically.
    ///
    /// The inputs must come from one path. An error means that the rewrite was refused or stopped;
    /// each file is then whole, old or new.
    pub fn rewrite<T: Send>(
        &self,
        destination: &Destination,
        signatures: Signatures,
        edit: impl ClassEdit<T>,
    ) -> Result<Rewritten<T>, Problem> {
        assert!(self.roots.len() <= 1, "a rewrite has one input");
        let opened = |root: &&Root| {
            root.is_folder || !matches!(self.files[0].content, Content::Foreign | Content::Other)
        };
        let Some(root) = self.roots.first().filter(opened) else {
            return Err(self.problems()[0].clone());
        };
        if !root.is_folder && matches!(self.files[0].content, Content::Image(_)) {
            return Err(Location::file(&root.path).problem(Cause::Image));
        }
        let writes = *destination != Destination::Check;
        let mut pass = Pass {
            inputs: self,
            root,
            hashes: self.hashes(),
            output: None,
            writes,
            edit,
            result: PhantomData,
        };
        if signatures == Signatures::Refuse {
            pass.refuse_sealed_root()?;
        }
        if let Destination::Path(path) = destination {
            let files: Vec<_> = self.files.iter().map(|file| &*file.found).collect();
            pass.output = Some(OutputPath::prepare(path, root, &files)?);
        }
        pass.run()
    }

    fn hashes(&self) -> Hashes {
        let mut hashes = Hashes::default();
        for file in &self.files {
            if let Content::Archive(archive, _) = &file.content {
                hashes.add(archive);
                if file.found.is_root() {
                    hashes.add_neighbours(archive, &file.found.real);
                }
            }
        }
        hashes
    }
}

impl<T: Send, F: ClassEdit<T>> Pass<'_, T, F> {
    fn refuse_sealed_root(&self) -> Result<(), Problem> {
        if !self.root.is_folder
            && let Content::Archive(archive, _) = &self.inputs.files[0].content
        {
            match self.seal(archive) {
                Some(Seal::Signature) => {
                    return Err(archive.location.clone().problem(Cause::Signed));
                }
                Some(Seal::Hash(holder)) => {
                    return Err(archive.location.clone().problem(Cause::Hashed(holder)));
                }
                Some(Seal::Link | Seal::Image) | None => {}
            }
        }
        Ok(())
    }

    fn run(&self) -> Result<Rewritten<T>, Problem> {
        // An alias is a copy of its original's output, which must be there first.
        let (aliases, files): (Vec<_>, Vec<_>) = self
            .inputs
            .files
            .iter()
            .partition(|file| matches!(file.content, Content::Alias(_)));
        let mut report = Rewritten::default();
        for files in [files, aliases] {
            let parts: Result<Vec<_>, _> = files
                .par_iter()
                .with_max_len(1)
                .map(|file| self.file(file))
                .collect();
            parts?.into_iter().for_each(|part| report.absorb(part));
        }
        report.results.sort_by_key(|&(id, _)| id);
        Ok(report)
    }

    fn file(&self, file: &InputFile) -> Result<Rewritten<T>, Problem> {
        let found = &file.found;
        let of_input = |cause| Location::file(&found.path).problem(cause);
        let stamp = match file.content {
            Content::Class(stamp) | Content::Archive(_, stamp) => stamp,
            Content::Image(_) if self.output.is_none() => {
                return Ok(Rewritten::sealed(Location::file(&found.path), Seal::Image));
            }
            _ if self.output.is_none() => return Ok(Rewritten::default()),
            _ => Stamp::at(&found.real).map_err(|error| of_input(error.into()))?,
        };
        let (place, shown) = match &self.output {
            Some(output) => (output.real(found), output.shown(found)),
            None => (found.real.clone(), found.path.clone()),
        };
        let unwritable = |error| Location::file(&shown).problem(Cause::unwritable(error));

        let mut out = Output::new(place);
        let written = self.write(file, &mut out);
        // Whatever came of it, it came of a file that is no longer the input.
        stamp.check(&found.real).map_err(of_input)?;
        let report = written.map_err(|failure| match failure {
            Failure::Read(problem) => problem,
            Failure::Write(error) => unwritable(error),
        })?;
        let committed = match &self.output {
            Some(output) => out.commit_copy(&found.real, output.ceiling(&found.relative)),
            None => out.commit_in_place(stamp, matches!(file.content, Content::Archive(..))),
        };
        committed.map_err(unwritable)?;
        Ok(report)
    }

    /// Writes all that the file's output is to hold, or nothing if the file stays in place as it is.
    fn write(&self, file: &InputFile, out: &mut Output) -> Result<Rewritten<T>, Failure> {
        let report = self.content(file, out)?;
        if let Some(output) = self.output.as_ref().filter(|_| out.is_empty()) {
            match file.content {
                Content::Alias(original) => {
                    out.copy(&output.real(&self.inputs.files[original].found))?
                }
                _ => out.copy(&file.found.real)?,
            }
        }
        Ok(report)
    }

    /// Writes the file's new content, or nothing if it stays the same.
    fn content(&self, file: &InputFile, out: &mut Output) -> Result<Rewritten<T>, Failure> {
        let sealed = |seal| Ok(Rewritten::sealed(Location::file(&file.found.path), seal));
        let lies_outside = self.output.is_none() && !file.found.real.starts_with(&self.root.real);
        match &file.content {
            Content::Alias(_) | Content::Foreign | Content::Other => Ok(Rewritten::default()),
            Content::Image(_) => sealed(Seal::Image),
            Content::Class(_) | Content::Archive(..) if lies_outside => sealed(Seal::Link),
            Content::Class(_) => {
                let (changed, report) = self.edit_classes([file.first_class]);
                for (_, content) in changed {
                    out.write_all(&content)?;
                }
                Ok(report)
            }
            Content::Archive(archive, _) => {
                let given = match self.seal(archive) {
                    Some(seal) if self.root.is_folder => return sealed(seal),
                    Some(Seal::Signature) => signature::strip(archive).map_err(Failure::Read)?,
                    _ => Vec::new(),
                };
                Ok(self.repack(archive, file.first_class, given, out)?)
            }
        }
    }

    pub fn seal(&self, archive: &Archive) -> Option<Seal> {
        let signature = signature::is_signed(archive).then_some(Seal::Signature);
        signature.or_else(|| self.hashes.holder(archive).map(Seal::Hash))
    }

    /// Gives the new bytes of the classes that change, in order, if they are to be written.
    pub fn edit_classes(
        &self,
        ids: impl IntoIterator<Item = ClassId>,
    ) -> (Vec<(ClassId, Vec<u8>)>, Rewritten<T>) {
        let (mut classes, mut changed, mut report) = (Vec::new(), Vec::new(), Rewritten::default());
        for id in ids {
            match self.edit.foregone(id) {
                Some(result) => report.results.push((id, result)),
                None => match self.inputs.read(id) {
                    Ok(original) => classes.push((id, original)),
                    Err(problem) => report.problems.push(problem),
                },
            }
        }
        for ((id, original), (content, result)) in classes.iter().zip(self.edit.edit(&classes)) {
            report.results.push((*id, result));
            if let Some(content) = content.filter(|content| **content != **original) {
                report.changed = true;
                changed.extend(self.writes.then_some((*id, content)));
            }
        }
        (changed, report)
    }
}

enum Failure {
    Read(Problem),
    Write(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

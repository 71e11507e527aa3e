//! Where something is, and what is wrong with it.

use std::fmt;
use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;

/// A file, or an entry within it. Displays as `app.jar!/lib/a.jar!/a/B.class`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The file on disk, spelled from the path that the user gave.
    pub file: PathBuf,
    /// One entry name for each level of nesting, outermost first.
    pub entries: Vec<String>,
}

impl Location {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            file: path.into(),
            entries: Vec::new(),
        }
    }

    pub(super) fn entry(&self, name: &[u8]) -> Self {
        let mut inner = self.clone();
        inner
            .entries
            .push(String::from_utf8_lossy(name).into_owned());
        inner
    }

    pub(super) fn problem(mut self, cause: impl Into<Cause>) -> Problem {
        let cause = cause.into();
        if cause == Cause::Changed {
            // It is one problem of the file, however many entries meet it.
            self.entries.clear();
        }
        Problem {
            location: self,
            cause,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.entries
            .iter()
            .try_for_each(|entry| write!(f, "!/{entry}"))
    }
}

/// Something that could not be read or written. Names in it are raw: escape them for display.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{location}: {cause}")]
pub struct Problem {
    pub location: Location,
    pub cause: Cause,
}

/// What went wrong, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Cause {
    #[error("cannot read it: {0}")]
    Unreadable(String),
    #[error("no such file or folder; check the path, or build the project first")]
    Absent,
    #[error("cannot write it: {0}; it was left as it was")]
    Unwritable(String),
    #[error(
        "another program changed it meanwhile, and it was left as that program left it; run slotwise again when the build has finished"
    )]
    Changed,
    #[error("neither a class file nor an archive; give a class, a jar or a folder of them")]
    Foreign,
    #[error("not a regular file; give the path of a file or a folder")]
    Special,
    #[error("damaged archive: {0}; build or download it again")]
    Damaged(&'static str),
    #[error("encrypted, so Java cannot read it either; pack it without a password")]
    Encrypted,
    #[error("compressed with method {0}, which Java cannot read either; pack it with deflate")]
    Compression(u16),
    #[error("{} is past the limit of {} for one entry; remove it from the input", ByteSize(*size), ByteSize(*limit))]
    EntryTooLarge { size: u64, limit: u64 },
    #[error("inflates past the limit of {} for an archive of its size; if it is no zip bomb, unpack it and give the folder", ByteSize(*.0))]
    InflatesTooFar(u64),
    #[error("nested past the limit of {0} archives; unpack the outer ones and give the folder")]
    NestedTooDeep(usize),
    #[error(
        "signed, and a rewrite would break the signature; pass --strip-signature, then sign it again"
    )]
    Signed,
    #[error(
        "its hash is recorded in {0}, and a rewrite would break that; pass --strip-signature, then record the hashes again with `jmod hash` or `jar --hash-modules`"
    )]
    Hashed(Location),
    #[error("a runtime image cannot be rewritten; rewrite its modules, and then run jlink")]
    Image,
    #[error(
        "its strings are shared, which slotwise cannot read; link it with --compress=zip-6, or without compression"
    )]
    ImageCompression,
    #[error("the output would overlap the input; use --in-place, or choose an output elsewhere")]
    OutputOverlapsInput,
    #[error("a link that leads out of the output folder; remove it, or choose another output")]
    OutputLeadsElsewhere,
    #[error("the input is a folder, so the output must be a folder too")]
    OutputNotFolder,
}

/// A cause that had to pass through `Read` or `Write` comes out as it went in.
impl Cause {
    pub(super) fn unwritable(error: io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::Unwritable(error.to_string()))
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::Unreadable(error.to_string()))
    }
}

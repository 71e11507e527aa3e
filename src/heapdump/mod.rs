//! HPROF heap dumps: the threads' frames, their roots, and what those roots keep alive.
//!
//! A dump is streamed three times (to number the objects, to link them, to fetch the threads'
//! names) and is never held or mapped. What stays is 12 bytes an object and 4 a reference, which
//! is less than either takes in the file. Names are modified UTF-8, as in class files.

mod catalog;
mod classes;
mod graph;
mod index;
mod link;
mod records;
mod stream;
mod thread_names;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use classes::{Classes, TypeId};
pub use graph::{Graph, ObjectId, Retained};

use catalog::Catalog;

/// A name as the JVM spells it: `java/lang/String`, `[B`, `(I)V`.
pub type Symbol = Arc<[u8]>;

pub struct HeapDump {
    pub threads: Vec<Thread>,
    pub statics: Vec<StaticField>,
    /// What the JVM itself holds: JNI handles, monitors, class loaders.
    pub vm_roots: Vec<ObjectId>,
    pub classes: Classes,
    pub graph: Graph,
}

pub struct Thread {
    pub name: String,
    pub object: Option<ObjectId>,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    pub site: Site,
    /// The frame's references that are not null: local variables in slot order, then operands.
    pub roots: Vec<Root>,
}

/// Where a frame stands. The dump has no bytecode offset.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub class: Symbol,
    pub method: Symbol,
    pub descriptor: Symbol,
    pub line: Line,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Line {
    Known(u16),
    Unknown,
    Native,
}

#[derive(Clone, Copy)]
pub struct Root {
    pub object: ObjectId,
    /// None if the dump leaves the object out.
    pub class: Option<TypeId>,
}

pub struct StaticField {
    pub class: Symbol,
    pub name: Symbol,
    pub object: ObjectId,
}

/// A heap dump that is missing, truncated, damaged, or no heap dump.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct DumpError {
    path: PathBuf,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(
        "not an HPROF heap dump; make one with `jcmd PID GC.heap_dump FILE` or \
         -XX:+HeapDumpOnOutOfMemoryError"
    )]
    Foreign,
    #[error(
        "the heap dump is truncated: it stops after {0} bytes, before the heap's end; check that \
         the disk had room and the JVM lived to finish it, then dump or copy it again"
    )]
    Truncated(u64),
    #[error("the heap dump is damaged: {0}; dump or copy it again")]
    Damaged(String),
    #[error("the heap dump has over 4 billion {0}, which is the limit; dump a smaller heap")]
    TooLarge(&'static str),
    #[error("cannot read the heap dump: {0}")]
    Io(#[from] io::Error),
}

impl HeapDump {
    /// Reads a dump, plain or gzipped.
    pub fn open(path: &Path) -> Result<Self, DumpError> {
        let read = || Self::read(&mut File::open(path)?);
        read().map_err(|fault| DumpError {
            path: path.to_owned(),
            fault,
        })
    }

    fn read(source: &mut (impl Read + Seek)) -> Result<Self, Fault> {
        let catalog = Catalog::read(source)?;
        let linked = link::link(source, &catalog)?;
        let names = thread_names::read(source, &catalog, &linked)?;
        Ok(catalog.into_dump(linked, names))
    }
}

/// The fuzzer's way in: reads `bytes` as a dump and measures what each of its frames retains.
#[cfg(any(test, fuzzing))]
pub fn measure_frames(bytes: &[u8]) -> Result<Vec<u64>, Fault> {
    let dump = HeapDump::read(&mut io::Cursor::new(bytes))?;
    let mut marking = dump.graph.marking();
    marking.claim(dump.statics.iter().map(|field| field.object));
    let frames = dump.threads.iter().flat_map(|thread| &thread.frames);
    let suspects: Vec<Vec<_>> = frames
        .map(|frame| frame.roots.iter().map(|root| root.object).collect())
        .collect();
    let (retained, _) = marking.measure(&suspects);
    Ok(retained.iter().map(|retained| retained.bytes).collect())
}

//! The second pass: each object's size in the heap, and its strong references.

use std::io::{Read, Seek};
use std::mem;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::index::Index;
use super::records::{Id, Object, Record, Records};
use super::stream::big_endian;
use super::{Fault, Graph, ObjectId, TypeId};

pub struct Linked {
    pub graph: Graph,
    /// The class of each object that a frame holds.
    pub root_types: FxHashMap<ObjectId, TypeId>,
    /// Each thread's object, with its class and its fields.
    pub threads: Vec<(Id, Id, Box<[u8]>)>,
}

pub fn link(source: &mut (impl Read + Seek), catalog: &Catalog) -> Result<Linked, Fault> {
    let (index, width) = (&catalog.index, catalog.id_width);
    let geometry = Geometry::of(catalog);
    let mut layouts = FxHashMap::default();
    let mut builder = Builder {
        graph: Graph::with_capacity(index.count(), catalog.reference_bound),
        index,
        pending: Vec::new(),
        current: Draft::new(ObjectId::MISSING, 0, 0),
    };
    let (mut root_types, mut threads) = (FxHashMap::default(), Vec::new());
    let mut thread_objects = FixedBitSet::with_capacity(index.count() + 1);
    let mut frame_roots = thread_objects.clone();
    for thread in catalog.threads.values() {
        let number = |id| index.get(id).map(ObjectId::index);
        thread_objects.extend(number(thread.object));
        frame_roots.extend(thread.roots.iter().filter_map(|&(_, id)| number(id)));
    }

    let mut records = Records::new(source)?;
    while let Some(record) = records.next()? {
        let (id, object) = match record {
            Record::Object(id, object) => (id, object),
            Record::Elements(ids) => {
                builder.refer(ids.chunks_exact(width))?;
                continue;
            }
            _ => continue,
        };
        let changed = || Fault::Damaged("it changed while being read".into());
        let number = index.get(id).ok_or_else(changed)?;
        let class = match object {
            Object::Instance { class, fields } => {
                let layout = (layouts.entry(class))
                    .or_insert_with(|| Layout::of(class, fields.len(), catalog, geometry));
                if layout.record_length != fields.len() {
                    let cause = format!("the object at {id:#x} does not fit its class");
                    return Err(Fault::Damaged(cause));
                }
                builder.begin(number, layout.size);
                builder.refer(layout.references.iter().map(|&at| &fields[at..at + width]))?;
                if thread_objects.contains(number.index()) {
                    threads.push((id, class, fields.into()));
                }
                TypeId::Class(class)
            }
            Object::Array { class, length } => {
                builder.begin(number, geometry.array(length, geometry.reference));
                TypeId::Class(class)
            }
            Object::Primitives {
                element, length, ..
            } => {
                builder.begin(number, geometry.array(length, element.width as u64));
                TypeId::Primitives(element.letter)
            }
        };
        if frame_roots.contains(number.index()) {
            root_types.insert(number, class);
        }
    }
    Ok(Linked {
        graph: builder.finish(),
        root_types,
        threads,
    })
}

/// Looks references up in batches: that overlaps the cache misses, and uses every core.
struct Builder<'a> {
    graph: Graph,
    index: &'a Index,
    pending: Vec<Id>,
    current: Draft,
}

/// The object being read.
struct Draft {
    object: ObjectId,
    bytes: u64,
    /// Its references so far.
    targets: Range<u32>,
}

impl Draft {
    fn new(object: ObjectId, bytes: u64, first_target: u32) -> Self {
        Self {
            object,
            bytes,
            targets: first_target..first_target,
        }
    }
}

impl Builder<'_> {
    const BATCH: usize = 1 << 20;

    #[inline]
    fn begin(&mut self, object: ObjectId, bytes: u64) {
        let next = Draft::new(object, bytes, self.current.targets.end);
        let done = mem::replace(&mut self.current, next);
        self.graph.define(done.object, done.bytes, done.targets);
    }

    #[inline]
    fn refer<'b>(&mut self, ids: impl Iterator<Item = &'b [u8]>) -> Result<(), Fault> {
        let before = self.pending.len();
        self.pending
            .extend(ids.map(big_endian).filter(|&id| id != 0));
        let added = (self.pending.len() - before) as u32;
        let Some(end) = self.current.targets.end.checked_add(added) else {
            return Err(Fault::TooLarge("references"));
        };
        self.current.targets.end = end;
        if self.pending.len() >= Self::BATCH {
            self.flush();
        }
        Ok(())
    }

    fn flush(&mut self) {
        let number = |id| self.index.get(id).unwrap_or(ObjectId::MISSING);
        self.graph
            .add_targets(self.pending.par_drain(..).map(number));
    }

    fn finish(mut self) -> Graph {
        self.begin(ObjectId::MISSING, 0);
        self.flush();
        self.graph
    }
}

/// How the dumped JVM laid objects out. The dump's own sizes are of records, not of objects.
#[derive(Clone, Copy)]
struct Geometry {
    reference: u64,
    array_header: u64,
    alignment: u64,
}

impl Geometry {
    /// `Unsafe`'s constants tell of compressed references and compact headers. A dump without
    /// them gets HotSpot's defaults.
    fn of(catalog: &Catalog) -> Self {
        let constant = |name| {
            let mut statics = catalog.classes.values().flat_map(|class| {
                class
                    .statics
                    .iter()
                    .map(|&(field, value)| (class.id, field, value))
            });
            let found = statics.find(|&(class, field, value)| {
                let owners = ["jdk/internal/misc/Unsafe", "sun/misc/Unsafe"];
                (4..=24).contains(&value)
                    && owners
                        .iter()
                        .any(|owner| catalog.is_field(class, field, owner, name))
            });
            found.map(|(_, _, value)| value)
        };
        Self {
            reference: constant("ARRAY_OBJECT_INDEX_SCALE").unwrap_or(4).min(8),
            array_header: constant("ARRAY_BYTE_BASE_OFFSET").unwrap_or(16),
            alignment: catalog.index.alignment(),
        }
    }

    fn array(self, length: u32, width: u64) -> u64 {
        (self.array_header + u64::from(length) * width).next_multiple_of(self.alignment)
    }

    fn instance(self, fields: u64) -> u64 {
        // An array's header is an object's and a length, padded on some JVMs.
        ((self.array_header - 4).min(16) + fields).next_multiple_of(self.alignment)
    }
}

struct Layout {
    record_length: usize,
    /// Where the strong references stand in an instance's record.
    references: Vec<usize>,
    size: u64,
}

impl Layout {
    /// Looks no further than it takes to see that the class is longer than `record_length`.
    fn of(class: Id, record_length: usize, catalog: &Catalog, geometry: Geometry) -> Self {
        let (mut references, mut end, mut size) = (Vec::new(), 0, 0);
        for (owner, field, offset) in catalog.fields(class).take(record_length + 1) {
            end = offset + field.kind.width;
            if !field.kind.is_reference() {
                size += field.kind.width as u64;
                continue;
            }
            size += geometry.reference;
            let weak = |name| catalog.is_field(owner, field, "java/lang/ref/Reference", name);
            if !weak("referent") && !weak("discovered") {
                references.push(offset);
            }
        }
        Self {
            record_length: end,
            references,
            size: geometry.instance(size),
        }
    }
}

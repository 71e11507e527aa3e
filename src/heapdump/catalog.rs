//! The first pass: everything in a dump but the objects' contents.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use rustc_hash::FxHashMap;

use super::index::Index;
use super::link::Linked;
use super::records::{ClassRecord, Field, FrameRecord, Id, Object, Record, Records};
use super::{
    Classes, Fault, Frame, HeapDump, Line, ObjectId, Root, Site, StaticField, Symbol, Thread,
    TypeId,
};

/// Far deeper than real hierarchies, and the end of a circular one.
pub const MAX_ANCESTORS: usize = 1000;

#[derive(Default)]
pub struct Catalog {
    pub id_width: usize,
    pub index: Index,
    /// No fewer than the references that the objects hold.
    pub reference_bound: u64,
    pub classes: BTreeMap<Id, ClassRecord>,
    /// By serial number.
    pub threads: BTreeMap<u32, ThreadRecord>,
    symbols: FxHashMap<Id, Symbol>,
    class_names: FxHashMap<Id, Id>,
    class_serials: FxHashMap<u32, Id>,
    frames: FxHashMap<Id, FrameRecord>,
    vm_roots: Vec<Id>,
}

#[derive(Default)]
pub struct ThreadRecord {
    pub object: Id,
    frames: Vec<Id>,
    /// The frame's depth and the object, in the dump's order.
    pub roots: Vec<(u32, Id)>,
}

impl Catalog {
    pub fn read(source: &mut (impl Read + Seek)) -> Result<Self, Fault> {
        let mut records = Records::new(source)?;
        let mut catalog = Self {
            id_width: records.id_width,
            ..Self::default()
        };
        while let Some(record) = records.next()? {
            catalog.add(record)?;
        }
        catalog.index.number();
        Ok(catalog)
    }

    #[inline]
    fn add(&mut self, record: Record) -> Result<(), Fault> {
        match record {
            Record::Object(id, object) => {
                self.index.insert(id)?;
                if let Object::Instance { fields, .. } = object {
                    self.reference_bound += (fields.len() / self.id_width) as u64;
                }
            }
            Record::Elements(ids) => self.reference_bound += (ids.len() / self.id_width) as u64,
            Record::Symbol(id, text) => drop(self.symbols.insert(id, text.into())),
            Record::LoadClass {
                serial,
                class,
                name,
            } => {
                self.class_serials.insert(serial, class);
                self.class_names.insert(class, name);
            }
            Record::Class(class) => {
                // JDK 8 writes some array classes twice.
                let id = class.id;
                if self.classes.insert(id, class).is_none() {
                    self.index.insert(id)?;
                }
            }
            Record::Frame(id, frame) => drop(self.frames.insert(id, frame)),
            Record::Trace { thread, frames } => self.thread(thread).frames = frames,
            Record::ThreadRoot { thread, object } => self.thread(thread).object = object,
            Record::FrameRoot {
                thread,
                depth,
                object,
            } => {
                self.thread(thread).roots.push((depth, object));
            }
            Record::VmRoot(object) => self.vm_roots.push(object),
        }
        Ok(())
    }

    fn thread(&mut self, serial: u32) -> &mut ThreadRecord {
        self.threads.entry(serial).or_default()
    }

    /// Empty if the dump lacks it.
    pub fn symbol(&self, id: Id) -> Symbol {
        self.symbols.get(&id).cloned().unwrap_or_default()
    }

    pub fn class_name(&self, class: Id) -> Symbol {
        self.class_names
            .get(&class)
            .map(|&name| self.symbol(name))
            .unwrap_or_default()
    }

    /// An instance's fields as its record lists them: the declaring class, the field, its offset.
    pub fn fields(&self, class: Id) -> impl Iterator<Item = (Id, Field, usize)> {
        std::iter::successors(self.classes.get(&class), |class| {
            self.classes.get(&class.parent)
        })
        .take(MAX_ANCESTORS)
        .flat_map(|class| class.fields.iter().map(|&field| (class.id, field)))
        .scan(0, |offset, (class, field)| {
            *offset += field.kind.width;
            Some((class, field, *offset - field.kind.width))
        })
    }

    pub fn is_field(&self, class: Id, field: Field, owner: &str, name: &str) -> bool {
        *self.symbol(field.name) == *name.as_bytes() && *self.class_name(class) == *owner.as_bytes()
    }

    pub fn into_dump(self, linked: Linked, mut names: FxHashMap<Id, String>) -> HeapDump {
        let mut vm_roots = self.vm_roots.clone();
        let mut statics = Vec::new();
        // Classes count as roots: a local is never blamed for what a class loader keeps.
        for class in self.classes.values() {
            vm_roots.extend(class.companions);
            let references = class
                .statics
                .iter()
                .filter(|(field, _)| field.kind.is_reference());
            statics.extend(references.filter_map(|&(field, value)| {
                Some(StaticField {
                    object: self.index.get(value)?,
                    class: self.class_name(class.id),
                    name: self.symbol(field.name),
                })
            }));
        }

        let mut threads = Vec::new();
        for (serial, thread) in &self.threads {
            let mut frames: Vec<_> = thread.frames.iter().map(|id| self.frame(*id)).collect();
            for &(depth, id) in &thread.roots {
                let Some(frame) = frames.get_mut(depth as usize) else {
                    vm_roots.push(id);
                    continue;
                };
                let object = self.index.get(id);
                let class = |object| *linked.root_types.get(&object).unwrap_or(&TypeId::Mirror);
                frame.roots.push(Root {
                    object: object.unwrap_or(ObjectId::MISSING),
                    class: object.map(class),
                });
            }
            let object = self.index.get(thread.object);
            if object.is_some() || !frames.is_empty() {
                let name = names
                    .remove(&thread.object)
                    .unwrap_or_else(|| format!("#{serial}"));
                threads.push(Thread {
                    name,
                    object,
                    frames,
                });
            }
        }

        HeapDump {
            threads,
            statics,
            vm_roots: vm_roots
                .iter()
                .filter_map(|&id| self.index.get(id))
                .collect(),
            classes: Classes::new(&self),
            graph: linked.graph,
        }
    }

    fn frame(&self, id: Id) -> Frame {
        let record = self.frames.get(&id);
        let class = record.and_then(|frame| self.class_serials.get(&frame.class_serial));
        let site = Site {
            class: class
                .map(|&class| self.class_name(class))
                .unwrap_or_default(),
            method: record
                .map(|frame| self.symbol(frame.method))
                .unwrap_or_default(),
            descriptor: record
                .map(|frame| self.symbol(frame.descriptor))
                .unwrap_or_default(),
            line: record.map_or(Line::Unknown, |frame| frame.line),
        };
        Frame {
            site,
            roots: Vec::new(),
        }
    }
}

//! The first pass: reads every class once, and keeps what the second pass needs to know of the rest.

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::analyser::{Analyser, Scope};
use super::classes::{Classes, NodeId};
use super::facts::Facts;
use super::fixpoint::{self, Solution};
use super::hierarchy::Hierarchy;
use super::keys::ClassKey;
use super::library::Library;
use super::link::{Linker, initial_summaries};
use super::outline::{Body, Outline, Outliner};
use super::symbols::{Interner, Symbols};
use crate::archive::{ClassId, Inputs, Location, Problem};
use crate::classfile::{ClassFile, Malformed, Member, NEWEST_VERSION, text};
use crate::config::Config;
use crate::progress::Pass;

/// A class, or a method, that the first pass had to leave out.
#[derive(Clone, Debug)]
pub struct Fault {
    pub location: Location,
    /// The major version, if the file has one.
    pub version: Option<u16>,
    pub cause: FaultCause,
}

#[derive(Clone, Debug)]
pub enum FaultCause {
    Unreadable(Problem),
    Malformed {
        method: Option<String>,
        error: Malformed,
    },
}

pub struct Program {
    pub(super) library: Library,
    pub(super) symbols: Symbols,
    pub(super) classes: Classes,
    pub(super) hierarchy: Hierarchy,
    pub(super) facts: Facts,
    pub(super) solution: Solution,
    faults: Vec<Fault>,
    newer_classes: Vec<(ClassId, u16)>,
    /// How many of the classes are inputs. The rest are the classpath.
    input_count: usize,
}

/// What the threads of the first pass share.
struct Reader<'a> {
    library: &'a Library,
    interner: Interner<'a>,
    progress: Pass,
    /// Each with its class's place among all outlines, to put them in order.
    faults: Mutex<Vec<(usize, Fault)>>,
    newer_classes: Mutex<Vec<(ClassId, u16)>>,
}

impl Program {
    /// Summarises the methods of the inputs and of the configuration's classpath.
    pub fn build(inputs: &Inputs, config: &Config) -> Self {
        // From outside the pool, each of the many short parallel steps would wait for a wake-up.
        rayon::scope(|_| Self::build_in_pool(inputs, config))
    }

    fn build_in_pool(inputs: &Inputs, config: &Config) -> Self {
        let library = Library::new(&config.tables);
        let classpath = Inputs::open(&config.classpath);

        let progress = config
            .progress
            .pass("Reading", inputs.len() + classpath.len());
        let reader = Reader {
            library: &library,
            interner: Interner::new(&library.packages),
            progress,
            faults: Mutex::default(),
            newer_classes: Mutex::default(),
        };
        let mut outlines = Vec::with_capacity(inputs.len() + classpath.len());
        reader.read_all(inputs, true, &mut outlines);
        reader.read_all(&classpath, false, &mut outlines);
        let (mut faults, newer_classes) = (sorted(reader.faults), sorted(reader.newer_classes));
        faults.extend(
            classpath
                .problems()
                .iter()
                .map(|problem| (0, unreadable(problem.clone()))),
        );
        drop(reader.progress);

        let (symbols, described) = reader.interner.finish();
        let classes = Classes::new(outlines);
        let ((hierarchy, types), summaries) = rayon::join(
            || {
                let hierarchy = Hierarchy::new(&classes.outlines, &library);
                let types = hierarchy.traits(&classes.outlines, &library);
                (hierarchy, types)
            },
            || initial_summaries(&classes),
        );
        let linker = Linker {
            classes: &classes,
            hierarchy: &hierarchy,
            library: &library,
        };
        let mut facts = Facts::new(&linker, &described, types, summaries, config.threshold);
        drop(described);
        let solution = fixpoint::solve(&classes, &mut facts);
        let faults = faults.into_iter().map(|(_, fault)| fault).collect();
        Self {
            library,
            symbols,
            classes,
            hierarchy,
            facts,
            solution,
            faults,
            newer_classes,
            input_count: inputs.len(),
        }
    }

    /// In the order of the classes.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The inputs of a version that slotwise does not know, each with its major version.
    pub fn newer_classes(&self) -> &[(ClassId, u16)] {
        &self.newer_classes
    }

    /// The first input with this internal name.
    pub fn find(&self, internal_name: &[u8]) -> Option<ClassId> {
        self.copies(internal_name).next()
    }

    /// Every input with this internal name, as a multi-release jar has several.
    pub fn copies(&self, internal_name: &[u8]) -> impl Iterator<Item = ClassId> + use<'_> {
        let known = self.hierarchy.find(ClassKey::of(internal_name));
        (known.into_iter())
            .flat_map(|known| &self.hierarchy[known].definitions)
            .filter(|&&class| (class as usize) < self.input_count)
            .map(|&class| ClassId(class))
    }

    /// By internal names. None if some supertype of the class is unknown, and may lead to `ancestor`.
    pub fn is_subtype(&self, class: &[u8], ancestor: &[u8]) -> Option<bool> {
        let (class, ancestor) = (ClassKey::of(class), ClassKey::of(ancestor));
        let id = self.hierarchy.find(class);
        let known = self
            .hierarchy
            .ancestors(id)
            .iter()
            .map(|&id| &self.hierarchy[id]);
        if class == ancestor || known.clone().any(|known| known.key == ancestor) {
            return Some(true);
        }
        // The last is `Object`.
        (id.is_some()
            && known
                .rev()
                .skip(1)
                .all(|known| !known.definitions.is_empty()))
        .then_some(false)
    }

    pub fn analyser<'a>(&'a self, class: &'a ClassFile<'a>) -> Analyser<'a> {
        Analyser::new(self, class)
    }

    /// What the first pass found for each method of a class, in the order of the class file.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = Outlook> {
        let has_code = |body| matches!(body, Body::Sketched | Body::Opaque);
        let is_method = move |&node: &NodeId| {
            !matches!(self.classes.member(node).body, Body::Field | Body::Flag)
        };
        self.classes
            .members_of(class.0)
            .take_while(is_method)
            .map(move |node| {
                let (member, prospects) = (
                    self.classes.member(node),
                    self.solution.prospects[node.index()],
                );
                Outlook {
                    has_code: has_code(member.body),
                    max_locals: member.max_locals,
                    own_slots: member.own_slots,
                    is_recursive: self.solution.cycles[node.index()].is_some(),
                    has_hazard: prospects.has_hazard,
                    may_pin: prospects.may_pin,
                    has_unsized: prospects.has_unsized,
                }
            })
    }
}

/// Enough about a method to tell whether a rule need look at its code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub has_code: bool,
    pub max_locals: u16,
    /// The slots beyond those of the parameters.
    pub own_slots: u16,
    /// Whether it may be on a cycle of calls.
    pub is_recursive: bool,
    pub has_hazard: bool,
    may_pin: bool,
    has_unsized: bool,
}

impl Outlook {
    pub fn may_pin(&self, scope: Scope) -> bool {
        self.may_pin
            || scope.unknown_sizes && (self.has_hazard || self.has_unsized && self.own_slots > 0)
    }
}

fn sorted<K: Ord + Copy, T>(list: Mutex<Vec<(K, T)>>) -> Vec<(K, T)> {
    let mut list = list.into_inner().unwrap_or_else(PoisonError::into_inner);
    list.sort_by_key(|entry| entry.0);
    list
}

fn push<T>(list: &Mutex<Vec<T>>, item: T) {
    list.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(item);
}

fn unreadable(problem: Problem) -> Fault {
    Fault {
        location: problem.location.clone(),
        version: None,
        cause: FaultCause::Unreadable(problem),
    }
}

thread_local! {
    static OUTLINER: RefCell<Outliner> = RefCell::default();
}

impl Reader<'_> {
    fn read_all(&self, inputs: &Inputs, are_inputs: bool, outlines: &mut Vec<Option<Outline>>) {
        let first = outlines.len();
        outlines.par_extend(inputs.par_ids().map(|id| {
            self.progress.tick();
            let report = |fault| push(&self.faults, (first + id.index(), fault));
            OUTLINER.with_borrow_mut(|outliner| {
                self.read(inputs, id, are_inputs.then_some(id), outliner, report)
            })
        }));
    }

    fn read(
        &self,
        inputs: &Inputs,
        id: ClassId,
        input: Option<ClassId>,
        outliner: &mut Outliner,
        report: impl Fn(Fault),
    ) -> Option<Outline> {
        let bytes = inputs
            .read(id)
            .map_err(|problem| report(unreadable(problem)))
            .ok()?;
        let version = match *bytes {
            [0xCA, 0xFE, 0xBA, 0xBE, _, _, high, low, ..] => Some(u16::from_be_bytes([high, low])),
            _ => None,
        };
        if let (Some(id), Some(version)) =
            (input, version.filter(|&version| version > NEWEST_VERSION))
        {
            push(&self.newer_classes, (id, version));
        }
        let malformed = |method: Option<&Member>, error| {
            let method = method.map(|method| text(method.name).into_owned());
            report(Fault {
                location: inputs.location(id),
                version,
                cause: FaultCause::Malformed { method, error },
            });
        };
        let class = ClassFile::parse(&bytes)
            .map_err(|error| malformed(None, error))
            .ok()?;
        Some(
            outliner.outline(&class, self.library, &self.interner, |method, error| {
                malformed(Some(method), error)
            }),
        )
    }
}

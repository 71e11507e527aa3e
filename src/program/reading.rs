//! Reads every class once, in parallel, and keeps its outline.

use std::cell::RefCell;

use rayon::prelude::*;

use super::library::Library;
use super::outline::{Outline, Outliner};
use crate::archive::{ClassId, Inputs, Location, Problem};
use crate::classfile::{ClassFile, Malformed, Member, NEWEST_VERSION, major_version, text};
use crate::ir::Interner;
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
    /// With the name of the method, if the fault is in one.
    Malformed(Option<String>, Malformed),
}

impl Fault {
    pub fn unreadable(problem: Problem) -> Self {
        Self {
            location: problem.location.clone(),
            version: None,
            cause: FaultCause::Unreadable(problem),
        }
    }

    /// None if the input is no class at all, but a resource with the name of one.
    pub fn malformed(
        inputs: &Inputs,
        id: ClassId,
        bytes: &[u8],
        method: Option<String>,
        error: Malformed,
    ) -> Option<Self> {
        (method.is_some() || !inputs.is_resource(id)).then(|| Self {
            location: inputs.location(id),
            version: major_version(bytes),
            cause: FaultCause::Malformed(method, error),
        })
    }
}

/// What there is to say of one class beside its outline.
#[derive(Default)]
pub struct Remark {
    pub faults: Vec<Fault>,
    pub is_newer: bool,
}

thread_local! {
    static OUTLINER: RefCell<Outliner> = RefCell::default();
}

/// For each class, in order.
pub fn read_all(
    inputs: &Inputs,
    library: &Library,
    interner: &Interner,
    progress: &Pass,
) -> impl IndexedParallelIterator<Item = (Option<Outline>, Remark)> {
    let read = move |id, remark: &mut Remark| {
        let unreadable = |problem| remark.faults.push(Fault::unreadable(problem));
        let bytes = inputs.read(id).map_err(unreadable).ok()?;
        remark.is_newer = major_version(&bytes) > Some(NEWEST_VERSION);
        let mut malformed = |method: Option<&Member>, error| {
            let method = method.map(|method| text(method.name).into_owned());
            (remark.faults).extend(Fault::malformed(inputs, id, &bytes, method, error));
        };
        let class = (ClassFile::parse(&bytes).map_err(|error| malformed(None, error))).ok()?;
        let in_method = |method: &Member, error| malformed(Some(method), error);
        Some(OUTLINER.with_borrow_mut(|it| it.outline(&class, library, interner, in_method)))
    };
    inputs.par_ids().map(move |id| {
        progress.tick();
        let mut remark = Remark::default();
        (read(id, &mut remark), remark)
    })
}

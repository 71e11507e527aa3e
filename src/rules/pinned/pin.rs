//! An object that only dead roots keep alive across a hazard.

use crate::classfile::InsnId;
use crate::finding::Rule;
use crate::flow::{DeadRoot, Naming, VarId};
use crate::memory::{HazardKind, HazardSite, Locals, Size};
use crate::program::NodeId;

/// What is known of a size, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Magnitude {
    Unknown,
    /// Its formula is that of something large.
    Likely,
    /// It grows with the program's input.
    Growing,
    /// In bytes, which reach the threshold.
    Proved(u64),
}

impl Magnitude {
    pub fn of(size: Size, threshold: f64) -> Self {
        match size.is_proved(threshold) {
            true => Self::Proved(size.fixed as u64),
            false if size.grows && size.is_by_shape => Self::Likely,
            false if size.grows => Self::Growing,
            false => Self::Unknown,
        }
    }
}

/// Where a pinned object comes from.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The instruction that makes it, or puts it into its container.
    pub at: Option<InsnId>,
    /// If a loop gathers it, the bytes that each trip adds.
    pub each: Option<u64>,
    /// The method that passes it, or its size.
    pub caller: Option<NodeId>,
}

/// A pinned object, as a rule looks at it to tell whether it is its own.
pub struct Case<'a> {
    pub locals: &'a Locals<'a>,
    pub naming: &'a Naming<'a>,
    pub site: &'a HazardSite,
    pub roots: &'a [DeadRoot],
    /// Whether it is, or holds, the item that a loop took before.
    pub is_item: bool,
}

#[derive(Clone, Debug)]
pub struct Pin {
    pub rule: Rule,
    pub size: Magnitude,
    pub evidence: Evidence,
    /// The one to name comes first.
    pub roots: Vec<DeadRoot>,
    /// The most telling of its hazards, and what is allocated there.
    pub hazard: InsnId,
    pub kind: HazardKind,
    pub allocates: Magnitude,
    /// Whether its size or its hazard is sure enough to fail a build.
    pub is_sure: bool,
    /// Each root with each hazard at which it must have let go.
    pub releases: Vec<(VarId, InsnId)>,
}

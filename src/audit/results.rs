//! What an audit gives back.

use serde::Serialize;

use super::{Heap, Timeline};
use crate::config::FailOn;
use crate::inspect::Totals;
use crate::intake::Problem;
use crate::lint::{Located, Summary};

pub struct Audit {
    /// What a dump shows to be large comes first; the rest is by severity, then size.
    pub findings: Vec<Entry>,
    pub heap: Option<Heap>,
    pub frames: Totals,
    /// The soonest to overflow comes first.
    pub recursion: Vec<RecursiveMethod>,
    pub threshold: u64,
    pub xss: u64,
    pub xmx: Option<u64>,
    pub problems: Vec<Problem>,
    pub notices: Vec<String>,
    pub summary: Summary,
}

impl Audit {
    /// None unless both sizes are known.
    pub fn share_of_xmx(&self, bytes: Option<u64>) -> Option<f64> {
        Some(bytes? as f64 / self.xmx? as f64)
    }

    pub fn fails(&self, fail_on: FailOn) -> bool {
        let mut severities = self
            .findings
            .iter()
            .map(|entry| entry.located.finding.severity);
        severities.any(|severity| fail_on.is_reached_by(severity))
    }
}

pub struct Entry {
    pub located: Located,
    /// Given if the finding's `bytes` come from a heap dump.
    pub measure: Option<Measure>,
    pub timeline: Option<Timeline>,
}

impl Entry {
    pub(super) fn new(located: Located) -> Self {
        Self {
            located,
            measure: None,
            timeline: None,
        }
    }
}

#[derive(Clone)]
pub struct Measure {
    /// The threads in which the variable is a dead root at that line.
    pub threads: Vec<String>,
    /// The part of the bytes that other dead variables hold too.
    pub shared_bytes: u64,
    /// If the dump cannot tell which of several dead variables it is: all of them.
    pub candidates: Vec<String>,
}

/// A method on a cycle of calls. Depths count rounds of that cycle in the interpreter.
#[derive(Serialize)]
pub struct RecursiveMethod {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// The other methods of the shortest cycle.
    pub through: Vec<String>,
    /// The stack that one round takes.
    pub frame_bytes: u64,
    pub depth: u64,
    /// With the fewest slots in the frames of this class.
    pub depth_after: u64,
}

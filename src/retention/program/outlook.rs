//! What the first pass tells of a method, so that the second can pass over most.

use super::Program;
use crate::archive::ClassId;
use crate::retention::link::{Body, NodeId};

/// What to look for, beyond what lint reports.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    /// Dead roots whose size is not known.
    pub unknown_sizes: bool,
    /// Takes a slot that holds a reference on any path for a root, as Android is reported to.
    pub any_path: bool,
    /// Locals that keep something alive only as long as the method is interpreted.
    pub fragile: bool,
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

impl Program {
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

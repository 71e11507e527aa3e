//! How deep the operand stack is.

use super::{Cfg, Forward, solve};
use crate::classfile::{Code, InsnId};

struct Depth<'f>(&'f Code<'f>);

impl Forward for Depth<'_> {
    type State = u16;

    /// Code that verifies has the same depth on every path.
    fn join(&self, _into: &mut u16, _from: &u16) -> bool {
        false
    }

    fn apply(&self, depth: &mut u16, id: InsnId) -> bool {
        *depth = self.0[id].depth_after(*depth);
        false
    }

    fn caught(&self, _depth: &u16) -> Option<u16> {
        Some(1)
    }

    fn unwinds_everywhere(&self) -> bool {
        true
    }
}

/// The words on the operand stack before each instruction; none where the code is unreachable.
pub fn stack_depths(code: &Code, cfg: &Cfg) -> Vec<Option<u16>> {
    let mut depths = vec![None; code.insns.len()];
    solve(code, cfg, Depth(code), 0).walk(|id, depth| depths[id.index()] = Some(*depth));
    depths
}

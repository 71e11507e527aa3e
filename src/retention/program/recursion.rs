//! Cycles of calls, and how deep the interpreter gets round them.

use smallvec::SmallVec;

use super::Program;
use crate::archive::ClassId;
use crate::classfile::{Access, InsnId};
use crate::retention::link::NodeId;
use crate::retention::sketch::{Action, Step};

/// Measured on HotSpot 17 and 25 for x86-64: the fixed part of an interpreted frame, a slot or an
/// operand, a monitor, and the part of a thread's stack that guard pages and its start take.
const FRAME_BYTES: u64 = 88;
const WORD_BYTES: u64 = 8;
const MONITOR_BYTES: u64 = 16;
const RESERVED_STACK_BYTES: u64 = 102 << 10;

/// Most of a large program is one tangle of possible calls. A way back that is not found among
/// this many methods is not what anyone would call recursion.
const METHODS_SEARCHED: usize = 256;

/// The bytes of an interpreted frame with nothing on its operand stack.
pub fn frame_bytes(max_locals: u16) -> u64 {
    FRAME_BYTES + WORD_BYTES * u64::from(max_locals)
}

/// How often a stack of `xss` bytes has room for a cycle of `bytes`.
pub fn depth(xss: u64, bytes: u64) -> u64 {
    xss.saturating_sub(RESERVED_STACK_BYTES) / bytes.max(1)
}

/// One method of a cycle, and its call of the next.
#[derive(Clone, Debug)]
pub struct Leg {
    pub class: ClassId,
    /// Its position in the class file.
    pub method: usize,
    /// As people write it: `Parser.expression`.
    pub name: String,
    pub call: InsnId,
    pub max_locals: u16,
    /// The words that wait on its operand stack during the call.
    pub operands: u8,
    pub monitors: u16,
}

impl Leg {
    /// The bytes of its frame during the call.
    pub fn bytes(&self) -> u64 {
        frame_bytes(self.max_locals)
            + WORD_BYTES * u64::from(self.operands)
            + MONITOR_BYTES * u64::from(self.monitors)
    }
}

impl Program {
    /// The shortest cycle of calls from a method back to itself, starting with that method.
    pub fn cycle(&self, class: ClassId, method: usize) -> Option<Vec<Leg>> {
        let start = self.classes.members_of(class.0).nth(method)?;
        let component = Some(self.solution.cycles[start.index()]?);
        // Each method met, with the index of its caller here and the call.
        let mut met =
            SmallVec::<[(NodeId, Option<(usize, &Step)>); 16]>::from_slice(&[(start, None)]);
        let mut caller = 0;
        while let Some(&(node, _)) = met.get(caller) {
            let steps = self.classes.sketch(node).steps;
            for call in steps.iter().filter(|step| step.action == Action::Call) {
                let callees = self.facts.bodies(self.facts.callee(call.symbol()).node);
                for callee in
                    callees.filter(|callee| self.solution.cycles[callee.index()] == component)
                {
                    if callee == start {
                        let calls =
                            std::iter::successors(Some((caller, call)), |&(index, _)| met[index].1);
                        let mut legs: Vec<_> = calls
                            .map(|(index, call)| self.leg(met[index].0, call))
                            .collect();
                        legs.reverse();
                        return Some(legs);
                    }
                    if met.len() < METHODS_SEARCHED && met.iter().all(|&(other, _)| other != callee)
                    {
                        met.push((callee, Some((caller, call))));
                    }
                }
            }
            caller += 1;
        }
        None
    }

    fn leg(&self, node: NodeId, call: &Step) -> Leg {
        let ((class, method), member) = (self.classes.place(node), self.classes.member(node));
        Leg {
            class: ClassId(class),
            method,
            name: self.classes.name(node),
            call: call.at,
            max_locals: member.max_locals,
            operands: call.beneath,
            monitors: member.access.has(Access::SYNCHRONIZED).into(),
        }
    }
}

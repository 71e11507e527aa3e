//! The instructions that read or write a slot.
//!
//! They lie scattered among the rest, so a search for them costs more in wrongly predicted
//! branches than an analysis of them does. They are picked out once.

use std::ops::Range;

use crate::classfile::{Code, InsnId, Kind, Op, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    /// A load, or `ret`.
    Read,
    Store,
    Increment,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub id: InsnId,
    pub touch: Touch,
    pub kind: Kind,
    pub slot: Slot,
}

pub struct Accesses {
    /// In the order of the code.
    pub all: Vec<Access>,
    /// For each instruction and the end of the code, how many come before it.
    earlier: Vec<u16>,
}

impl Accesses {
    pub fn of(code: &Code) -> Self {
        let mut earlier = vec![0; code.insns.len() + 1];
        let mut ids = vec![InsnId(0); code.insns.len()];
        let mut count = 0;
        for ((id, insn), after) in code.iter().zip(&mut earlier[1..]) {
            ids[usize::from(count)] = id;
            count += u16::from(insn.opcode.has_slot());
            *after = count;
        }
        let access = |&id: &InsnId| {
            let (touch, kind, slot) = match code[id].op {
                Op::Load(kind, slot) => (Touch::Read, kind, slot),
                Op::Store(kind, slot) => (Touch::Store, kind, slot),
                Op::Increment(slot, _) => (Touch::Increment, Kind::Int, slot),
                Op::Ret(slot) => (Touch::Read, Kind::Reference, slot),
                _ => unreachable!("no other opcode has a slot"),
            };
            Access {
                id,
                touch,
                kind,
                slot,
            }
        };
        Self {
            all: ids[..count.into()].iter().map(access).collect(),
            earlier,
        }
    }

    /// The indexes of those among `insns`.
    #[inline]
    pub fn within(&self, insns: Range<InsnId>) -> Range<usize> {
        self.earlier[insns.start.index()].into()..self.earlier[insns.end.index()].into()
    }

    /// One more than the highest slot that any of them touches.
    pub fn slots(&self) -> usize {
        let ends = self
            .all
            .iter()
            .map(|access| access.slot.span(access.kind).end);
        ends.max().unwrap_or(0)
    }
}

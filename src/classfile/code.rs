//! The body of a method (JVMS 4.7.3): its instructions and its handlers.
//!
//! In a decoded method every jump and handler names a real instruction, every slot is below
//! `max_locals`, and there is at least one instruction.

use std::ops::Range;

use super::{Attributes, Insn, InsnId, Malformed, Op, PoolIndex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    pub default: InsnId,
    pub cases: Vec<(i32, InsnId)>,
}

/// An entry of the exception table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub range: Range<InsnId>,
    pub target: InsnId,
    /// None catches everything.
    pub catches: Option<PoolIndex>,
}

#[derive(Clone, Debug, Default)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    /// The size in bytes of the instructions as they were decoded.
    pub length: u16,
    pub insns: Vec<Insn>,
    pub switches: Vec<Switch>,
    pub handlers: Vec<Handler>,
    /// The instructions that have [targets](Self::targets), in order.
    pub jumps: Vec<InsnId>,
    pub attributes: Attributes<'a>,
    /// For each offset up to `length`, the first instruction at or after it. Only decoding fills it.
    pub(super) by_offset: Vec<InsnId>,
}

impl std::ops::Index<InsnId> for Code<'_> {
    type Output = Insn;

    #[inline]
    fn index(&self, id: InsnId) -> &Insn {
        &self.insns[id.index()]
    }
}

impl Code<'_> {
    /// Code that is made and not decoded, and so has no offsets and no attributes.
    pub fn new(
        max_locals: u16,
        insns: Vec<Insn>,
        switches: Vec<Switch>,
        handlers: Vec<Handler>,
    ) -> Self {
        let mut code = Self {
            max_locals,
            insns,
            switches,
            handlers,
            ..Self::default()
        };
        let jumps = code
            .iter()
            .filter(|(_, insn)| code.targets(insn).next().is_some());
        code.jumps = jumps.map(|(id, _)| id).collect();
        code
    }

    /// One past the last instruction.
    pub fn end(&self) -> InsnId {
        InsnId::new(self.insns.len())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (InsnId, &Insn)> {
        self.insns
            .iter()
            .enumerate()
            .map(|(index, insn)| (InsnId::new(index), insn))
    }

    /// Where `insn` can jump to, without the next instruction and without handlers.
    #[inline]
    pub fn targets(&self, insn: &Insn) -> impl Iterator<Item = InsnId> + use<'_> {
        let (first, cases) = match insn.op {
            Op::If(target) | Op::Goto(target) | Op::Jsr(target) => (Some(target), &[][..]),
            Op::Switch(index) => {
                let switch = &self.switches[usize::from(index)];
                (Some(switch.default), &switch.cases[..])
            }
            _ => (None, &[][..]),
        };
        first
            .into_iter()
            .chain(cases.iter().map(|&(_, target)| target))
    }

    /// Each `jsr`, with the subroutine that it calls.
    pub fn subroutine_calls(&self) -> impl Iterator<Item = (InsnId, InsnId)> {
        self.jumps.iter().filter_map(|&id| match self[id].op {
            Op::Jsr(subroutine) => Some((id, subroutine)),
            _ => None,
        })
    }

    /// Replaces the target of every jump and switch case.
    pub fn retarget(&mut self, mut map: impl FnMut(InsnId) -> InsnId) {
        for id in &self.jumps {
            if let Op::If(target) | Op::Goto(target) | Op::Jsr(target) =
                &mut self.insns[id.index()].op
            {
                *target = map(*target);
            }
        }
        for switch in &mut self.switches {
            switch.default = map(switch.default);
            for (_, target) in &mut switch.cases {
                *target = map(*target);
            }
        }
    }

    /// The first instruction at or after `pc`. Debug tables may point inside an instruction.
    #[inline]
    pub fn at_or_after(&self, pc: usize) -> InsnId {
        self.by_offset[pc.min(self.length.into())]
    }

    /// The instruction that starts at `pc`.
    pub fn at(&self, pc: usize) -> Result<InsnId, Malformed> {
        let id = self.at_or_after(pc);
        match self.insns.get(id.index()) {
            Some(insn) if usize::from(insn.pc) == pc => Ok(id),
            _ => Err(Malformed::BadOffset(pc as i64)),
        }
    }
}

//! Decodes a `Code` attribute (JVMS 4.7.3) into instructions and handlers.
//!
//! In a decoded method every jump and handler names a real instruction, every slot is below
//! `max_locals`, and there is at least one instruction.

use std::ops::Range;

use super::bytes::Reader;
use super::instruction::{ARRAY_TYPES, without_operands};
use super::opcode::{self, Opcode};
use super::{Attributes, Insn, InsnId, Kind, Malformed, Op, Pool, PoolIndex, Slot, descriptor};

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
    pub attributes: Attributes<'a>,
}

impl std::ops::Index<InsnId> for Code<'_> {
    type Output = Insn;

    #[inline]
    fn index(&self, id: InsnId) -> &Insn {
        &self.insns[id.index()]
    }
}

impl<'a> Code<'a> {
    pub fn decode(attribute: &'a [u8], pool: &Pool) -> Result<Self, Malformed> {
        let mut code = Self::default();
        code.decode_again(attribute, pool)?;
        Ok(code)
    }

    /// Decodes another method into the buffers of this one.
    pub fn decode_again(&mut self, attribute: &'a [u8], pool: &Pool) -> Result<(), Malformed> {
        let mut reader = Reader(attribute);
        self.max_stack = reader.u16()?;
        self.max_locals = reader.u16()?;
        self.length = match reader.u32()? {
            length @ 1..=0xFFFF => length as u16,
            _ => return Err(Malformed::Invalid("code length")),
        };
        self.decode_instructions(reader.take(self.length.into())?, pool)?;
        self.handlers = reader.list(|reader| self.decode_handler(reader))?;
        self.attributes = Attributes::parse(&mut reader)?;
        Ok(())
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

    /// Replaces the target of every jump and switch case.
    pub fn retarget(&mut self, mut map: impl FnMut(InsnId) -> InsnId) {
        for insn in &mut self.insns {
            if let Op::If(target) | Op::Goto(target) | Op::Jsr(target) = &mut insn.op {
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
    pub fn at_or_after(&self, pc: usize) -> InsnId {
        InsnId::new(self.insns.partition_point(|insn| usize::from(insn.pc) < pc))
    }

    /// The instruction that starts at `pc`.
    pub fn at(&self, pc: usize) -> Result<InsnId, Malformed> {
        let id = self.at_or_after(pc);
        match self.insns.get(id.index()) {
            Some(insn) if usize::from(insn.pc) == pc => Ok(id),
            _ => Err(Malformed::BadOffset(pc as i64)),
        }
    }

    fn decode_handler(&self, reader: &mut Reader) -> Result<Handler, Malformed> {
        let start = self.at(reader.u16()?.into())?;
        let end = match reader.u16()? {
            end if end == self.length => self.end(),
            end => self.at(end.into())?,
        };
        if start >= end {
            return Err(Malformed::Invalid("exception table"));
        }
        Ok(Handler {
            range: start..end,
            target: self.at(reader.u16()?.into())?,
            catches: reader.index()?.nonzero(),
        })
    }

    fn decode_instructions(&mut self, bytes: &[u8], pool: &Pool) -> Result<(), Malformed> {
        self.insns.clear();
        self.insns.reserve(bytes.len() * 3 / 4);
        self.switches.clear();
        let mut reader = Reader(bytes);
        let mut jumps = false;
        while !reader.0.is_empty() {
            let insn =
                self.decode_instruction((bytes.len() - reader.0.len()) as u16, &mut reader, pool)?;
            jumps |= matches!(
                insn.op,
                Op::If(_) | Op::Goto(_) | Op::Jsr(_) | Op::Switch(_)
            );
            self.insns.push(insn);
        }
        if jumps { self.resolve_jumps() } else { Ok(()) }
    }

    /// Until now, targets have held offsets.
    fn resolve_jumps(&mut self) -> Result<(), Malformed> {
        let mut ids = vec![InsnId(u16::MAX); self.length.into()];
        for (id, insn) in self.iter() {
            ids[usize::from(insn.pc)] = id;
        }
        let mut outcome = Ok(());
        self.retarget(|pc| {
            if ids[pc.index()] == InsnId(u16::MAX) {
                outcome = Err(Malformed::BadOffset(pc.0.into()));
            }
            ids[pc.index()]
        });
        outcome
    }

    #[inline]
    fn decode_instruction(
        &mut self,
        pc: u16,
        reader: &mut Reader,
        pool: &Pool,
    ) -> Result<Insn, Malformed> {
        let mut byte = reader.u8()?;
        let wide = byte == opcode::WIDE.byte();
        if wide {
            byte = reader.u8()?;
        }
        let opcode = Opcode::new(byte).ok_or(Malformed::UnknownOpcode { opcode: byte, pc })?;
        let mut insn = Insn {
            pc,
            wide,
            ..Insn::of(opcode)
        };
        let size = opcode.row().operands;
        if wide && (size == 0 || insn.local_variable().is_none()) {
            return Err(Malformed::Invalid("use of `wide`"));
        }
        let unsigned = |reader: &mut Reader, short| {
            if short {
                reader.u16()
            } else {
                reader.u8().map(u16::from)
            }
        };
        let signed = |reader: &mut Reader, short| {
            if short {
                reader.i16()
            } else {
                reader.u8().map(|byte| i16::from(byte as i8))
            }
        };
        match &mut insn.op {
            Op::Switch(index) => {
                *index = self.switches.len() as u16;
                self.switches.push(self.decode_switch(opcode, pc, reader)?);
            }
            _ if size == 0 => {}
            Op::Number(_, value) => *value = signed(reader, size == 2)?,
            Op::Ldc(index) => *index = PoolIndex(unsigned(reader, size == 2)?),
            Op::Load(_, slot) | Op::Store(_, slot) | Op::Ret(slot) => {
                *slot = Slot(unsigned(reader, wide)?)
            }
            Op::Increment(slot, by) => {
                (*slot, *by) = (Slot(unsigned(reader, wide)?), signed(reader, wide)?)
            }
            Op::If(target) | Op::Goto(target) | Op::Jsr(target) => {
                let offset = if size == 4 {
                    reader.i32()?
                } else {
                    reader.i16()?.into()
                };
                *target = self.jump(pc, offset)?;
            }
            Op::GetStatic(index) | Op::GetField(index) => {
                *index = reader.index()?;
                insn.pushes += field_words(pool, *index)?;
            }
            Op::PutStatic(index) | Op::PutField(index) => {
                *index = reader.index()?;
                insn.pops += field_words(pool, *index)?;
            }
            Op::Invoke(_, index) => {
                *index = reader.index()?;
                reader.take(usize::from(size) - 2)?;
                let (arguments, result) = descriptor::words(pool.descriptor(*index)?)?;
                insn.pops += arguments;
                insn.pushes = result;
            }
            Op::New(index)
            | Op::NewReferenceArray(index)
            | Op::CheckCast(index)
            | Op::InstanceOf(index) => *index = reader.index()?,
            Op::NewArray(element) => {
                let code = usize::from(reader.u8()?.wrapping_sub(4));
                *element = *ARRAY_TYPES
                    .get(code)
                    .ok_or(Malformed::Invalid("array type"))?;
            }
            Op::NewMultiArray(index, dimensions) => {
                (*index, *dimensions) = (reader.index()?, reader.u8()?);
                insn.pops = (*dimensions).into();
            }
            without_operands!() => {}
        }
        match insn.local_variable() {
            Some((kind, slot)) if slot.span(kind).end > self.max_locals.into() => {
                Err(Malformed::Invalid("slot: it is past max_locals"))
            }
            _ => Ok(insn),
        }
    }

    fn jump(&self, pc: u16, offset: i32) -> Result<InsnId, Malformed> {
        match i64::from(pc) + i64::from(offset) {
            target if (0..self.length.into()).contains(&target) => Ok(InsnId(target as u16)),
            target => Err(Malformed::BadOffset(target)),
        }
    }

    fn decode_switch(
        &self,
        opcode: Opcode,
        pc: u16,
        reader: &mut Reader,
    ) -> Result<Switch, Malformed> {
        reader.take(switch_padding(pc.into()))?;
        let default = self.jump(pc, reader.i32()?)?;
        // The counts are not trusted: a case is only stored once its bytes have been read.
        let mut cases = Vec::new();
        if opcode == opcode::TABLESWITCH {
            let keys = reader.i32()?..=reader.i32()?;
            if keys.is_empty() {
                return Err(Malformed::Invalid("tableswitch"));
            }
            for key in keys {
                cases.push((key, self.jump(pc, reader.i32()?)?));
            }
        } else {
            for _ in 0..reader.u32()? {
                cases.push((reader.i32()?, self.jump(pc, reader.i32()?)?));
            }
        }
        Ok(Switch { default, cases })
    }
}

/// A switch's operands start at a multiple of four bytes.
pub(super) fn switch_padding(pc: usize) -> usize {
    3 - pc % 4
}

#[inline]
fn field_words(pool: &Pool, index: PoolIndex) -> Result<u16, Malformed> {
    Kind::of(pool.descriptor(index)?)
        .map(Kind::words)
        .ok_or(Malformed::BadDescriptor)
}

//! Lays out instructions and writes a `Code` attribute. This is the one place where positions
//! become offsets.

use std::ops::Range;

use super::bytes::Put;
use super::decode::switch_padding;
use super::instruction::{ARRAY_TYPES, without_operands};
use super::opcode::{self, Opcode};
use super::{ClassEditor, Code, Insn, InsnId, Invoke, Member, Op, Switch, Table, Unencodable};

/// The offset of each instruction, and of the end of the code.
pub(super) struct Offsets(Vec<u16>);

impl std::ops::Index<InsnId> for Offsets {
    type Output = u16;

    fn index(&self, id: InsnId) -> &u16 {
        &self.0[id.index()]
    }
}

impl Offsets {
    fn of(code: &Code) -> Result<Self, Unencodable> {
        let mut offsets = Vec::with_capacity(code.insns.len() + 1);
        let mut pc = 0;
        for insn in &code.insns {
            offsets.push(pc as u16);
            pc += size(code, insn, pc);
        }
        offsets.push(pc.try_into().map_err(|_| Unencodable::CodeTooLong)?);
        Ok(Self(offsets))
    }

    fn distance(&self, from: InsnId, to: InsnId) -> i32 {
        i32::from(self[to]) - i32::from(self[from])
    }

    /// Writes a start and a length, as debug tables have them.
    pub fn write_range(&self, out: &mut Vec<u8>, range: &Range<InsnId>) {
        out.u16(self[range.start]);
        out.u16(self[range.end] - self[range.start]);
    }

    /// The jumps whose 16 bits do not reach their targets.
    fn too_far<'c>(&'c self, code: &'c Code) -> impl Iterator<Item = InsnId> + 'c {
        code.iter().filter_map(|(id, insn)| {
            let (Op::If(target) | Op::Goto(target) | Op::Jsr(target)) = insn.op else {
                return None;
            };
            let fits =
                insn.opcode.row().operands == 4 || i16::try_from(self.distance(id, target)).is_ok();
            (!fits).then_some(id)
        })
    }
}

fn size(code: &Code, insn: &Insn, pc: usize) -> usize {
    let operands = usize::from(insn.opcode.row().operands);
    match insn.op {
        Op::Switch(index) => {
            let cases = code.switches[usize::from(index)].cases.len();
            let table = if insn.opcode == opcode::TABLESWITCH {
                12 + 4 * cases
            } else {
                8 + 8 * cases
            };
            1 + switch_padding(pc) + table
        }
        _ if insn.wide => 2 + 2 * operands,
        _ => 1 + operands,
    }
}

/// Widens jumps until all reach, since widening one can put another out of reach.
fn lay_out(code: &mut Code) -> Result<Offsets, Unencodable> {
    loop {
        let offsets = Offsets::of(code)?;
        code.length = offsets[code.end()];
        if code.length <= i16::MAX as u16 {
            return Ok(offsets);
        }
        let too_far: Vec<InsnId> = offsets.too_far(code).collect();
        if too_far.is_empty() {
            return Ok(offsets);
        }
        for id in too_far {
            let insn = &mut code.insns[id.index()];
            insn.opcode = match insn.op {
                Op::Goto(_) => opcode::GOTO_W,
                Op::Jsr(_) => opcode::JSR_W,
                _ => return Err(Unencodable::BranchTooFar),
            };
        }
    }
}

/// The contents of a `Code` attribute. Sets `code.length`, and widens jumps where needed.
pub fn encode<'c>(
    code: &mut Code,
    tables: &[Table],
    method: &Member<'c>,
    editor: &mut ClassEditor<'_, 'c>,
) -> Result<Vec<u8>, Unencodable> {
    let offsets = lay_out(code)?;
    let mut out = Vec::with_capacity(method.code.map_or(0, <[u8]>::len) + 64);
    out.u16(code.max_stack);
    out.u16(code.max_locals);
    out.sized(|out| {
        for (id, insn) in code.iter() {
            write_instruction(out, code, id, insn, &offsets);
        }
    });
    out.count(code.handlers.len())?;
    for handler in &code.handlers {
        out.u16(offsets[handler.range.start]);
        out.u16(offsets[handler.range.end]);
        out.u16(offsets[handler.target]);
        out.u16(handler.catches.map_or(0, |class| class.0));
    }
    out.count(tables.len())?;
    for table in tables {
        out.u16(table.name.0);
        out.sized(|out| table.write(out, &offsets, method, editor))?;
    }
    Ok(out)
}

fn write_instruction(out: &mut Vec<u8>, code: &Code, id: InsnId, insn: &Insn, offsets: &Offsets) {
    let size = insn.opcode.row().operands;
    let number = |out: &mut Vec<u8>, value: u16, short| {
        if short {
            out.u16(value)
        } else {
            out.push(value as u8)
        }
    };
    if insn.wide {
        out.push(opcode::WIDE.byte());
    }
    out.push(insn.opcode.byte());
    match insn.op {
        Op::Switch(index) => write_switch(
            out,
            insn.opcode,
            &code.switches[usize::from(index)],
            id,
            offsets,
        ),
        _ if size == 0 => {}
        Op::Number(_, value) => number(out, value as u16, size == 2),
        Op::Ldc(index) => number(out, index.0, size == 2),
        Op::Load(_, slot) | Op::Store(_, slot) | Op::Ret(slot) => number(out, slot.0, insn.wide),
        Op::Increment(slot, by) => {
            number(out, slot.0, insn.wide);
            number(out, by as u16, insn.wide);
        }
        Op::If(target) | Op::Goto(target) | Op::Jsr(target) => match offsets.distance(id, target) {
            distance if size == 4 => out.i32(distance),
            distance => out.u16(distance as u16),
        },
        Op::Invoke(invoke, index) => {
            out.u16(index.0);
            match invoke {
                Invoke::Interface => out.extend([insn.pops as u8, 0]),
                Invoke::Dynamic => out.u16(0),
                Invoke::Virtual | Invoke::Special | Invoke::Static => {}
            }
        }
        Op::GetStatic(index)
        | Op::PutStatic(index)
        | Op::GetField(index)
        | Op::PutField(index)
        | Op::New(index)
        | Op::NewReferenceArray(index)
        | Op::CheckCast(index)
        | Op::InstanceOf(index) => out.u16(index.0),
        Op::NewArray(element) => out.push(
            4 + ARRAY_TYPES
                .iter()
                .take_while(|&&other| other != element)
                .count() as u8,
        ),
        Op::NewMultiArray(index, dimensions) => {
            out.u16(index.0);
            out.push(dimensions);
        }
        without_operands!() => {}
    }
}

fn write_switch(out: &mut Vec<u8>, opcode: Opcode, switch: &Switch, id: InsnId, offsets: &Offsets) {
    out.resize(out.len() + switch_padding(offsets[id].into()), 0);
    out.i32(offsets.distance(id, switch.default));
    let is_table = opcode == opcode::TABLESWITCH;
    match (switch.cases.first(), switch.cases.last()) {
        (Some(&(low, _)), Some(&(high, _))) if is_table => {
            out.i32(low);
            out.i32(high);
        }
        _ => out.i32(switch.cases.len() as i32),
    }
    for &(key, target) in &switch.cases {
        if !is_table {
            out.i32(key);
        }
        out.i32(offsets.distance(id, target));
    }
}

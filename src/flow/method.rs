//! One method, ready for questions: its code, its graph and its variables.

use super::accesses::{Accesses, Touch};
use super::solver::MAX_WORK;
use super::{Cfg, Extent, VarId, Variables};
use crate::classfile::{ClassFile, Code, InsnId, Kind, Malformed, Member, Op, Pool, Slot};

/// A method's code, graph and variables.
pub struct Flow<'a> {
    pub code: Code<'a>,
    pub cfg: Cfg,
    pub variables: Variables,
    /// The slots taken by `this` and the parameters.
    pub parameter_slots: u16,
    pub is_static: bool,
    /// Whether a program can start here (JLS 12.1.4).
    pub is_main: bool,
    accesses: Accesses,
    /// By access, and for the end of the code: see [`Self::after_next_write`].
    after_writes: Vec<InsnId>,
}

impl<'a> Flow<'a> {
    /// None for a native or abstract method.
    pub fn new(class: &ClassFile<'a>, method: &Member<'a>) -> Result<Option<Self>, Malformed> {
        let analyse = |code| Self::of(Code::decode(code, &class.pool)?, method);
        method.code.map(analyse).transpose()
    }

    /// Analyses `code` as the body of `method`.
    pub fn of(code: Code<'a>, method: &Member) -> Result<Self, Malformed> {
        let parameter_slots = method.parameter_slots();
        if parameter_slots > code.max_locals {
            return Err(Malformed::Invalid("max_locals: the parameters do not fit"));
        }
        let cfg = Cfg::new(&code)?;
        let accesses = Accesses::of(&code);
        let slots = accesses.slots().max(parameter_slots.into());
        if (cfg.graph.node_count() + cfg.graph.edge_count()) * slots > MAX_WORK {
            return Err(Malformed::PastLimit("a method's jumps times its slots"));
        }
        let variables = Variables::new(&code, &cfg, &accesses, method, slots)?;
        let (mut after_writes, mut after_write) =
            (vec![code.end(); accesses.all.len() + 1], code.end());
        for (index, access) in accesses.all.iter().enumerate().rev() {
            if access.touch != Touch::Read {
                after_write = access.id.next();
            }
            after_writes[index] = after_write;
        }
        Ok(Self {
            code,
            cfg,
            variables,
            parameter_slots,
            is_static: method.is_static(),
            is_main: method.name == b"main"
                && matches!(method.descriptor, b"()V" | b"([Ljava/lang/String;)V"),
            accesses,
            after_writes,
        })
    }

    /// What follows the first store or `iinc` from `id` on, or else the end of the code.
    #[inline]
    pub fn after_next_write(&self, id: InsnId) -> InsnId {
        self.after_writes[self.accesses.within(id..id).start]
    }

    /// The fewest slots that renumbering alone could reach: the most that are live at once.
    pub fn min_locals(&self, reuse_parameters: bool) -> u16 {
        let reserved = if reuse_parameters {
            0
        } else {
            self.parameter_slots
        };
        let movable = self
            .variables
            .iter()
            .filter(|(_, variable)| variable.slot.0 >= reserved);
        let live =
            self.pressure(movable.map(|(_, variable)| (&variable.live, variable.kind.words())));
        let most = live.into_iter().max().unwrap_or(0) + i32::from(reserved);
        (most.min(self.code.max_locals.into()) as u16).max(self.parameter_slots)
    }

    /// For each instruction, the sum of the weights whose ranges cover it.
    pub fn pressure<'r>(&self, weighted: impl Iterator<Item = (&'r Extent, u16)>) -> Vec<i32> {
        let mut pressure = vec![0; self.code.insns.len() + 1];
        for (extent, weight) in weighted {
            for range in extent.ranges() {
                pressure[range.start.index()] += i32::from(weight);
                pressure[range.end.index()] -= i32::from(weight);
            }
        }
        let mut sum = 0;
        for change in &mut pressure {
            sum += *change;
            *change = sum;
        }
        pressure
    }

    /// Whether a program could tell what the frame holds here: the instruction calls, allocates,
    /// locks, jumps backwards or touches the heap. A cast or a constant may call a class loader.
    #[inline]
    pub fn is_safepoint(&self, id: InsnId, pool: &Pool) -> bool {
        let insn = &self.code[id];
        match insn.op {
            Op::Invoke(..)
            | Op::New(_)
            | Op::NewArray(_)
            | Op::NewReferenceArray(_)
            | Op::NewMultiArray(..)
            | Op::GetStatic(_)
            | Op::PutStatic(_)
            | Op::GetField(_)
            | Op::PutField(_)
            | Op::ArrayLength
            | Op::ArrayLoad(_)
            | Op::ArrayStore(_)
            | Op::CheckCast(_)
            | Op::InstanceOf(_)
            | Op::Throw
            | Op::MonitorEnter
            | Op::MonitorExit => true,
            Op::Ldc(_) => !insn.is_literal(pool),
            Op::If(_) | Op::Goto(_) | Op::Switch(_) => {
                self.code.targets(insn).any(|target| target <= id)
            }
            Op::Nop
            | Op::Null
            | Op::Number(..)
            | Op::Load(..)
            | Op::Store(..)
            | Op::Increment(..)
            | Op::Shuffle(_)
            | Op::Compute
            | Op::Jsr(_)
            | Op::Ret(_)
            | Op::Return(_) => false,
        }
    }

    /// Whether `this` or a parameter starts in this slot.
    pub fn is_parameter_slot(&self, slot: Slot) -> bool {
        let mut tenants = self
            .variables
            .in_slots(slot.span(Kind::Int))
            .map(VarId::new);
        tenants
            .next()
            .is_some_and(|first| self.variables[first].is_parameter())
    }

    /// Whether some handler covers the instruction.
    pub fn is_protected(&self, id: InsnId) -> bool {
        let mut edges = self.cfg.successors(self.cfg.block_of(id));
        edges.any(|(_, edge)| edge.is_exceptional())
    }
}

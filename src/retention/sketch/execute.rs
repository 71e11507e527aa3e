//! What each instruction adds to a sketch.

use std::ops::ControlFlow::{self, Break, Continue};

use super::control::JumpKind;
use super::names::Site;
use super::term::{Term, TermId};
use super::{Action, Arithmetic, Names, Sketcher, ValueId};
use crate::classfile::{
    Code, Constant, Insn, InsnId, Invoke, Kind, Malformed, Op, PoolIndex, Shape, opcode,
};
use crate::retention::keys::TypeKey;
use crate::retention::symbols::Usage;

/// A shorter string constant gets no step.
const NOTABLE_LITERAL: usize = 64;
/// How many of a run's latest `Use` steps are searched for one to move.
const USES_SEARCHED: usize = 8;

impl Sketcher {
    /// Breaks unless the next instruction can follow.
    #[inline]
    pub(super) fn execute(
        &mut self,
        names: &mut Names,
        code: &Code,
        at: InsnId,
        insn: &Insn,
    ) -> Result<ControlFlow<()>, Malformed> {
        if let Op::Load(Kind::Reference | Kind::Int, slot) = insn.op {
            let term = self.load(slot);
            self.stack.push(term);
            return Ok(Continue(()));
        }
        // Code that underflows its stack never runs; it only has to be survived.
        while self.stack.len() < insn.pops.into() {
            self.stack.push(TermId::NOTHING);
        }
        let base = self.stack.len() - usize::from(insn.pops);
        let word = |offset: usize| {
            self.stack
                .get(base + offset)
                .copied()
                .unwrap_or(TermId::NOTHING)
        };
        let (first, second, third) = (word(0), word(1), word(2));
        let result = match insn.op {
            Op::Nop => return Ok(Continue(())),
            Op::Null => TermId::NULL,
            Op::Number(Kind::Int | Kind::Long, number) => self.terms.number(number.into()),
            Op::Number(..) | Op::Load(Kind::Float | Kind::Double, _) => TermId::NOTHING,
            Op::Ldc(index) => self.constant(names, at, index)?,
            Op::Load(_, slot) => self.load(slot),
            Op::Store(_, slot) => {
                self.store(slot, at, first);
                TermId::NOTHING
            }
            Op::Increment(slot, by) => {
                let (old, by) = (self.load(slot), self.terms.number(by.into()));
                let sum = self.terms.defer(Term::Arithmetic(Arithmetic::Add, old, by));
                self.store(slot, at, sum);
                TermId::NOTHING
            }
            Op::Shuffle(shuffle) => {
                let words = [first, second, third, word(3)];
                self.stack.truncate(base);
                self.stack.extend(
                    shuffle
                        .pattern()
                        .1
                        .iter()
                        .map(|&word| words[usize::from(word)]),
                );
                return Ok(Continue(()));
            }
            Op::Compute => self.compute(
                insn,
                first,
                if second == TermId::FILLER {
                    third
                } else {
                    second
                },
            ),
            Op::If(_) | Op::Goto(_) | Op::Jsr(_) | Op::Switch(_) => {
                self.stack.truncate(base);
                self.branch(code, at, insn, [first, second]);
                // A subroutine comes back to the instruction after its `jsr`.
                let goes_on = matches!(insn.op, Op::If(_) | Op::Jsr(_));
                return Ok(if goes_on { Continue(()) } else { Break(()) });
            }
            Op::Return(kind) => {
                if matches!(kind, Some(Kind::Reference | Kind::Int | Kind::Long)) {
                    self.step(
                        Action::Return,
                        at,
                        [first],
                        (kind == Some(Kind::Reference)).into(),
                    );
                }
                return Ok(self.stop(JumpKind::Return, at));
            }
            Op::Ret(_) => return Ok(self.stop(JumpKind::Throw, at)),
            Op::Throw => {
                self.step(Action::Throw, at, [first], 0);
                return Ok(self.stop(JumpKind::Throw, at));
            }
            Op::GetStatic(index) => self.get(names, at, index, TermId::WORLD)?,
            Op::GetField(index) => self.get(names, at, index, first)?,
            Op::PutStatic(index) => self.put(names, at, index, TermId::WORLD, first)?,
            Op::PutField(index) => self.put(names, at, index, first, second)?,
            Op::Invoke(Invoke::Dynamic, index) => match names.site(index)? {
                Site::Call(symbol) => self.consume(Action::Call, at, base, symbol.0),
                Site::Lambda(lambda) => {
                    self.lambdas.push(lambda);
                    if lambda.constructs {
                        // It stands for the object that each call makes.
                        self.stack.insert(base, TermId::NOTHING);
                    }
                    self.consume(Action::Lambda, at, base, lambda.body.0)
                }
            },
            Op::Invoke(invoke, index) => {
                let usage = match invoke {
                    Invoke::Static => Usage::Static,
                    Invoke::Special => Usage::Exact,
                    _ => Usage::Virtual,
                };
                let symbol = names.symbol(index, usage)?;
                if usage == Usage::Virtual && self.may_be_made_here(first) {
                    self.virtual_calls.push(self.steps.len());
                }
                self.consume(Action::Call, at, base, symbol.0)
            }
            Op::New(index) => self.step(Action::New, at, [], names.type_key(index)?.0),
            Op::NewArray(element) => self.consume(
                Action::NewArray,
                at,
                base,
                TypeKey::primitive_array(element).0,
            ),
            Op::NewReferenceArray(index) => {
                self.consume(Action::NewArray, at, base, names.type_key(index)?.array().0)
            }
            Op::NewMultiArray(index, dimensions) => {
                let name = names.class.pool.class_name(index)?;
                let innermost = name
                    .get(usize::from(dimensions.saturating_sub(1))..)
                    .unwrap_or(name);
                self.consume(Action::NewArray, at, base, TypeKey::of_name(innermost).0)
            }
            Op::ArrayLength => {
                self.note_use(at, first);
                self.terms.defer(Term::Length(first))
            }
            Op::ArrayLoad(Kind::Reference) => self.step(Action::GetElement, at, [first], 0),
            Op::ArrayStore(Kind::Reference) => {
                let counts = second > TermId::LITERAL
                    && matches!(
                        self.terms.get(second),
                        Term::Local(..) | Term::Field(_) | Term::Value(_)
                    );
                self.step(Action::PutElement, at, [first, third], counts.into())
            }
            Op::CheckCast(index) => {
                self.step(Action::Cast, at, [first], names.type_key(index)?.0);
                first
            }
            Op::ArrayLoad(_)
            | Op::ArrayStore(_)
            | Op::InstanceOf(_)
            | Op::MonitorEnter
            | Op::MonitorExit => self.note_use(at, first),
        };
        self.stack.truncate(base);
        if insn.pushes > 0 {
            self.stack.push(result);
        }
        if insn.pushes > 1 {
            self.stack.push(TermId::FILLER);
        }
        Ok(Continue(()))
    }

    fn may_be_made_here(&self, term: TermId) -> bool {
        let step = self
            .steps
            .get(term.value().index().wrapping_sub(ValueId::FIXED));
        term.deferred().is_some()
            || step.is_some_and(|step| matches!(step.action, Action::New | Action::Lambda))
    }

    /// A step whose operands are the stack from `base` up.
    #[inline]
    fn consume(&mut self, action: Action, at: InsnId, base: usize, detail: u32) -> TermId {
        let first = self.operands.len();
        let (beneath, taken) = self.stack.split_at(base);
        for &word in taken.iter().filter(|&&word| word != TermId::FILLER) {
            self.operands.push(word);
        }
        let beneath = &beneath[base.saturating_sub(u8::MAX.into())..];
        if self.traces {
            self.beneath.extend(beneath.iter().map(|&word| (at, word)));
        }
        self.add_step(action, at, first, beneath.len() as u8, detail)
    }

    /// Nothing lets go of `this`, so its uses do not matter.
    pub(super) fn note_use(&mut self, at: InsnId, term: TermId) -> TermId {
        let mut recent = self.uses.iter().rev().take(USES_SEARCHED);
        match recent.find(|(used, _)| *used == term) {
            Some(&(_, step)) => self.steps[step].at = at,
            None if term == self.this || term <= TermId::LITERAL => {}
            None => {
                self.uses.push((term, self.steps.len()));
                self.step(Action::Use, at, [term], 0);
            }
        }
        TermId::NOTHING
    }

    fn constant(
        &mut self,
        names: &Names,
        at: InsnId,
        index: PoolIndex,
    ) -> Result<TermId, Malformed> {
        Ok(match names.class.pool.constant(index)? {
            Constant::Int(number) => self.terms.number(number.into()),
            Constant::Long(number) => self.terms.number(number),
            Constant::Float(_) | Constant::Double(_) => TermId::NOTHING,
            Constant::String(text) if text.len() >= NOTABLE_LITERAL => {
                self.step(Action::Literal, at, [], text.len() as u32)
            }
            _ => TermId::LITERAL,
        })
    }

    fn compute(&mut self, insn: &Insn, left: TermId, right: TermId) -> TermId {
        let operation = match insn.opcode {
            opcode::I2L | opcode::L2I => return left,
            opcode::IADD | opcode::LADD => Arithmetic::Add,
            opcode::ISUB | opcode::LSUB => Arithmetic::Subtract,
            opcode::IMUL | opcode::LMUL => Arithmetic::Multiply,
            opcode::IDIV | opcode::LDIV => Arithmetic::Divide,
            opcode::ISHL | opcode::LSHL => Arithmetic::ShiftLeft,
            opcode::ISHR | opcode::LSHR | opcode::IUSHR | opcode::LUSHR => Arithmetic::ShiftRight,
            opcode::LCMP => Arithmetic::Compare,
            _ => return TermId::NOTHING,
        };
        // The other side of a comparison can still say what a loop waits for.
        if operation != Arithmetic::Compare && (left == TermId::NOTHING || right == TermId::NOTHING)
        {
            return TermId::NOTHING;
        }
        self.terms.defer(Term::Arithmetic(operation, left, right))
    }

    fn get(
        &mut self,
        names: &mut Names,
        at: InsnId,
        index: PoolIndex,
        object: TermId,
    ) -> Result<TermId, Malformed> {
        if names.class.pool.shape(index)? == Shape::Field(Kind::Reference) {
            return Ok(self.step(
                Action::Get,
                at,
                [object],
                names.symbol(index, Usage::Field)?.0,
            ));
        }
        self.note_use(at, object);
        Ok(self.terms.defer(Term::Field(index)))
    }

    fn put(
        &mut self,
        names: &mut Names,
        at: InsnId,
        index: PoolIndex,
        object: TermId,
        value: TermId,
    ) -> Result<TermId, Malformed> {
        // Only a number that is set once, by an initialiser, can be a size.
        let value = match names.class.pool.descriptor(index)? {
            [b'L' | b'[', ..] => value,
            b"I" | b"J" if self.initialises => value,
            b"I" | b"J" => TermId::NOTHING,
            _ => return Ok(self.note_use(at, object)),
        };
        Ok(self.step(
            Action::Put,
            at,
            [object, value],
            names.symbol(index, Usage::Field)?.0,
        ))
    }
}

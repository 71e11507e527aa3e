//! Walks each reachable instruction once, with terms in place of values.
//!
//! The code is cut into runs at the targets of jumps. A run does not know what its slots and its
//! stack hold on entry: it uses placeholders, which `resolve` looks up only if a step needs them.

use std::ops::Range;

use super::control::JumpKind;
use super::names::Site;
use super::resolve::Search;
use super::{Action, Arithmetic, Jump, Lambda, Names, Sketchbook, Trace, ValueId};
use crate::classfile::{
    Code, Constant, Insn, InsnId, Invoke, Kind, Malformed, Member, Op, PoolIndex, Slot, descriptor,
    opcode,
};
use crate::retention::keys::TypeKey;
use crate::retention::symbols::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TermId(pub u32);

impl TermId {
    pub const NOTHING: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const WORLD: Self = Self(2);
    /// The second word of a `long` or `double`.
    pub const FILLER: Self = Self(3);
}

/// What a word of the stack or a slot holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Value(ValueId),
    Number(i64),
    Arithmetic(Arithmetic, TermId, TermId),
    Length(TermId),
    /// A field of a primitive type.
    Field(PoolIndex),
    /// What the slot holds on entry to the run that starts here.
    Local(Slot, InsnId),
    /// What the stack holds at this depth on entry to the run that starts here.
    Stacked(u16, InsnId),
}

/// A step whose operands are still terms.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub action: Action,
    pub at: InsnId,
    pub beneath: u8,
    pub operands: Range<u32>,
    pub detail: u32,
}

/// A way into a run, from any of the instructions in `from`.
#[derive(Clone, Debug)]
pub(super) struct Arrival {
    pub to: InsnId,
    pub from: Range<InsnId>,
    /// The stack, in `Sketcher::operands`.
    pub stack: Range<u32>,
}

/// A conditional jump, and what it compares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub at: InsnId,
    pub compares: [TermId; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Entry {
    #[default]
    Inside,
    Unreached,
    /// By this arrival, first.
    Reached(u32),
    Walked,
}

#[derive(Clone, Copy, Debug, Default)]
struct Local {
    /// The term, and the run in which it was last stored or looked up.
    holds: Option<(TermId, InsnId)>,
    stores: u8,
}

/// Draws sketches. It keeps its buffers from one method to the next.
#[derive(Default)]
pub struct Sketcher {
    pub(super) terms: Vec<Term>,
    pub(super) drafts: Vec<Draft>,
    pub(super) operands: Vec<TermId>,
    /// Every store, with the parameters at `None`.
    pub(super) stores: Vec<(Slot, Option<InsnId>, TermId)>,
    pub(super) arrivals: Vec<Arrival>,
    pub(super) runs: Vec<InsnId>,
    pub(super) jumps: Vec<Jump>,
    pub(super) tests: Vec<Test>,
    pub(super) beneath: Vec<(InsnId, TermId)>,
    pub(super) search: Search,
    /// Of the method last drawn.
    pub parameter_slots: u16,
    /// The lambdas met since this was last emptied.
    pub lambdas: Vec<Lambda>,
    entries: Vec<Entry>,
    locals: Vec<Local>,
    stack: Vec<TermId>,
    /// The `Use` steps of the current run. A later use of the same term moves its step.
    uses: Vec<(TermId, usize)>,
    run: Option<InsnId>,
    traces: bool,
    initialises: bool,
}

impl Sketcher {
    /// Appends the method's sketch to `book`. False, with nothing appended, if the method is
    /// beyond any compiler's output in size or tangle.
    pub fn draw(
        &mut self,
        names: &mut Names,
        method: &Member,
        code: &Code,
        book: &mut Sketchbook,
        trace: Option<&mut Trace>,
    ) -> Result<bool, Malformed> {
        self.traces = trace.is_some();
        self.begin(names, method, code);
        let mut next = 0;
        while let Some(&start) = self.runs.get(next) {
            next += 1;
            if let Entry::Reached(arrival) = self.entries[start.index()] {
                let jumps = self.jumps.len();
                self.walk_run(names, code, start, arrival)?;
                let waiting = |to: &InsnId| matches!(self.entries[to.index()], Entry::Reached(_));
                let behind = self.jumps[jumps..]
                    .iter()
                    .map(|jump| jump.to)
                    .filter(waiting)
                    .min();
                next = behind.map_or(next, |to| {
                    next.min(self.runs.partition_point(|&run| run < to))
                });
            }
        }
        let start = book.end();
        let finished = self.finish(names, code, book, trace);
        if finished != Ok(true) {
            book.truncate(start);
        }
        finished
    }

    fn begin(&mut self, names: &Names, method: &Member, code: &Code) {
        self.terms.clear();
        self.terms.extend(
            [
                ValueId::NOTHING,
                ValueId::NULL,
                ValueId::WORLD,
                ValueId::NOTHING,
            ]
            .map(Term::Value),
        );
        self.drafts.clear();
        self.operands.clear();
        self.stores.clear();
        self.arrivals.clear();
        self.jumps.clear();
        self.tests.clear();
        self.beneath.clear();
        self.stack.clear();
        self.initialises = method.name.starts_with(b"<");
        self.find_runs(code);
        self.entries[0] = Entry::Reached(u32::MAX);

        let this = (!method.is_static()).then(|| (TypeKey::of_name(names.class.name), 1));
        let words = |parameter| Kind::of(parameter).map_or(1, Kind::words);
        let declared = descriptor::parameters(method.descriptor)
            .map(|parameter| (TypeKey::of_descriptor(parameter), words(parameter)));
        let mut slot = Slot(0);
        for (type_key, words) in this.into_iter().chain(declared) {
            let term = self.step(Action::Parameter, InsnId(0), &[], type_key.0);
            self.stores.push((slot, None, term));
            if let Some(local) = self.locals.get_mut(slot.index()) {
                local.holds = (local.stores == 0).then_some((term, InsnId(0)));
                local.stores = local.stores.saturating_add(1);
            }
            slot.0 = slot.0.saturating_add(words);
        }
        self.parameter_slots = slot.0;
        if !code.handlers.is_empty() {
            let caught = self.step(Action::Caught, InsnId(0), &[], 0);
            self.stack.push(caught);
            for handler in &code.handlers {
                self.arrive(handler.range.clone(), handler.target);
                let last = InsnId(handler.range.end.0 - 1);
                self.jumps.push(Jump {
                    last,
                    ..Jump::new(JumpKind::Handler, handler.range.start, handler.target)
                });
            }
        }
    }

    /// Also counts the stores to each slot: one that is stored once needs no placeholder.
    fn find_runs(&mut self, code: &Code) {
        self.locals.clear();
        self.locals.resize(code.max_locals.into(), Local::default());
        self.runs.clear();
        self.runs.push(InsnId(0));
        self.runs
            .extend(code.handlers.iter().map(|handler| handler.target));
        for insn in &code.insns {
            match insn.op {
                Op::Store(_, slot) | Op::Increment(slot, _) => {
                    let stores = &mut self.locals[slot.index()].stores;
                    *stores = stores.saturating_add(1);
                }
                Op::If(_) | Op::Goto(_) | Op::Jsr(_) | Op::Switch(_) => {
                    self.runs.extend(code.targets(insn))
                }
                _ => {}
            }
        }
        self.runs.sort_unstable();
        self.runs.dedup();
        self.entries.clear();
        self.entries.resize(code.insns.len(), Entry::Inside);
        for start in &self.runs {
            self.entries[start.index()] = Entry::Unreached;
        }
    }

    fn walk_run(
        &mut self,
        names: &mut Names,
        code: &Code,
        start: InsnId,
        arrival: u32,
    ) -> Result<(), Malformed> {
        self.entries[start.index()] = Entry::Walked;
        self.run = Some(start);
        self.uses.clear();
        self.stack.clear();
        let stack = self
            .arrivals
            .get(arrival as usize)
            .map_or(0..0, |arrival| arrival.stack.clone());
        for (depth, word) in stack.enumerate() {
            let term = match self.operands[word as usize] {
                TermId::FILLER => TermId::FILLER,
                _ => self.term(Term::Stacked(depth as u16, start)),
            };
            self.stack.push(term);
        }
        let mut at = start;
        loop {
            let insn = &code[at];
            self.execute(names, code, at, insn)?;
            // A subroutine comes back to the instruction after its `jsr`.
            let goes_on = insn.falls_through() || matches!(insn.op, Op::Jsr(_));
            match self.entries.get(at.index() + 1) {
                Some(Entry::Inside) if goes_on => at = at.next(),
                Some(_) if goes_on => {
                    self.arrive(at..at.next(), at.next());
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
    }

    #[inline]
    fn execute(
        &mut self,
        names: &mut Names,
        code: &Code,
        at: InsnId,
        insn: &Insn,
    ) -> Result<(), Malformed> {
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
            Op::Nop => return Ok(()),
            Op::Null => TermId::NULL,
            Op::Number(Kind::Int | Kind::Long, number) => self.term(Term::Number(number.into())),
            Op::Number(..) | Op::Load(Kind::Float | Kind::Double, _) => TermId::NOTHING,
            Op::Ldc(index) => self.constant(names, at, index)?,
            Op::Load(_, slot) => self.load(slot),
            Op::Store(_, slot) => self.store(slot, at, first),
            Op::Increment(slot, by) => {
                let (old, by) = (self.load(slot), self.term(Term::Number(by.into())));
                let sum = self.term(Term::Arithmetic(Arithmetic::Add, old, by));
                self.store(slot, at, sum)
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
                return Ok(());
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
                return Ok(());
            }
            Op::Return(kind) => {
                if matches!(kind, Some(Kind::Reference | Kind::Int | Kind::Long)) {
                    self.step(
                        Action::Return,
                        at,
                        &[first],
                        (kind == Some(Kind::Reference)).into(),
                    );
                }
                self.stop(JumpKind::Return, at)
            }
            Op::Ret(_) => self.stop(JumpKind::Throw, at),
            Op::Throw => {
                self.step(Action::Throw, at, &[first], 0);
                self.stop(JumpKind::Throw, at)
            }
            Op::GetStatic(index) => self.get(names, at, index, TermId::WORLD)?,
            Op::GetField(index) => self.get(names, at, index, first)?,
            Op::PutStatic(index) => self.put(names, at, index, TermId::WORLD, first)?,
            Op::PutField(index) => self.put(names, at, index, first, second)?,
            Op::Invoke(Invoke::Dynamic, index) => match names.site(index)? {
                Site::Call(symbol) => self.consume(Action::Call, at, base, symbol.0),
                Site::Lambda(lambda) => {
                    self.lambdas.push(lambda);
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
                self.consume(Action::Call, at, base, symbol.0)
            }
            Op::New(index) => self.step(Action::New, at, &[], names.type_key(index)?.0),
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
                self.term(Term::Length(first))
            }
            Op::ArrayLoad(Kind::Reference) => self.step(Action::GetElement, at, &[first], 0),
            Op::ArrayStore(Kind::Reference) => {
                let counts = matches!(
                    self.terms[second.0 as usize],
                    Term::Local(..) | Term::Field(_) | Term::Value(_)
                ) && second != TermId::NOTHING;
                self.step(Action::PutElement, at, &[first, third], counts.into())
            }
            Op::CheckCast(index) => {
                self.step(Action::Cast, at, &[first], names.type_key(index)?.0);
                first
            }
            Op::ArrayLoad(_)
            | Op::ArrayStore(_)
            | Op::InstanceOf(_)
            | Op::MonitorEnter
            | Op::MonitorExit => self.note_use(at, first),
        };
        self.stack.truncate(base);
        self.stack.extend(
            [result, TermId::FILLER]
                .into_iter()
                .take(insn.pushes.into()),
        );
        Ok(())
    }

    pub(super) fn term(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        TermId(self.terms.len() as u32 - 1)
    }

    fn step(&mut self, action: Action, at: InsnId, operands: &[TermId], detail: u32) -> TermId {
        let first = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.draft(Draft {
            action,
            at,
            beneath: 0,
            operands: first..self.operands.len() as u32,
            detail,
        })
    }

    fn draft(&mut self, draft: Draft) -> TermId {
        self.drafts.push(draft);
        self.term(Term::Value(ValueId::of_step(self.drafts.len() - 1)))
    }

    /// A step whose operands are the stack from `base` up.
    fn consume(&mut self, action: Action, at: InsnId, base: usize, detail: u32) -> TermId {
        let first = self.operands.len() as u32;
        let (beneath, taken) = self.stack.split_at(base);
        self.operands
            .extend(taken.iter().filter(|&&word| word != TermId::FILLER));
        let beneath = &beneath[base.saturating_sub(u8::MAX.into())..];
        if self.traces {
            self.beneath.extend(beneath.iter().map(|&word| (at, word)));
        }
        self.draft(Draft {
            action,
            at,
            beneath: beneath.len() as u8,
            operands: first..self.operands.len() as u32,
            detail,
        })
    }

    fn note_use(&mut self, at: InsnId, term: TermId) -> TermId {
        match self
            .uses
            .iter()
            .rev()
            .take(8)
            .find(|(used, _)| *used == term)
        {
            Some(&(_, draft)) => self.drafts[draft].at = at,
            None => {
                self.uses.push((term, self.drafts.len()));
                self.step(Action::Use, at, &[term], 0);
            }
        }
        TermId::NOTHING
    }

    fn load(&mut self, slot: Slot) -> TermId {
        let (local, run) = (self.locals[slot.index()], self.run.unwrap_or(InsnId(0)));
        match local.holds {
            Some((term, since)) if since == run || local.stores == 1 => term,
            _ => {
                let term = self.term(Term::Local(slot, run));
                self.locals[slot.index()].holds = Some((term, run));
                term
            }
        }
    }

    fn store(&mut self, slot: Slot, at: InsnId, term: TermId) -> TermId {
        self.locals[slot.index()].holds = self.run.map(|run| (term, run));
        self.stores.push((slot, Some(at), term));
        TermId::NOTHING
    }

    fn constant(
        &mut self,
        names: &Names,
        at: InsnId,
        index: PoolIndex,
    ) -> Result<TermId, Malformed> {
        Ok(match names.class.pool.constant(index)? {
            Constant::Int(number) => self.term(Term::Number(number.into())),
            Constant::Long(number) => self.term(Term::Number(number)),
            Constant::Float(_) | Constant::Double(_) => TermId::NOTHING,
            Constant::String(text) => self.step(Action::Literal, at, &[], text.len() as u32),
            _ => self.step(Action::Literal, at, &[], 0),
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
        self.term(Term::Arithmetic(operation, left, right))
    }

    fn get(
        &mut self,
        names: &mut Names,
        at: InsnId,
        index: PoolIndex,
        object: TermId,
    ) -> Result<TermId, Malformed> {
        if Kind::of(names.class.pool.descriptor(index)?) == Some(Kind::Reference) {
            return Ok(self.step(
                Action::Get,
                at,
                &[object],
                names.symbol(index, Usage::Field)?.0,
            ));
        }
        if object != TermId::WORLD {
            self.note_use(at, object);
        }
        Ok(self.term(Term::Field(index)))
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
        let matters = self.initialises
            || Kind::of(names.class.pool.descriptor(index)?) == Some(Kind::Reference);
        let value = if matters { value } else { TermId::NOTHING };
        Ok(self.step(
            Action::Put,
            at,
            &[object, value],
            names.symbol(index, Usage::Field)?.0,
        ))
    }

    fn branch(&mut self, code: &Code, at: InsnId, insn: &Insn, compares: [TermId; 2]) {
        if let Op::If(_) = insn.op {
            self.tests.push(Test { at, compares });
            if matches!(
                insn.opcode,
                opcode::IFNULL | opcode::IFNONNULL | opcode::IF_ACMPEQ | opcode::IF_ACMPNE
            ) {
                for &term in &compares[..insn.pops.into()] {
                    self.note_use(at, term);
                }
            }
        }
        let depth = self.stack.len();
        self.stack
            .resize(depth + usize::from(insn.pushes), TermId::NOTHING);
        for (case, to) in code.targets(insn).enumerate() {
            let always = case == 0 && matches!(insn.op, Op::Goto(_) | Op::Switch(_));
            self.jumps.push(Jump::new(
                if always {
                    JumpKind::Goto
                } else {
                    JumpKind::Branch
                },
                at,
                to,
            ));
            self.arrive(at..at.next(), to);
        }
        self.stack.truncate(depth);
    }

    fn stop(&mut self, kind: JumpKind, at: InsnId) -> TermId {
        self.jumps.push(Jump::new(kind, at, at));
        TermId::NOTHING
    }

    fn arrive(&mut self, from: Range<InsnId>, to: InsnId) {
        /// No compiler leaves so much on the stack across a jump, and copying it is quadratic.
        const DEEPEST: usize = 256;
        if self.entries[to.index()] == Entry::Unreached {
            self.entries[to.index()] = Entry::Reached(self.arrivals.len() as u32);
        }
        let first = self.operands.len() as u32;
        self.operands.extend(self.stack.iter().take(DEEPEST));
        self.search.gave_up |= self.stack.len() > DEEPEST;
        self.arrivals.push(Arrival {
            to,
            from,
            stack: first..self.operands.len() as u32,
        });
    }
}

//! Walks each reachable instruction once, with terms in place of values.
//!
//! The code is cut into runs at the targets of jumps. A run does not know what its slots and its
//! stack hold on entry: it uses placeholders, which `resolve` looks up only if a step needs them.

use std::ops::Range;

use super::control::JumpKind;
use super::resolve::Search;
use super::term::{Term, TermId, Terms};
use super::{Action, Jump, Lambda, Names, Sketchbook, Step, Trace, ValueId};
use crate::classfile::{Code, Insn, InsnId, Kind, Malformed, Member, Op, Slot, descriptor, opcode};
use crate::retention::keys::TypeKey;

/// A way into a run, from any of the instructions in `from`.
#[derive(Clone, Debug)]
pub(super) struct Arrival {
    pub to: InsnId,
    pub from: Range<InsnId>,
    /// The stack, in `Sketcher::stacks`.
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
    pub(super) terms: Terms,
    pub(super) steps: Vec<Step>,
    /// The steps that are calls on what may be an object or a lambda made here.
    pub(super) virtual_calls: Vec<usize>,
    /// The stacks of the arrivals.
    pub(super) stacks: Vec<TermId>,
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
    pub(super) stack: Vec<TermId>,
    /// The `Use` steps of the current run. A later use of the same term moves its step.
    pub(super) uses: Vec<(TermId, usize)>,
    /// The first instruction of the current run.
    run: u16,
    pub(super) this: TermId,
    pub(super) traces: bool,
    pub(super) initialises: bool,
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
        self.terms.0.clear();
        self.steps.clear();
        self.virtual_calls.clear();
        self.stacks.clear();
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

        let this = (!method.is_static()).then_some((names.this, 1));
        self.this = this.map_or(TermId::NOTHING, |_| TermId::of(ValueId::of_step(0)));
        let words = |parameter| Kind::of(parameter).map_or(1, Kind::words);
        let declared = descriptor::parameters(method.descriptor)
            .map(|parameter| (TypeKey::of_descriptor(parameter), words(parameter)));
        let mut slot = Slot(0);
        for (type_key, words) in this.into_iter().chain(declared) {
            let term = self.step(Action::Parameter, InsnId(0), [], type_key.0);
            self.stores.push((slot, None, term));
            if let Some(local) = self.locals.get_mut(slot.index()) {
                local.holds = (local.stores == 0).then_some((term, InsnId(0)));
                local.stores = local.stores.saturating_add(1);
            }
            slot.0 = slot.0.saturating_add(words);
        }
        self.parameter_slots = slot.0;
        if !code.handlers.is_empty() {
            let caught = self.step(Action::Caught, InsnId(0), [], 0);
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
        self.run = start.0;
        self.uses.clear();
        self.stack.clear();
        let stack = self
            .arrivals
            .get(arrival as usize)
            .map_or(0..0, |arrival| arrival.stack.clone());
        for (depth, word) in stack.enumerate() {
            let term = match self.stacks[word as usize] {
                TermId::FILLER => TermId::FILLER,
                _ => self.terms.defer(Term::Stacked(depth as u16, start)),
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

    /// The operands of the new step are those added since `first`.
    #[inline]
    pub(super) fn add_step(
        &mut self,
        action: Action,
        at: InsnId,
        first: usize,
        beneath: u8,
        detail: u32,
    ) -> TermId {
        let (first_operand, operand_count) = (first as u16, (self.operands.len() - first) as u16);
        self.steps.push(Step {
            action,
            beneath,
            at,
            first_operand,
            operand_count,
            detail,
        });
        TermId::of(ValueId::of_step(self.steps.len() - 1))
    }

    #[inline]
    pub(super) fn step<const N: usize>(
        &mut self,
        action: Action,
        at: InsnId,
        operands: [TermId; N],
        detail: u32,
    ) -> TermId {
        let first = self.operands.len();
        self.operands.extend(operands);
        self.add_step(action, at, first, 0, detail)
    }

    #[inline]
    pub(super) fn load(&mut self, slot: Slot) -> TermId {
        let (local, run) = (self.locals[slot.index()], InsnId(self.run));
        match local.holds {
            Some((term, since)) if since == run || local.stores == 1 => term,
            _ => {
                let term = self.terms.defer(Term::Local(slot, run));
                self.locals[slot.index()].holds = Some((term, run));
                term
            }
        }
    }

    #[inline]
    pub(super) fn store(&mut self, slot: Slot, at: InsnId, term: TermId) -> TermId {
        self.locals[slot.index()].holds = Some((term, InsnId(self.run)));
        self.stores.push((slot, Some(at), term));
        TermId::NOTHING
    }

    pub(super) fn branch(&mut self, code: &Code, at: InsnId, insn: &Insn, compares: [TermId; 2]) {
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

    pub(super) fn stop(&mut self, kind: JumpKind, at: InsnId) -> TermId {
        self.jumps.push(Jump::new(kind, at, at));
        TermId::NOTHING
    }

    fn arrive(&mut self, from: Range<InsnId>, to: InsnId) {
        /// No compiler leaves so much on the stack across a jump, and copying it is quadratic.
        const DEEPEST: usize = 256;
        if self.entries[to.index()] == Entry::Unreached {
            self.entries[to.index()] = Entry::Reached(self.arrivals.len() as u32);
        }
        let first = self.stacks.len() as u32;
        self.stacks.extend(self.stack.iter().take(DEEPEST));
        self.search.gave_up |= self.stack.len() > DEEPEST;
        self.arrivals.push(Arrival {
            to,
            from,
            stack: first..self.stacks.len() as u32,
        });
    }
}

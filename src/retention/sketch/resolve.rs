//! Finishes a sketch, by finding the values that the walk's deferred terms stand for.

use smallvec::SmallVec;

use super::names::Site;
use super::term::{Term, TermId};
use super::walk::Sketcher;
use super::{Action, Bookmark, Names, Sketchbook, Step, Trace, ValueId};
use crate::classfile::{Code, InsnId, Kind, Malformed, Op, Slot};
use crate::retention::keys::MemberKey;
use crate::retention::symbols::Usage;

/// The work that one method may take. The largest generated parsers take a hundredth of it.
const MAX_WORK: usize = 4_000_000;
/// Sizes are not computed by longer formulas.
const MAX_DEPTH: usize = 16;

/// The state of the backward search for the stores that reach a placeholder.
#[derive(Default)]
pub(super) struct Search {
    pub gave_up: bool,
    work: usize,
    /// Whether stores and arrivals have been sorted for lookup.
    sorted: bool,
    /// The number of the search that last met each term, and each run.
    met_terms: Vec<u32>,
    met_runs: Vec<u32>,
    searches: u32,
    terms: Vec<TermId>,
    runs: Vec<InsnId>,
    values: Vec<Option<ValueId>>,
}

/// Writes one method into a sketchbook.
pub(super) struct Resolver<'r, 'a> {
    pub walk: &'r mut Sketcher,
    pub code: &'r Code<'r>,
    pub book: &'r mut Sketchbook,
    names: &'r mut Names<'a>,
    start: Bookmark,
}

impl Sketcher {
    pub(super) fn finish(
        &mut self,
        names: &mut Names,
        code: &Code,
        book: &mut Sketchbook,
        trace: Option<&mut Trace>,
    ) -> Result<bool, Malformed> {
        let fits = |steps: usize, operands: usize| {
            (steps + ValueId::FIXED).max(operands) <= u16::MAX.into()
        };
        if std::mem::take(&mut self.search.gave_up) || !fits(self.steps.len(), self.operands.len())
        {
            return Ok(false);
        }
        self.search.work = 0;
        self.search.sorted = false;
        self.search.values.clear();
        self.search.values.resize(self.terms.0.len(), None);
        let start = book.end();
        // A method's only jump is its last instruction, and says nothing.
        if !matches!(self.jumps[..], [only] if !only.is_plain()) {
            book.jumps.extend_from_slice(&self.jumps);
        }
        book.steps.extend_from_slice(&self.steps);
        book.operands
            .extend(self.operands.iter().map(|term| term.value()));

        let mut resolver = Resolver {
            walk: self,
            code,
            book,
            names,
            start,
        };
        resolver.resolve_operands();
        let outcome = (0..resolver.walk.virtual_calls.len())
            .try_for_each(|index| resolver.devirtualise(resolver.walk.virtual_calls[index]));
        resolver.find_loops();
        if let Some(trace) = trace {
            resolver.trace(trace);
        }
        let (sketch, gave_up) = (
            book.between(start, book.end()),
            std::mem::take(&mut self.search.gave_up),
        );
        outcome.map(|()| !gave_up && fits(sketch.steps.len(), sketch.operands.len()))
    }
}

impl Resolver<'_, '_> {
    fn resolve_operands(&mut self) {
        for index in 0..self.walk.operands.len() {
            let term = self.walk.operands[index];
            if term.deferred().is_some() {
                self.book.operands[self.start.operands as usize + index] = self.value(term, 0);
            }
        }
    }

    /// A call on an object or a lambda that was made here has only one target.
    fn devirtualise(&mut self, index: usize) -> Result<(), Malformed> {
        let (call, sketch) = (
            self.walk.steps[index],
            self.book.between(self.start, self.book.end()),
        );
        let receiver = sketch
            .operands(&call)
            .first()
            .and_then(|&receiver| sketch.step(receiver));
        let (Some(&receiver), Op::Invoke(_, method)) = (receiver, self.code[call.at].op) else {
            return Ok(());
        };
        self.book.steps[self.start.steps as usize + index] = match (
            receiver.action,
            self.code[receiver.at].op,
        ) {
            (Action::New, Op::New(class)) => Step {
                detail: self.names.exact(method, class)?.0,
                ..call
            },
            (Action::Lambda, Op::Invoke(_, site)) => {
                let called = MemberKey::of(self.names.class.pool.member(method)?.name, b"");
                if !matches!(self.names.site(site)?, Site::Lambda(lambda) if lambda.method == called)
                {
                    return Ok(());
                }
                let operands = [sketch.operands(&receiver), &sketch.operands(&call)[1..]].concat();
                let (first_operand, operand_count) = self.add_operands(&operands);
                Step {
                    action: Action::CallLambda,
                    first_operand,
                    operand_count,
                    detail: receiver.detail,
                    ..call
                }
            }
            _ => call,
        };
        Ok(())
    }

    fn trace(&mut self, trace: &mut Trace) {
        trace.stored.clear();
        trace.beneath.clear();
        trace.parameters.clear();
        let parameters = self.walk.stores.iter().filter(|store| store.1.is_none());
        trace.parameters.extend(parameters.map(|store| store.0));
        self.sort();
        for index in 0..self.walk.stores.len() {
            if let (_, Some(at), term) = self.walk.stores[index]
                && matches!(self.code[at].op, Op::Store(Kind::Reference, _))
            {
                trace.stored.push((at, self.value(term, 0)));
            }
        }
        for index in 0..self.walk.beneath.len() {
            let (at, term) = self.walk.beneath[index];
            if matches!(
                self.walk.terms.get(term),
                Term::Value(_) | Term::Local(..) | Term::Stacked(..)
            ) {
                trace.beneath.push((at, self.value(term, 0)));
            }
        }
        trace.stored.sort_unstable();
        trace.beneath.sort_unstable();
    }

    fn add_operands(&mut self, operands: &[ValueId]) -> (u16, u16) {
        let first = self.book.operands.len() - self.start.operands as usize;
        self.book.operands.extend_from_slice(operands);
        (first as u16, operands.len() as u16)
    }

    /// A step of no instruction. An unknown operand makes its result unknown.
    pub fn derive(&mut self, action: Action, operands: &[ValueId], detail: u32) -> ValueId {
        if operands.contains(&ValueId::NOTHING) {
            return ValueId::NOTHING;
        }
        let (first_operand, operand_count) = self.add_operands(operands);
        self.book.steps.push(Step {
            action,
            beneath: 0,
            at: InsnId(0),
            first_operand,
            operand_count,
            detail,
        });
        ValueId::of_step(self.book.steps.len() - 1 - self.start.steps as usize)
    }

    #[inline]
    pub fn value(&mut self, term: TermId, depth: usize) -> ValueId {
        term.deferred()
            .map_or(term.value(), |index| self.look_up(term, index, depth))
    }

    fn look_up(&mut self, term: TermId, index: usize, depth: usize) -> ValueId {
        if let Some(value) = self.walk.search.values[index] {
            return value;
        }
        if depth > MAX_DEPTH {
            return ValueId::NOTHING;
        }
        // A number that is computed from itself, as a counter is, finds this.
        self.walk.search.values[index] = Some(ValueId::NOTHING);
        let value = match self.walk.terms.get(term) {
            Term::Value(value) => value,
            Term::Number(number) => self.derive(Action::Number, &[], number as u32),
            Term::Arithmetic(operation, left, right) => match self.value(left, depth + 1) {
                ValueId::NOTHING => ValueId::NOTHING,
                left => {
                    let right = self.value(right, depth + 1);
                    self.derive(Action::Arithmetic(operation), &[left, right], 0)
                }
            },
            Term::Length(array) => {
                let array = self.value(array, depth + 1);
                self.derive(Action::Length, &[array], 0)
            }
            Term::Field(index) => match self.names.symbol(index, Usage::Field) {
                Ok(field) => self.derive(Action::Get, &[ValueId::WORLD], field.0),
                Err(_) => ValueId::NOTHING,
            },
            Term::Local(..) | Term::Stacked(..) => self.merge(term, depth),
        };
        self.walk.search.values[index] = Some(value);
        value
    }

    fn merge(&mut self, placeholder: TermId, depth: usize) -> ValueId {
        let sources = self.sources(placeholder);
        let mut values = SmallVec::<[_; 8]>::new();
        // A counter's first value is its earliest source, and is not worth a step.
        for &source in sources.iter().rev() {
            match self.value(source, depth + 1) {
                ValueId::NOTHING => return ValueId::NOTHING,
                value => values.push(value),
            }
        }
        values.sort_unstable();
        values.dedup();
        match values[..] {
            [] => ValueId::NOTHING,
            [only] => only,
            _ => self.derive(Action::Merge, &values, 0),
        }
    }

    fn sort(&mut self) {
        let Sketcher {
            search,
            stores,
            arrivals,
            terms,
            runs,
            ..
        } = &mut *self.walk;
        if !std::mem::replace(&mut search.sorted, true) {
            stores.sort_unstable();
            arrivals.sort_unstable_by_key(|arrival| arrival.to);
            search.searches = 0;
            search.met_terms.clear();
            search.met_terms.resize(terms.0.len(), 0);
            search.met_runs.clear();
            search
                .met_runs
                .resize(runs.last().map_or(0, |last| last.index() + 1), 0);
        }
    }

    /// The terms, none of them a placeholder, that `term` can stand for, in the order of the walk.
    pub fn sources(&mut self, term: TermId) -> SmallVec<[TermId; 8]> {
        self.sort();
        let walk = &mut *self.walk;
        walk.search.searches += 1;
        let this_search = walk.search.searches;
        let mut sources = SmallVec::new();
        walk.search.terms.push(term);
        while let Some(term) = walk.search.terms.pop() {
            walk.search.work += 1;
            walk.search.gave_up |= walk.search.work > MAX_WORK;
            let mut meet =
                |index: usize| std::mem::replace(&mut walk.search.met_terms[index], this_search);
            if term
                .deferred()
                .is_some_and(|index| meet(index) == this_search)
                || walk.search.gave_up
            {
                continue;
            }
            match walk.terms.get(term) {
                Term::Local(slot, run) => walk.find_stores(slot, run),
                Term::Stacked(depth, run) => {
                    for arrival in &walk.arrivals[walk.arrivals_at(run)] {
                        let word = arrival.stack.clone().nth(depth.into());
                        walk.search
                            .terms
                            .extend(word.map(|word| walk.stacks[word as usize]));
                    }
                }
                _ => sources.push(term),
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}

impl Sketcher {
    fn arrivals_at(&self, run: InsnId) -> std::ops::Range<usize> {
        let first = self.arrivals.partition_point(|arrival| arrival.to < run);
        first..first + self.arrivals[first..].partition_point(|arrival| arrival.to == run)
    }

    /// Adds to the search what the stores that reach the start of `run` put in `slot`.
    fn find_stores(&mut self, slot: Slot, run: InsnId) {
        self.search.searches += 1;
        let this_search = self.search.searches;
        let first = self.stores.partition_point(|store| store.0 < slot);
        let stores = &self.stores[first..];
        let stores = &stores[..stores.partition_point(|store| store.0 == slot)];
        let before = |at: InsnId| stores.partition_point(|store| store.1 < Some(at));
        self.search.runs.push(run);
        while let Some(run) = self.search.runs.pop() {
            let met = std::mem::replace(&mut self.search.met_runs[run.index()], this_search);
            if met == this_search || self.search.work > MAX_WORK {
                continue;
            }
            if run == InsnId(0) {
                self.search
                    .terms
                    .extend(stores[..before(run)].iter().map(|store| store.2));
            }
            for arrival in &self.arrivals[self.arrivals_at(run)] {
                let (first, last) = (arrival.from.start, InsnId(arrival.from.end.0 - 1));
                // A store that ends a run has taken effect on the way into the next one.
                let falls = first == last && first.next() == run;
                let (first, last) = if falls { (run, run) } else { (first, last) };
                let own = self
                    .runs
                    .partition_point(|&start| start <= arrival.from.start)
                    - 1;
                let within = &stores[before(first)..before(last)];
                self.search.terms.extend(within.iter().map(|store| store.2));
                match stores[..before(first)].last() {
                    Some(store) if store.1 >= Some(self.runs[own]) => {
                        self.search.terms.push(store.2)
                    }
                    _ => self.search.runs.push(self.runs[own]),
                }
                let pending = self.search.runs.len();
                let later = self.runs[own + 1..]
                    .iter()
                    .take_while(|&&start| start < arrival.from.end);
                self.search.runs.extend(later);
                self.search.work += 1 + within.len() + self.search.runs.len() - pending;
            }
        }
        self.search.gave_up |= self.search.work > MAX_WORK;
    }
}

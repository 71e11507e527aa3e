//! The runs of a method: its code cut at the targets of jumps, with the ways into each run and the
//! stores in it. They tell what a slot or a stack word may hold where a run starts.

use std::ops::Range;

use super::term::{Term, TermId, Terms};
use crate::classfile::{InsnId, Slot};

/// The work that one method may take. The largest generated parsers take a hundredth of it.
const MAX_WORK: usize = 4_000_000;

/// A run's position in the order of the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(pub u16);

impl RunId {
    fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy)]
pub struct Run {
    pub start: InsnId,
    /// The index, plus one, of the last arrival here, and of the first.
    last_arrival: u32,
    first_arrival: u32,
    /// A bit for each slot, modulo 64, that it stores to.
    written: u64,
    /// The number of the search that last met it.
    met: u32,
    pub is_walked: bool,
}

impl Run {
    pub fn new(start: InsnId) -> Self {
        Self {
            start,
            last_arrival: 0,
            first_arrival: 0,
            written: 0,
            met: 0,
            is_walked: false,
        }
    }

    /// Whether some way leads into it, and it has yet to be walked.
    pub fn is_waiting(&self) -> bool {
        self.first_arrival > 0 && !self.is_walked
    }
}

/// A way into a run.
struct Arrival {
    /// The run that it comes from, or the first of them.
    run: RunId,
    /// It leaves with what the slots hold before any of these instructions.
    from: Range<InsnId>,
    /// The stack, in `Runs::stacks`.
    stack: Range<u32>,
    /// The index, plus one, of the arrival before it at the same run.
    previous: u32,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub slot: Slot,
    /// The first instruction that sees it: the very first, for a parameter.
    pub seen_from: InsnId,
    pub term: TermId,
}

#[derive(Default)]
pub struct Runs {
    pub all: Vec<Run>,
    pub stores: Vec<Store>,
    arrivals: Vec<Arrival>,
    stacks: Vec<TermId>,
    work: usize,
    searches: u32,
    /// The number of the search that last met each deferred term.
    met_terms: Vec<u32>,
    pending_terms: Vec<TermId>,
    pending_runs: Vec<RunId>,
}

impl Runs {
    pub fn clear(&mut self) {
        self.all.clear();
        self.stores.clear();
        self.arrivals.clear();
        self.stacks.clear();
        (self.work, self.searches) = (0, 0);
    }

    /// Whether the method is beyond any compiler's output in tangle.
    pub fn gave_up(&self) -> bool {
        self.work > MAX_WORK
    }

    pub fn containing(&self, at: InsnId) -> RunId {
        RunId(self.all.partition_point(|run| run.start <= at) as u16 - 1)
    }

    #[inline]
    pub fn store(&mut self, run: RunId, store: Store) {
        self.all[run.index()].written |= bit(store.slot);
        self.stores.push(store);
    }

    #[inline]
    pub fn arrive(&mut self, run: RunId, from: Range<InsnId>, to: RunId, stack: &[TermId]) {
        /// No compiler leaves so much on the stack across a jump, and copying it is quadratic.
        const DEEPEST: usize = 256;
        let first = self.stacks.len() as u32;
        match stack.len() {
            0 => {}
            1..=DEEPEST => self.stacks.extend_from_slice(stack),
            _ => self.work = MAX_WORK + 1,
        }
        let (to, number) = (&mut self.all[to.index()], self.arrivals.len() as u32 + 1);
        let previous = std::mem::replace(&mut to.last_arrival, number);
        if previous == 0 {
            to.first_arrival = number;
        }
        self.arrivals.push(Arrival {
            run,
            from,
            stack: first..self.stacks.len() as u32,
            previous,
        });
    }

    /// The stack with which control first came to a run other than the method's first.
    pub fn first_stack(&self, run: RunId) -> &[TermId] {
        let first = (self.all[run.index()].first_arrival as usize).checked_sub(1);
        let words = first.map_or(0..0, |first| self.arrivals[first].stack.clone());
        &self.stacks[words.start as usize..words.end as usize]
    }

    /// Gives `found` the terms, none of them a placeholder, that `term` can stand for.
    pub fn search(&mut self, terms: &Terms, term: TermId, mut found: impl FnMut(TermId)) {
        if self.searches == 0 {
            self.stores.sort_unstable_by_key(|store| {
                u32::from(store.slot.0) << 16 | u32::from(store.seen_from.0)
            });
            self.met_terms.clear();
            self.met_terms.resize(terms.0.len(), 0);
        }
        self.searches += 1;
        let this_search = self.searches;
        self.pending_terms.push(term);
        while let Some(term) = self.pending_terms.pop() {
            self.work += 1;
            let mut meet =
                |index: usize| std::mem::replace(&mut self.met_terms[index], this_search);
            if term
                .deferred()
                .is_some_and(|index| meet(index) == this_search)
                || self.gave_up()
            {
                continue;
            }
            match terms.get(term) {
                Term::Local(slot, run) => self.find_stores(slot, run),
                Term::Stacked(depth, run) => {
                    for arrival in arrivals_at(&self.arrivals, &self.all[run.index()]) {
                        let word = arrival.stack.clone().nth(depth.into());
                        self.pending_terms
                            .extend(word.map(|word| self.stacks[word as usize]));
                    }
                }
                _ => found(term),
            }
        }
    }

    /// Adds to the search what the stores that reach the start of `run` put in `slot`.
    fn find_stores(&mut self, slot: Slot, run: RunId) {
        self.searches += 1;
        let Self {
            all,
            pending_runs,
            pending_terms,
            work,
            ..
        } = self;
        let stores = &self.stores[self.stores.partition_point(|store| store.slot < slot)..];
        let stores = &stores[..stores.partition_point(|store| store.slot == slot)];
        let seen_by = |at: InsnId| stores.partition_point(|store| store.seen_from <= at);
        let meet = |all: &mut [Run], pending: &mut Vec<RunId>, run: RunId| {
            if std::mem::replace(&mut all[run.index()].met, self.searches) != self.searches {
                pending.push(run);
            }
        };
        meet(all, pending_runs, run);
        while let Some(run) = pending_runs.pop() {
            if *work > MAX_WORK {
                continue;
            }
            if run == RunId(0) {
                pending_terms.extend(stores[..seen_by(InsnId(0))].iter().map(|store| store.term));
            }
            for &Arrival {
                run: own, ref from, ..
            } in arrivals_at(&self.arrivals, &all[run.index()])
            {
                *work += 1;
                let (last, source) = (InsnId(from.end.0 - 1), all[own.index()]);
                if from.start == last && source.written & bit(slot) == 0 {
                    meet(all, pending_runs, own);
                    continue;
                }
                let (earlier, later) = stores[..seen_by(last)].split_at(seen_by(from.start));
                pending_terms.extend(later.iter().map(|store| store.term));
                match earlier.last() {
                    Some(store) if store.seen_from > source.start => pending_terms.push(store.term),
                    _ => meet(all, pending_runs, own),
                }
                let mut next = own.index() + 1;
                while from.start < last && all.get(next).is_some_and(|run| run.start <= last) {
                    meet(all, pending_runs, RunId(next as u16));
                    next += 1;
                }
                *work += later.len() + next - own.index() - 1;
            }
        }
    }
}

fn bit(slot: Slot) -> u64 {
    1 << (slot.0 % 64)
}

fn arrivals_at<'a>(
    arrivals: &'a [Arrival],
    run: &Run,
) -> impl Iterator<Item = &'a Arrival> + use<'a> {
    let numbered = |number: u32| arrivals.get((number as usize).wrapping_sub(1));
    std::iter::successors(numbered(run.last_arrival), move |arrival| {
        numbered(arrival.previous)
    })
}

//! Summarises every method, callees first, and again whenever something that it depends on changes.
//!
//! A batch of nodes of one level is evaluated in parallel against the same facts, which are updated
//! only between batches. So the outcome does not depend on the number of threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;
use smallvec::SmallVec;

use super::call_graph::{Dependencies, Lists, Order};
use crate::retention::flags::{Operands, Traits};
use crate::retention::heap::{Callers, Heap, Lesson, Prospects, Workspace};
use crate::retention::link::{Body, Classes, Facts, Lookup, NodeId, Stage};
use crate::retention::sketch::{Action, Step};
use crate::retention::summary::Amount;

/// Real recursion settles in a few rounds. The limit guarantees an end.
pub const MAX_EVALUATIONS: u8 = 12;
/// Enough for the processor to fetch many at once.
pub const NODES_PER_TASK: usize = 32;
/// Bounds the memory of the outcomes that wait to be applied.
const NODES_PER_BATCH: usize = 1 << 14;

thread_local! {
    pub static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

pub struct Solution {
    /// By node.
    pub prospects: Vec<Prospects>,
    /// By node: the operands for which some caller passes what must be kept.
    pub kept: Vec<Operands>,
    pub cycles: Vec<Option<NodeId>>,
}

#[derive(Default)]
struct Outcome {
    /// None if nothing depends on it.
    summary: Option<Lookup>,
    prospects: Prospects,
    /// What it puts into fields.
    fields: Vec<(NodeId, Traits, Option<Amount>)>,
}

struct Solver<'a> {
    classes: &'a Classes,
    facts: &'a mut Facts,
    users: Lists,
    order: Order,
    /// How many instructions store to each field, up to two.
    writes: Vec<AtomicU8>,
    prospects: Vec<Prospects>,
    /// The bits of [`Solution::kept`]. No summary depends on them, so any thread may add some.
    kept: Vec<AtomicU8>,
    evaluations: Vec<u8>,
    is_waiting: Vec<bool>,
    waiting: BTreeMap<Turn, Vec<NodeId>>,
    now: Turn,
}

/// When a node is evaluated. Each stage sweeps over its levels until it has settled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    stage: Stage,
    sweep: u32,
    level: u32,
}

pub fn solve(classes: &Classes, facts: &mut Facts) -> Solution {
    let dependencies = Dependencies::new(classes, facts);
    let count = facts.summaries.node_count();
    let mut stages = Vec::with_capacity(count);
    stages.extend(
        classes
            .outlines
            .iter()
            .flatten()
            .flat_map(|class| &class.members)
            .map(|member| member.stage),
    );
    stages.resize(count, Stage::Rest);
    let (order, (users, writes)) = rayon::join(
        || Order::new(&dependencies, stages),
        || (dependencies.users(), count_writes(classes, facts)),
    );
    drop(dependencies);
    let mut solver = Solver {
        classes,
        facts,
        users,
        order,
        writes,
        prospects: vec![Prospects::default(); count],
        kept: zeroes(count),
        evaluations: vec![0; count],
        is_waiting: vec![false; count],
        waiting: BTreeMap::new(),
        now: Turn {
            stage: Stage::Initialisers,
            sweep: 0,
            level: 0,
        },
    };
    solver.enlist_all();
    while let Some((now, mut nodes)) = solver.waiting.pop_first() {
        solver.now = now;
        // Only the members are numbered alike in every run, so they share no batch with the rest.
        nodes.sort_unstable();
        let (members, choices) =
            nodes.split_at(nodes.partition_point(|&node| classes.is_member(node)));
        for batch in members
            .chunks(NODES_PER_BATCH)
            .chain(choices.chunks(NODES_PER_BATCH))
        {
            solver.evaluate_batch(batch);
        }
    }
    let Solver {
        prospects,
        kept,
        order,
        ..
    } = solver;
    let mut kept: Vec<_> = kept
        .into_iter()
        .map(|bits| Operands(bits.into_inner()))
        .collect();
    for choice in (classes.member_count()..count).map(|index| NodeId(index as u32)) {
        let operands = kept[choice.index()];
        facts
            .bodies(choice)
            .for_each(|body| kept[body.index()] |= operands);
    }

    Solution {
        prospects,
        kept,
        cycles: order.cycles,
    }
}

fn zeroes(count: usize) -> Vec<AtomicU8> {
    (0..count).map(|_| AtomicU8::new(0)).collect()
}

fn count_writes(classes: &Classes, facts: &Facts) -> Vec<AtomicU8> {
    let writes = zeroes(classes.member_count());
    classes.par_members().with_min_len(2048).for_each(|member| {
        for step in classes
            .sketch(member)
            .steps
            .iter()
            .filter(|step| step.action == Action::Put)
        {
            if let Some(count) = writes.get(facts.callee(step.symbol()).node.index()) {
                // A second write finds the first one's bit.
                count.fetch_or(count.fetch_or(1, Relaxed) << 1 & 2, Relaxed);
            }
        }
    });
    writes
}

impl Solver<'_> {
    fn enlist_all(&mut self) {
        let mut stages = Stage::ALL.map(|_| Vec::<Vec<NodeId>>::new());
        for (node, &level) in (0..).map(NodeId).zip(&self.order.levels) {
            let is_evaluated = match self.classes.is_member(node) {
                true => self.classes.member(node).body == Body::Sketched,
                false => self.facts.choice(node).is_some(),
            };
            if is_evaluated {
                let levels = &mut stages[self.order.stages[node.index()] as usize];
                levels.resize_with(levels.len().max(level as usize + 1), Vec::new);
                levels[level as usize].push(node);
                self.is_waiting[node.index()] = true;
            }
        }
        for (stage, levels) in Stage::ALL.into_iter().zip(stages) {
            self.waiting.extend(
                (0..)
                    .map(|level| Turn {
                        stage,
                        sweep: 0,
                        level,
                    })
                    .zip(levels),
            );
        }
    }

    fn evaluate_batch(&mut self, nodes: &[NodeId]) {
        let evaluate = |nodes: &[NodeId]| {
            self.fetch(nodes);
            nodes
                .iter()
                .map(|&node| self.evaluate(node))
                .collect::<Vec<_>>()
        };
        // The deepest levels have few methods, but large ones.
        let per_task = nodes
            .len()
            .div_ceil(4 * rayon::current_num_threads())
            .clamp(2, NODES_PER_TASK);
        let outcomes: Vec<_> = nodes.par_chunks(per_task).map(evaluate).collect();
        for node in nodes {
            self.is_waiting[node.index()] = false;
            self.evaluations[node.index()] += 1;
        }
        for (&node, outcome) in nodes.iter().zip(outcomes.into_iter().flatten()) {
            self.prospects[node.index()] = outcome.prospects;
            if let Some(summary) = outcome.summary {
                self.update(node, summary);
            }
            outcome.fields.into_iter().for_each(|news| self.learn(news));
        }
    }

    /// Loads what evaluating these nodes will read. In a large program nearly all of it misses
    /// the cache, and in these short loops the processor waits for many misses at once.
    fn fetch(&self, nodes: &[NodeId]) {
        let members = nodes.iter().filter(|&&node| self.classes.is_member(node));
        let sketches: SmallVec<[_; NODES_PER_TASK]> =
            members.map(|&node| self.classes.sketch(node)).collect();
        for sketch in &sketches {
            black_box(
                sketch
                    .steps
                    .last()
                    .and_then(|step| sketch.operands(step).first().copied()),
            );
            black_box(sketch.steps.first().copied());
        }
        for symbol in sketches
            .iter()
            .flat_map(|sketch| sketch.steps)
            .filter_map(Step::dependency)
        {
            black_box(self.facts.summary(symbol).result);
        }
    }

    fn evaluate(&self, node: NodeId) -> Outcome {
        let facts = &*self.facts;
        let mut outcome = Outcome::default();
        let summary = match facts.choice(node) {
            Some(choice) => Some(choice.summarise(
                |body| &facts.summaries[body],
                |lambda| (facts.summary(lambda.body), facts.made_by(lambda.body)),
                facts.threshold,
            )),
            None => WORKSPACE.with_borrow_mut(|space| {
                let mut heap =
                    Heap::evaluate(self.classes.sketch(node), facts, Callers::Any, space);
                outcome.prospects = heap.prospects();
                heap.teach(|lesson| outcome.fields.extend(self.note(lesson)));
                (!self.users.of(node.index()).is_empty()).then(|| heap.summarise())
            }),
        };
        outcome.summary = summary.map(|mut summary| {
            if self.order.cycles[node.index()].is_some() {
                summary.damp(&facts.summaries[node], facts.threshold);
            }
            facts.summaries.look_up(summary)
        });
        outcome
    }

    /// Gives back what is news about a field, which has to wait for the end of the batch.
    fn note(&self, lesson: Lesson) -> Option<(NodeId, Traits, Option<Amount>)> {
        match lesson {
            Lesson::MustKeep(callee, operands) => {
                self.kept[callee.index()].fetch_or(operands.0, Relaxed);
                None
            }
            Lesson::FieldHolds(field, traits) => {
                (!self.facts.summaries[field].result.contains(traits))
                    .then_some((field, traits, None))
            }
            Lesson::FieldIs(field, number) => (self.writes[field.index()].load(Relaxed) == 1)
                .then_some((field, Traits::empty(), Some(number))),
        }
    }

    fn learn(&mut self, (field, traits, number): (NodeId, Traits, Option<Amount>)) {
        let mut summary = self.facts.summaries[field].clone();
        summary.result |= traits;
        if let Some(number) = number {
            summary.sizes_mut().number = number;
        }
        self.update(field, self.facts.summaries.look_up(summary));
    }

    fn update(&mut self, node: NodeId, summary: Lookup) {
        let summary = self.facts.summaries.store(summary);
        // Off a cycle, a node's first turn comes before that of any user.
        let is_awaited =
            self.evaluations[node.index()] == 1 && self.order.cycles[node.index()].is_none();
        if self.facts.summaries.set(node, summary) && !is_awaited {
            self.wake_users(node);
        }
    }

    fn wake_users(&mut self, node: NodeId) {
        for &user in self.users.of(node.index()) {
            if !self.is_waiting[user.index()] && self.evaluations[user.index()] < MAX_EVALUATIONS {
                self.is_waiting[user.index()] = true;
                let level = self.order.levels[user.index()];
                let sweep = self.now.sweep + u32::from(level <= self.now.level);
                self.waiting
                    .entry(Turn {
                        sweep,
                        level,
                        ..self.now
                    })
                    .or_default()
                    .push(user);
            }
        }
    }
}

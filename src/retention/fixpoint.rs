//! Summarises every method, callees first, and again whenever something that it depends on changes.
//!
//! The nodes of one level are evaluated in parallel against the same facts, which are updated only
//! between levels. So the outcome does not depend on the number of threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::call_graph::{Lists, Order};
use super::classes::{Classes, NodeId};
use super::facts::Facts;
use super::flags::{Operands, Traits};
use super::heap::{Argument, Callers, Given, Heap, Lesson, Workspace};
use super::outline::Body;
use super::size::{Amount, Size};
use super::sketch::Action;
use super::summary::Summary;

/// Real recursion settles in a few rounds. The limit guarantees an end.
const MAX_EVALUATIONS: u8 = 12;
/// Fewer nodes than this are not worth waking another thread for.
const NODES_PER_TASK: usize = 48;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// What the second pass needs to know of a member, beside its summary.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prospects {
    pub has_hazard: bool,
    /// Whether something large, or a worker's item, can meet a hazard in it.
    pub may_pin: bool,
    /// The operands for which some caller passes what must be kept.
    pub kept: Operands,
}

pub struct Solution {
    /// By node.
    pub prospects: Vec<Prospects>,
    pub cycles: Vec<Option<NodeId>>,
    pub given: FxHashMap<NodeId, Given>,
}

struct Outcome {
    /// None if it has not changed.
    summary: Option<Summary>,
    has_hazard: bool,
    may_pin: bool,
    lessons: Vec<Lesson>,
}

struct Solver<'a> {
    classes: &'a Classes,
    facts: &'a mut Facts,
    users: Lists,
    order: Order,
    /// How many instructions store to each field, up to two.
    writes: Vec<AtomicU8>,
    prospects: Vec<Prospects>,
    evaluations: Vec<u8>,
    is_waiting: Vec<bool>,
    /// By sweep and level.
    waiting: BTreeMap<(u32, u32), Vec<NodeId>>,
    now: (u32, u32),
}

pub fn solve(classes: &Classes, facts: &mut Facts) -> Solution {
    let dependencies = Lists::dependencies(classes, facts);
    let (order, (users, writes)) = rayon::join(
        || Order::new(&dependencies),
        || (dependencies.reversed(), count_writes(classes, facts)),
    );
    drop(dependencies);
    let count = facts.summaries.len();
    let mut solver = Solver {
        classes,
        facts,
        users,
        order,
        writes,
        prospects: vec![Prospects::default(); count],
        evaluations: vec![0; count],
        is_waiting: vec![false; count],
        waiting: BTreeMap::new(),
        now: (0, 0),
    };
    solver.enlist_all();
    while let Some((now, nodes)) = solver.waiting.pop_first() {
        solver.now = now;
        solver.evaluate_level(&nodes);
    }
    let Solver {
        mut prospects,
        order,
        ..
    } = solver;
    for choice in (classes.member_count()..count).map(|index| NodeId(index as u32)) {
        let kept = prospects[choice.index()].kept;
        facts
            .bodies(choice)
            .for_each(|body| prospects[body.index()].kept |= kept);
    }
    let given = hand_down(classes, facts, &mut prospects);
    Solution {
        prospects,
        cycles: order.cycles,
        given,
    }
}

fn count_writes(classes: &Classes, facts: &Facts) -> Vec<AtomicU8> {
    let writes: Vec<_> = (0..classes.member_count())
        .map(|_| AtomicU8::new(0))
        .collect();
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
        let mut levels: Vec<Vec<NodeId>> = Vec::new();
        for (node, &level) in (0..).map(NodeId).zip(&self.order.levels) {
            let is_evaluated = match self.classes.is_member(node) {
                true => self.classes.member(node).body == Body::Sketched,
                false => self.facts.choice(node).is_some(),
            };
            if is_evaluated {
                levels.resize_with(levels.len().max(level as usize + 1), Vec::new);
                levels[level as usize].push(node);
                self.is_waiting[node.index()] = true;
            }
        }
        self.waiting = (0..).map(|level| (0, level)).zip(levels).collect();
    }

    fn evaluate_level(&mut self, nodes: &[NodeId]) {
        let outcomes: Vec<_> = nodes
            .par_iter()
            .with_min_len(NODES_PER_TASK)
            .map(|&node| self.evaluate(node))
            .collect();
        for node in nodes {
            self.is_waiting[node.index()] = false;
            self.evaluations[node.index()] += 1;
        }
        for (&node, outcome) in nodes.iter().zip(outcomes) {
            let prospects = &mut self.prospects[node.index()];
            (prospects.has_hazard, prospects.may_pin) = (outcome.has_hazard, outcome.may_pin);
            if let Some(summary) = outcome.summary {
                self.facts.summaries[node.index()] = summary;
                self.wake_users(node);
            }
            outcome
                .lessons
                .into_iter()
                .for_each(|lesson| self.learn(lesson));
        }
    }

    fn evaluate(&self, node: NodeId) -> Outcome {
        let facts = &*self.facts;
        let mut outcome = Outcome {
            summary: None,
            has_hazard: false,
            may_pin: false,
            lessons: Vec::new(),
        };
        let mut summary = match facts.choice(node) {
            Some(choice) => choice.summarise(&facts.summaries, facts.threshold),
            None => WORKSPACE.with_borrow_mut(|space| {
                let mut heap =
                    Heap::evaluate(self.classes.sketch(node), facts, Callers::Any, space);
                outcome.has_hazard = heap
                    .space
                    .sites
                    .iter()
                    .any(|site| site.hazard.is_reportable());
                outcome.may_pin = heap.may_pin();
                heap.teach(|lesson| outcome.lessons.push(lesson));
                heap.summarise()
            }),
        };
        let earlier = &facts.summaries[node.index()];
        if self.order.cycles[node.index()].is_some() {
            summary.damp(earlier, facts.threshold);
        }
        outcome.summary = (summary != *earlier).then_some(summary);
        outcome
    }

    fn learn(&mut self, lesson: Lesson) {
        let (field, traits, number) = match lesson {
            Lesson::MustKeep(callee, operands) => {
                return self.prospects[callee.index()].kept |= operands;
            }
            Lesson::FieldHolds(field, traits) => (field, traits, None),
            Lesson::FieldIs(field, _) if self.writes[field.index()].load(Relaxed) != 1 => return,
            Lesson::FieldIs(field, number) => (field, Traits::empty(), Some(number)),
        };
        let summary = &mut self.facts.summaries[field.index()];
        let mut changed = !summary.result.contains(traits);
        summary.result |= traits;
        if let Some(number) = number {
            changed |= std::mem::replace(&mut summary.sizes_mut().number, number) != number;
        }
        if changed {
            self.wake_users(field);
        }
    }

    fn wake_users(&mut self, node: NodeId) {
        for &user in self.users.of(node) {
            if !self.is_waiting[user.index()] && self.evaluations[user.index()] < MAX_EVALUATIONS {
                self.is_waiting[user.index()] = true;
                let level = self.order.levels[user.index()];
                let sweep = self.now.0 + u32::from(level <= self.now.1);
                self.waiting.entry((sweep, level)).or_default().push(user);
            }
        }
    }
}

/// Follows large arguments and constant sizes from callers down to callees.
fn hand_down(
    classes: &Classes,
    facts: &Facts,
    prospects: &mut [Prospects],
) -> FxHashMap<NodeId, Given> {
    let mut given = FxHashMap::<NodeId, Given>::default();
    let mut evaluations = FxHashMap::<NodeId, u8>::default();
    let nothing = Given::default();
    let members = (0..classes.member_count() as u32).map(NodeId);
    let mut callers: Vec<_> = members
        .filter(|member| prospects[member.index()].may_pin)
        .collect();
    while !callers.is_empty() {
        let calls = |&caller: &NodeId| {
            let known = Callers::Known {
                given: given.get(&caller).unwrap_or(&nothing),
                kept: prospects[caller.index()].kept,
            };
            let mut calls = Vec::new();
            WORKSPACE.with_borrow_mut(|space| {
                let mut heap = Heap::evaluate(classes.sketch(caller), facts, known, space);
                heap.hand_over(|callee, arguments| calls.push((caller, callee, arguments)));
            });
            calls
        };
        let calls: Vec<_> = callers
            .par_iter()
            .with_min_len(NODES_PER_TASK)
            .flat_map_iter(calls)
            .collect();
        callers.clear();
        for (caller, callee, arguments) in calls {
            for body in facts
                .bodies(callee)
                .filter(|&body| classes.member(body).body == Body::Sketched)
            {
                let count = evaluations.entry(body).or_default();
                if *count < MAX_EVALUATIONS
                    && accept(
                        given.entry(body).or_default(),
                        &arguments,
                        caller,
                        facts.threshold,
                    )
                {
                    *count += 1;
                    prospects[body.index()].may_pin = true;
                    callers.push(body);
                }
            }
        }
        callers.sort_unstable();
        callers.dedup();
    }
    given
}

/// Keeps the largest value for each operand, but the numbers of one call together: they multiply.
fn accept(
    given: &mut Given,
    arguments: &[(usize, Argument)],
    caller: NodeId,
    threshold: f64,
) -> bool {
    let product = |arguments: &mut dyn Iterator<Item = Argument>| {
        let numbers = arguments.filter_map(|argument| match argument {
            Argument::Number(Amount::Constant(number)) => Some(Amount::Constant(number.max(1.0))),
            Argument::Number(number) => Some(number),
            Argument::Large(_) => None,
        });
        Size::of(
            numbers.reduce(Amount::times).unwrap_or_default(),
            Default::default(),
        )
    };
    let offered = product(&mut arguments.iter().map(|argument| argument.1));
    let takes_numbers = offered.exceeds(
        &product(&mut given.arguments.iter().map(|argument| argument.1)),
        threshold,
    );
    if takes_numbers {
        given
            .arguments
            .retain(|argument| matches!(argument.1, Argument::Large(_)));
    }
    let mut changed = false;
    for &(operand, argument) in arguments {
        let is_better = match (argument, given.of(operand)) {
            (Argument::Large(size), Some(Argument::Large(known))) => {
                size.exceeds(&known, threshold)
            }
            (Argument::Large(_), _) => true,
            (Argument::Number(_), known) => takes_numbers && known.is_none(),
        };
        if is_better {
            given.arguments.retain(|known| known.0 != operand);
            given.arguments.push((operand, argument, caller));
            changed = true;
        }
    }
    changed
}

//! Evaluates the nodes that an analysis wants and all that they depend on, callees first, and again
//! whenever something that one depends on changes. It knows nothing of any analysis.
//!
//! A batch of nodes of one level is evaluated in parallel against the same facts, which change only
//! between batches. So the outcome does not depend on the number of threads.

use std::collections::BTreeMap;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::members::NodeId;
use super::order::{Dependencies, Lists, Order};
use super::outline::{MemberKind, Stage};
use super::{Cycles, Program};

/// Real recursion settles sooner.
const EVALUATIONS_BEFORE_WIDENING: u8 = 8;
const NODES_PER_TASK: usize = 32;
const NODES_PER_SEARCH: usize = 1024;
/// Bounds the memory of the outcomes that wait to be recorded.
const NODES_PER_BATCH: usize = 1 << 14;

pub trait Interprocedural: Sync {
    type Outcome: Send;

    /// Whether the node is to be evaluated, by what is known so far. It is asked at the start, and
    /// again when a node that it depends on has come to concern its users.
    fn wants(&self, node: NodeId) -> bool;

    fn concerns_users(&self, node: NodeId) -> bool;

    /// The methods whose outcomes tell of a field.
    fn writers(&self, field: NodeId) -> impl Iterator<Item = NodeId>;

    /// Takes a few nodes at once, so that it can look them all up before it turns to any.
    fn evaluate(&self, visits: &[Visit]) -> Vec<Self::Outcome>;

    /// Adds to `changed` each node of which its users can now learn something new.
    fn record(&mut self, node: NodeId, outcome: Self::Outcome, changed: &mut Vec<NodeId>);
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub node: NodeId,
    pub has_users: bool,
    pub is_on_cycle: bool,
    evaluations: u8,
    state: State,
    level: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unneeded,
    Waiting,
    UpToDate,
}

impl Visit {
    /// From now on the node's outcomes must form an ascending chain that is finite.
    pub fn must_widen(self) -> bool {
        self.evaluations >= EVALUATIONS_BEFORE_WIDENING
    }
}

/// When a node is evaluated: in which stage, in which sweep over its levels, and on which level.
type Turn = (Stage, u32, u32);

pub fn solve(program: &Program, analysis: &mut impl Interprocedural) -> Cycles {
    let Program { members, calls, .. } = program;
    let dependencies = Dependencies::new(members, calls);
    let order = || {
        let mut stages: Vec<_> = members.iter().map(|member| member.stage).collect();
        stages.resize(calls.node_count(), Stage::Rest);
        Order::new(&dependencies, stages)
    };
    let nodes = || {
        (0..calls.node_count())
            .into_par_iter()
            .with_min_len(NODES_PER_SEARCH)
    };
    let is_wanted = |&it: &NodeId| calls.has_code(it) && analysis.wants(it);
    let wanted = || {
        nodes()
            .map(NodeId::new)
            .filter(is_wanted)
            .collect::<Vec<_>>()
    };
    let (order, (users, mut wanted)) = rayon::join(order, || (dependencies.users(), wanted()));
    let visit = |index: usize| Visit {
        node: NodeId::new(index),
        has_users: !users.of(index).is_empty(),
        is_on_cycle: order.cycles[index].is_some(),
        evaluations: 0,
        state: State::Unneeded,
        level: order.levels[index],
    };
    let mut solver = Solver {
        program,
        visits: nodes().map(visit).collect(),
        dependencies,
        users,
        stages: order.stages,
        waiting: BTreeMap::new(),
        news: Vec::new(),
    };
    while !wanted.is_empty() {
        solver.schedule(analysis, wanted);
        solver.settle(analysis);
        let concerned = solver
            .take_concerned()
            .into_par_iter()
            .with_min_len(NODES_PER_TASK);
        wanted = concerned.filter(|&it| analysis.wants(it)).collect();
    }
    Cycles(order.cycles)
}

struct Solver<'a> {
    program: &'a Program,
    dependencies: Dependencies,
    users: Lists,
    /// These two are by node.
    stages: Vec<Stage>,
    visits: Vec<Visit>,
    waiting: BTreeMap<Turn, Vec<NodeId>>,
    /// The nodes that have come to concern their users.
    news: Vec<NodeId>,
}

impl Solver<'_> {
    /// Gives a first turn to each of the nodes, and to all that they depend on.
    fn schedule(&mut self, analysis: &impl Interprocedural, mut nodes: Vec<NodeId>) {
        let Program { members, calls, .. } = self.program;
        while let Some(node) = nodes.pop() {
            let visit = &mut self.visits[node.index()];
            if visit.state != State::Unneeded {
                continue;
            }
            let dependencies = self.dependencies.of(node);
            // Only a leaf can be a field, or a method without a body.
            if dependencies.is_empty()
                && calls.stub(node).is_none()
                && members[node].kind != MemberKind::Method
            {
                visit.state = State::UpToDate;
                nodes.extend(analysis.writers(node));
            } else {
                visit.state = State::Waiting;
                let turn = (self.stages[node.index()], 0, visit.level);
                self.waiting.entry(turn).or_default().push(node);
                nodes.extend(dependencies);
            }
        }
    }

    fn settle(&mut self, analysis: &mut impl Interprocedural) {
        let member_count = self.program.members.count();
        while let Some((now, mut nodes)) = self.waiting.pop_first() {
            // Only the members are numbered alike in every run, so they share no batch with the stubs.
            nodes.sort_unstable();
            let (own, stubs) =
                nodes.split_at(nodes.partition_point(|it| it.index() < member_count));
            for batch in own.chunks(NODES_PER_BATCH).chain([stubs]) {
                self.evaluate(analysis, batch, now);
            }
        }
    }

    /// The users of the news that have not been needed so far.
    fn take_concerned(&mut self) -> Vec<NodeId> {
        self.news.sort_unstable();
        self.news.dedup();
        let users = self.news.drain(..).flat_map(|it| self.users.of(it.index()));
        let is_unneeded = |it: &NodeId| self.visits[it.index()].state == State::Unneeded;
        let mut users: Vec<_> = users.copied().filter(is_unneeded).collect();
        users.sort_unstable();
        users.dedup();
        users
    }

    fn evaluate(&mut self, analysis: &mut impl Interprocedural, nodes: &[NodeId], now: Turn) {
        // The deepest levels have few methods, but large ones.
        let per_task = nodes.len().div_ceil(4 * rayon::current_num_threads());
        let tasks = nodes.par_chunks(per_task.clamp(2, NODES_PER_TASK));
        let visits = |task: &[NodeId]| task.iter().map(|it| self.visits[it.index()]).collect();
        let evaluate = |task: SmallVec<_, NODES_PER_TASK>| analysis.evaluate(&task);
        let outcomes: Vec<_> = tasks.map(visits).map(evaluate).collect();
        for node in nodes {
            let visit = &mut self.visits[node.index()];
            (visit.state, visit.evaluations) =
                (State::UpToDate, visit.evaluations.saturating_add(1));
        }
        let mut changed = Vec::new();
        for (&node, outcome) in nodes.iter().zip(outcomes.into_iter().flatten()) {
            analysis.record(node, outcome, &mut changed);
        }
        for node in changed {
            self.news
                .extend(analysis.concerns_users(node).then_some(node));
            // Off a cycle, a node's first turn comes before that of any user.
            let visit = self.visits[node.index()];
            if visit.evaluations != 1 || visit.is_on_cycle {
                self.wake_users(node, now);
            }
        }
    }

    fn wake_users(&mut self, node: NodeId, (stage, sweep, level): Turn) {
        for &user in self.users.of(node.index()) {
            let visit = &mut self.visits[user.index()];
            if visit.state == State::UpToDate {
                visit.state = State::Waiting;
                let turn = (stage, sweep + u32::from(visit.level <= level), visit.level);
                self.waiting.entry(turn).or_default().push(user);
            }
        }
    }
}

//! The analyses as a client of the program's fixpoint.
//!
//! **Domain.** A [`Summary`] for each method, stub and field. Each starts as doing nothing.
//!
//! **Join.** A method's new summary replaces its old one, and a field's gathers all that is stored.
//!
//! **Kind.** As for each part of a summary.
//!
//! **Fuel.** A method that runs out of it is unknown code. One that does not settle is widened.

use super::context::{Context, FUEL};
use super::demand::{Demand, Interest, is_suspect};
use super::domains::{Amount, HazardKind, Summary, Traits};
use super::hazard::nested_loops;
use super::method::MethodMemory;
use super::summaries::{Interned, Summaries};
use super::summarise::summarise;
use super::writers::Writers;
use super::{models, own_keys, trees};
use crate::fuel::Fuel;
use crate::ir::{Body, Operation, Value};
use crate::program::{Behaviour, Interprocedural, NodeId, Program, Visit};

/// No element is large enough for fewer of them to make a megabyte.
const LEAST_DEFAULT: f64 = 100_000.0;

/// What a look at a method's variables may find.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub has_hazard: bool,
    /// Whether something large, or a worker's item, can meet a hazard here or in a callee.
    pub may_pin: bool,
    /// Whether it makes an array or fills a container of unknown size.
    pub has_unsized: bool,
    /// Whether it makes a weak entry whose value holds its key.
    pub holds_own_key: bool,
}

pub struct Summariser<'a> {
    program: &'a Program,
    pub summaries: Summaries,
    /// By member.
    pub outlooks: Vec<Outlook>,
    demand: Demand,
    writers: Writers,
}

/// There is no summary if nothing depends on the node.
type Outcome = (Outlook, Option<Interned>, Box<[(NodeId, FieldFact)]>);

/// What some method puts into a field.
pub enum FieldFact {
    Holds(Traits),
    Is(Amount),
}

impl<'a> Summariser<'a> {
    pub fn new(program: &'a Program, threshold: u64, demand: Demand) -> Self {
        let Program { members, calls, .. } = program;
        let mut summaries = Summaries::new(calls.node_count(), threshold);
        let classes = members.outlines.iter().flatten();
        let initial = classes.flat_map(|class| {
            (class.members.iter()).map(|it| models::of_member(it, class.in_library))
        });
        for (summary, index) in initial.zip(0..).filter_map(|it| Some((it.0?, it.1))) {
            summaries.set(NodeId::new(index), summaries.intern(summary));
        }
        for (stub, index) in calls.stubs.iter().zip(members.count()..) {
            if !calls.has_code(NodeId::new(index)) {
                let summary = summaries.intern(models::of_stub(stub, calls, &summaries));
                summaries.set(NodeId::new(index), summary);
            }
        }
        Self {
            program,
            summaries,
            outlooks: vec![Outlook::default(); members.count()],
            demand,
            writers: Writers::new(program),
        }
    }

    /// False if the method is sure to have the blank outlook, and to tell nothing of any field.
    fn is_notable(&self, body: Body) -> bool {
        let of_callee = |symbol| {
            let it = &self.summaries[self.program.calls.callee(symbol).node];
            it.hazards.worst.is_some()
                | it.hazards.requests
                | it.sizes.is_some()
                | it.traits
                    .result
                    .intersects(Traits::UNSIZED | Traits::WEAK_KEYS)
                | it.behaviour
                    .intersects(Behaviour::CLEANS | Behaviour::SETS_PER_THREAD)
        };
        let of = |operation: Operation| match operation.dependency() {
            Some(symbol) => of_callee(symbol),
            None => matches!(
                operation,
                Operation::NewArray(_) | Operation::Text(_) | Operation::Put(_)
            ),
        };
        (body.operations()).fold(!body.control.loops.is_empty(), |any, it| any | of(it))
    }

    fn evaluate_body(&self, visit: Visit, body: Body) -> Outcome {
        let fuel = Fuel::new(FUEL);
        let memory = MethodMemory::analyse(Context {
            program: self.program,
            summaries: &self.summaries,
            body,
            arguments: None,
            fuel: &fuel,
        });
        let puts = body.select(|it| matches!(it, Operation::Put(_)));
        let facts = puts.filter_map(|it| self.field_fact(&memory, it)).collect();
        let summary = (visit.has_users).then(|| {
            let mut summary = summarise(&memory);
            let node = summary.size_effects().result;
            if let Some(tree) = visit
                .is_on_cycle
                .then(|| trees::built_by(&memory, visit.node, node))
                .flatten()
            {
                summary.sizes.get_or_insert_default().result = tree;
            }
            self.intern(visit, summary)
        });
        (outlook(&memory), summary, facts)
    }

    fn intern(&self, visit: Visit, mut summary: Summary) -> Interned {
        let (summaries, threshold) = (&self.summaries, self.summaries.threshold);
        if visit.must_widen() {
            summary = summaries[visit.node].widen(&summary, threshold);
        } else if visit.is_on_cycle {
            summary.widen_sizes(&summaries[visit.node], threshold);
        }
        summaries.intern(summary)
    }

    /// What a `Put` shows of its field, if that is news.
    fn field_fact(&self, memory: &MethodMemory, put: Value) -> Option<(NodeId, FieldFact)> {
        let Operation::Put(field) = put.operation else {
            return None;
        };
        let calls = &self.program.calls;
        let field = Some(calls.callee(field)).filter(|it| calls.has_code(it.node))?;
        if !field.result.is_reference() {
            // What a constructor is given is a setting, and what it starts a changing field with a default.
            let number = match memory
                .estimator()
                .amount(put.operand(1))
                .bind(|_| Amount::Unknown)
            {
                Amount::Constant(default) if self.writers.of(field.node).len() > 1 => {
                    Amount::Formula(default, 1)
                }
                number => number,
            };
            let is_size = matches!(
                number,
                Amount::Constant(2.0..) | Amount::Formula(LEAST_DEFAULT.., _)
            ) || number.is_large_by_shape();
            return is_size.then_some((field.node, FieldFact::Is(number)));
        }
        let stored = memory.traits.of(put.operand(1));
        let mut traits = stored.reach & Traits::NOTICED;
        // Were holding a resource as catching as being one, it would spread to every field.
        if (stored.reach - stored.own).contains(Traits::RESOURCE) {
            traits = (traits - Traits::RESOURCE) | Traits::POSSIBLE_RESOURCE;
        }
        // Any reader of files may also be given standard input.
        traits |= (stored.own | stored.contents) & Traits::WEAK_COLLECTION
            | stored.own & Traits::IN_MEMORY
            | (memory.graph.own_traits(put.operand(1).into()) - Traits::CONVERSATION);
        let is_known = Traits::of_foreign(field.result_flags).contains(traits)
            || self.summaries[field.node].traits.result.contains(traits);
        (!is_known).then_some((field.node, FieldFact::Holds(traits)))
    }
}

fn outlook(memory: &MethodMemory) -> Outlook {
    let (cx, sites) = (&memory.graph.cx, || memory.hazards.reportable());
    let has_large = memory.sizes.total.may_be_large(cx.threshold());
    let may_idle =
        sites().any(|it| it.hazard.kind == HazardKind::Wait && cx.body.control.is_in_loop(it.at));
    Outlook {
        has_hazard: sites().next().is_some(),
        may_pin: sites().any(|it| has_large || it.size.is_large(cx.threshold()))
            || has_large && nested_loops(memory.estimator()).next().is_some()
            || may_idle && memory.has(Traits::ITEM),
        has_unsized: memory.has(Traits::UNSIZED),
        holds_own_key: !own_keys::find(memory).is_empty(),
    }
}

impl Interprocedural for Summariser<'_> {
    type Outcome = Outcome;

    fn wants(&self, node: NodeId) -> bool {
        let Program { members, calls, .. } = self.program;
        let is_telling = |it: NodeId| self.concerns_users(it);
        self.demand == Demand::Everything
            || match calls.stub(node) {
                Some(stub) => {
                    !stub.model.behaviour.is_empty() || calls.choices(stub).any(is_telling)
                }
                None => {
                    is_suspect(self.program, &self.summaries, node)
                        || members[node].makes_attachments
                }
            }
    }

    fn concerns_users(&self, node: NodeId) -> bool {
        self.summaries.interest(node) != Interest::None
    }

    fn writers(&self, field: NodeId) -> impl Iterator<Item = NodeId> {
        let telling = self.writers.of(field).iter().filter(|it| it.is_telling);
        telling.map(|it| it.method)
    }

    fn evaluate(&self, visits: &[Visit]) -> Vec<Self::Outcome> {
        let Program { members, calls, .. } = self.program;
        let body = |it: &Visit| calls.stub(it.node).is_none().then(|| members.body(it.node));
        let bodies: Vec<_> = visits.iter().map(body).collect();
        let is_notable = |body: &Option<_>| body.is_some_and(|it| self.is_notable(it));
        let notable: Vec<_> = bodies.iter().map(is_notable).collect();
        let evaluate = |((&visit, body), is_notable): ((&Visit, _), _)| match body {
            Some(body) if is_notable || visit.has_users => self.evaluate_body(visit, body),
            Some(_) => Outcome::default(),
            None => {
                let of_stub =
                    |stub| self.intern(visit, models::of_stub(stub, calls, &self.summaries));
                (
                    Outlook::default(),
                    calls.stub(visit.node).map(of_stub),
                    Box::default(),
                )
            }
        };
        (visits.iter().zip(bodies).zip(notable).map(evaluate)).collect()
    }

    fn record(
        &mut self,
        node: NodeId,
        (outlook, summary, facts): Self::Outcome,
        changed: &mut Vec<NodeId>,
    ) {
        if let Some(known) = self.outlooks.get_mut(node.index()) {
            *known = outlook;
        }
        let is_news = summary.is_some_and(|it| self.summaries.set(node, it));
        changed.extend(is_news.then_some(node));
        for (field, fact) in facts {
            let mut summary = self.summaries[field].clone();
            match fact {
                FieldFact::Holds(traits) => summary.traits.result |= traits,
                // The first number stays, so that fields which are computed from each other settle.
                FieldFact::Is(_) if summary.sizes.is_some() => {}
                FieldFact::Is(number) => summary.sizes.get_or_insert_default().number = number,
            }
            let is_news = self.summaries.set(field, self.summaries.intern(summary));
            changed.extend(is_news.then_some(field));
        }
    }
}

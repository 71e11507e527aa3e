//! The places in a method where it matters that memory is held.
//!
//! **Domain.** For each instruction, at most one [`Hazard`]: its kind, and how doubtful it is.
//!
//! **Join.** The more telling of two. Each condition or uncertain call on the way adds doubt, and a
//! hazard with too much is dropped.
//!
//! **Kind.** An estimate: it names what happens on some path, and misses what unknown code does.
//!
//! **Fuel.** It needs none, as it looks at each call, allocation and loop once.

use smallvec::SmallVec;

use super::context::Call;
use super::domains::{Amount, Hazard, HazardEffects, HazardKind, Size, Traits};
use super::points_to::{LambdaRun, PointsTo};
use super::size::{Allocation, Estimator};
use crate::classfile::InsnId;
use crate::ir::{Loop, Operation, TypeKey, Value, ValueId};
use crate::program::Behaviour;

/// A loop is long if it makes this many trips, counting those of the loops inside it.
const LONG_LOOP_TRIPS: f64 = 1e6;
/// In nested loops, so many trips count like an unknown number.
const MANY_TRIPS: f64 = 100.0;
const NAP_MILLISECONDS: f64 = 1000.0;
const TIME_UNIT: TypeKey = TypeKey::named("java/util/concurrent/TimeUnit");
const FEW_TRIPS: f64 = 10.0;
/// After so many trips HotSpot compiles a running method, and its dead variables go.
const COMPILED_TRIPS: f64 = 60_000.0;

#[derive(Clone, Copy, Debug)]
pub struct HazardSite {
    pub at: InsnId,
    pub hazard: Hazard,
    /// The call, the array or the container that is filled; unknown for a loop.
    pub value: ValueId,
    /// What it allocates, if that is known here.
    pub size: Size,
    /// Whether it is a hazard only if some unknown number is large.
    pub is_guess: bool,
    /// Whether it allocates little at a time, on each trip of the loop around it.
    pub is_gradual: bool,
}

impl HazardSite {
    fn new(at: InsnId, hazard: Hazard, value: ValueId) -> Self {
        Self {
            at,
            hazard,
            value,
            size: Size::default(),
            is_guess: false,
            is_gradual: false,
        }
    }

    fn of_requests(call: Call) -> Self {
        Self::new(call.at, Hazard::new(HazardKind::Requests, 0), call.id)
    }
}

#[derive(Default)]
pub struct Hazards {
    /// In the order of the code.
    pub sites: Vec<HazardSite>,
    /// The largest allocation whose size depends on the parameters.
    pub scaled: Option<HazardSite>,
    /// These two are as in a summary.
    pub loop_depth: u8,
    pub requests: bool,
}

impl Hazards {
    pub fn analyse(estimator: Estimator) -> Self {
        let (graph, cx, mut this) = (estimator.snapshot.graph, estimator.cx(), Self::default());
        for call in graph.hazardous.iter().filter_map(|&it| cx.call(it)) {
            if call.summary.hazards.requests {
                this.requests |= !cx.body.control.may_skip(call.at);
                if is_repeated(estimator, call.at) {
                    this.sites.push(HazardSite::of_requests(call));
                }
            }
            let Some(mut hazard) = call.summary.hazards.worst else {
                continue;
            };
            // `poll(0, unit)` returns at once.
            if call.summary.does(Behaviour::TAKES | Behaviour::TIMED)
                && call.operands.contains(&ValueId::ZERO)
            {
                continue;
            }
            // Where the operand is a parameter, the caller knows.
            let source = hazard.source.take().map(usize::from);
            let source = source.and_then(|it| call.operands.get(it));
            if let Some(&source) = source {
                let mut bases = graph.bases(source.into(), |_| true).into_iter();
                hazard.source =
                    bases.find_map(|it| u8::try_from(graph.parameter_index(it.object)?).ok());
            }
            match (hazard.kind, source) {
                (HazardKind::BlockingInput, Some(&it))
                    if estimator.traits.is_in_memory(graph, it) =>
                {
                    continue;
                }
                (HazardKind::BlockingInput, Some(&it))
                    if graph.own_traits(it.into()).contains(Traits::CONVERSATION) =>
                {
                    // Unlike blocking input, a wait does not fade in the call that reads.
                    hazard = Hazard::new(HazardKind::Wait, hazard.doubt.saturating_sub(1));
                }
                (HazardKind::Wait, Some(&it)) if is_brief(estimator, call, it) => {
                    hazard.kind = HazardKind::Nap
                }
                _ => {}
            }
            // Naps add up, as those of a loop that polls do.
            if hazard.kind == HazardKind::Nap && is_repeated(estimator, call.at) {
                hazard.kind = HazardKind::Wait;
            }
            this.sites.push(HazardSite::new(call.at, hazard, call.id));
        }
        let of_lambda = |run: &LambdaRun| {
            let worst = cx.lambda(run.lambda)?.summary.hazards.worst?;
            let hazard = match worst.kind {
                HazardKind::Nap | HazardKind::Wait if run.is_repeated => {
                    Hazard::new(HazardKind::Wait, worst.doubt)
                }
                kind => Hazard::new(kind, worst.doubt).doubted_if(true)?,
            };
            Some(HazardSite::new(cx.call(run.call)?.at, hazard, run.call))
        };
        (this.sites).extend(graph.lambdas_run.iter().filter_map(of_lambda));
        for allocation in &estimator.sizes.allocations {
            this.add_allocation(allocation, cx.threshold());
        }
        (this.sites).extend(repeating(graph, |it| it.requests).map(HazardSite::of_requests));
        this.add_long_loops(estimator);
        (this.sites).sort_by_key(|it| (it.at, it.is_gradual, it.hazard.rank()));
        this.sites.dedup_by(|dropped, kept| {
            if dropped.at == kept.at && !dropped.is_gradual {
                kept.size = kept.size.join(dropped.size, cx.threshold());
            }
            dropped.at == kept.at
        });
        this
    }

    fn add_allocation(&mut self, allocation: &Allocation, threshold: f64) {
        let size = allocation.size;
        let hazard = Hazard::new(HazardKind::Allocation, (!size.is_proved(threshold)).into());
        let mut site = HazardSite::new(allocation.at, hazard, allocation.value);
        (site.size, site.is_gradual) = (size, allocation.is_gradual);
        // Of equals, the last is the one during which most is dead.
        if size.is_scaled() && (self.scaled).is_none_or(|it| !it.size.exceeds(&size, threshold)) {
            self.scaled = Some(site);
        }
        (self.sites).extend(size.may_be_large(threshold).then_some(site));
    }

    fn add_long_loops(&mut self, estimator: Estimator) {
        let loops = estimator.cx().body.control.loops;
        let is_open = |it: &Loop| !matches!(estimator.trips(it).0, Amount::Constant(..MANY_TRIPS));
        let mut totals = SmallVec::<f64, 8>::new();
        for around in loops {
            let inner = loops.iter().zip(&totals);
            let inner =
                inner.filter(|(it, _)| around.contains(it.first) && around.contains(it.last));
            let (trips, is_exact) = estimator.trips(around);
            let total = match trips {
                Amount::Constant(trips) if is_exact => {
                    trips * inner.fold(1.0, |most, it| it.1.max(most))
                }
                _ => 0.0,
            };
            totals.push(total);
            if is_open(around) {
                let holds = |it: &Loop| it.first != around.first && around.contains(it.first);
                let is_nested = loops.iter().any(|it| holds(it) && is_open(it));
                self.loop_depth = self.loop_depth.max(1 + u8::from(is_nested));
            }
            // HotSpot compiles such a loop as it runs, and this frame's dead variables go. Its callers' stay.
            if (total >= LONG_LOOP_TRIPS || trips == Amount::Endless) && estimator.cx().is_summary()
            {
                let hazard = Hazard::new(HazardKind::LongLoop, around.may_break.into());
                (self.sites).push(HazardSite::new(around.first, hazard, ValueId::UNKNOWN));
            }
        }
    }

    pub fn reportable(&self) -> impl DoubleEndedIterator<Item = &HazardSite> {
        self.sites.iter().filter(|site| site.hazard.is_reportable())
    }

    /// The sites, and the calls of nested loops. With `guesses`, as for an audit, also the
    /// allocations and the looping calls of unknown size.
    pub fn with_work(&self, estimator: Estimator, guesses: bool) -> Vec<HazardSite> {
        let graph = estimator.snapshot.graph;
        let work = |call: Call| {
            let hazard = Hazard::new(HazardKind::NestedLoops, Hazard::MAX_REPORTED_DOUBT);
            HazardSite::new(call.at, hazard, call.id)
        };
        let guess = |value: Value| {
            let is_unsized = graph[value.id].traits.contains(Traits::UNSIZED);
            let kind = match value.operation {
                Operation::NewArray(_) | Operation::Call(..) if is_unsized => {
                    HazardKind::Allocation
                }
                Operation::Call(it, _)
                    if graph.cx.link(value, it).summary.hazards.loop_depth > 0 =>
                {
                    HazardKind::LongLoop
                }
                _ => return None,
            };
            let hazard = Hazard::new(kind, Hazard::MAX_REPORTED_DOUBT);
            let mut site = HazardSite::new(value.at, hazard, value.id);
            site.is_guess = true;
            Some(site)
        };
        let mut sites = self.sites.clone();
        sites.extend(nested_loops(estimator).map(work));
        if guesses {
            sites.extend(graph.cx.body.values().filter_map(guess));
        }
        sites.sort_by_key(|site| site.at);
        sites.dedup_by_key(|site| site.at);
        sites
    }
}

/// The calls that run one loop of unknown length inside another. The outer one may be this method's.
pub fn nested_loops<'a>(estimator: Estimator<'a>) -> impl Iterator<Item = Call<'a>> {
    let stays_interpreted = move |around| match estimator.trips(around).0 {
        Amount::Constant(trips) => (MANY_TRIPS..COMPILED_TRIPS).contains(&trips),
        trips => !matches!(trips, Amount::Input | Amount::Endless),
    };
    let cx = estimator.cx();
    cx.calls()
        .filter(move |call| match call.summary.hazards.loop_depth {
            0 => false,
            1 => cx.body.control.loops_around(call.at).any(stays_interpreted),
            _ => true,
        })
        .chain(repeating(estimator.snapshot.graph, |it| it.loop_depth > 0))
}

/// The calls that run such a lambda for each element of something.
fn repeating<'a>(
    graph: &'a PointsTo,
    is_such: fn(HazardEffects) -> bool,
) -> impl Iterator<Item = Call<'a>> {
    let cx = &graph.cx;
    let repeated = graph.lambdas_run.iter().filter(|it| it.is_repeated);
    repeated.filter_map(move |run| {
        let hazards = cx.lambda(run.lambda)?.summary.hazards;
        cx.call(run.call).filter(|_| is_such(hazards))
    })
}

fn is_repeated(estimator: Estimator, at: InsnId) -> bool {
    let mut loops = estimator.cx().body.control.loops_around(at);
    loops.any(|it| !matches!(estimator.trips(it).0, Amount::Constant(..FEW_TRIPS)))
}

fn is_brief(estimator: Estimator, wait: Call, duration: ValueId) -> bool {
    let graph = estimator.snapshot.graph;
    let is_brief = |&unit: &ValueId| {
        graph
            .cx
            .linked(unit)
            .is_some_and(|it| it.summary.does(Behaviour::BRIEF_UNIT))
    };
    // Zero means for ever.
    matches!(
        estimator.amount(duration),
        Amount::Constant(1.0..NAP_MILLISECONDS)
    ) && wait
        .operands
        .iter()
        .filter(|&&it| graph[it].type_key == TIME_UNIT)
        .all(is_brief)
}

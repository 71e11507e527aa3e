//! Reduces the results for one body to the summary that its callers see.

use super::context::Call;
use super::domains::{
    Amount, Escape, Hazard, HazardKind, Holders, LinkEffects, PartKind, Size, SizeEffects, Summary,
    Traits,
};
use super::hazard::HazardSite;
use super::lazy_lists;
use super::method::MethodMemory;
use super::points_to::{Coverage, Edge, Link, ObjectId, PointsTo, Route};
use super::reach::{Follow, Reach};
use super::size::Except;
use crate::ir::{Operands, Operation, ValueId};
use crate::program::Behaviour;

/// The hazards of one method at which it is asked which parameters are still needed.
const SITES_EXAMINED: usize = 6;
/// A result no larger than this is one more small object, which callers count anyway.
const NEGLIGIBLE_BYTES: f64 = 32.0;

pub fn summarise(memory: &MethodMemory) -> Summary {
    let (graph, mut summary) = (&memory.graph, Summary::default());
    summary.links.accumulates = graph.accumulates;
    summary.links.stores_deep = graph.stores_deep;
    summary.traits.observes_contents = memory.traits.observes_contents;
    for removal in &graph.removals {
        let is_telling = !matches!(removal.coverage, Coverage::Field | Coverage::Closing);
        let parameter = graph.parameter_index(removal.object).filter(|_| is_telling);
        summary.links.empties |= parameter.map_or(Operands::NONE, Operands::only);
    }
    summary.links.grows = grown_parameters(memory).without(summary.links.empties);
    summary.links.cuts = cut_parameters(memory);
    for &returned in &graph.returned {
        add_result(memory, returned.into(), &mut summary);
    }
    summary.links.unfolds = lazy_lists::remembers_rest(graph);
    add_callbacks(memory, &mut summary.links);
    add_parameters(memory, &mut summary);
    add_hazards(memory, &mut summary);
    add_sizes(memory, &mut summary);
    if graph.cx.fuel.is_spent() {
        Summary::unknown()
    } else {
        summary
    }
}

/// The parameters to which every path adds a new object that nothing else gets.
fn grown_parameters(memory: &MethodMemory) -> Operands {
    let graph = &memory.graph;
    if !graph.accumulates {
        return Operands::NONE;
    }
    let grows = |&(index, parameter): &(usize, ValueId)| {
        graph.edges_from(parameter.into()).any(|it| {
            it.place.accumulates()
                && !it.is_guess
                && memory.escapes.of(it.to).may == Holders::operand(index)
                && it.at.is_some_and(|at| !graph.cx.body.control.may_skip(at))
        })
    };
    let parameters = graph.cx.body.parameters();
    parameters.filter(grows).map(|it| it.0).collect()
}

fn cut_parameters(memory: &MethodMemory) -> Operands {
    let graph = &memory.graph;
    if graph.cuts.is_empty() {
        return Operands::NONE;
    }
    let sources = graph.cuts.iter().map(|it| it.source);
    let cut = Reach::new(memory.on_return(), Follow::Known).with(sources);
    let parameters = graph.cx.body.parameters().filter(|it| cut.contains(it.1));
    parameters.map(|it| it.0).collect()
}

fn add_callbacks(memory: &MethodMemory, links: &mut LinkEffects) {
    let (estimator, cx) = (memory.estimator(), &memory.graph.cx);
    let control = cx.body.control;
    for callback in &memory.graph.callbacks {
        let function = Operands::only(callback.parameter);
        links.calls_back |= function;
        let Some(call) = cx.call(callback.call) else {
            continue;
        };
        let is_on_each_row = |around| {
            estimator.trips(around).0 == Amount::Input
                && !control.trip_may_skip(around, call.at..=call.at)
        };
        let repeats = call.summary.links.repeats.has(callback.operand);
        links.repeats |= function.when(repeats || control.is_in_loop(call.at));
        links.runs_over_input |= function.when(
            estimator.runs(call, callback.operand) == Amount::Input
                || control.loops_around(call.at).any(is_on_each_row),
        );
    }
}

fn add_parameters(memory: &MethodMemory, summary: &mut Summary) {
    let graph = &memory.graph;
    for (index, parameter) in (graph.cx.body.parameters()).filter(|it| graph.is_reference(it.1)) {
        let (this, labels) = (Operands::only(index), memory.traits.of(parameter));
        let Escape { mut known, mut may } = memory.escapes.of(parameter);
        // What is observed is stored weakly, if at all.
        if labels.own.contains(Traits::OBSERVED) {
            known = known.without(Holders::OUTSIDE);
        }
        // The later operands share one bit, so a store of one into another does not show.
        if index > Operands::DISTINCT && !graph.changes.is_empty() {
            may = may | Holders::GLOBAL;
        }
        // That a part may keep its whole alive is for the caller to work out.
        if (summary.links.returns | summary.links.part_of).has(index) {
            may = may.without(Holders::RESULT);
        }
        let [known, may] = [known, may].map(|it| it.without(Holders::operand(index)));
        if known | may != Holders::NONE {
            summary.escapes.add(this, Escape { known, may });
        }
        let effects = &mut summary.traits;
        effects.observes |=
            this.when((labels.own | (labels.reach - labels.contents)).contains(Traits::OBSERVED));
        let watched = Traits::KEEP_ALIVE | Traits::OBSERVED;
        effects.gain_keep_alive |= this.when(labels.contents.intersects(watched));
        effects.gain_resource |= this.when(labels.contents.intersects(Traits::OPEN));
    }
}

fn add_result(
    memory: &MethodMemory,
    returned: ObjectId,
    Summary { links, traits, .. }: &mut Summary,
) {
    let (graph, mut is_own) = (&memory.graph, false);
    for base in graph.bases(returned, |_| true) {
        match graph.parameter_index(base.object).map(Operands::only) {
            Some(parameter) if base.through_part => {
                links.part_of |= parameter;
                links.is_part_guessed |= base.through_guess;
                is_own |= base.through_guess;
            }
            Some(parameter) if !base.through_view => {
                links.returns |= parameter;
                links.may_shorten |= base.through_guess || is_sliced(graph, base.object);
            }
            Some(_) => (links.is_view, is_own) = (true, true),
            None => {
                let Escape { known, may } = memory.escapes.of(base.object);
                let is_guessed = !may.without(known).operands().is_empty();
                links.part_of |= known.operands();
                traits.result |= Traits::SHARED.when(may.meet(Holders::GLOBAL) || is_guessed);
                is_own = true;
            }
        }
    }
    links.part_kind = links.part_kind.max(part_kind(graph, returned));
    let reach = memory.traits.of(returned).reach;
    // If only something in it is shared, that leaves the caller in the dark.
    let reach = (reach - Traits::SHARED) | Traits::FOREIGN.when(reach.contains(Traits::SHARED));
    traits.result |= graph.own_traits(returned);
    traits.result |= match is_own {
        true => reach | Traits::ITEM.when(graph.origins(returned).any(|it| wraps_item(memory, it))),
        // The caller judges a part of its own operand by where that came from.
        false => reach - Traits::FOREIGN - Traits::POSSIBLE_RESOURCE,
    };
}

fn is_sliced(graph: &PointsTo, text: ObjectId) -> bool {
    let slices = graph.calls_that(Behaviour::SLICES);
    let mut sliced = slices.filter_map(|it| it.operands.first());
    sliced.any(|&it| graph.origins(it.into()).any(|it| it == text))
}

fn part_kind(graph: &PointsTo, returned: ObjectId) -> PartKind {
    let of = |origin: ObjectId| {
        let is_element = |it: &Edge| it.link == Link::ElementOf && !it.is_guess;
        if graph[origin].is_slight() {
            PartKind::Plain
        } else if graph.edges_from(origin).any(is_element) {
            PartKind::Element
        } else {
            PartKind::Any
        }
    };
    graph.origins(returned).map(of).max().unwrap_or_default()
}

/// Whether it is a new batch or wrapper of items that nothing else holds.
fn wraps_item(memory: &MethodMemory, object: ObjectId) -> bool {
    let is_free = |it: ObjectId| !memory.escapes.of(it).known.meet(Holders::OUTSIDE);
    let is_item = |it: ObjectId| memory.graph[it].traits.contains(Traits::ITEM) && is_free(it);
    let mut held = memory.on_return().edges_from(object);
    is_free(object) && held.any(|edge| edge.is_known_hold() && is_item(edge.to))
}

fn add_hazards(memory: &MethodMemory, summary: &mut Summary) {
    let (cx, hazards) = (&memory.graph.cx, &memory.hazards);
    summary.hazards.loop_depth = hazards.loop_depth;
    summary.hazards.requests = hazards.requests;
    if hazards.sites.is_empty() && hazards.scaled.is_none() {
        return;
    }
    let for_all_callers = |site: &HazardSite| {
        let (kind, size) = (site.hazard.kind, site.size);
        // What a callee allocates for an input is no evidence, but it takes time to read one.
        let reads_all =
            |it: Call| it.summary.does(Behaviour::READS_ALL) && !it.summary.does(Behaviour::COPIES);
        if kind == HazardKind::Allocation && memory.call_at(site).is_some_and(reads_all) {
            return Some(Hazard::new(
                HazardKind::BlockingInput,
                Hazard::MAX_REPORTED_DOUBT,
            ));
        }
        let is_open = !size.is_nothing() && !size.is_proved(cx.threshold());
        // A loop that waits on each trip is taken to make one, as a server's does. A method that
        // returns something is more likely a reader, which waits only when its buffer is empty.
        let at = match kind {
            HazardKind::Wait if memory.graph.returned.is_empty() => {
                cx.body.control.start_of_loops_through(site.at)
            }
            _ => site.at,
        };
        let hazard = (site.hazard).doubted_if(kind.fades() || cx.body.control.may_skip(at));
        hazard.filter(|_| kind != HazardKind::Allocation || !is_open)
    };
    summary.hazards.worst = Hazard::join(hazards.sites.iter().filter_map(for_all_callers));
    // A hand-made queue waits, takes an element out of itself and returns it.
    let links = &mut summary.links;
    let waits = (summary.hazards.worst).is_some_and(|it| it.kind == HazardKind::Wait);
    if waits && !(links.part_of & links.empties).is_empty() {
        let queues = std::mem::take(&mut links.part_of);
        summary.escapes.add(queues, Escape::may(Holders::RESULT));
        summary.traits.result |= Traits::ITEM | Traits::FOREIGN;
    }
    summary.hazards.needs = Operands::ALL;
    let latest = hazards.reportable().rev().take(SITES_EXAMINED);
    for site in latest.chain(&hazards.scaled) {
        let needed = memory.needed_after(site);
        let kept = cx.body.parameters().filter(|it| needed.contains(it.1));
        summary.hazards.needs = summary.hazards.needs & kept.map(|it| it.0).collect();
    }
}

fn add_sizes(memory: &MethodMemory, summary: &mut Summary) {
    let (graph, cx) = (&memory.graph, &memory.graph.cx);
    let (estimator, mut sizes) = (memory.estimator(), SizeEffects::default());
    let mut number = None;
    let returns = |it| matches!(it, Operation::ReturnReference | Operation::ReturnNumber);
    for exit in cx.body.select(returns) {
        let returned = exit.operand(0);
        if exit.operation == Operation::ReturnReference {
            let size = (estimator.retained(returned, Except::EscapedTo(Holders::OUTSIDE))).size;
            sizes.result = sizes.result.join(size, cx.threshold());
        } else if number != Some(Amount::Unknown) {
            let amount = estimator.amount(returned);
            number = Some(number.map_or(amount, |others: Amount| others.join(amount)));
        }
        if let (Some(source), None) = (cx.linked(returned), cx.lambda(returned)) {
            summary.hazards.reads |= source.summary.hazards.reads;
            summary.hazards.polls |= source.summary.hazards.polls;
        }
    }
    number.take_if(|it| matches!(it, Amount::Constant(..2.0)));
    sizes.number = number.unwrap_or_default().if_telling();
    if !sizes.result.is_scaled() && !sizes.result.grows && sizes.result.fixed <= NEGLIGIBLE_BYTES {
        sizes.result = Size::default();
    }
    let parameters = cx.body.parameters().take(Operands::DISTINCT);
    for (index, parameter) in parameters.take_while(|_| graph.has_sizes) {
        let others = Holders::OUTSIDE.without(Holders::operand(index));
        let size = (estimator.retained(parameter, Except::EscapedTo(others))).size;
        if size.exceeds(&sizes.filling, cx.threshold()) {
            let appends = (graph.changes.iter()).filter(|it| it.route == Route::InMemory);
            let mut streams = appends.flat_map(|it| graph.bases(it.target, |_| true));
            sizes.fills_stream = streams
                .any(|it| it.object == parameter.into() && !it.in_memory && !it.through_part);
            (sizes.filling, sizes.filled) = (size, index as u8);
        }
    }
    sizes.allocation = memory.hazards.scaled.map(|it| it.size).unwrap_or_default();
    summary.sizes = (sizes != SizeEffects::default()).then(|| Box::new(sizes));
}

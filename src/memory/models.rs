//! The summaries that follow from no one body: those of the tables, and of calls with several targets.

use super::domains::{Amount, Escape, Hazard, HazardKind, Holders, Size, Summary, Traits};
use super::domains::{HazardEffects, PartKind, SizeEffects, TraitEffects};
use super::summaries::Summaries;
use crate::classfile::Access;
use crate::ir::{Lambda, Operands, TypeKey};
use crate::program::{
    Behaviour, CallGraph, Callee, Implementation, MemberKind, MemberOutline, Stub,
};

/// What is known of a member before any code is looked at. None if that is nothing.
pub fn of_member(member: &MemberOutline, in_library: bool) -> Option<Summary> {
    let mut summary;
    match member.kind {
        MemberKind::Method | MemberKind::Field | MemberKind::Abstract => return None,
        MemberKind::Flag => {
            summary = Summary::default();
            summary.hazards.polls = true;
        }
        MemberKind::Unreadable | MemberKind::Native => {
            summary = Summary::unknown();
            // Native code may keep a weak reference, as it does to a callback.
            let arguments =
                Operands::ALL.without(Operands::FIRST.when(!member.access.has(Access::STATIC)));
            summary.traits.observes =
                arguments.when(member.kind == MemberKind::Native && !in_library);
        }
    }
    Some(summary)
}

pub fn of_stub(stub: &Stub, calls: &CallGraph, summaries: &Summaries) -> Summary {
    let mut summary = match stub.implementation {
        Implementation::Unknown => Summary::unknown(),
        Implementation::Library | Implementation::LibraryOrOwn => of_library(stub),
        Implementation::Among(_) => of_targets(stub, calls, summaries),
    };
    summary.behaviour = stub.model.behaviour;
    summary.links.unfolds |= summary.does(Behaviour::UNFOLDS);
    summary.links.repeats = Operands::ALL.when(summary.does(Behaviour::REPEATS));
    summary.links.runs_over_input = (summary.links.repeats).when(summary.does(Behaviour::STREAMS));
    add_hazards(&mut summary.hazards, stub);
    add_traits(&mut summary.traits, stub);
    add_sizes(&mut summary.sizes, stub);
    summary
}

/// Why the program could miss what a lambda with this body returns, or what is put into that.
pub fn traits_made_by(body: &Callee, summary: &Summary) -> Traits {
    let effects = summary.traits;
    let gained = Traits::OBSERVED.when(effects.observes.has(0))
        | Traits::KEEP_ALIVE.when(effects.gain_keep_alive.has(0))
        | Traits::RESOURCE.when(effects.gain_resource.has(0));
    let made =
        Traits::of_type(body.result_flags) | effects.result | gained.when(body.is_constructor);
    made & (Traits::NOTICED | Traits::WEAK_COLLECTION)
}

fn of_targets(stub: &Stub, calls: &CallGraph, summaries: &Summaries) -> Summary {
    let (methods, lambdas) = stub.targets();
    let lambdas = (lambdas.iter()).map(|it| of_lambda(it, calls.callee(it.body), summaries));
    let lambdas: Vec<_> = lambdas.collect();
    let targets = || methods.iter().map(|&it| &summaries[it]).chain(&lambdas);
    let mut summary = Summary {
        escapes: targets().next().map(|it| it.escapes).unwrap_or_default(),
        ..Summary::default()
    };
    targets().for_each(|target| summary.join(target, summaries.threshold));
    let is_doubted = targets().any(|target| target.hazards.worst.is_none());
    summary.hazards.worst =
        Hazard::join(targets().filter_map(|it| it.hazards.worst?.doubted_if(is_doubted)));
    summary
}

/// The summary of a lambda's body, as a call of its interface sees it: the operands differ.
fn of_lambda(lambda: &Lambda, callee: &Callee, summaries: &Summaries) -> Summary {
    let (body, mut summary) = (&summaries[callee.node], Summary::default());
    let retains = !body.escapes.to(Holders::OUTSIDE).is_empty();
    let derives = Operands::ALL.indexes().any(|it| body.derives_from(it));
    (summary.escapes).add(Operands::ALL.when(retains), Escape::may(Holders::GLOBAL));
    (summary.escapes).add(Operands::ALL.when(derives), Escape::may(Holders::RESULT));
    summary.traits.observes = match body.traits.observes {
        observed if observed.has(Operands::DISTINCT) => Operands::ALL,
        Operands(observed) => Operands(observed.unbounded_shr(lambda.bound.into()) << 1),
    };
    summary.traits.observes_contents = body.traits.observes_contents;
    let is_foreign = derives || lambda.constructs;
    summary.traits.result =
        body.traits.result | traits_made_by(callee, body) | Traits::FOREIGN.when(is_foreign);
    summary.links.part_kind = PartKind::Any;
    summary.hazards.needs = Operands::ALL;
    summary.hazards.worst = body.hazards.worst.map(|it| Hazard::new(it.kind, it.doubt));
    if let Some(sizes) = &body.sizes {
        summary.sizes.get_or_insert_default().result =
            sizes.result.bind(|_| Amount::Unknown, summaries.threshold);
    }
    summary
}

fn arguments(stub: &Stub) -> Operands {
    (stub.references).without(Operands::FIRST.when(stub.has_receiver))
}

/// What becomes of the operands of a method whose code is not consulted.
fn of_library(stub: &Stub) -> Summary {
    use Behaviour as Does;
    let does = |any| stub.model.behaviour.intersects(any);
    let (all, first) = (stub.references, Operands::FIRST);
    let others = all.without(first);
    let (known, may, wraps) = (Escape::known, Escape::may, does(Does::WRAPS | Does::VIEWS));
    let mut summary = Summary::default();
    summary.hazards.needs = Operands::ALL;
    let (escapes, links) = (&mut summary.escapes, &mut summary.links);
    let traits = &mut summary.traits;
    links.part_kind = match does(Does::GETS) && !does(Does::KEYS) {
        true => PartKind::Element,
        false => PartKind::Any,
    };
    if !does(Does::HOLDING | Does::PRESIZED | Does::READS_ALL | Does::PUMPS | Does::TAKES) {
        // One that no table lists keeps its arguments in its receiver or its result.
        traits.is_unseen = true;
        traits.result = Traits::FOREIGN | Traits::SHARED.when(all.is_empty());
        escapes.add(arguments(stub), may(Holders::RESULT));
        if stub.has_receiver {
            escapes.add(others, may(Holders::operand(0)));
            (links.part_of, links.is_part_guessed) = (first, true);
            // A callback of the program's own may put them anywhere.
            let is_own = stub.implementation == Implementation::LibraryOrOwn;
            escapes.add(others.when(is_own), may(Holders::GLOBAL));
        } else if stub.returns_nothing && hazard(stub).is_none() {
            escapes.add(all, may(Holders::GLOBAL));
        }
        return summary;
    }
    escapes.add(
        all.when(wraps && !stub.is_constructor),
        known(Holders::RESULT),
    );
    let stores = does(Does::STORES) || wraps && stub.is_constructor;
    escapes.add(others.when(stores), known(Holders::operand(0)));
    escapes.add(first.when(does(Does::REMOVES)), may(Holders::RESULT));
    escapes.add(all.when(does(Does::GATHERS)), may(Holders::RESULT));
    escapes.add(all.when(does(Does::ESCAPES)), known(Holders::GLOBAL));
    if let Some(next) = others.indexes().next().filter(|_| does(Does::TRANSFERS)) {
        escapes.add(first, known(Holders::operand(next)));
    }
    links.returns = first.when(does(Does::PASSES | Does::APPENDS));
    links.part_of = first.when(does(Does::GETS | Does::STORES));
    links.is_part_guessed = does(Does::STORES) && !does(Does::GETS);
    links.is_view = does(Does::VIEWS);
    links.empties = first.when(does(Does::REMOVES | Does::CLEARS | Does::TRIMS));
    links.accumulates = does(Does::APPENDS) || does(Does::STORES) && !does(Does::CLEARS);
    traits.result = (Traits::ITEM | Traits::FOREIGN).when(does(Does::REMOVES))
        | (Traits::FOREIGN | Traits::SHARED).when(does(Does::ESCAPES));
    traits.is_unseen = does(Does::GATHERS);
    summary
}

fn hazard(stub: &Stub) -> Option<Hazard> {
    let does = |any| stub.model.behaviour.intersects(any);
    if does(Behaviour::WAITS | Behaviour::TAKES) {
        let duration = stub
            .integers
            .indexes()
            .next()
            .filter(|_| does(Behaviour::TIMED));
        Some(Hazard {
            source: duration.map(|it| it as u8),
            ..Hazard::new(HazardKind::Wait, 0)
        })
    } else if does(Behaviour::COLLECTS) {
        Some(Hazard::new(HazardKind::Collection, 0))
    } else {
        does(Behaviour::BLOCKS).then(|| Hazard {
            source: (stub.has_receiver && !stub.is_constructor || does(Behaviour::PUMPS))
                .then_some(0),
            ..Hazard::new(HazardKind::BlockingInput, 0)
        })
    }
}

fn add_hazards(hazards: &mut HazardEffects, stub: &Stub) {
    hazards.worst = Hazard::join(hazards.worst.into_iter().chain(hazard(stub)));
    hazards.needs |= Operands::ALL.when(hazard(stub).is_some());
    hazards.reads |= stub.model.behaviour.contains(Behaviour::BLOCKS);
    hazards.requests |= stub.model.behaviour.contains(Behaviour::REQUESTS);
    hazards.polls |= stub.model.behaviour.contains(Behaviour::POLLS);
}

fn add_traits(traits: &mut TraitEffects, stub: &Stub) {
    let does = |it| stub.model.behaviour.contains(it);
    traits.result |= (Traits::ITEM | Traits::FOREIGN).when(does(Behaviour::TAKES))
        | (Traits::OBSERVED | Traits::FOREIGN).when(does(Behaviour::RECALLS))
        | Traits::RESOURCE.when(does(Behaviour::OPENS))
        | Traits::SMALL_INPUT.when(does(Behaviour::SMALL_INPUT))
        | Traits::CONVERSATION.when(does(Behaviour::CONVERSES))
        | Traits::WEAK_KEYS.when(does(Behaviour::WEAKENS_KEYS));
    traits.observes |= arguments(stub).when(does(Behaviour::OBSERVES));
    traits.gain_resource |= Operands::FIRST.when(does(Behaviour::OPENS) && stub.is_constructor);
    traits.is_unseen |= does(Behaviour::CALLS_BACK);
}

fn add_sizes(sizes: &mut Option<Box<SizeEffects>>, stub: &Stub) {
    let does = |it| stub.model.behaviour.contains(it);
    let integer = |nth| (stub.integers.indexes().nth(nth)).map_or(Amount::Unknown, Amount::operand);
    let unit = Amount::Constant(stub.model.unit().into());
    let made = if does(Behaviour::PRESIZED_AREA) {
        Some(integer(0).times(integer(1)).times(unit))
    } else if does(Behaviour::PRESIZED) {
        Some(integer(0).times(unit))
    } else {
        (does(Behaviour::READS_ALL) && !does(Behaviour::COPIES)).then_some(Amount::Input)
    };
    match made.map(|bytes| Size::of(bytes, stub.makes)) {
        Some(size) if stub.returns_reference => sizes.get_or_insert_default().result = size,
        Some(size) => sizes.get_or_insert_default().filling = size,
        None => {}
    }
    if does(Behaviour::PUMPS) {
        let sizes = sizes.get_or_insert_default();
        sizes.filled = stub.references.indexes().next_back().unwrap_or(0) as u8;
        (sizes.filling, sizes.fills_stream) = (Size::of(Amount::Input, TypeKey::REFERENCE), true);
    }
    if does(Behaviour::STREAMS) || does(Behaviour::INPUT_LENGTH) {
        let last = stub.integers.indexes().next_back();
        let length = last.filter(|_| !does(Behaviour::INPUT_LENGTH));
        sizes.get_or_insert_default().number = length.map_or(Amount::Input, Amount::operand);
    } else if does(Behaviour::GENERATES) {
        sizes.get_or_insert_default().number = Amount::Endless;
    }
}

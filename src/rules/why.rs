//! Tells, for each reference variable, which conditions of a `pinned-` finding hold and on what
//! evidence, and what a rewrite does about it. It asks the questions that the rules ask.

use std::cell::LazyCell;

use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::pinned::{Magnitude, Moment, Pin, Words};
use super::pins;
use super::subject::Subject;
use crate::classfile::InsnId;
use crate::finding::Rule;
use crate::flow::VarId;
use crate::ir::ValueId;
use crate::memory::{Except, Follow, HazardSite, Locals, Reach, Traits};
use crate::text::{count, size};

#[derive(Serialize)]
pub struct Explanation {
    /// As a finding names it.
    pub variable: String,
    pub slot: u16,
    /// Where it is set; none for a parameter.
    pub line: Option<u32>,
    pub finding: Option<Rule>,
    pub conditions: Vec<Condition>,
    pub rewrite: String,
}

#[derive(Clone, Serialize)]
pub struct Condition {
    pub name: &'static str,
    pub holds: bool,
    pub evidence: String,
}

impl Condition {
    /// `Ok` has the evidence that it holds, and `Err` that it fails.
    fn new(name: &'static str, answer: Result<String, String>) -> Self {
        let (holds, Ok(evidence) | Err(evidence)) = (answer.is_ok(), answer);
        Self {
            name,
            holds,
            evidence,
        }
    }
}

/// `may_pin` is false if the summaries have ruled a finding out.
pub fn explain(subject: &Subject, locals: &Locals, may_pin: bool) -> Vec<Explanation> {
    let pins = may_pin.then(|| pins::find(locals, &subject.naming));
    let holds = |pin: &Pin, variable| pin.releases.iter().any(|it| it.0 == variable);
    let pin_of = |variable| pins.iter().flatten().find(|it| holds(it, variable));
    let (keep_alives, first_dead) = (locals.keep_alives(), first_dead_root(subject));
    let mut nearest = nearest_hazards(subject, locals, &keep_alives, |it| Some(pin_of(it)?.hazard));
    let explain = |variable: VarId| {
        let (hazard, at_hazard) = nearest[variable.index()].take().unzip();
        let at = hazard.or(first_dead[variable.index()]);
        let mut all = vec![dead_root(subject, variable, at)];
        all.extend(at_hazard.unwrap_or_else(|| vec![no_hazard(subject, locals)]));
        all.push(unwatched(
            locals.traits(variable),
            keep_alives[variable.index()],
        ));
        if pin_of(variable).is_none() && all.iter().all(|it| it.holds) {
            let reason = "a flag rules that path out, or the loop that allocates sets it anew";
            all.push(Condition::new("feasible", Err(reason.into())));
        }
        explanation(subject, variable, at, pin_of(variable), all)
    };
    subject.flow.variables.references().map(explain).collect()
}

/// For a method that no rule looks into.
pub fn unexamined(subject: &Subject) -> Vec<Explanation> {
    let reason = "the method is annotated to keep its variables alive, or is too tangled";
    let condition = Condition::new("examined", Err(reason.into()));
    let explain = |it| explanation(subject, it, None, None, vec![condition.clone()]);
    subject.flow.variables.references().map(explain).collect()
}

fn explanation(
    subject: &Subject,
    variable: VarId,
    at: Option<InsnId>,
    pin: Option<&Pin>,
    conditions: Vec<Condition>,
) -> Explanation {
    let known = &subject.flow.variables[variable];
    let start = (known.definitions.first()).and_then(|it| Some(it.store()?.next()));
    let root = (subject.naming).dead_root(variable, at.or(start).unwrap_or(InsnId(0)));
    Explanation {
        variable: root.noun(),
        slot: root.slot.0,
        line: root.store.and_then(|it| subject.line(it)),
        finding: pin.map(|it| it.rule),
        conditions,
        rewrite: (subject.remedies).explain(variable, pin.map(|it| &it.releases[..])),
    }
}

/// By variable: the first instruction at which a program could tell that it is a dead root.
fn first_dead_root(Subject { flow, context, .. }: &Subject) -> Vec<Option<InsnId>> {
    let mut first = vec![None; flow.variables.count()];
    flow.roots().walk(|at, roots| {
        let is_dead_root = |&it: &VarId| roots.may_pin(it) && !flow.variables[it].is_live(at);
        if flow.is_safepoint(at, &context.class.pool) {
            for variable in roots.held().filter(is_dead_root) {
                first[variable.index()].get_or_insert(at);
            }
        }
    });
    first
}

/// By variable: the hazard of its finding, or else that at which the most conditions hold.
fn nearest_hazards(
    subject: &Subject,
    locals: &Locals,
    keep_alives: &FixedBitSet,
    reported_at: impl Fn(VarId) -> Option<InsnId>,
) -> Vec<Option<(InsnId, Vec<Condition>)>> {
    let mut nearest = vec![None; subject.flow.variables.count()];
    let references: Vec<_> = subject.flow.variables.references().collect();
    locals.for_each_site(&references, |site, dead| {
        let edges = LazyCell::new(|| locals.edges_at(site.at));
        for &variable in dead.iter().take_while(|_| !locals.is_out_of_fuel()) {
            let is_other = |it: &VarId| *it != variable && keep_alives[it.index()];
            let others: Vec<_> = dead.iter().copied().filter(is_other).collect();
            let moment = Moment::new(locals, site, &edges, &others);
            let here = (site.at, at_hazard(subject, moment, variable));
            let rank = |(at, all): &(_, Vec<Condition>)| {
                let holding = all.iter().filter(|it| it.holds).count();
                (reported_at(variable) == Some(*at), holding)
            };
            let known = &mut nearest[variable.index()];
            if Some(rank(&here)) > known.as_ref().map(rank) {
                *known = Some(here);
            }
        }
    });
    nearest
}

fn dead_root(subject: &Subject, variable: VarId, at: Option<InsnId>) -> Condition {
    let evidence = |at| {
        let read = |it| format!("last read at {}", subject.place(it));
        let read = (subject.flow.last_use(variable, at)).map_or("not read".into(), read);
        format!("{read}, and still in its slot at {}", subject.place(at))
    };
    let never = "after its last use the method ends, or its slot is reused or is no root";
    Condition::new("dead root", at.map(evidence).ok_or(never.into()))
}

fn no_hazard(subject: &Subject, locals: &Locals) -> Condition {
    let reason = match locals.sites.first().map(|it| happening(subject, it)) {
        _ if locals.is_out_of_fuel() => "the method is too large to examine to its end".into(),
        None => {
            "the method has no wait, blocking I/O, loop of requests, large allocation or long loop"
                .into()
        }
        Some(it) => format!("it is live, or no root, at every hazard, as when {it}"),
    };
    Condition::new("hazard", Err(reason))
}

fn happening(subject: &Subject, site: &HazardSite) -> String {
    let what = subject.hazard(site.at, site.hazard.kind);
    format!("{what} at {}", subject.place(site.at))
}

fn at_hazard(subject: &Subject, moment: Moment, variable: VarId) -> Vec<Condition> {
    let (locals, site, threshold) = (moment.locals, moment.site, moment.locals.threshold());
    let doubt = count(site.hazard.doubt.into(), "uncertain call");
    let hazard = match happening(subject, site) {
        it if site.hazard.is_reportable() => Ok(it),
        it => Err(format!("{it}, but only behind {doubt}")),
    };
    let mut objects = locals.objects_at(variable, site.at);
    if objects.is_empty() {
        objects.extend(locals.objects(variable));
    }
    let whole = moment.retained(&objects, Except::Nothing);
    let magnitude = Magnitude::of(whole.size, threshold);
    let claim = pins::of_unknown_size(moment, variable, &moment.held_anyway(Follow::Known));
    let is_item = claim.is_some_and(|it| it.is_item);
    let [known, least] = [whole.size.fixed, threshold].map(|it| size(it as u64));
    let evidence = Words::evidence(subject, magnitude, &pins::evidence(locals, whole));
    let large = match magnitude {
        Magnitude::Unknown if is_item => Ok("it is the loop's previous item, of any size".into()),
        Magnitude::Unknown if whole.size.is_nothing() => Err("its size is not known".into()),
        Magnitude::Unknown => Err(format!("{known} is known, and the threshold is {least}")),
        _ => Ok(evidence.unwrap_or_default()),
    };
    let is_freed = |held: &Reach| match magnitude {
        Magnitude::Unknown => objects.iter().any(|&it| !held.contains(it)),
        _ => (moment.retained(&objects, Except::Reached(held)).size).is_large(threshold),
    };
    let unshared = match is_item || is_freed(&moment.held_anyway(Follow::Possible)) {
        true => Ok("nothing else that stays alive can reach it".into()),
        false => Err(other_holder(subject, moment, is_freed) + " may hold it too"),
    };
    let answers = [("hazard", hazard), ("large", large), ("unshared", unshared)];
    answers.map(|(name, it)| Condition::new(name, it)).into()
}

fn other_holder(subject: &Subject, moment: Moment, is_freed: impl Fn(&Reach) -> bool) -> String {
    let (locals, site) = (moment.locals, moment.site);
    let mut variables = (locals.live_at(site.at)).chain(moment.keep_alives.iter().copied());
    let nothing = || Reach::new(moment.snapshot, Follow::Possible);
    if let Some(variable) = variables.find(|&it| !is_freed(&moment.reach(it))) {
        subject.naming.dead_root(variable, site.at).noun()
    } else if !is_freed(&nothing().with(locals.memory.held_by_callers(Follow::Possible))) {
        "the caller".into()
    } else if !is_freed(&nothing().with([ValueId::GLOBAL])) {
        "a static field, another thread or unknown code".into()
    } else if !is_freed(&nothing().with(locals.operands_at(site))) {
        "an operand of that statement".into()
    } else {
        "what stays alive, taken together,".into()
    }
}

fn unwatched(traits: Traits, is_kept: bool) -> Condition {
    let answer = match traits & Traits::KEPT {
        none if none.is_empty() => Ok("no weak reference, finalizer or open resource was seen"),
        _ if !is_kept => Ok("the resources that it reaches are closed by then"),
        it if it.contains(Traits::OBSERVED) => {
            Err("it, or something in it, may be weakly referred to")
        }
        it if it.contains(Traits::KEEP_ALIVE) => Err("it is or holds a logger, a lock or the like"),
        it if it.contains(Traits::RESOURCE) => Err("it is or holds an open resource"),
        _ => Err("its origin is unknown, and by its type it may hold a resource"),
    };
    Condition::new("unwatched", answer.map(Into::into).map_err(Into::into))
}

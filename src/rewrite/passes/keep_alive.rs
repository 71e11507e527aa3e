//! Keeps a value that the program could miss rooted for as long as it was.
//!
//! Its slot stays its own wherever the interpreter took it for a root. A slot is only a root where
//! every path leaves a reference in it, so the variables that it meets at a merge move with it.

use petgraph::unionfind::UnionFind;

use crate::classfile::{InsnId, Kind, Slot};
use crate::flow::{Extent, VarId};
use crate::retention::{Hold, Lifetimes};
use crate::rewrite::plan::{Home, Plan};
use crate::rewrite::subject::Subject;

/// Tells whether anything had to be kept.
pub fn run(subject: &Subject, plan: &mut Plan) -> bool {
    let variables = &subject.flow.variables;
    let is_kept = |id: VarId| subject.hold(id).stays() && !is_held_by_parameter(subject, id);
    let mut slots: Vec<_> = variables
        .iter()
        .filter(|&(id, _)| is_kept(id))
        .map(|(_, variable)| variable.slot)
        .collect();
    slots.dedup();
    if slots.iter().all(|slot| slot.0 < subject.reserved) && subject.lifetimes.releases.is_empty() {
        return false;
    }

    let mut met = UnionFind::new(variables.count());
    let rooted = find_roots(subject, &slots, &mut met);
    let outlives_uses = |id: VarId| {
        let is_dead_at_collection =
            |at| subject.flow.may_collect(at, subject.pool) && !variables[id].is_live(at);
        rooted[id.index()].insns().rev().any(is_dead_at_collection)
    };

    let mut must_stay = vec![false; variables.count()];
    for (id, _) in variables
        .iter()
        .filter(|&(id, _)| is_kept(id) && outlives_uses(id))
    {
        must_stay[met.find_mut(id.index())] = true;
    }
    // A parameter is the first variable of its slot, so it is the owner of its group.
    let mut owners = vec![None; variables.count()];
    for (id, _) in variables.iter() {
        let group = met.find_mut(id.index());
        if must_stay[group] {
            let owner = *owners[group].get_or_insert(id);
            plan.extend(owner, &rooted[id.index()]);
            if is_kept(id) && !subject.lifetimes.releases.is_empty() {
                plan.kept.push((id, rooted[id.index()].clone()));
            }
            if id != owner {
                plan.rehome(id, Home::SlotOf(owner));
            }
        }
    }
    must_stay.contains(&true)
}

/// Lets go of the doubtful values that share a slot with a finding, and tells whether there are any.
pub fn yield_to_findings(subject: &mut Subject) -> bool {
    let (variables, mut yielded) = (&subject.flow.variables, false);
    let Lifetimes { holds, releases } = &mut subject.lifetimes;
    for release in releases.chunk_by(|a, b| a.variable == b.variable) {
        let slots = variables[release[0].variable].slot.span(Kind::Reference);
        for hold in &mut holds[variables.in_slots(slots)] {
            if *hold == Hold::Doubtful {
                (*hold, yielded) = (Hold::Free, true);
            }
        }
    }
    yielded
}

/// By variable: where it is a root in one of `slots`. Joins the variables that share a root.
fn find_roots(subject: &Subject, slots: &[Slot], met: &mut UnionFind<usize>) -> Vec<Extent> {
    let (flow, horizon) = (subject.flow, horizon(subject));
    let mut rooted = vec![Extent::default(); flow.variables.count()];
    flow.roots().walk_stretches(|stretch, roots| {
        let stretch = stretch.start..stretch.end.min(horizon);
        for &slot in slots
            .iter()
            .filter(|&&slot| !stretch.is_empty() && roots.is_root(slot))
        {
            let mut first = None;
            for id in roots.held_in(slot) {
                rooted[id.index()].push(stretch.clone());
                met.union(*first.get_or_insert(id.index()), id.index());
            }
        }
    });
    rooted
}

/// A copy of a parameter whose slot nothing ever writes adds nothing to the value's life.
fn is_held_by_parameter(subject: &Subject, id: VarId) -> bool {
    super::copies::source(subject, subject.variable(id)).is_some_and(|source| {
        let parameter = subject.variable(source);
        subject.is_reserved(source)
            && parameter.stores().next().is_none()
            && subject
                .flow
                .variables
                .in_slots(parameter.slot.span(parameter.kind))
                .len()
                == 1
            && subject
                .lifetimes
                .releases
                .iter()
                .all(|release| release.variable != source)
    })
}

/// From here to the end of the code, the method returns without calling or allocating.
fn horizon(subject: &Subject) -> InsnId {
    let flow = subject.flow;
    let last_call = flow
        .code
        .iter()
        .rfind(|&(id, _)| flow.may_collect(id, subject.pool));
    let backward = flow
        .code
        .handlers
        .iter()
        .filter(|handler| handler.target < handler.range.end);
    backward.map(|handler| handler.range.end).fold(
        last_call.map_or(InsnId(0), |(id, _)| id.next()),
        InsnId::max,
    )
}

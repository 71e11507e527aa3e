//! `pinned-while-waiting`: a loop holds its previous item while it blocks for the next.

use std::cmp::Ordering;

use super::pinned::{Moment, PinnedRule, Words};
use crate::classfile::InsnId;
use crate::finding::Rule;
use crate::ir::Operation;
use crate::memory::{Edge, Follow, HazardKind, Link, ObjectId, Reach, Traits};
use crate::program::{Behaviour, TypeFlags};

pub const RULE: PinnedRule = PinnedRule {
    rule: Rule::PinnedWhileWaiting,
    detect: |case| case.is_item.then_some(0),
    describe,
};

pub fn may_idle(Moment { locals, site, .. }: Moment) -> bool {
    // A wait for a result, a latch or room in a queue is part of the work on the current item.
    let is_for_work =
        |it: Behaviour| it.contains(Behaviour::WAITS) && !it.contains(Behaviour::IDLES);
    // A queue waits on one condition. A reader that waits further down is no worker's source.
    site.hazard.kind == HazardKind::Wait
        && site.hazard.doubt <= 1
        && locals.memory.graph.cx.body.control.is_in_loop(site.at)
        && !locals
            .memory
            .call_at(site)
            .is_some_and(|it| is_for_work(it.summary.behaviour))
}

/// The item that `object` is, holds or is the payload of, if a loop waits before it takes the next.
pub fn previous_item(moment: Moment, object: ObjectId, held: &Reach) -> Option<ObjectId> {
    let (locals, site, snapshot) = (moment.locals, moment.site, moment.snapshot);
    let (graph, control) = (snapshot.graph, snapshot.graph.cx.body.control);
    // A wait further down the loop must end every trip. Otherwise it may be for when nothing came.
    let pauses = |taken| {
        let is_awaited = locals.sites.iter().any(|it| it.at == taken);
        let around = control.loops_around(site.at).find(|it| it.contains(taken));
        around.is_some_and(|around| {
            site.hazard.doubt == 0
                && (is_awaited || !around.may_break)
                && !control.trip_may_skip(around, site.at..=site.at)
        })
    };
    // A call that is given something, and waits somewhere below, is at work.
    let is_idle = locals.memory.call_at(site).is_none_or(|call| {
        let mut arguments = call.operands.iter().skip(call.callee.has_receiver.into());
        call.summary
            .behaviour
            .intersects(Behaviour::IDLES | Behaviour::TAKES)
            || !arguments.any(|&it| graph.is_reference(it))
    });
    let is_next_awaited = |taken: InsnId| match site.at.cmp(&taken) {
        Ordering::Equal => true,
        Ordering::Less => is_idle && control.may_follow(taken, site.at),
        Ordering::Greater => is_idle && pauses(taken),
    };
    // A wait that is given the item, or anything made of it, is at work on that item.
    let is_current = |item: ObjectId| {
        let operands = locals
            .memory
            .call_at(site)
            .into_iter()
            .flat_map(|it| it.operands);
        let made = operands.filter(|&&it| {
            graph[it].at.is_some()
                && graph
                    .operation(it.into())
                    .is_some_and(|it| !matches!(it, Operation::Get(_)))
        });
        graph[item].at != Some(site.at)
            && Reach::new(snapshot, Follow::Possible)
                .with(made.copied())
                .contains(item)
    };
    let is_item = |&id: &ObjectId| {
        graph[id].traits.contains(Traits::ITEM)
            && !(graph.cx.flags(graph[id].type_key)).contains(TypeFlags::TRIVIAL)
            && !held.contains(id)
            && graph[id].at.is_some_and(is_next_awaited)
            && !is_current(id)
    };
    let is_payload = graph[object].type_key.is_primitive_array();
    let edges = snapshot.edges_from(object);
    let is_whole = |it: &Edge| is_payload && !it.is_guess && it.link == Link::PartOf;
    let near = edges.filter(|it| it.is_known_hold() || is_whole(it));
    let mut candidates = [object].into_iter().chain(near.map(|it| it.to));
    (candidates.find(is_item)).filter(|_| may_idle(moment))
}

fn describe(words: &Words) -> (String, String) {
    let (root, roots, hazard) = (&words.root, &words.roots, &words.hazard);
    let places = match words.pin.roots[0].is_in_scope {
        true => words
            .cure
            .places(|_| "at the end of the loop's body".into()),
        false => "at the end of its block".into(),
    };
    (
        format!("{root} holds the loop's previous item while {hazard} for the next"),
        format!("Set {roots} to null {places}; or move the loop's body into a method."),
    )
}

//! Finds the objects that nothing but dead roots keeps alive across a hazard, and gives each to the
//! first `pinned-` rule that takes it.

use std::cmp::Reverse;

use super::pinned::{Case, Claim, Evidence, Magnitude, Moment, Pin, PinnedRule, Words, doubt};
use super::subject::Subject;
use super::{
    pinned_after_last_use, pinned_during_replacement, pinned_past_scope, pinned_while_waiting,
};
use crate::classfile::InsnId;
use crate::finding::Finding;
use crate::flow::{DeadRoot, Naming, VarId};
use crate::memory::{Follow, HazardKind, HazardSite, Locals, Reach, Retained};

/// The last two take whatever the others leave.
const RULES: [PinnedRule; 4] = [
    pinned_while_waiting::RULE,
    pinned_during_replacement::RULE,
    pinned_past_scope::RULE,
    pinned_after_last_use::RULE,
];

/// One object, while its hazards are being gathered.
struct Group {
    claim: Claim,
    site: HazardSite,
    roots: Vec<VarId>,
    releases: Vec<(VarId, InsnId)>,
    /// Whether it can fail a build.
    is_sure: bool,
}

pub fn find(locals: &Locals, naming: &Naming) -> Vec<Pin> {
    let (flow, keep_alives) = (locals.flow, locals.keep_alives());
    let references: Vec<_> = flow.variables.references().collect();
    let (mut groups, mut released) = (Vec::new(), vec![None; flow.variables.count()]);
    locals.for_each_site(&references, |site, dead| {
        let is_news = |&variable: &VarId| {
            !keep_alives[variable.index()]
                && released[variable.index()]
                    .is_none_or(|at| !flow.stays_clear(variable, at..site.at))
        };
        if !site.hazard.is_reportable() || locals.is_out_of_fuel() || !dead.iter().any(is_news) {
            return;
        }
        let (kept, dead): (Vec<_>, Vec<_>) = dead.iter().partition(|it| keep_alives[it.index()]);
        let edges = locals.edges_at(site.at);
        for group in groups_at(Moment::new(locals, site, &edges, &kept), &dead) {
            // A later hazard may still make more of a note.
            if group.is_sure {
                (group.roots.iter()).for_each(|it| released[it.index()] = Some(site.at));
            }
            add(group, &mut groups, locals);
        }
    });
    (groups.into_iter().map(|it| pin(it, locals, naming))).collect()
}

/// For a worker's item, which is nearly always handed to unknown code, and for an audit's value of
/// unknown size, only what is known to hold it counts as `held`.
pub fn of_unknown_size(moment: Moment, variable: VarId, held: &Reach) -> Option<Claim> {
    let graph = &moment.locals.memory.graph;
    moment.claim(variable, |objects| {
        let origins = objects.iter().flat_map(|&it| graph.origins(it));
        let mut origins = origins.filter(|&it| !held.contains(it));
        let item =
            (origins.clone()).find_map(|it| pinned_while_waiting::previous_item(moment, it, held));
        let source = item.or_else(|| origins.find(|&it| moment.may_be_large(it)))?;
        let retained = Retained {
            source,
            at: graph[source].at,
            ..Retained::default()
        };
        Some(Claim {
            variable,
            retained,
            is_item: item.is_some(),
        })
    })
}

/// Everything large under one variable makes one group, with all the roots that hold any of it.
fn groups_at(moment: Moment, dead: &[VarId]) -> Vec<Group> {
    let Moment { locals, site, .. } = moment;
    let held = moment.held_anyway(Follow::Possible);
    let dead: Vec<_> = dead
        .iter()
        .copied()
        .filter(|&it| !moment.walks(it))
        .collect();
    let in_time = || (dead.iter().copied()).take_while(|_| !locals.is_out_of_fuel());
    let mut claims: Vec<_> = in_time()
        .filter_map(|it| moment.large(it, &held).or_else(|| moment.lazy_head(it)))
        .collect();
    if locals.sensitivity.unknown_sizes || pinned_while_waiting::may_idle(moment) {
        let held = moment.held_anyway(Follow::Known);
        claims.extend(in_time().filter_map(|it| of_unknown_size(moment, it, &held)));
    }
    claims.sort_by_key(|it| {
        Reverse((
            Magnitude::of(it.retained.size, locals.threshold()),
            it.is_item,
        ))
    });
    let mut groups = Vec::new();
    while let Some(&(mut claim)) = claims.first().filter(|_| !locals.is_out_of_fuel()) {
        let reach = moment.reach(claim.variable);
        let is_part =
            |it: &mut Claim| it.variable == claim.variable || reach.contains(it.retained.source);
        let parts: Vec<_> = claims.extract_if(.., is_part).collect();
        let holds_any = |&variable: &VarId| {
            let reach = moment.reach(variable);
            let is_known = |it: &Claim| it.is_item || !it.retained.size.is_nothing();
            parts.iter().any(|it| {
                it.variable == variable || is_known(it) && reach.contains(it.retained.source)
            })
        };
        let roots: Vec<_> = dead.iter().copied().filter(holds_any).collect();
        claim.is_item = parts.iter().any(|part| part.is_item);
        let releases = roots.iter().map(|&it| (it, site.at)).collect();
        groups.push(Group {
            claim,
            site: *site,
            roots,
            releases,
            is_sure: claim.is_item || doubt::is_sure(locals, claim.retained, site),
        });
    }
    groups
}

/// Adds a group, or joins it to that of the same object at an earlier hazard.
fn add(mut group: Group, groups: &mut Vec<Group>, locals: &Locals) {
    let (variable, retained) = (group.claim.variable, group.claim.retained);
    let is_same = |it: &&mut Group| {
        it.claim.retained.source == retained.source || it.claim.variable == variable
    };
    let Some(known) = groups.iter_mut().find(is_same) else {
        return groups.push(group);
    };
    let rank = |it: &Group| {
        let is_large = it.claim.retained.size.is_large(locals.threshold());
        (
            is_large,
            it.claim.is_item,
            it.is_sure,
            Reverse(it.site.hazard.doubt),
        )
    };
    if rank(&group) > rank(known) {
        std::mem::swap(known, &mut group);
    }
    known.releases.extend(group.releases);
}

fn pin(group: Group, locals: &Locals, naming: &Naming) -> Pin {
    let is_sure = group.is_sure;
    let (claim, site, roots, releases) = (group.claim, group.site, group.roots, group.releases);
    let (graph, retained) = (&locals.memory.graph, claim.retained);
    let mut roots: Vec<_> = (roots.iter().map(|&it| naming.dead_root(it, site.at))).collect();
    let is_source = |root: &DeadRoot| {
        let mut origins = (locals.objects(root.variable)).flat_map(|it| graph.origins(it));
        origins.any(|it| it == retained.source)
    };
    roots.sort_by_key(|it| {
        (
            it.is_hidden(),
            it.variable != claim.variable,
            !is_source(it),
        )
    });
    let case = Case {
        locals,
        naming,
        site: &site,
        roots: &roots,
        is_item: claim.is_item,
    };
    let taken = (RULES.iter()).find_map(|it| Some((it.rule, (it.detect)(&case)?)));
    let (rule, named) = taken.expect("a root is in scope or not");
    roots[..=named].rotate_right(1);
    Pin {
        rule,
        size: Magnitude::of(retained.size, locals.threshold()),
        evidence: evidence(locals, retained),
        roots,
        hazard: site.at,
        kind: site.hazard.kind,
        allocates: Magnitude::of(site.size, locals.threshold()),
        is_sure,
        releases,
    }
}

pub fn evidence(locals: &Locals, retained: Retained) -> Evidence {
    let cx = &locals.memory.graph.cx;
    let caller = cx.arguments.and_then(|it| it.caller(retained.at.is_none()));
    Evidence {
        at: retained.at,
        each: (retained.size.piece.map(|it| it as u64)).filter(|_| retained.is_gathered),
        caller,
    }
}

/// For a dead root that a heap dump shows, of which nothing else is known.
pub fn of_dead_root(root: DeadRoot, at: InsnId) -> Pin {
    let rule = if pinned_past_scope::applies(&root) {
        pinned_past_scope::RULE
    } else {
        pinned_after_last_use::RULE
    };
    Pin {
        rule: rule.rule,
        size: Magnitude::Unknown,
        evidence: Evidence::default(),
        releases: vec![(root.variable, at)],
        roots: vec![root],
        hazard: at,
        kind: HazardKind::Dump,
        allocates: Magnitude::Unknown,
        is_sure: true,
    }
}

pub fn finding(subject: &Subject, pin: &Pin) -> Finding {
    let words = Words::new(subject, pin);
    let own = RULES.iter().find(|it| it.rule == pin.rule);
    words.finding((own.expect("a pin is of one of the rules").describe)(
        &words,
    ))
}

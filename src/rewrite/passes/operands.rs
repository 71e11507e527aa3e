//! Keeps a short-lived variable on the operand stack.
//!
//! The value stays where its store would have taken it from, under whatever is pushed later, and
//! each use fetches it from at most two words down.

use smallvec::SmallVec;

use super::residence;
use crate::classfile::{Insn, InsnId, Shuffle};
use crate::flow::VarId;
use crate::rewrite::plan::{Plan, Resident};
use crate::rewrite::subject::Subject;

/// Bounds the cost of checking one resident against those that it shares the stack with.
const MAX_NEIGHBOURS: usize = 32;

/// The shuffles that bring `resident` to the top before `at`, and that leave a copy where it was
/// if it `stays`. None if it lies too deep.
pub fn fetch<'r>(
    subject: &Subject,
    residents: impl IntoIterator<Item = &'r Resident>,
    resident: &Resident,
    at: InsnId,
    stays: bool,
) -> Option<SmallVec<[Shuffle; 3]>> {
    use Shuffle::{Dup, Dup2, Dup2X1, Dup2X2, DupX1, DupX2, Pop, Pop2, Swap};
    let higher = residents
        .into_iter()
        .filter(|other| other.level() > resident.level());
    let above = subject.depths[at.index()]?
        .checked_sub(resident.base)?
        .checked_add(words_at(higher, at))?;
    let (raise, copy_back): (&[Shuffle], _) = match (resident.words, above) {
        (1, 0) => (&[], Dup),
        (1, 1) => (&[Swap], DupX1),
        (1, 2) => (&[Dup2X1, Pop2], DupX2),
        (2, 0) => (&[], Dup2),
        (2, 1) => (&[DupX2, Pop], Dup2X1),
        (2, 2) => (&[Dup2X2, Pop2], Dup2X2),
        _ => return None,
    };
    Some(
        raise
            .iter()
            .copied()
            .chain(stays.then_some(copy_back))
            .collect(),
    )
}

fn words_at<'r>(residents: impl Iterator<Item = &'r Resident>, at: InsnId) -> u16 {
    residents
        .filter(|resident| resident.extent.contains(at))
        .map(|resident| resident.words)
        .sum()
}

/// How `id` can live on the stack beside the residents of `plan`, within `room` words.
pub fn resident(subject: &Subject, plan: &Plan, id: VarId, room: i32) -> Option<Resident> {
    let resident = residence::find(subject, id)?;
    let neighbours = plan
        .residents
        .iter()
        .filter(|other| other.reach.overlaps(&resident.reach));
    let residents: Vec<_> = neighbours.chain([&resident]).collect();
    let is_admitted = residents.len() <= MAX_NEIGHBOURS
        && Stack {
            subject,
            residents: &residents,
        }
        .admits(&resident, room);
    is_admitted.then_some(resident)
}

/// The residents that share the stack with a newcomer, and the newcomer.
struct Stack<'s> {
    subject: &'s Subject<'s>,
    residents: &'s [&'s Resident],
}

impl Stack<'_> {
    fn all(&self) -> impl Iterator<Item = &Resident> {
        self.residents.iter().copied()
    }

    fn admits(&self, newcomer: &Resident, room: i32) -> bool {
        let fits = |at: InsnId, shuffles: &[Shuffle]| {
            let mut depth = i32::from(self.subject.depths[at.index()].unwrap_or(0))
                + i32::from(words_at(self.all(), at));
            depth <= room
                && shuffles.iter().all(|&shuffle| {
                    let insn = Insn::shuffle(shuffle);
                    depth += i32::from(insn.pushes) - i32::from(insn.pops);
                    depth <= room
                })
        };
        let reachable = |resident, at, stays| fetch(self.subject, self.all(), resident, at, stays);
        // Elsewhere the stack looks as it did when the others were admitted.
        let affected = |at: InsnId| newcomer.reach.contains(at);
        let words = self.all().map(|resident| i32::from(resident.words));
        let has_room_anywhere =
            i32::from(self.subject.flow.code.max_stack) + words.sum::<i32>() <= room;
        (has_room_anywhere || newcomer.extent.insns().all(|at| fits(at, &[])))
            && self.all().all(|resident| {
                let variable = self.subject.variable(resident.variable);
                let lands_on_top = |store: InsnId| {
                    words_at(
                        self.all().filter(|other| other.level() > resident.level()),
                        store,
                    ) == 0
                };
                let can_use = |&at: &InsnId| {
                    !affected(at)
                        || reachable(resident, at, resident.arrives_at(at.next()))
                            .is_some_and(|shuffles| fits(at, &shuffles))
                };
                // Dropping several at once takes no extra room only if each is on top in its turn.
                let can_drop = |&at: &InsnId| {
                    !affected(at)
                        || reachable(resident, at, false).is_some_and(|shuffles| shuffles.len() < 2)
                };
                variable.stores().all(lands_on_top)
                    && variable.uses.iter().all(can_use)
                    && resident.dropped_at.iter().all(can_drop)
            })
    }
}

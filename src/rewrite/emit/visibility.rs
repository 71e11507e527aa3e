//! Where a debugger can still be shown a variable: wherever some new slot holds, on every path,
//! what its old slot held.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Edits, Positions};
use crate::classfile::{Contents, InsnId, Kind, LocalVariable, Op, Slot};
use crate::flow::{Bits, Forward, solve};
use crate::rewrite::placements::Placement;

/// A bit for each placement whose new slot may differ from its old one.
struct MaybeStale<'e>(&'e Edits<'e>);

impl Forward for MaybeStale<'_> {
    type State = Bits;

    fn join(&self, into: &mut Bits, from: &Bits) -> bool {
        into.unite(from)
    }

    fn stretch_end(&self, id: InsnId) -> InsnId {
        self.0.clears.stretch_end(self.0.subject.flow, id)
    }

    fn prepare(&self, stale: &mut Bits, id: InsnId) -> bool {
        let mut cleared = false;
        for slot in self.0.clears.before(id) {
            stale.extend(self.0.placements.in_new(slot.span(Kind::Reference)));
            cleared = true;
        }
        cleared
    }

    fn apply(&self, stale: &mut Bits, id: InsnId) -> bool {
        let Edits {
            subject,
            placements,
            ..
        } = self.0;
        let (kind, old) = match subject.flow.code[id].op {
            Op::Store(kind, old) => (kind, old),
            Op::Increment(old, _) if old.0 >= subject.reserved => (Kind::Int, old),
            _ => return false,
        };
        stale.extend(placements.in_old(old.span(kind)));
        if let Some(placement) = subject
            .flow
            .variables
            .of(id)
            .and_then(|variable| placements.of(variable))
        {
            stale.extend(placements.in_new(placements.all[placement].new.span(kind)));
            stale.remove(placement);
        }
        true
    }

    fn unwinds_everywhere(&self) -> bool {
        true
    }
}

/// A range of the new code over which a placement is true.
type Run = (Range<InsnId>, Placement);

pub(super) struct Visibility<'e> {
    edits: &'e Edits<'e>,
    positions: &'e Positions,
    /// By old slot, and then in order.
    runs: Vec<Run>,
    named: OnceCell<Vec<Run>>,
}

impl<'e> Visibility<'e> {
    pub fn new(edits: &'e Edits, positions: &'e Positions) -> Self {
        let Edits {
            subject,
            placements,
            ..
        } = edits;
        let flow = subject.flow;
        let mut previous = Bits::with_capacity(placements.all.len());
        previous.set_range(0..placements.all.len(), true);
        let mut on_entry = previous.clone();
        for (id, _) in flow
            .variables
            .iter()
            .filter(|(_, variable)| variable.is_parameter())
        {
            placements
                .of(id)
                .into_iter()
                .for_each(|placement| on_entry.remove(placement));
        }
        let mut since = vec![InsnId(0); placements.all.len()];
        let mut runs = Vec::with_capacity(2 * since.len());
        solve(&flow.code, &flow.cfg, MaybeStale(edits), on_entry).walk_stretches(
            |Range { start: at, .. }, stale| {
                if *stale != previous {
                    previous.combine(stale, |before, now| before ^ now);
                    for placement in previous.ones() {
                        if stale.contains(placement) {
                            runs.push((since[placement]..at, placements.all[placement]));
                        }
                        since[placement] = at;
                    }
                    previous.clone_from(stale);
                }
            },
        );
        runs.extend(
            (0..since.len())
                .filter(|&placement| !previous.contains(placement))
                .map(|placement| (since[placement]..flow.code.end(), placements.all[placement])),
        );
        for (range, _) in &mut runs {
            *range = positions.range(range);
        }
        // A new name in a parameter's slot would be taken for the parameter's.
        runs.retain(|(range, placement)| {
            !range.is_empty()
                && (placement.new.0 >= flow.parameter_slots || placement.new == placement.old)
        });
        part_kinds(&mut runs);
        runs.sort_by_key(|(range, placement)| (placement.old, range.start));
        Self {
            edits,
            positions,
            runs,
            named: OnceCell::new(),
        }
    }

    /// Where in the new code the contents of `slot` over `range` can be found.
    pub fn pieces(&self, slot: Slot, range: &Range<InsnId>) -> impl Iterator<Item = Run> {
        let Range { start, end } = self.positions.range(range);
        let first = self
            .runs
            .partition_point(|(run, placement)| (placement.old, run.end) <= (slot, start));
        self.runs[first..]
            .iter()
            .take_while(move |(run, placement)| placement.old == slot && run.start < end)
            .map(move |(run, placement)| (run.start.max(start)..run.end.min(end), *placement))
            .filter(|(piece, _)| !piece.is_empty())
    }

    /// The parts of the runs that some table names. An entry must get the same range in both tables.
    fn named_runs(&self) -> Vec<Run> {
        let entries = self
            .edits
            .subject
            .tables
            .iter()
            .flat_map(|table| match &table.contents {
                Contents::Variables(entries) => &entries[..],
                Contents::Frames(_) | Contents::Lines(_) | Contents::TypeAnnotations(_) => &[],
            });
        entries
            .flat_map(|entry| self.pieces(entry.slot, &entry.range))
            .collect()
    }

    /// Where an empty entry does not touch an entry of another kind in its slot: see [`part_kinds`].
    fn harmless_place(&self, slot: Slot, kind: Kind, preferred: InsnId) -> InsnId {
        let named = self.named.get_or_init(|| self.named_runs());
        let others = || {
            named
                .iter()
                .filter(|(_, placement)| placement.new == slot && placement.kind != kind)
                .map(|(run, _)| run)
        };
        let after_others = others()
            .map(|run| run.end.index() + 1)
            .filter(|&at| at < self.positions.origins.len())
            .map(InsnId::new);
        let mut places = [preferred, InsnId(0)].into_iter().chain(after_others);
        places
            .find(|at| others().all(|run| !(run.start..=run.end).contains(at)))
            .unwrap_or(preferred)
    }

    /// Libraries read parameter names from these tables, by their order or as the first or last
    /// entry of a slot. So an entry for a parameter's slot keeps its place, even with no range left.
    pub fn variables(&self, original: &[LocalVariable]) -> Vec<LocalVariable> {
        let subject = self.edits.subject;
        let parameters = Slot(subject.flow.parameter_slots);
        let (mut entries, mut later_pieces) = (Vec::with_capacity(original.len()), Vec::new());
        for (index, entry) in original.iter().enumerate() {
            // A generic signature that is no descriptor names a type variable.
            let kind = Kind::of(subject.pool.utf8(entry.descriptor).unwrap_or_default())
                .unwrap_or(Kind::Reference);
            let mut pieces = self
                .pieces(entry.slot, &entry.range)
                .filter(|(_, placement)| placement.kind == kind)
                .map(|(range, placement)| LocalVariable {
                    range,
                    slot: placement.new,
                    ..*entry
                })
                .peekable();
            if entry.slot < parameters {
                let start = self.positions.start(entry.range.start);
                let first =
                    pieces.next_if(|piece| piece.range.start == start && piece.slot == entry.slot);
                let fits = entry.slot.span(kind).end <= self.edits.layout.max_locals.into();
                let empty = || {
                    let at = if entry.range.start == InsnId(0) {
                        start
                    } else {
                        self.harmless_place(entry.slot, kind, start)
                    };
                    fits.then_some(LocalVariable {
                        range: at..at,
                        ..*entry
                    })
                };
                entries.extend(first.or_else(empty));
            } else {
                entries.extend(pieces.next());
            }
            let is_followed = || {
                original[index + 1..]
                    .iter()
                    .any(|other| other.slot == entry.slot)
            };
            if pieces.peek().is_some() && entry.slot < parameters && is_followed() {
                entries.extend(pieces);
            } else {
                later_pieces.extend(pieces);
            }
        }
        entries.append(&mut later_pieces);
        // Overlapping entries can end up equal, which the JVM refuses.
        let mut seen = FxHashSet::with_capacity_and_hasher(entries.len(), Default::default());
        entries.retain(|entry| seen.insert((entry.range.clone(), entry.name, entry.slot)));
        entries
    }
}

/// HotSpot counts a range's end as inside it when a debugger asks for a slot, and refuses the whole
/// frame if the type is wrong. So a run must end before one of another kind starts in its slot.
fn part_kinds(runs: &mut [Run]) {
    runs.sort_unstable_by_key(|(range, placement)| (placement.new, range.start));
    for index in 1..runs.len() {
        if let [(range, placement), (next, successor), ..] = &mut runs[index - 1..]
            && placement.new == successor.new
            && placement.kind != successor.kind
            && range.end == next.start
        {
            range.end.0 -= 1;
        }
    }
}

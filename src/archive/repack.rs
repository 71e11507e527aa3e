//! Passes the classes of one archive through an edit, and splices in those that change.
//!
//! Members are edited in parallel, a batch at a time, while the batch before is being written. So
//! one large archive keeps all threads busy, and memory does not grow with its size.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::rewrite::{ClassEdit, Pass};
use super::tree::Archive;
use super::zip::{Edit, Packed, Splicer};
use super::{ClassId, Rewritten};

/// The inflated size of one batch, for each thread.
const BATCH_BYTES: u64 = 8 << 20;
/// Nothing is left to do while the last batch is written, so batches shrink to this at the end.
const LAST_BATCH_BYTES: u64 = 256 << 10;

/// The inflated size of one task. They shrink towards a batch's end, so that threads end together.
const RUN_BYTES: RangeInclusive<u64> = 16 << 10..=512 << 10;

/// The members of one task, each with the index of its entry.
type Run<'a> = Vec<(usize, Member<'a>)>;

/// Each with the index of its entry, ascending.
type Edits = Vec<(usize, Edit)>;

enum Member<'a> {
    Class(ClassId),
    Archive(&'a Archive, ClassId),
    /// An edit that is already made.
    Given(Edit),
}

impl<T: Send, F: ClassEdit<T>> Pass<'_, T, F> {
    /// Writes the new archive to `out`, or nothing if it would be the same.
    pub(super) fn repack(
        &self,
        archive: &Archive,
        first_class: ClassId,
        given: Edits,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Rewritten<T>> {
        let mut report = Rewritten::default();
        if let Err(cause) = archive.zip.check_editable() {
            report
                .problems
                .push(archive.location.clone().problem(cause));
            return Ok(report);
        }
        let mut splicer = Splicer::new(&archive.zip, out);
        let mut write = |edits: Edits| {
            edits
                .into_iter()
                .try_for_each(|(index, edit)| splicer.apply(index, edit))
        };
        let mut pending = Vec::new();
        for batch in batches(archive, members(archive, first_class, given)) {
            let (edited, written) = rayon::join(
                || self.edit_batch(archive, batch, &mut report),
                || write(pending),
            );
            written?;
            pending = edited?;
        }
        write(pending)?;
        splicer.finish()?;
        Ok(report)
    }

    fn edit_batch(
        &self,
        archive: &Archive,
        batch: Vec<Run>,
        report: &mut Rewritten<T>,
    ) -> io::Result<Edits> {
        // Threads take the runs in order, and so the short ones last.
        let runs = batch.into_iter().enumerate().par_bridge();
        let mut outcomes: Vec<_> = runs
            .map(|(nth, run)| (nth, self.edit_run(archive, run)))
            .collect();
        outcomes.sort_unstable_by_key(|&(nth, _)| nth);
        let mut edits = Vec::new();
        for (_, outcome) in outcomes {
            let (more, part) = outcome?;
            edits.extend(more);
            report.absorb(part);
        }
        Ok(edits)
    }

    fn edit_run(&self, archive: &Archive, run: Run) -> io::Result<(Edits, Rewritten<T>)> {
        let classes = run.iter().filter_map(|(_, member)| match member {
            Member::Class(id) => Some(*id),
            Member::Archive(..) | Member::Given(_) => None,
        });
        let (changed, mut report) = self.edit_classes(classes);
        let mut changed = changed.into_iter().peekable();
        let mut edits = Vec::new();
        for (index, member) in run {
            let replace =
                |content| Edit::Replace(Packed::new(&archive.zip.entries()[index], content));
            let edit = match member {
                Member::Class(id) => changed
                    .next_if(|(next, _)| *next == id)
                    .map(|(_, content)| replace(content)),
                Member::Archive(nested, first_class) => {
                    let mut content = Vec::new();
                    report.absorb(match self.seal(nested) {
                        Some(seal) => Rewritten::sealed(nested.location.clone(), seal),
                        None => self.repack(nested, first_class, Vec::new(), &mut content)?,
                    });
                    (!content.is_empty()).then(|| replace(content))
                }
                Member::Given(edit) => {
                    report.changed = true;
                    self.writes.then_some(edit)
                }
            };
            edits.extend(edit.map(|edit| (index, edit)));
        }
        Ok((edits, report))
    }
}

/// The entries that may change, by ascending index.
fn members(archive: &Archive, first_class: ClassId, given: Edits) -> Vec<(usize, Member<'_>)> {
    let classes = archive.classes.iter().enumerate();
    let mut members: Vec<_> = classes
        .map(|(nth, &index)| (index, Member::Class(first_class.after(nth))))
        .collect();
    let mut next = first_class.after(archive.classes.len());
    for (index, nested) in &archive.nested {
        members.push((*index, Member::Archive(nested, next)));
        next = next.after(nested.class_count);
    }
    members.extend(
        given
            .into_iter()
            .map(|(index, edit)| (index, Member::Given(edit))),
    );
    members.sort_by_key(|&(index, _)| index);
    members
}

fn batches<'a>(
    archive: &Archive,
    members: Vec<(usize, Member<'a>)>,
) -> impl Iterator<Item = Vec<Run<'a>>> {
    let threads = rayon::current_num_threads() as u64;
    let most = BATCH_BYTES * threads.min(8);
    let size = move |&(index, _): &(usize, Member)| archive.zip.entries()[index].size.min(most);
    let run_bytes =
        move |left: u64| (left / (4 * threads)).clamp(*RUN_BYTES.start(), *RUN_BYTES.end());
    let batches = cut(members, size, |left| {
        (left - left / 8).clamp(LAST_BATCH_BYTES, most)
    });
    batches
        .into_iter()
        .map(move |batch| cut(batch, size, run_bytes))
}

/// Ends each group once it has reached the `limit` for what is left of the total size.
fn cut<I>(items: Vec<I>, size: impl Fn(&I) -> u64, limit: impl Fn(u64) -> u64) -> Vec<Vec<I>> {
    let mut left: u64 = items.iter().map(&size).sum();
    let (mut groups, mut room) = (Vec::<Vec<I>>::new(), 0);
    for item in items {
        if room == 0 {
            room = limit(left);
            groups.push(Vec::new());
        }
        room = room.saturating_sub(size(&item));
        left -= size(&item);
        groups.last_mut().expect("one has been begun").push(item);
    }
    groups
}

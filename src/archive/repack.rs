//! Passes the classes of one archive through an edit, and splices in those that change.
//!
//! Members are edited in parallel, a batch at a time, while the batch before is being written. So
//! one large archive keeps all threads busy, and memory does not grow with its size.

use std::io::{self, Write};

use rayon::prelude::*;

use super::rewrite::{ClassEdit, Pass};
use super::tree::Archive;
use super::zip::{Edit, Packed, Splicer};
use super::{ClassId, Rewritten};

/// The inflated size of one batch, for each thread.
const BATCH_BYTES: u64 = 8 << 20;
/// Nothing is left to do while the last batch is written, so batches shrink to this at the end.
const LAST_BATCH_BYTES: u64 = 256 << 10;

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
        given: Vec<(usize, Edit)>,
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
        let mut write = |edits: Vec<(usize, Edit)>| {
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
        batch: Vec<(usize, Member)>,
        report: &mut Rewritten<T>,
    ) -> io::Result<Vec<(usize, Edit)>> {
        // One member may cost as much as all the others together, so each is a task.
        let outcomes: Vec<_> = batch
            .into_par_iter()
            .with_max_len(1)
            .map(|(index, member)| (index, self.edit_member(archive, index, member)))
            .collect();
        let mut edits = Vec::new();
        for (index, outcome) in outcomes {
            let (edit, part) = outcome?;
            edits.extend(edit.map(|edit| (index, edit)));
            report.absorb(part);
        }
        Ok(edits)
    }

    fn edit_member(
        &self,
        archive: &Archive,
        index: usize,
        member: Member,
    ) -> io::Result<(Option<Edit>, Rewritten<T>)> {
        let (content, report) = match member {
            Member::Given(edit) => {
                return Ok((
                    self.writes.then_some(edit),
                    Rewritten {
                        changed: true,
                        ..Rewritten::default()
                    },
                ));
            }
            Member::Class(id) => self.edit_class(id),
            Member::Archive(nested, first_class) => match self.seal(nested) {
                Some(seal) => (None, Rewritten::sealed(nested.location.clone(), seal)),
                None => {
                    let mut content = Vec::new();
                    let report = self.repack(nested, first_class, Vec::new(), &mut content)?;
                    (Some(content).filter(|content| !content.is_empty()), report)
                }
            },
        };
        let entry = &archive.zip.entries()[index];
        Ok((
            content.map(|content| Edit::Replace(Packed::new(entry, content))),
            report,
        ))
    }
}

/// The entries that may change, by ascending index.
fn members(
    archive: &Archive,
    first_class: ClassId,
    given: Vec<(usize, Edit)>,
) -> Vec<(usize, Member<'_>)> {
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
) -> impl Iterator<Item = Vec<(usize, Member<'a>)>> {
    let most = BATCH_BYTES * rayon::current_num_threads().min(8) as u64;
    let size_of = move |index: usize| archive.zip.entries()[index].size.min(most);
    let mut left: u64 = members.iter().map(|&(index, _)| size_of(index)).sum();
    let mut members = members.into_iter();
    std::iter::from_fn(move || {
        let limit = (left - left / 8).clamp(LAST_BATCH_BYTES, most);
        let (mut batch, mut size) = (Vec::new(), 0);
        while size < limit
            && let Some((index, member)) = members.next()
        {
            size += size_of(index);
            batch.push((index, member));
        }
        left -= size;
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

//! An audit for people: the heap, the ranking, each finding in full, the frames, the recursion.

use std::io::{self, Write};

use super::{cycle, holder, parts, place, share_of_xmx, size_or_kind, variable, verdict};
use crate::audit::{Audit, Entry, Heap};
use crate::report::{human, inspect, table};
use crate::sources::Sources;
use crate::text::{count, printable, size};

pub fn write(
    out: &mut dyn Write,
    audit: &Audit,
    sources: &mut Sources,
    color: bool,
) -> io::Result<()> {
    if let Some(dump) = &audit.heap {
        heap(out, audit, dump)?;
    }
    if !audit.findings.is_empty() {
        ranking(out, audit)?;
    }
    for entry in &audit.findings {
        human::write(out, std::slice::from_ref(&entry.located), sources, color)?;
    }
    writeln!(out, "Frames: {}", inspect::totals(&audit.frames))?;
    if !audit.recursion.is_empty() {
        writeln!(
            out,
            "\nRecursion in the interpreter, on a stack of {}",
            size(audit.xss)
        )?;
        let rows = audit.recursion.iter().map(|method| {
            let [depth, after, bytes] =
                [method.depth, method.depth_after, method.frame_bytes].map(|n| n.to_string());
            [depth, after, bytes, cycle(method)]
        });
        table::write(
            out,
            [">depth", ">with fewest slots", ">bytes a level", "method"],
            rows,
        )?;
    }
    Ok(())
}

fn share_heading(audit: &Audit) -> &'static str {
    if audit.xmx.is_some() { ">of -Xmx" } else { "" }
}

fn heap(out: &mut dyn Write, audit: &Audit, heap: &Heap) -> io::Result<()> {
    let (objects, reachable) = (count(heap.objects, "object"), size(heap.reachable_bytes));
    writeln!(
        out,
        "Heap dump {}: {objects}, {reachable} reachable",
        printable(&heap.file)
    )?;
    writeln!(out, "{}\n", verdict(heap, audit.threshold))?;
    let row = |bytes, text| [size(bytes), share_of_xmx(audit, Some(bytes)), text];
    let rows = parts(heap).map(|(_, label, bytes)| row(bytes, label.to_owned()));
    table::write(out, [">size", share_heading(audit), "held by"], rows)?;
    if !heap.holders.is_empty() {
        writeln!(out, "\nThe largest holders that are not known to be dead")?;
        let rows = heap.holders.iter().map(|it| row(it.bytes, holder(it)));
        table::write(out, [">size", share_heading(audit), "holder"], rows)?;
    }
    writeln!(out)
}

fn ranking(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "Findings")?;
    let rows = audit.findings.iter().map(|Entry { located, .. }| {
        let finding = &located.finding;
        let holder = match variable(finding) {
            none if none.is_empty() => place(finding),
            variable => format!("{variable} in {}", place(finding)),
        };
        [
            size_or_kind(finding),
            share_of_xmx(audit, finding.bytes),
            finding.severity.name().into(),
            finding.rule.name().into(),
            holder,
        ]
    });
    table::write(
        out,
        [">size", share_heading(audit), "severity", "rule", "where"],
        rows,
    )?;
    writeln!(out)
}

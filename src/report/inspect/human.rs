//! The ranking and the method view, as text.

use std::io::{self, Write};

use super::{LEGEND, full_name, glyph};
use crate::flow::SlotState;
use crate::inspect::{Body, MethodFrame, MethodView, Ranking};
use crate::report::table;
use crate::text::printable;

/// Up to this many slots, their columns stand apart.
const SPACED_SLOTS: usize = 32;

pub fn ranking(out: &mut dyn Write, ranking: &Ranking) -> io::Result<()> {
    let row = |frame: &MethodFrame| {
        let without_frame = |kind| {
            let [a, b, c, d, e] = ["-"; 5].map(String::from);
            [a, b, c, d, e, format!("{} ({kind})", full_name(frame))]
        };
        match frame.body {
            Body::Code {
                max_locals,
                min_locals,
                wasted_slots,
                max_stack,
                frame_bytes,
            } => {
                let slots = [wasted_slots, max_locals, min_locals, max_stack];
                let [a, b, c, d] = slots.map(|number| number.to_string());
                [a, b, c, d, frame_bytes.to_string(), full_name(frame)]
            }
            Body::Native => without_frame("native"),
            Body::Abstract => without_frame("abstract"),
        }
    };
    writeln!(out, "{}\n", super::totals(&ranking.totals))?;
    let headings = [
        ">wasted",
        ">max_locals",
        ">minimum",
        ">max_stack",
        ">bytes",
        "method",
    ];
    table::write(out, headings, ranking.methods.iter().map(row))
}

pub fn methods(out: &mut dyn Write, views: &[MethodView], color: bool) -> io::Result<()> {
    for (index, view) in views.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", printable(&full_name(&view.frame)))?;
        writeln!(out, "  in {}", printable(&view.input))?;
        match view.frame.body {
            Body::Native => writeln!(out, "  native: it has no bytecode and no slots")?,
            Body::Abstract => writeln!(out, "  abstract: it has no bytecode and no slots")?,
            Body::Code {
                max_locals,
                min_locals,
                max_stack,
                frame_bytes,
                ..
            } => {
                let slots = format!("max_locals {max_locals} (minimum {min_locals})");
                writeln!(
                    out,
                    "  {slots}, max_stack {max_stack}, frame {frame_bytes} bytes"
                )?;
                tables(out, view)?;
                code(out, view, max_locals.into(), color)?;
            }
        }
    }
    Ok(())
}

fn tables(out: &mut dyn Write, view: &MethodView) -> io::Result<()> {
    if !view.variables.is_empty() {
        writeln!(out, "\nVariables")?;
        let rows = view.variables.iter().map(|variable| {
            [
                variable.slot.to_string(),
                variable.width.to_string(),
                format!("{}..{}", variable.span.start, variable.span.end),
                variable.name.as_deref().unwrap_or("(unnamed)").to_owned(),
                variable.type_name.clone(),
            ]
        });
        table::write(out, [">slot", ">width", "range", "name", "type"], rows)?;
    }
    if !view.exception_table.is_empty() {
        writeln!(out, "\nException table")?;
        let rows = view.exception_table.iter().map(|entry| {
            [
                format!("{}..{}", entry.span.start, entry.span.end),
                entry.handler.to_string(),
                entry.catches.as_deref().unwrap_or("any").to_owned(),
            ]
        });
        table::write(out, ["range", ">handler", "catches"], rows)?;
    }
    Ok(())
}

fn code(out: &mut dyn Write, view: &MethodView, slots: usize, color: bool) -> io::Result<()> {
    writeln!(
        out,
        "\nCode, with the frame before each instruction: {LEGEND}"
    )?;
    let gap = if slots <= SPACED_SLOTS { " " } else { "" };
    // A slot's number is written downwards, so that each column is one character wide.
    for place in (0..=slots.saturating_sub(1).max(1).ilog10()).rev() {
        let unit = 10usize.pow(place);
        let digit = |slot: usize| match slot / unit {
            0 if place > 0 => format!(" {gap}"),
            leading => format!("{}{gap}", leading % 10),
        };
        let digits: String = (0..slots).map(digit).collect();
        match place {
            0 => writeln!(out, "  {digits}  line    pc  stack  instruction")?,
            _ => writeln!(out, "  {}", digits.trim_end())?,
        }
    }

    let (mut previous, mut cells) = (None, String::new());
    for insn in &view.instructions {
        cells.clear();
        for &state in &insn.slots {
            let (on, off) = match state {
                SlotState::Live if color => ("\x1b[32m", "\x1b[0m"),
                SlotState::DeadRoot if color => ("\x1b[31m", "\x1b[0m"),
                _ => ("", ""),
            };
            cells.extend([on, glyph(state).encode_utf8(&mut [0; 4]), off, gap]);
        }
        let line = insn.line.filter(|_| insn.line != previous);
        let line = line.map(|line| line.to_string()).unwrap_or_default();
        let stack = insn.stack.map_or("-".into(), |words| words.to_string());
        let text = printable(&insn.text);
        writeln!(
            out,
            "  {cells} {line:>5} {:>5}  {stack:>5}  {text}",
            insn.pc
        )?;
        previous = insn.line;
    }
    Ok(())
}

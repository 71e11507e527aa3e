//! Control-flow graphs in Graphviz's language: one graph, with a cluster for each method.

use std::io::{self, Write};

use super::{LEGEND, full_name, glyph};
use crate::inspect::{EdgeKind, MethodView};
use crate::text::printable;

pub fn write(out: &mut dyn Write, views: &[MethodView]) -> io::Result<()> {
    writeln!(out, "digraph cfg {{")?;
    writeln!(
        out,
        "  graph [fontname=monospace, label={}];",
        quoted(LEGEND, "")
    )?;
    writeln!(out, "  node [fontname=monospace, shape=box];")?;
    for (method, view) in views.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{method} {{")?;
        writeln!(out, "    label={};", quoted(&full_name(&view.frame), ""))?;
        let mut instructions = view.instructions.iter().peekable();
        for block in &view.blocks {
            let name = format!("m{method}_{}", block.span.start);
            // Joining short strings avoids Graphviz's limit on the length of one.
            let mut lines = Vec::new();
            while let Some(insn) = instructions.next_if(|insn| insn.pc < block.span.end) {
                let slots: String = insn.slots.iter().copied().map(glyph).collect();
                lines.push(quoted(
                    &format!("{slots} {:>4}: {}", insn.pc, insn.text),
                    r"\l",
                ));
            }
            writeln!(out, "    {name} [label={}];", lines.join("\n      + "))?;
            for edge in &block.successors {
                let style = match edge.kind {
                    EdgeKind::Next => "",
                    EdgeKind::Jump => " [color=blue]",
                    EdgeKind::Exception => " [color=red, style=dashed]",
                };
                writeln!(out, "    {name} -> m{method}_{}{style};", edge.to)?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// One line of a label, cut to a width that can still be drawn.
fn quoted(text: &str, ending: &str) -> String {
    const MAX_CHARS: usize = 1000;
    let text: String = printable(text).chars().take(MAX_CHARS).collect();
    let text = text
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;");
    format!("\"{text}{ending}\"")
}

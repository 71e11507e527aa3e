//! Findings for people, drawn by miette on the source lines, or on a short disassembly.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, SourceCode,
    ThemeStyles,
};

use super::{advice, facts};
use crate::finding::{Finding, Mark, Severity};
use crate::lint::Located;
use crate::sources::{Source, Sources};
use crate::text::printable;

/// Generated code can have lines of any length, and miette draws under all of a line.
const MAX_LINE_CHARS: usize = 200;

pub fn write(
    out: &mut dyn Write,
    findings: &[Located],
    sources: &mut Sources,
    color: bool,
) -> io::Result<()> {
    let mut theme = GraphicalTheme::unicode_nocolor();
    if color {
        theme.styles = ThemeStyles::ansi();
    }
    // Unwrapped, a message can be searched for, and no name from the input starts a line.
    let on_source = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let on_bytecode = on_source.clone().without_primary_span_start();
    for located in findings {
        let source = sources.find(&located.file, &located.source_name);
        let excerpt = source.and_then(|source| Excerpt::of_source(&source, &located.finding));
        let (handler, excerpt) = match excerpt {
            Some(excerpt) => (&on_source, excerpt),
            None => (&on_bytecode, Excerpt::of_bytecode(located)),
        };
        let finding = &located.finding;
        let mut text = String::new();
        let drawn = handler.render_report(&mut text, &Drawing { finding, excerpt });
        drawn.map_err(io::Error::other)?;
        writeln!(out, "{text}")?;
    }
    Ok(())
}

/// Printable text, with a finding's marks on its lines.
#[derive(Debug)]
struct Excerpt {
    text: NamedSource<String>,
    labels: Vec<LabeledSpan>,
}

impl Excerpt {
    /// None if a mark has no line, or a line without code: then the source is not the class's.
    fn of_source(source: &Source, finding: &Finding) -> Option<Self> {
        let last_line = finding.marks.iter().map(|mark| mark.line).max()??;
        let (text, spans) = lay_out(source.text.lines().take(last_line as usize + 1));
        let label = |mark: &Mark| {
            let span = spans.get((mark.line? as usize).checked_sub(1)?)?;
            (!span.is_empty()).then(|| label(mark, span, finding))
        };
        Some(Self {
            labels: finding.marks.iter().map(label).collect::<Option<_>>()?,
            text: NamedSource::new(printable(&source.name), text),
        })
    }

    fn of_bytecode(located: &Located) -> Self {
        let finding = &located.finding;
        let (text, spans) = lay_out(located.listing.iter().map(|row| row.text.as_str()));
        let label = |mark: &Mark| {
            let row = located
                .listing
                .iter()
                .position(|row| row.pc == Some(mark.pc))?;
            let line = mark.line.map(|line| format!(" (line {line})"));
            let mut label = label(mark, &spans[row], finding);
            label.set_label(
                label
                    .label()
                    .map(|text| text.to_owned() + &line.unwrap_or_default()),
            );
            Some(label)
        };
        let name = format!("bytecode in {}", located.input);
        Self {
            labels: finding.marks.iter().filter_map(label).collect(),
            text: NamedSource::new(printable(&name), text),
        }
    }
}

/// Joins lines into printable text, and gives the span of each without its indentation.
fn lay_out<'a>(lines: impl Iterator<Item = &'a str>) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let mut spans = Vec::new();
    for line in lines {
        let line = line.trim_end().replace('\t', "    ");
        let cut = line.char_indices().nth(MAX_LINE_CHARS);
        let line = printable(cut.map_or(&line, |(end, _)| &line[..end]));
        text.push_str(&line);
        spans.push(text.len() - line.trim_start().len()..text.len());
        text.push_str(if cut.is_some() { "…\n" } else { "\n" });
    }
    (text, spans)
}

fn label(mark: &Mark, span: &Range<usize>, finding: &Finding) -> LabeledSpan {
    let text = Some(printable(&mark.label).into_owned());
    if mark.line == finding.line {
        LabeledSpan::new_primary_with_span(text, span.clone())
    } else {
        LabeledSpan::new_with_span(text, span.clone())
    }
}

#[derive(Debug)]
struct Drawing<'a> {
    finding: &'a Finding,
    excerpt: Excerpt,
}

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.finding.message))
    }
}

impl std::error::Error for Drawing<'_> {}

impl Diagnostic for Drawing<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let Finding {
            severity,
            rule,
            class,
            method,
            ..
        } = self.finding;
        let title = format!("{}[{rule}] in {class}.{method}", severity.name());
        Some(Box::new(printable(&title).into_owned()))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        let mut lines = vec![advice(self.finding)];
        lines.extend(facts(self.finding));
        let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
        Some(Box::new(lines.join("\n")))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpt.text)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.labels.iter().cloned()))
    }
}

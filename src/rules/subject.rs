//! The method that the rules are looking at, and the words in which they speak of its code.

use super::remedy::Remedies;
use crate::archive::ClassId;
use crate::classfile::{ClassFile, InsnId, Lines, Member, Op, descriptor, dotted, text};
use crate::config::Config;
use crate::finding::{Finding, Fix, Mark, Role, Rule, Severity};
use crate::flow::{Flow, Naming};
use crate::intake::Intake;
use crate::memory::HazardKind;
use crate::rewrite::{Preview, Surroundings};
use crate::smap::SourceMap;

/// What the methods of one class share.
pub struct ClassContext<'a> {
    pub intake: &'a Intake,
    pub config: &'a Config,
    pub id: ClassId,
    pub class: &'a ClassFile<'a>,
    source_map: SourceMap,
    surroundings: Surroundings<'a>,
}

impl<'a> ClassContext<'a> {
    pub fn new(
        intake: &'a Intake,
        config: &'a Config,
        id: ClassId,
        class: &'a ClassFile<'a>,
    ) -> Self {
        Self {
            intake,
            config,
            id,
            class,
            source_map: SourceMap::of(class),
            surroundings: Surroundings::of(&intake.inputs, &intake.program, intake, config),
        }
    }
}

pub struct Subject<'a> {
    pub context: &'a ClassContext<'a>,
    pub index: usize,
    pub method: &'a Member<'a>,
    pub flow: &'a Flow<'a>,
    pub naming: Naming<'a>,
    pub remedies: Remedies<'a>,
    lines: Lines,
}

impl<'a> Subject<'a> {
    pub fn new(context: &'a ClassContext<'a>, index: usize, flow: &'a Flow<'a>) -> Self {
        let (class, method) = (context.class, &context.class.methods[index]);
        Self {
            context,
            index,
            method,
            flow,
            naming: Naming::new(class, flow),
            remedies: Remedies::new(Preview {
                surroundings: &context.surroundings,
                class,
                method,
                flow,
            }),
            lines: flow.code.lines(&class.pool),
        }
    }

    /// A finding about the whole method, shown at the first of `marks`, that no rewrite fixes.
    pub fn finding(
        &self,
        rule: Rule,
        severity: Severity,
        message: String,
        marks: Vec<Mark>,
        advice: String,
    ) -> Finding {
        let (class, method) = (dotted(self.context.class.name), text(self.method.name));
        Finding {
            rule,
            severity,
            class: class.clone(),
            method: method.to_string(),
            descriptor: text(self.method.descriptor).into_owned(),
            line: marks.iter().find_map(|mark| mark.line),
            slot: None,
            variable: None,
            bytes: None,
            message,
            origin: None,
            evidence: None,
            marks,
            fix: Fix {
                advice,
                by_rewrite: false,
                flags: Vec::new(),
                obstacle: None,
                suppress: format!(
                    "To accept it, annotate the method with `@SuppressSlotwise(\"{rule}\")`, or add `[[suppress]]` with `pattern = \"{class}#{method}\"` to slotwise.toml."
                ),
            },
        }
    }

    pub fn line(&self, at: InsnId) -> Option<u32> {
        self.context.source_map.real_line(self.lines.of(at)?.into())
    }

    pub fn mark(&self, role: Role, at: InsnId, label: impl Into<String>) -> Mark {
        Mark {
            role,
            pc: self.flow.code[at].pc.into(),
            line: self.line(at),
            label: label.into(),
        }
    }

    /// `line 12`, or `offset 34` without line numbers.
    pub fn place(&self, at: InsnId) -> String {
        let offset = || format!("offset {}", self.flow.code[at].pc);
        self.line(at).map_or_else(offset, |it| format!("line {it}"))
    }

    /// What an instruction makes or calls, as the source would have it: `new byte[]`, `Files.readAllBytes`.
    pub fn expression(&self, at: InsnId) -> Option<String> {
        let pool = &self.context.class.pool;
        let simple = |name: String| name.rsplit('.').next().unwrap_or_default().to_owned();
        let class = |name: &[u8]| {
            simple(if name.starts_with(b"[") {
                descriptor::java_name(name)
            } else {
                dotted(name)
            })
        };
        Some(match self.flow.code[at].op {
            Op::NewArray(element) => format!("new {}[]", descriptor::java_name(&[element])),
            Op::NewReferenceArray(index) => {
                format!("new {}[]", class(pool.class_name(index).ok()?))
            }
            Op::New(index) | Op::NewMultiArray(index, _) => {
                format!("new {}", class(pool.class_name(index).ok()?))
            }
            Op::Invoke(_, index) | Op::GetField(index) | Op::GetStatic(index) => {
                match pool.member(index).ok()? {
                    member if member.name == b"<init>" => format!("new {}", class(member.class)),
                    member => format!("{}.{}", class(member.class), text(member.name)),
                }
            }
            _ => return None,
        })
    }

    /// What happens at a hazard, to follow "while": "`Thread.sleep` waits".
    pub fn hazard(&self, at: InsnId, kind: HazardKind) -> String {
        let actor = (self.expression(at)).map_or("the method".into(), |it| format!("`{it}`"));
        let is_call = matches!(self.flow.code[at].op, Op::Invoke(..));
        match kind {
            HazardKind::Wait | HazardKind::Nap => format!("{actor} waits"),
            HazardKind::Collection => format!("{actor} collects garbage"),
            HazardKind::Allocation => format!("{actor} allocates"),
            HazardKind::BlockingInput => format!("{actor} blocks on I/O"),
            HazardKind::Requests => format!("{actor} makes one request after another"),
            HazardKind::Dump => format!("{actor} runs"),
            HazardKind::NestedLoops => format!("nested loops run at {actor}"),
            HazardKind::LongLoop if is_call => format!("a long loop runs at {actor}"),
            HazardKind::LongLoop => "a long loop runs".to_owned(),
        }
    }
}

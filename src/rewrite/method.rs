//! Rewrites one method, round after round until nothing more is gained, and proves the result.
//!
//! Stopping only at a fixed point is what makes a second rewrite change nothing.

use super::account::FrameSize;
use super::check;
use super::passes::{self, keep_alive};
use super::plan::Plan;
use super::round::{Progress, Round};
use super::skip::Skip;
use super::subject::Subject;
use crate::classfile::{ClassEditor, Code, Kind, Member, Slot, Table};
use crate::flow::{Flow, Variable};
use crate::retention::{Hold, Lifetimes};

/// Each round takes away a slot or a finding; real methods need three at the most.
const MAX_ROUNDS: usize = 16;

pub struct MethodRewriter<'r, 'e, 'c> {
    pub method: &'r Member<'c>,
    pub editor: &'r mut ClassEditor<'e, 'c>,
    pub reuse_parameters: bool,
    /// False if the method is known to have no finding.
    pub may_release: bool,
    pub lifetimes: &'r mut dyn FnMut(&Flow) -> Lifetimes,
}

pub struct Improvement {
    /// The contents of the new `Code` attribute.
    pub attribute: Vec<u8>,
    pub before: FrameSize,
    pub after: FrameSize,
    /// How many variables no longer pin a finding's value.
    pub released: usize,
}

#[derive(Default)]
struct Attempt {
    /// The contents of a better `Code` attribute.
    better: Option<Vec<u8>>,
    /// How many variables pinned a finding's value before.
    findings: usize,
}

impl MethodRewriter<'_, '_, '_> {
    pub fn run(&mut self, code: Code) -> Result<Option<Improvement>, Skip> {
        let pool = &self.editor.class.pool;
        let original = Flow::of(code, self.method)?;
        let Attempt { better, findings } = self.round(&original, None)?;
        let Some(mut attribute) = better else {
            return match findings {
                0 => Ok(None),
                _ => Err(Skip::SharesSlotWithKept),
            };
        };
        let (mut rounds, mut unreleased) = (1, 0);
        loop {
            let mut code = Code::decode(&attribute, pool)?;
            if rounds < MAX_ROUNDS
                && (code.max_locals > original.parameter_slots || self.may_release)
            {
                let flow = Flow::of(code, self.method)?;
                let next = self.round(&flow, None).unwrap_or_default();
                if let Some(better) = next.better {
                    attribute = better;
                    rounds += 1;
                    continue;
                }
                unreleased = next.findings;
                code = flow.code;
            }
            check::equivalent(pool, self.method, &original.code, &code)?;
            let (before, after) = (FrameSize::of(&original.code), FrameSize::of(&code));
            return Ok(Some(Improvement {
                attribute,
                before,
                after,
                released: findings.saturating_sub(unreleased),
            }));
        }
    }

    fn round(&mut self, flow: &Flow, before_split: Option<FrameSize>) -> Result<Attempt, Skip> {
        let reserved = match self.reuse_parameters {
            false => flow.parameter_slots,
            // The verifier follows `this` through a constructor, and the JVM registers it for
            // finalization from slot 0.
            true => self.method.is_constructor().into(),
        };
        let tables = Table::decode_all(&flow.code, self.method, self.editor)?;
        let mut subject = Subject::new(flow, self.editor.class, self.method, &tables, reserved);
        let hoped = passes::shrink(&subject, &Plan::new(&subject), true);
        if !self.may_release && hoped.bound >= flow.code.max_locals {
            return Ok(Attempt::default());
        }
        let may_move = |(id, variable): (_, &Variable)| {
            variable.kind == Kind::Reference && !subject.is_reserved(id)
        };
        if self.may_release || flow.variables.iter().any(may_move) {
            subject.lifetimes = (self.lifetimes)(flow);
        }
        let findings = select_releases(&mut subject);

        let mut run = |subject: &Subject, hoped| {
            let mut round = Round {
                subject,
                method: self.method,
                editor: self.editor,
                before_split,
            };
            round.run(hoped)
        };
        let mut progress = run(&subject, Some(hoped))?;
        if matches!(progress, Progress::None) && keep_alive::yield_to_findings(&mut subject) {
            progress = run(&subject, None)?;
        }
        let attempt = |better| Ok(Attempt { better, findings });
        match progress {
            Progress::None => attempt(None),
            Progress::Better(attribute) => attempt(Some(attribute)),
            Progress::Split(attribute) => {
                let code = Code::decode(&attribute, &self.editor.class.pool)?;
                self.round(
                    &Flow::of(code, self.method)?,
                    Some(FrameSize::of(&flow.code)),
                )
            }
        }
    }
}

/// Leaves the releases that can be made, in the order of the code, and counts their variables.
fn select_releases(subject: &mut Subject) -> usize {
    let keeps_this = subject.reserved > 0 && !subject.method.is_static();
    let Lifetimes { holds, releases } = &mut subject.lifetimes;
    releases.retain(|release| {
        let is_this = keeps_this && subject.flow.variables[release.variable].slot == Slot(0);
        !is_this && holds[release.variable.index()] != Hold::Keep
    });
    releases.sort_by_key(|release| release.variable);
    let variables = releases.chunk_by(|a, b| a.variable == b.variable).count();
    releases.sort_by_key(|release| release.before);
    variables
}

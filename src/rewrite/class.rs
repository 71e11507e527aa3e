//! Rewrites the methods of one class.

use super::account::{MethodAccount, Outcome, Totals};
use super::method::{Improvement, MethodRewriter};
use super::second_opinion;
use super::skip::Skip;
use crate::classfile::{ClassEditor, ClassFile, Code, Malformed, Member, NEWEST_VERSION, text};
use crate::config::Config;
use crate::flow::{Flow, Untouchables};
use crate::intake::Intake;
use crate::retention::{Analyser, Hold, Lifetimes};
use crate::suppress::Filter;

/// What one class came to.
pub struct RewrittenClass {
    /// None if the class stays as it is.
    pub bytes: Option<Vec<u8>>,
    pub totals: Totals,
    pub methods: Vec<MethodAccount>,
}

pub fn rewrite_class(
    class: &ClassFile,
    intake: &Intake,
    config: &Config,
) -> Result<RewrittenClass, Malformed> {
    Proposal::new(class, intake, config).map(|proposal| proposal.review(class))
}

/// A class whose methods have been proved, and that cafebabe has yet to see.
#[derive(Default)]
pub struct Proposal {
    bytes: Option<Vec<u8>>,
    methods: Vec<MethodAccount>,
}

impl Proposal {
    /// A damaged method fails its whole class, which is then best copied as it is.
    pub fn new(class: &ClassFile, intake: &Intake, config: &Config) -> Result<Self, Malformed> {
        if class.version > NEWEST_VERSION {
            return Ok(Self::default());
        }
        let mut editor = ClassEditor::new(class);
        let methods = rewrite_methods(&mut editor, intake, config)?;
        Ok(Self {
            bytes: editor.finish(),
            methods,
        })
    }

    pub fn review(self, class: &ClassFile) -> RewrittenClass {
        let Self {
            mut bytes,
            mut methods,
        } = self;
        if let Some(objection) = bytes
            .as_ref()
            .and_then(|bytes| second_opinion::objection(class, bytes))
        {
            bytes = None;
            for method in methods
                .iter_mut()
                .filter(|method| matches!(method.outcome, Outcome::Changed { .. }))
            {
                method.outcome = Skip::Refused(objection.clone()).into();
            }
        }
        let mut totals = Totals::of_class(class.methods.iter().filter_map(Member::max_locals));
        totals.classes_too_new = (class.version > NEWEST_VERSION).into();
        totals.classes_changed = bytes.is_some().into();
        for method in &methods {
            match method.outcome {
                Outcome::Changed {
                    before,
                    after,
                    released,
                } => {
                    totals.methods_changed += 1;
                    totals.slots_after -= u64::from(before.max_locals - after.max_locals);
                    totals.released += released;
                }
                Outcome::Skipped { .. } => totals.methods_skipped += 1,
            }
        }
        RewrittenClass {
            bytes,
            totals,
            methods,
        }
    }
}

fn rewrite_methods(
    editor: &mut ClassEditor,
    intake: &Intake,
    config: &Config,
) -> Result<Vec<MethodAccount>, Malformed> {
    let class = editor.class;
    let lookup = |name: &[u8]| intake.class_bytes(name);
    let filter = Filter::new(config, class, &lookup);
    let untouchables = Untouchables::new(class);
    let mut analyser = Analyser::new(&intake.program, class);
    let mut accounts = Vec::new();
    for method in &class.methods {
        let Some(attribute) = method.code else {
            continue;
        };
        let has_locals = method.max_locals() != Some(method.parameter_slots());
        let may_release = analyser.may_release(method);
        if !(has_locals || may_release) || !filter.selects(method) {
            continue;
        }
        let code = Code::decode(attribute, &class.pool)?;
        let mut lifetimes =
            |flow: &Flow| keep_suppressed(analyser.lifetimes(method, flow), &filter, method);
        let result = match untouchables.reason(method, &code) {
            Some(reason) => Err(Skip::Untouchable(reason)),
            None => MethodRewriter {
                method,
                editor,
                reuse_parameters: config.rewrite.reuse_params,
                may_release,
                lifetimes: &mut lifetimes,
            }
            .run(code),
        };
        let outcome = match result {
            Ok(Some(Improvement {
                attribute,
                before,
                after,
                released,
            })) => {
                editor.replace(method, attribute);
                Some(Outcome::Changed {
                    before,
                    after,
                    released,
                })
            }
            Ok(None) => None,
            Err(skip) => Some(skip.into()),
        };
        editor.abandon();
        accounts.extend(outcome.map(|outcome| MethodAccount {
            name: text(method.name).into(),
            descriptor: text(method.descriptor).into(),
            outcome,
        }));
    }
    Ok(accounts)
}

/// Whoever suppresses a finding wants the value where it is, so no other variable may evict it.
fn keep_suppressed<'c>(
    mut lifetimes: Lifetimes,
    filter: &Filter<'c>,
    method: &Member<'c>,
) -> Lifetimes {
    for release in &lifetimes.releases {
        let hold = &mut lifetimes.holds[release.variable.index()];
        if *hold != Hold::Keep && filter.suppresses(method, release.rule) {
            *hold = Hold::Keep;
        }
    }
    lifetimes
}

impl From<Skip> for Outcome {
    fn from(skip: Skip) -> Self {
        Self::Skipped {
            reason: skip.code(),
            message: skip.to_string().into(),
        }
    }
}

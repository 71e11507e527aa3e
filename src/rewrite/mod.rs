//! Rewrites classes: smaller frames, and findings released.
//!
//! For each method, [`passes`] fill in a [`plan`] of where each variable lives, [`allocate`] numbers
//! the slots, [`clears`] adds the null stores that are then needed, [`emit`] applies all of it at
//! once, and [`check`] proves the emitted bytes. A method that cannot be proved stays as it was.

mod account;
mod allocate;
mod check;
mod class;
mod clears;
mod emit;
mod lingering;
mod method;
mod occupancy;
mod passes;
mod placements;
mod plan;
mod round;
mod second_opinion;
mod skip;
mod split;
mod subject;

use std::borrow::Cow;
use std::path::Path;

use crate::archive::{ClassEdit, ClassId, Destination, Inputs, Signatures};
use crate::classfile::{ClassFile, dotted};
use crate::config::Config;
use crate::intake::{Intake, Problem};
use crate::progress::Pass;
use crate::retention::Scope;
use class::Proposal;

pub use account::{Account, ClassAccount, FrameSize, MethodAccount, Outcome, Totals};
pub use class::rewrite_class;

/// Rewrites a class file, an archive, or a folder of either.
///
/// # Errors
///
/// If the rewrite was refused or had to stop. Each file is then whole, old or new. A class that
/// cannot be read is no such error: it is copied as it is, and listed in [`Account::problems`].
pub fn rewrite(
    path: impl AsRef<Path>,
    destination: &Destination,
    config: &Config,
) -> Result<Account, Problem> {
    let intake = Intake::of(Inputs::open(&[path]).cached(), config, "copied unchanged");
    let Intake {
        inputs, problems, ..
    } = &intake;
    // Rather no output than one that looks like a success.
    if let Some(problem) = problems
        .first()
        .filter(|_| inputs.is_empty() || inputs.is_one_class_file())
    {
        return Err(problem.clone());
    }
    let signatures = if config.rewrite.strip_signature {
        Signatures::Strip
    } else {
        Signatures::Refuse
    };
    let progress = config.progress.pass("Rewriting", inputs.len());
    let written = inputs.rewrite(
        destination,
        signatures,
        Rewriter {
            intake: &intake,
            config,
            progress,
        },
    );
    let written = written.map_err(|problem| Problem::from(&problem))?;

    let mut account = Account {
        problems: intake.problems.clone(),
        notices: intake.notices.clone(),
        changed: written.changed,
        ..Account::default()
    };
    for (_, (totals, class)) in written.results {
        account.totals += totals;
        account.classes.extend(class);
    }
    account
        .notices
        .extend(written.sealed.iter().map(ToString::to_string));
    account
        .problems
        .extend(written.problems.iter().map(Problem::from));
    Problem::drop_repeats(&mut account.problems);
    intake.discard();
    Ok(account)
}

/// What there is to say of one class.
type Report = (Totals, Option<ClassAccount>);

struct Rewriter<'r> {
    intake: &'r Intake,
    config: &'r Config,
    progress: Pass,
}

impl ClassEdit<Report> for Rewriter<'_> {
    fn foregone(&self, id: ClassId) -> Option<Report> {
        self.progress.tick();
        let program = &self.intake.program;
        let methods = || program.methods(id).filter(|method| method.has_code);
        let is_newer = program
            .newer_classes()
            .binary_search_by_key(&id, |&(id, _)| id)
            .is_ok();
        let may_gain =
            methods().any(|method| method.own_slots > 0 || method.may_pin(Scope::default()));
        // A class with no code may be one that could not be read, which must not be counted.
        let totals = Totals::of_class(methods().map(|method| method.max_locals));
        (totals.methods > 0 && !may_gain && !is_newer).then_some((totals, None))
    }

    fn edit(&self, classes: &[(ClassId, Cow<[u8]>)]) -> Vec<(Option<Vec<u8>>, Report)> {
        // The first pass has already reported what cannot be decoded.
        let proposals = classes.iter().map(|(id, bytes)| {
            let class = ClassFile::parse(bytes).ok()?;
            let proposal = Proposal::new(&class, self.intake, self.config).ok()?;
            Some((*id, class, proposal))
        });
        let review = |(id, class, proposal): (ClassId, ClassFile, Proposal)| {
            let rewritten = proposal.review(&class);
            let account = (!rewritten.methods.is_empty()).then(|| ClassAccount {
                input: self.intake.inputs.location(id).to_string(),
                name: dotted(class.name),
                methods: rewritten.methods,
            });
            (rewritten.bytes, (rewritten.totals, account))
        };
        let proposals: Vec<_> = proposals.collect();
        proposals
            .into_iter()
            .map(|proposal| proposal.map(review).unwrap_or_default())
            .collect()
    }
}

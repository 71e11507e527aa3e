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
mod extent;
mod lingering;
mod method;
mod passes;
mod placements;
mod plan;
mod round;
mod second_opinion;
mod skip;
mod split;
mod subject;

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::archive::{Destination, Signatures};
use crate::classfile::{ClassFile, Malformed, dotted};
use crate::config::Config;
use crate::intake::{Intake, Problem};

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
    let intake = Intake::read(&[path], config, "copied unchanged");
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
    let pass = config.progress.pass("Rewriting", inputs.len());
    let written = inputs.rewrite(destination, signatures, |id, bytes| {
        pass.tick();
        let rewritten = ClassFile::parse(bytes).and_then(|class| {
            let rewritten = rewrite_class(&class, &intake, config)?;
            let account = (!rewritten.methods.is_empty()).then(|| ClassAccount {
                input: inputs.location(id).to_string(),
                name: dotted(class.name),
                methods: rewritten.methods,
            });
            Ok::<_, Malformed>((rewritten.bytes, (rewritten.totals, account)))
        });
        // The first pass has already reported what cannot be decoded.
        rewritten.unwrap_or_default()
    });
    let written = written.map_err(|problem| Problem::from(&problem))?;

    let mut account = Account {
        problems: intake.problems,
        notices: intake.notices,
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
    // Both passes meet an entry that cannot be read.
    let mut seen = FxHashSet::default();
    account
        .problems
        .retain(|problem| seen.insert(problem.clone()));
    Ok(account)
}

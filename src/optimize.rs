//! Drives a rewrite: the first pass, if some rule needs one, and then each class in turn.

use std::borrow::Cow;
use std::path::Path;

use crate::archive::{ClassEdit, ClassId, Destination, Inputs, Signatures};
use crate::classfile::{ClassFile, NEWEST_VERSION, dotted, major_version};
use crate::config::Config;
use crate::intake::{Intake, Problem, Remarks};
use crate::memory::Demand;
use crate::program::{Fault, KeepAlives};
use crate::progress::Pass;
use crate::rewrite::{Account, ClassAccount, Proposal, RewrittenClass, Surroundings, Totals};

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
    let inputs = Inputs::open(&[path]);
    let owes_output = matches!(destination, Destination::Path(_));
    if config.allow_empty && inputs.is_absent() && !owes_output {
        return Ok(Account::default());
    }
    // If there is only one class to write, it must be known to be sound before anything is written.
    let is_all_or_nothing = inputs.is_empty() || inputs.is_one_class_file();
    if !config.has_retention_rules() && !is_all_or_nothing {
        let keep_alives = KeepAlives::new(&config.tables);
        let surroundings = Surroundings::new(config, &inputs, &keep_alives);
        return write(
            &surroundings,
            destination,
            Remarks::on_settings(&inputs, config),
        );
    }
    let intake = Intake::of(inputs.cached(), config, Demand::of(config), TREATMENT);
    // Rather no output than one that looks like a success.
    if let Some(problem) = intake.problems.first().filter(|_| is_all_or_nothing) {
        return Err(problem.clone());
    }
    let remarks = Remarks {
        problems: intake.problems.clone(),
        notices: intake.notices.clone(),
    };
    let account = write(
        &Surroundings::of(&intake.inputs, &intake.program, &intake, config),
        destination,
        remarks,
    );
    intake.discard();
    account
}

fn write(
    surroundings: &Surroundings,
    destination: &Destination,
    mut remarks: Remarks,
) -> Result<Account, Problem> {
    let Surroundings {
        config,
        inputs,
        program,
        ..
    } = *surroundings;
    let signatures = if config.rewrite.strip_signature {
        Signatures::Strip
    } else {
        Signatures::Refuse
    };
    let rewriter = Rewriter {
        surroundings,
        progress: config.progress.pass("Rewriting", inputs.len()),
    };
    let written = inputs.rewrite(destination, signatures, rewriter);
    let written = written.map_err(|problem| Problem::from(&problem))?;

    let mut account = Account {
        changed: written.changed,
        ..Account::default()
    };
    let (mut faults, mut newer) = (Vec::new(), Vec::new());
    for (id, report) in written.results {
        account.totals += report.totals;
        account.classes.extend(report.class);
        faults.extend(report.fault.map(|fault| *fault));
        newer.extend(report.is_newer.then_some(id));
    }
    if program.is_none() {
        remarks.add_reading(inputs, config, &faults, &newer, TREATMENT);
    }
    (account.problems, account.notices) = (remarks.problems, remarks.notices);
    account
        .notices
        .extend(written.sealed.iter().map(ToString::to_string));
    account
        .problems
        .extend(written.problems.iter().map(Problem::from));
    Problem::drop_repeats(&mut account.problems);
    Ok(account)
}

/// What becomes of classes of a newer version.
const TREATMENT: &str = "copied unchanged";

/// What there is to say of one class.
#[derive(Default)]
struct ClassReport {
    totals: Totals,
    class: Option<ClassAccount>,
    /// A first pass, if there is one, has found these two already.
    fault: Option<Box<Fault>>,
    is_newer: bool,
}

struct Rewriter<'r> {
    surroundings: &'r Surroundings<'r>,
    progress: Pass,
}

impl Rewriter<'_> {
    fn propose<'c>(
        &self,
        id: ClassId,
        bytes: &'c [u8],
    ) -> Result<(ClassFile<'c>, Proposal), Option<Box<Fault>>> {
        let inputs = self.surroundings.inputs;
        let fault =
            |method, error| Fault::malformed(inputs, id, bytes, method, error).map(Box::new);
        let class = ClassFile::parse(bytes).map_err(|error| fault(None, error))?;
        let proposal = Proposal::new(&class, self.surroundings);
        let proposal = proposal.map_err(|damage| fault(Some(damage.method), damage.error))?;
        Ok((class, proposal))
    }

    fn review(
        &self,
        id: ClassId,
        class: &ClassFile,
        proposal: Proposal,
    ) -> (Option<Vec<u8>>, ClassReport) {
        let RewrittenClass {
            bytes,
            totals,
            methods,
            left,
        } = proposal.review(class);
        let class = (!methods.is_empty() || !left.is_empty()).then(|| ClassAccount {
            input: self.surroundings.inputs.location(id).to_string(),
            name: dotted(class.name),
            methods,
            left,
        });
        (
            bytes,
            ClassReport {
                totals,
                class,
                ..ClassReport::default()
            },
        )
    }
}

impl ClassEdit<ClassReport> for Rewriter<'_> {
    fn foregone(&self, id: ClassId) -> Option<ClassReport> {
        self.progress.tick();
        let Surroundings {
            config,
            program,
            requests,
            ..
        } = self.surroundings;
        let program = program.filter(|_| config.rewrite.release.is_empty())?;
        let members = &program.members.class(id.0)?.members;
        let methods = || members.iter().filter(|member| member.has_code());
        let is_newer = program.newer_classes.binary_search(&id).is_ok();
        let may_gain =
            methods().any(|it| it.own_slots > 0) || requests.is_some_and(|it| it.may_have_any(id));
        // A class with no code may be one that could not be read, which must not be counted.
        let totals = Totals::of_class(methods().map(|method| method.max_locals));
        (totals.methods > 0 && !may_gain && !is_newer).then(|| ClassReport {
            totals,
            ..ClassReport::default()
        })
    }

    fn edit(&self, classes: &[(ClassId, Cow<[u8]>)]) -> Vec<(Option<Vec<u8>>, ClassReport)> {
        let proposals: Vec<_> = classes
            .iter()
            .map(|(id, bytes)| self.propose(*id, bytes))
            .collect();
        (classes.iter().zip(proposals))
            .map(|((id, bytes), proposal)| {
                let (edited, report) = match proposal {
                    Ok((class, proposal)) => self.review(*id, &class, proposal),
                    Err(fault) => (
                        None,
                        ClassReport {
                            fault,
                            ..ClassReport::default()
                        },
                    ),
                };
                let is_newer = major_version(bytes) > Some(NEWEST_VERSION);
                (edited, ClassReport { is_newer, ..report })
            })
            .collect()
    }
}

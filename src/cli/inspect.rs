//! `slotwise inspect`: frames ranked by waste, or one method instruction by instruction.

use std::path::{Path, PathBuf};

use super::options::{Analysis, Lifetimes};
use super::{Console, Outcome, Status};
use crate::archive::{ClassId, Inputs};
use crate::classfile::Member;
use crate::config::Config;
use crate::inspect::{Inspector, Miss, Selector, reasons};
use crate::intake::{Intake, Problem, Remarks};
use crate::memory::Demand;
use crate::program::{Classpath, Program, field_uses};
use crate::report::inspect as report;
use crate::rewrite::Surroundings;

#[derive(clap::Args)]
#[command(mut_group("Analysis", |group| group.requires("analysed")))]
#[command(group(clap::ArgGroup::new("analysed").args(["rewritten", "why", "field"])))]
#[command(mut_group("Lifetimes", |group| group.requires("rewritten")))]
pub(super) struct Args {
    /// A class file, an archive, or a folder of either
    path: PathBuf,

    /// A class, dotted or slashed, or a method of it: 'com.acme.Job#run' or 'Job#run(I)V'
    #[arg(value_name = "CLASS[#METHOD]")]
    selector: Option<Selector>,

    #[command(flatten)]
    view: View,

    /// Show the classes as `slotwise rewrite` would leave them, given the options under Analysis
    #[arg(long)]
    rewritten: bool,

    /// Tell for each variable of the method why it is reported or not, and what a rewrite does
    #[arg(long, requires = "selector")]
    why: bool,

    /// Take 'CLASS#NAME' for a field, and list the lines that store, read, add to or remove from it
    #[arg(long, requires = "selector")]
    field: bool,

    /// Let variables take the slots of dead parameters, in the minimum and in the rewrite
    #[arg(long)]
    reuse_params: bool,

    #[command(flatten)]
    lifetimes: Lifetimes,

    #[command(flatten)]
    analysis: Analysis,
}

#[derive(clap::Args)]
struct View {
    /// The form of the result
    #[arg(long, default_value = "human")]
    format: Format,

    /// Rank only this many methods
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Tables for people
    Human,
    /// The same data for programs
    Json,
    /// The control-flow graph, for Graphviz
    Dot,
    /// The values that the analyses reduce a method to
    Ir,
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let mut config = args.analysis.load(console)?;
    config.rewrite.reuse_params |= args.reuse_params;
    args.lifetimes.apply(&mut config);
    let is_of_code = matches!(args.view.format, Format::Dot | Format::Ir);
    if is_of_code && (args.why || args.field) {
        return Err("--why and --field have only the formats human and json".into());
    }
    // Only a rewrite and its reasons need the summaries of the other classes.
    let paths = [&args.path];
    let demand = if args.why {
        Demand::Everything
    } else {
        Demand::of(&config)
    };
    let intake = (args.rewritten || args.why)
        .then(|| Intake::of(Inputs::open(&paths), &config, demand, "shown unchanged"));
    let inputs = match &intake {
        Some(intake) => &intake.inputs,
        None => &Inputs::open(&paths),
    };
    let (notices, problems) = match &intake {
        Some(intake) => (&intake.notices[..], intake.problems.clone()),
        None => (&[][..], problems_of(inputs, &args.path)),
    };
    console.tell(notices, &problems);
    if inputs.is_empty() && !problems.is_empty() {
        return Ok(Status::Incomplete);
    }

    let inspector = Inspector {
        inputs,
        reuse_params: config.rewrite.reuse_params,
        rewrite: (intake.as_ref().filter(|_| args.rewritten))
            .map(|intake| Surroundings::of(inputs, &intake.program, intake, &config)),
    };
    if is_of_code && args.selector.is_none() && inputs.len() > 1 {
        return Err(
            "that format is for a class or a method; name one, as in 'com.acme.Job#run'".into(),
        );
    }
    let selector = args.selector.unwrap_or_default();
    let classes = selector.classes(inputs)?;
    let wanted = |method: &Member| selector.selects(method);
    let is_json = args.view.format == Format::Json;
    let mut unread = if args.field {
        show_field(inputs, &config, &selector, is_json, console)?
    } else if let Some(intake) = intake.as_ref().filter(|_| args.why) {
        let explain =
            |id| inspector.with_class(id, |class, _| reasons((intake, &config), id, class, wanted));
        let (methods, problems) = gather(inputs, &selector, &classes, explain)?;
        console.print(|out| match is_json {
            true => report::json::list(out, "methods", &methods),
            false => report::analysis::reasons(out, &methods),
        })?;
        problems
    } else if args.view.format == Format::Ir {
        let (lines, problems) = gather(inputs, &selector, &classes, |id| inspector.ir(id, wanted))?;
        console.print(|out| report::analysis::lines(out, &lines))?;
        problems
    } else if selector.names_method() || is_of_code {
        let (methods, problems) =
            gather(inputs, &selector, &classes, |id| inspector.view(id, wanted))?;
        console.print(|out| match args.view.format {
            Format::Json => report::json::list(out, "methods", &methods),
            Format::Dot => report::dot::write(out, &methods),
            _ => report::human::methods(out, &methods, console.color),
        })?;
        problems
    } else {
        show_ranking(&args.view, &inspector, &classes, console)?
    };
    // The first pass of a rewrite has met the same classes.
    unread.retain(|new| problems.iter().all(|told| told.location != new.location));
    console.tell(&[], &unread);
    Ok(Status::of(&[problems, unread].concat(), false))
}

fn problems_of(inputs: &Inputs, path: &Path) -> Vec<Problem> {
    match inputs.problems() {
        [] if inputs.is_empty() => {
            let cause = "no classes found; build the project first";
            vec![Problem::new(path.display(), cause)]
        }
        unopened => unopened.iter().map(Problem::from).collect(),
    }
}

/// The classes that could not be shown, or the error that stopped the command.
type Unread = Result<Vec<Problem>, Box<dyn std::error::Error>>;

fn show_ranking(
    view: &View,
    inspector: &Inspector,
    classes: &[ClassId],
    console: &Console,
) -> Unread {
    let (mut ranking, problems) = inspector.rank(classes);
    ranking.methods.truncate(view.top.unwrap_or(usize::MAX));
    console.print(|out| match view.format {
        Format::Json => report::json::ranking(out, &ranking),
        _ if problems.len() == classes.len() => Ok(()),
        _ => report::human::ranking(out, &ranking),
    })?;
    Ok(problems)
}

/// What `look` finds in each class, and the classes that could not be read.
fn gather<T>(
    inputs: &Inputs,
    selector: &Selector,
    classes: &[ClassId],
    look: impl Fn(ClassId) -> Result<Vec<T>, Problem>,
) -> Result<(Vec<T>, Vec<Problem>), Miss> {
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for &id in classes {
        match look(id) {
            Ok(more) => found.extend(more),
            Err(problem) => problems.push(problem),
        }
    }
    if found.is_empty() && problems.is_empty() && selector.names_method() {
        return Err(selector.missing_method(inputs, classes));
    }
    Ok((found, problems))
}

fn show_field(
    inputs: &Inputs,
    config: &Config,
    selector: &Selector,
    is_json: bool,
    console: &Console,
) -> Unread {
    let (class, name) =
        (selector.field()).ok_or("name a class and its field, as in 'com.acme.Cache#entries'")?;
    let program = Program::index(
        inputs,
        Classpath::whole(Inputs::open(&config.classpath)),
        config,
    );
    let [class, name] = [&class, name].map(cesu8::to_java_cesu8);
    let Some(uses) = field_uses(&program, inputs, &class, &name) else {
        return Err(selector
            .missing_field(inputs, &selector.classes(inputs)?)
            .into());
    };
    console.print(|out| match is_json {
        true => report::json::list(out, "uses", &uses.all),
        false => report::analysis::field_uses(out, &uses.all),
    })?;
    let mut remarks = Remarks::on_settings(inputs, config);
    remarks.add_reading(inputs, config, &program.faults, &[], "");
    Ok(remarks.problems)
}

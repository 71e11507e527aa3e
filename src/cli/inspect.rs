//! `slotwise inspect`: frames ranked by waste, or one method instruction by instruction.

use std::path::PathBuf;

use serde::Serialize;

use super::{Console, Outcome, Status};
use crate::archive::{ClassId, Inputs};
use crate::inspect::{Inspector, MethodView, Selector};
use crate::intake::Problem;
use crate::report::{inspect as report, json};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A class file, an archive, or a folder of either
    path: PathBuf,

    /// A class, dotted or slashed, or a method of it: 'com.acme.Job#run' or 'Job#run(I)V'
    #[arg(value_name = "CLASS[#METHOD]")]
    selector: Option<Selector>,

    /// How to print the result
    #[arg(long, default_value = "human")]
    format: Format,

    /// Rank only this many methods
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Let variables take the slots of dead parameters, in the minimum and in the rewrite
    #[arg(long)]
    reuse_params: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Tables for people
    Human,
    /// The same data for programs
    Json,
    /// The control-flow graph, for Graphviz
    Dot,
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let inputs = Inputs::open(&[&args.path]);
    let mut problems: Vec<_> = inputs.problems().iter().map(Problem::from).collect();
    problems.iter().for_each(|problem| console.error(problem));
    if inputs.is_empty() {
        return Ok(Status::Incomplete);
    }
    let inspector = Inspector {
        inputs: &inputs,
        reuse_params: args.reuse_params,
        rewriter: None,
    };
    let selector = args.selector.clone().unwrap_or_default();
    let classes = selector.classes(&inputs)?;
    let more = if selector.names_method() || args.format == Format::Dot {
        if args.selector.is_none() && classes.len() > 1 {
            return Err(
                "a graph is of a class or a method; name one, as in 'com.acme.Job#run'".into(),
            );
        }
        show_methods(&args, &inspector, &selector, &classes, console)?
    } else {
        show_ranking(&args, &inspector, &classes, console)?
    };
    more.iter().for_each(|problem| console.error(problem));
    problems.extend(more);
    Ok(Status::of(&problems, false))
}

type Problems = Result<Vec<Problem>, Box<dyn std::error::Error>>;

fn show_ranking(
    args: &Args,
    inspector: &Inspector,
    classes: &[ClassId],
    console: &Console,
) -> Problems {
    let (mut ranking, problems) = inspector.rank(classes);
    ranking.methods.truncate(args.top.unwrap_or(usize::MAX));
    console.print(|out| match args.format {
        Format::Json => json::write_value(out, &ranking),
        _ if problems.len() == classes.len() => Ok(()),
        _ => report::human::ranking(out, &ranking),
    })?;
    Ok(problems)
}

fn show_methods(
    args: &Args,
    inspector: &Inspector,
    selector: &Selector,
    classes: &[ClassId],
    console: &Console,
) -> Problems {
    #[derive(Serialize)]
    struct Report<'a> {
        methods: &'a [MethodView],
    }

    let (mut methods, mut problems) = (Vec::new(), Vec::new());
    for &id in classes {
        match inspector.view(id, |method| selector.selects(method)) {
            Ok(views) => methods.extend(views),
            Err(problem) => problems.push(problem),
        }
    }
    if methods.is_empty() && problems.is_empty() && selector.names_method() {
        return Err(selector.missing_method(inspector.inputs, classes).into());
    }
    console.print(|out| match args.format {
        Format::Human => report::human::methods(out, &methods, console.color),
        Format::Json => json::write_value(out, &Report { methods: &methods }),
        Format::Dot => report::dot::write(out, &methods),
    })?;
    Ok(problems)
}

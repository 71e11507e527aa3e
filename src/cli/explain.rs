//! `slotwise explain`: the list of rules, or one rule's page.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Console, Outcome, Status};
use crate::finding::Rule;
use crate::{report, rules};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule to explain; without one, all rules are listed
    #[arg(value_parser = PossibleValuesParser::new(Rule::ALL.map(Rule::name)).try_map(Rule::try_from))]
    rule: Option<Rule>,
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    console.print(|out| {
        if let Some(rule) = args.rule {
            return out.write_all(rules::page(rule).as_bytes());
        }
        for rule in Rule::ALL {
            let state = if rule.is_on_by_default() {
                ""
            } else {
                " (off by default)"
            };
            writeln!(out, "{rule}{state}\n    {}", report::rule_summary(rule))?;
        }
        writeln!(out, "\nRun `slotwise explain RULE` for a rule's page.")
    })?;
    Ok(Status::Clean)
}

//! `slotwise man`: the manual page, made from the same text as `--help`.

use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, Console, Outcome, Status};

/// Prints one page that covers every command.
pub(super) fn run(console: &Console) -> Outcome {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    console.print(|out| {
        let page = Man::new(program.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)?;
        for command in program.get_subcommands() {
            let own_options = |option: clap::Arg| {
                let is_general = option.is_global_set() || option.get_id() == "help";
                option.hide(is_general)
            };
            let page = Man::new(command.clone().mut_args(own_options));
            let mut text = Vec::new();
            page.render_synopsis_section(&mut text)?;
            page.render_description_section(&mut text)?;
            page.render_options_section(&mut text)?;
            let subsections = String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ");
            let name = command.get_name().to_uppercase();
            write!(out, ".SH \"SLOTWISE {name}\"\n{subsections}")?;
        }
        page.render_extra_section(out)
    })?;
    Ok(Status::Clean)
}

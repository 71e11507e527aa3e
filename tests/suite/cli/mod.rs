//! The command line: exit statuses, configuration, suppression, baselines, sources and formats.

mod argfile;
mod baseline;
mod configuration;
mod empty;
mod fixture;
mod formats;
mod inputs;
mod manual;
mod mistakes;
mod reports;
mod rewrite;
mod shared_baseline;
mod sources;
mod stored;
mod suppression;
mod terminal;

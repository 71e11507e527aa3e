//! Times the library's entry points within one process, on the system's allocator.
//!
//! Usage: `cargo bench --bench library -- PATH...`

use std::error::Error;
use std::time::Instant;

use slotwise::{AuditOptions, Config, Destination, audit, lint, rewrite};

const RUNS: usize = 7;

fn median_ms<T, E>(mut job: impl FnMut() -> Result<T, E>) -> Result<f64, E> {
    let mut times = [0.0; RUNS];
    for time in &mut times {
        let start = Instant::now();
        job()?;
        *time = start.elapsed().as_secs_f64() * 1000.0;
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let (config, folder) = (Config::default(), tempfile::tempdir()?);
    let output = Destination::Path(folder.path().join("out"));
    println!("| Input | `lint` | `rewrite` | `audit` |\n| --- | ---: | ---: | ---: |");
    // Cargo adds `--bench`.
    for path in std::env::args().skip(1).filter(|it| !it.starts_with("--")) {
        let lint = median_ms(|| lint(&[&path], &config))?;
        let rewrite = median_ms(|| rewrite(&path, &output, &config))?;
        let audit = median_ms(|| audit(&[&path], &config, &AuditOptions::default()))?;
        println!("| {path} | {lint:.1} ms | {rewrite:.1} ms | {audit:.1} ms |");
    }
    Ok(())
}

//! A progress bar on standard error that appears only once a run has proved to be long.

use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

/// Where passes report how far they are. The default shows nothing, and costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    visible_from: Option<Instant>,
}

/// One pass over some classes. Its bar is wiped when it is dropped.
pub struct Pass {
    bar: Option<(ProgressBar, Instant)>,
    reveal: Once,
}

impl Progress {
    /// Progress that a person is watching.
    pub fn on_terminal() -> Self {
        Self {
            visible_from: Some(Instant::now() + PATIENCE),
        }
    }

    /// Starts a pass, named by a verb such as "Reading".
    pub fn pass(self, verb: &'static str, classes: usize) -> Pass {
        let bar = self.visible_from.map(|visible_from| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} classes");
            let bar = ProgressBar::hidden()
                .with_style(style.expect("the template is a constant"))
                .with_message(verb)
                .with_finish(ProgressFinish::AndClear);
            bar.set_length(classes as u64);
            (bar, visible_from)
        });
        Pass {
            bar,
            reveal: Once::new(),
        }
    }
}

impl Pass {
    /// Counts one class. Any thread may call it.
    pub fn tick(&self) {
        if let Some((bar, visible_from)) = &self.bar {
            if Instant::now() >= *visible_from {
                let reveal = || bar.set_draw_target(ProgressDrawTarget::stderr());
                self.reveal.call_once(reveal);
            }
            bar.inc(1);
        }
    }
}

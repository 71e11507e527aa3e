//! The `slotwise` program.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    clean_up_when_interrupted();
    // Otherwise the classic console prints colours as escape codes.
    #[cfg(windows)]
    anstyle_query::windows::enable_ansi_colors();
    slotwise::cli::main()
}

/// The process still ends by the signal, so that a shell's loop stops too. If no handler can be set,
/// an interrupt is like a kill, after which every file is whole as well.
#[cfg(unix)]
fn clean_up_when_interrupted() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::{iterator::Signals, low_level::emulate_default_handler};

    // As under `nohup`.
    let is_ignored = |signal| {
        // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    };
    let (ready, wait) = std::sync::mpsc::channel::<()>();
    // The handlers are set by the thread that serves them, since without it they would swallow signals.
    let _ = std::thread::Builder::new().spawn(move || {
        let heeded = [SIGHUP, SIGINT, SIGTERM]
            .into_iter()
            .filter(|&it| !is_ignored(it));
        let signals = Signals::new(heeded);
        drop(ready);
        if let Some(signal) = signals.ok().and_then(|mut it| it.forever().next()) {
            slotwise::abandon_rewrites();
            let _ = emulate_default_handler(signal);
        }
    });
    let _ = wait.recv();
}

#[cfg(windows)]
fn clean_up_when_interrupted() {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    let _ = ctrlc::set_handler(|| {
        slotwise::abandon_rewrites();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    });
}

use std::{panic::resume_unwind, process::ExitCode, thread};

/// What Linux gives a main thread. Windows gives 1 MiB, which a deep page can outgrow.
const STACK: usize = 8 << 20;

fn main() -> ExitCode {
    match thread::Builder::new().name("main".into()).stack_size(STACK).spawn(retake::command_line) {
        Ok(main) => main.join().unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => retake::command_line(),
    }
}

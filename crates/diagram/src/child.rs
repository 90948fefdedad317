//! The child's side: limits itself, reads one request, and writes one reply.

use std::{
    io::{self, Write},
    process::ExitCode,
    thread,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::{DrawError, Reply, Request, draw::draw};

/// This also ends a child whose server has died.
const CPU_SECONDS: u64 = 4;
const MEMORY_BYTES: u64 = 512 << 20;
/// Layouts recurse, and a debug build has large frames.
const STACK_BYTES: usize = 32 << 20;

/// The whole `main` of the child. Call it before anything else starts threads or writes output.
pub fn run_child() -> ExitCode {
    match answer() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The diagram could not be drawn: {error}");
            ExitCode::FAILURE
        }
    }
}

fn answer() -> io::Result<()> {
    limit_this_process()?;
    let request: Request = serde_json::from_reader(io::stdin().lock())?;

    let layout = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || draw(&request.source, request.theme))?;
    let reply: Reply = layout.join().unwrap_or(Err(DrawError::Crashed));

    let mut stdout = io::stdout().lock();
    stdout.write_all(&serde_json::to_vec(&reply)?)?;
    stdout.flush()
}

fn limit_this_process() -> io::Result<()> {
    lower_limit(Resource::Core, 0)?;
    lower_limit(Resource::Cpu, CPU_SECONDS)?;
    limit_memory()
}

#[cfg(target_os = "linux")]
fn limit_memory() -> io::Result<()> {
    use rustix::process::{DumpableBehavior, set_dumpable_behavior};

    // Linux ignores the limit on core dumps when it pipes them to a program.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // This counts all private writable memory, and unlike the address space, not the program.
    lower_limit(Resource::Data, MEMORY_BYTES)
}

#[cfg(not(target_os = "linux"))]
fn limit_memory() -> io::Result<()> {
    // macOS may refuse or ignore these. The limits on time and on a diagram's size remain.
    lower_limit(Resource::Data, MEMORY_BYTES).ok();
    lower_limit(Resource::As, MEMORY_BYTES).ok();
    Ok(())
}

/// Lowers the soft limit only: at the hard one, Linux sends `SIGKILL`, which names no cause.
fn lower_limit(resource: Resource, limit: u64) -> io::Result<()> {
    let inherited = getrlimit(resource);
    let lowered = Rlimit {
        current: Some(inherited.current.unwrap_or(limit).min(limit)),
        maximum: inherited.maximum,
    };
    Ok(setrlimit(resource, lowered)?)
}

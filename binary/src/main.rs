//! The `stoa` binary. All of its code is in `server`.

// Declared, since it may come from `build.rs` and not from the manifest.
extern crate stoa_server;

fn main() -> std::process::ExitCode {
    stoa_server::main()
}

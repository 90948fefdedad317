//! The child process by itself, for the tests and for the comparison with mermaid.js.
//!
//! ```sh
//! echo '{"source": "flowchart LR; a --> b", "theme": "Light"}' | target/debug/examples/child
//! ```

fn main() -> std::process::ExitCode {
    stoa_diagram::run_child()
}

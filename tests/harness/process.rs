//! The binary as a child process.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, ChildStdout, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{Stoa, TOKEN};

pub fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

pub struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    pub url: String,
}

impl Stoa {
    pub fn command(&self, wrapper: &[&str]) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_stoa")]].concat();
        fs::create_dir_all(self.path("user")).unwrap();
        let log = fs::File::options()
            .create(true)
            .append(true)
            .open(self.path("stoa.log"))
            .unwrap();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .env_clear()
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .stderr(log)
            .process_group(0);
        command.env("PATH", self.hermes.search_path());
        command.envs(
            [
                ("HOME", "user"),
                ("HERMES_HOME", "hermes"),
                ("STOA_DATA_DIR", "data"),
            ]
            .map(|(name, path)| (name, self.path(path))),
        );
        command.envs([
            ("STOA_PORT", "0"),
            ("STOA_DRAIN", "0"),
            ("STOA_TOKEN", TOKEN),
            ("LANG", "C.UTF-8"),
        ]);
        command
            .envs([
                ("HERMES_DISABLE_LAZY_INSTALLS", "1"),
                ("AWS_EC2_METADATA_DISABLED", "true"),
            ])
            .envs(self.env.clone());
        command
    }

    /// Runs one of the binary's commands to its end. Returns whether it succeeded, and all that it
    /// printed.
    pub fn run(&self, arguments: &[&str]) -> (bool, String) {
        let output = self
            .command(&[])
            .args(arguments)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut process = Self {
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
            url: String::new(),
        };
        process.url = process
            .printed_after("listening on ")
            .trim_end_matches('/')
            .to_owned();
        process
    }

    /// The rest of the next line that has these words.
    pub fn printed_after(&mut self, words: &str) -> String {
        let rest = |line: String| Some(line.split_once(words)?.1.to_owned());
        (&mut self.output)
            .lines()
            .map_while(Result::ok)
            .find_map(rest)
            .unwrap_or_else(|| panic!("Stoa ended without saying {words:?}"))
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn workers(&self) -> Vec<i32> {
        let listed = Command::new("pgrep")
            .args(["-P", &self.child.id().to_string(), "-f", "stoa_worker"])
            .output()
            .unwrap();
        String::from_utf8(listed.stdout)
            .unwrap()
            .lines()
            .map(|pid| pid.parse().unwrap())
            .collect()
    }

    pub fn kill_workers(&self) {
        for pid in self.workers() {
            signal(pid, Signal::KILL);
        }
    }

    pub fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    pub fn ending(&mut self) -> Option<std::process::ExitStatus> {
        self.child.try_wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|ended| ended.is_none()) {
            kill_process_group(Pid::from_child(&self.child), Signal::TERM).unwrap();
            self.child.wait().unwrap();
        }
    }
}

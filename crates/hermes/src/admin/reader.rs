//! Answers the reads that pages wait for, without starting a Python for each.
//!
//! An answer is given again while none of the files that it came from has changed. Otherwise the
//! home's reader makes it: a helper that stays for a minute after its last use.

use std::{
    collections::HashMap,
    io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use stoa_model::{ProfileName, Result};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdout},
    task::JoinHandle,
    time::Instant,
};

use super::Admin;
use crate::{
    Home,
    helper::{self, HelperKind},
    home::Stamped,
    last_line,
};

const STAYS_FOR: Duration = Duration::from_secs(60);
/// How far a file's time may lag behind the clock.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Debug, Default)]
pub(crate) struct Readers(Mutex<HashMap<ProfileName, Arc<HomeReader>>>);

#[derive(Debug)]
struct HomeReader {
    home: Home,
    /// The variables of Stoa's environment that the config passes on, which an answer may name.
    passed: Vec<String>,
    /// By the function's name, the last answer to each request.
    answers: Mutex<HashMap<&'static str, Vec<Arc<Kept>>>>,
    process: tokio::sync::Mutex<Option<Process>>,
}

#[derive(Debug)]
struct Kept {
    request: Value,
    answer: Value,
    files: [Stamped; 3],
}

#[derive(Debug)]
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    /// Gives the last line of its error stream, once that has ended.
    last_words: JoinHandle<String>,
    /// The files that change when Hermes is updated, or another is installed.
    code: Option<Stamped>,
    last_used: Instant,
}

#[derive(Deserialize)]
struct Reply {
    answer: Value,
    code: Vec<PathBuf>,
    /// Further files that the answer came from. `None` if the answer holds for this moment only.
    depends_on: Option<Vec<PathBuf>>,
}

impl Readers {
    /// A name that has come to mean another home gets a new reader.
    fn of(&self, home: &Home, passed: Vec<String>) -> Arc<HomeReader> {
        let mut readers = self.0.lock();
        if let Some(reader) = readers.get(home.name())
            && (&reader.home, &reader.passed) == (home, &passed)
        {
            return reader.clone();
        }
        let reader = Arc::new(HomeReader {
            home: home.clone(),
            passed,
            answers: Mutex::default(),
            process: tokio::sync::Mutex::default(),
        });
        readers.insert(home.name().clone(), reader.clone());
        reader
    }
}

impl HomeReader {
    fn current_answer(&self, function: &str, request: &Value) -> Option<Value> {
        let answers = self.answers.lock().get(function)?.clone();
        let kept = answers.iter().find(|kept| kept.request == *request)?;
        let is_stale = kept.files.iter().any(Stamped::have_changed);
        (!is_stale).then(|| kept.answer.clone())
    }

    fn keep(&self, function: &'static str, kept: Kept) {
        let mut answers = self.answers.lock();
        let answers = answers.entry(function).or_default();
        answers.retain(|other| other.request != kept.request);
        answers.push(Arc::new(kept));
    }

    /// Keeps the process, if there is one, ready for the next change.
    fn note_use(&self) {
        if let Ok(mut process) = self.process.try_lock()
            && let Some(process) = process.as_mut()
        {
            process.last_used = Instant::now();
        }
    }

    /// Ends the process once it has not been used for a while.
    async fn end_when_idle(self: Arc<Self>, pid: Option<u32>) {
        loop {
            let mut process = self.process.lock().await;
            let own = process.as_ref().filter(|process| process.child.id() == pid);
            let Some(end) = own.map(|process| process.last_used + STAYS_FOR) else {
                return;
            };
            if end <= Instant::now() {
                *process = None;
                return;
            }
            drop(process);
            tokio::time::sleep_until(end).await;
        }
    }
}

impl Process {
    fn is_current(&mut self) -> bool {
        let is_alive = matches!(self.child.try_wait(), Ok(None));
        is_alive && !self.code.as_ref().is_some_and(Stamped::have_changed)
    }

    async fn ask(&mut self, function: &str, request: &Value) -> io::Result<Reply> {
        let call = json!({"function": function, "request": request});
        let input = self.child.stdin.as_mut().expect("stdin is piped");
        // The write fails only if it has ended, and then its standard error says why.
        input.write_all(format!("{call}\n").as_bytes()).await.ok();
        let mut line = String::new();
        // Hermes may print a line of its own as it starts.
        while self.output.read_line(&mut line).await? > 0 {
            if let Ok(reply) = serde_json::from_str(&line) {
                self.last_used = Instant::now();
                return Ok(reply);
            }
            line.clear();
        }
        Err(io::Error::other((&mut self.last_words).await?))
    }
}

impl Admin<'_> {
    /// Calls a function that only reads. `files` are those of the home that its answer comes from.
    pub(super) async fn read<Answer: DeserializeOwned>(
        &self,
        function: &'static str,
        request: Value,
        files: &[&str],
    ) -> Result<Answer> {
        let passed = self
            .config
            .iter()
            .flat_map(|config| config.passed_variables());
        let reader = self
            .runtime
            .readers
            .of(&self.home, passed.map(str::to_owned).collect());
        if let Some(answer) = reader.current_answer(function, &request) {
            reader.note_use();
            return self.result_of(answer);
        }
        // They are stamped first, so that a change during the read is not missed.
        let files = Stamped::now(files.iter().map(|name| self.home.path().join(name)));
        let start = SystemTime::now() - FILE_CLOCK_LAG;
        let asking = Box::pin(self.ask_reader(&reader, function, &request));
        let asked = self.runtime.helpers.run(HelperKind::Quick, asking).await;
        let (reply, code) = asked.map_err(|error| error.in_profile(self.home.name()))??;
        // These are known only now, so one that may have changed during the read spoils the answer.
        let further = reply.depends_on.map(Stamped::now);
        let lasting = further.filter(|files| files.are_older_than(start));
        if let Some(lasting) = lasting.filter(|_| reply.answer.get("result").is_some()) {
            let kept = Kept {
                request,
                answer: reply.answer.clone(),
                files: [files, code, lasting],
            };
            reader.keep(function, kept);
        }
        self.result_of(reply.answer)
    }

    async fn ask_reader(
        &self,
        reader: &Arc<HomeReader>,
        function: &str,
        request: &Value,
    ) -> Result<(Reply, Stamped)> {
        let mut slot = reader.process.lock().await;
        // It is out of its slot while it is asked, so a call that is dropped halfway ends it.
        let running = slot
            .take()
            .and_then(|mut process| process.is_current().then_some(process));
        // One that has waited may have been ended a moment ago, and then a new one is asked.
        let (mut process, reply) = if let Some(mut process) = running
            && let Ok(reply) = process.ask(function, request).await
        {
            (process, reply)
        } else {
            let mut process = self.start_reader(reader).await?;
            let reply = process.ask(function, request).await;
            (process, reply.map_err(|error| self.failed(error))?)
        };
        let code = process.code.get_or_insert_with(|| {
            let commands = self.runtime.commands_looked_for();
            Stamped::now(reply.code.iter().cloned().chain(commands))
        });
        let code = code.clone();
        *slot = Some(process);
        Ok((reply, code))
    }

    async fn start_reader(&self, reader: &Arc<HomeReader>) -> Result<Process> {
        let mut command = self.command("stoa_reader").await?;
        let mut child = helper::spawn(&mut command).map_err(|error| self.failed(error))?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut errors = BufReader::new(child.stderr.take().expect("stderr is piped")).split(b'\n');
        let last_words = tokio::spawn(async move {
            let mut last = String::new();
            while let Ok(Some(line)) = errors.next_segment().await {
                last = last_line(&line).unwrap_or(last);
            }
            last
        });
        tokio::spawn(reader.clone().end_when_idle(child.id()));
        Ok(Process {
            child,
            output,
            last_words,
            code: None,
            last_used: Instant::now(),
        })
    }
}

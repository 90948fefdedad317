//! Reads the ledger in which Hermes notes each run of a job, whoever fired it. It all blocks.

use std::{
    fs::{self, File},
    io::Read,
};

use rusqlite::{Connection, OpenFlags, Row, ToSql};
use stoa_model::{Result, Timestamp, WorkOutcome};

use crate::Home;

/// How much of a run's output file is read.
const OUTPUT_BYTES: u64 = 16 << 10;
/// What a job answers when it has nothing to report.
const SILENCES: [&str; 4] = ["[SILENT]", "SILENT", "NO_REPLY", "NO REPLY"];

#[derive(Clone, Debug)]
pub struct Execution {
    pub id: String,
    pub job: String,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// `None` while it is going on.
    pub outcome: Option<WorkOutcome>,
    pub error: Option<String>,
}

/// The runs that ended after this time, the oldest first.
pub fn ended_after(home: &Home, time: Timestamp) -> Result<Vec<Execution>> {
    select(home, "ended > ? ORDER BY ended", &[&time])
}

/// The runs since this time that were asked for by hand, and whose process has died. Hermes ends
/// them in its ledger only when a gateway next starts.
pub fn abandoned_since(home: &Home, time: Timestamp) -> Result<Vec<Execution>> {
    let mut runs = select(
        home,
        "ended IS NULL AND source = 'direct' AND started > ?",
        &[&time],
    )?;
    runs.retain(|run| run.outcome.is_some());
    Ok(runs)
}

pub fn going_on(home: &Home) -> Result<Vec<Execution>> {
    let mut runs = select(
        home,
        "status IN ('claimed', 'running') ORDER BY started",
        &[],
    )?;
    runs.retain(|run| run.outcome.is_none());
    Ok(runs)
}

/// A job's latest runs, the newest first.
pub fn of_job(home: &Home, job: &str, limit: u32) -> Result<Vec<Execution>> {
    select(
        home,
        "job_id = ? ORDER BY started DESC LIMIT ?",
        &[&job, &limit],
    )
}

fn select(home: &Home, condition: &str, values: &[&dyn ToSql]) -> Result<Vec<Execution>> {
    let path = home.path().join("cron/executions.db");
    if !path.exists() {
        return Ok(Vec::new());
    }
    let query = format!(
        "SELECT id, job_id, status, pid, error, unixepoch(claimed_at, 'subsec') AS started,
                unixepoch(finished_at, 'subsec') AS ended
         FROM executions WHERE {condition}"
    );
    let read = || {
        let sql = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // Hermes makes the file a moment before its table.
        if !sql.table_exists(None::<&str>, "executions")? {
            return Ok(Vec::new());
        }
        sql.prepare(&query)?.query_map(values, execution)?.collect()
    };
    read().map_err(|cause: rusqlite::Error| errors::job_runs_unreadable(path.display(), cause))
}

fn execution(row: &Row) -> rusqlite::Result<Execution> {
    let outcome = match row.get_ref("status")?.as_str()? {
        "completed" => Some(WorkOutcome::Finished),
        "failed" => Some(WorkOutcome::Failed),
        "claimed" | "running" if is_alive(row.get("pid")?) => None,
        _ => Some(WorkOutcome::Interrupted),
    };
    Ok(Execution {
        id: row.get("id")?,
        job: row.get("job_id")?,
        started_at: row.get::<_, Option<f64>>("started")?.unwrap_or_default(),
        ended_at: row.get("ended")?,
        outcome,
        error: row.get("error")?,
    })
}

fn is_alive(pid: i32) -> bool {
    let pid = rustix::process::Pid::from_raw(pid.max(0));
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Whether Hermes would deliver nothing for this result.
pub fn is_silent(result: &str) -> bool {
    let result = result.trim().to_uppercase();
    let ends = [result.lines().next(), result.lines().next_back()];
    let is_silence = |line: &str| SILENCES.contains(&line.trim());
    result.is_empty()
        || result.starts_with(SILENCES[0])
        || ends.into_iter().flatten().any(is_silence)
}

impl Execution {
    /// What a job that is only a script has printed. Such a run has no conversation, but a file.
    pub fn script_output(&self, home: &Home) -> Option<String> {
        if self.job.contains(['/', '.']) {
            return None;
        }
        // A file's time is of a coarser clock, and may lag.
        let during = self.started_at - 0.05..=self.ended_at?;
        let folder = fs::read_dir(home.path().join("cron/output").join(&self.job)).ok()?;
        let file = folder.flatten().find(|file| {
            let written = file.metadata().and_then(|metadata| metadata.modified());
            written.is_ok_and(|at| during.contains(&crate::seconds(at)))
        })?;
        let mut start = Vec::new();
        let mut file = File::open(file.path()).ok()?.take(OUTPUT_BYTES);
        file.read_to_end(&mut start).ok()?;
        let document = String::from_utf8_lossy(&start);
        let (_header, output) = document.split_once("\n---\n")?;
        Some(output.trim().to_owned())
    }
}

mod errors {
    stoa_model::errors! {
        Unavailable job_runs_unreadable(path, cause) = "Cannot read the jobs' runs in {path}: {cause}.";
    }
}

#[cfg(test)]
mod tests {
    use super::is_silent;

    #[test]
    fn a_mark_of_silence_counts_only_where_hermes_takes_it() {
        for result in [
            " ",
            "[silent] No change",
            "Nothing new.\n\n[SILENT]\n",
            "no_reply",
        ] {
            assert!(is_silent(result), "{result}");
        }
        for result in ["Silent retry succeeded", "One\n[SILENT]\nTwo"] {
            assert!(!is_silent(result), "{result}");
        }
    }
}

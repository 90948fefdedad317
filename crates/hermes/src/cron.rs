//! Reads a profile's scheduled jobs.

use std::{collections::HashMap, fs};

use serde_json::Value;

use crate::{Home, text_of};

/// Each job's name, by its id.
pub fn job_names(home: &Home) -> HashMap<String, String> {
    let text = fs::read_to_string(home.path().join("cron/jobs.json")).unwrap_or_default();
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let jobs = file["jobs"]
        .as_array()
        .or(file.as_array())
        .into_iter()
        .flatten();
    jobs.map(|job| (text_of(&job["id"]), text_of(&job["name"])))
        .filter(|(_, name)| !name.is_empty())
        .collect()
}

/// The id of the job that a session is a run of. Such a session is named
/// `cron_<job>_<date>_<time>`.
pub(crate) fn job_of(session: &str) -> Option<&str> {
    session.strip_prefix("cron_")?.rsplitn(3, '_').nth(2)
}

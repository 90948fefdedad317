//! What a turn's tool calls tell of its changes. A snapshot alone cannot say who made one.

use std::path::{Path, PathBuf};

use stoa_model::{Message, ToolCall, ToolKind, ToolState};

use super::record::Area;

/// The tools that change only what they name.
const NAMING_TOOLS: [&str; 4] = ["memory", "patch", "skill_manage", "write_file"];
/// The tools that change nothing.
const READING_TOOLS: [&str; 9] = [
    "clarify",
    "read_file",
    "search_files",
    "session_search",
    "skill_view",
    "skills_list",
    "todo",
    "web_extract",
    "web_search",
];
/// What stands before each file's name in a patch of several files.
const MULTI_FILE_MARKER: &str = "*** ";

/// Whether a tool changes nothing, or only the files, the memory or the skill that it names.
pub(crate) fn is_predictable(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || NAMING_TOOLS.contains(&tool)
}

/// Whether a message is a call of a tool that does more than read.
pub(crate) fn may_change_something(message: &Message) -> bool {
    let call = message.tool.as_ref();
    call.is_some_and(|call| !READING_TOOLS.contains(&call.name.as_str()))
}

/// The tool calls of one turn.
pub(crate) struct Calls {
    /// Their tools, if each call is known to have changed only what it names.
    tools: Option<Vec<String>>,
    /// The files that they say they wrote, as the agent named them.
    written: Vec<String>,
}

impl Calls {
    /// `messages` are those that the page was shown. After a restart there are none.
    pub fn among(messages: &[Message]) -> Self {
        let calls = || messages.iter().filter_map(|message| message.tool.as_ref());
        let tools = Vec::from_iter(calls().map(|call| call.name.clone()));
        let are_known = !tools.is_empty() && calls().all(names_all_that_it_changed);
        let written = calls().filter_map(ToolCall::edited_path);
        Self {
            tools: are_known.then_some(tools),
            written: written.map(str::to_owned).collect(),
        }
    }

    /// Where the files are that they wrote from a directory, each once. Blocks.
    pub fn written_from(&self, directory: &str) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for name in &self.written {
            let path = Path::new(directory).join(stoa_hermes::expand_home(Path::new(name)));
            paths.push(std::fs::canonicalize(&path).unwrap_or(path));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// Whether they can have changed a path. If not, somebody else did while the turn ran.
    pub fn may_have_changed(&self, area: Area, path: &Path, written: &[PathBuf]) -> bool {
        let Some(tools) = &self.tools else {
            return true;
        };
        let called = |name: &str| tools.iter().any(|tool| tool == name);
        let has_own_tool = match area {
            Area::Files => false,
            Area::Memory => called("memory"),
            Area::Skills => called("skill_manage"),
        };
        // A new file may have needed new folders.
        has_own_tool || written.iter().any(|file| file.starts_with(path))
    }
}

fn names_all_that_it_changed(call: &ToolCall) -> bool {
    // A call that was cut off may have written a file without saying so.
    let has_ended = call.state != ToolState::Running && call.halt.is_none();
    let is_of_several = call.kind() == ToolKind::Patch
        && (call.target.is_empty() || call.input.contains(MULTI_FILE_MARKER));
    is_predictable(&call.name) && has_ended && !is_of_several
}

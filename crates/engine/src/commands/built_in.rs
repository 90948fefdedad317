//! What becomes of each of Hermes' own commands here, and which the menu offers.

use stoa_hermes::worker::{CommandCatalog, CommandInfo};
use stoa_i18n::phrase;
use stoa_model::{ProfileName, Sentence};

use super::sentences;

/// The commands that dress or take over a terminal, or need someone at it. Several would hang.
const TERMINAL_ONLY: &str = "\
    quit prompt redraw copy paste image update handoff statusbar battery timestamps verbose focus \
    footer skin indicator voice wake busy pet hatch palette density mouse subscription topup debug \
    heartbeat journey";
/// The commands that work here, the most common first. One that a later Hermes adds is not offered,
/// and still runs when it is typed.
const OFFERED: &str = "\
    new model undo retry compress status context title branch goal queue steer stop skills memory \
    usage cwd reasoning yolo agents background bg btw history rollback subgoal plan learn init moa \
    clear help version profile whoami reload reload-mcp reload-skills bundles curator \
    review refine snapshot suggestions kanban egress";

/// The commands that Hermes' catalog may not list, with their descriptions.
fn unlisted() -> [(&'static str, String); 2] {
    [
        ("context", phrase!("Show what fills the model's context")),
        (
            "cwd",
            phrase!("Show or set this conversation's working directory"),
        ),
    ]
}

/// A page of Stoa's that does a command's job.
pub(super) struct Page {
    pub title: &'static str,
    pub address: String,
}

impl Page {
    /// What the menu says of a command that opens it.
    fn description(&self) -> String {
        match self.title {
            "Search" => phrase!("Open Search"),
            "Settings" => phrase!("Open Settings"),
            "Logs" => phrase!("Open Logs"),
            "Jobs" => phrase!("Open Jobs"),
            "Usage" => phrase!("Open Usage"),
            "Channels" => phrase!("Open Channels"),
            "Profiles" => phrase!("Open Profiles"),
            title => format!("Open {title}"),
        }
    }
}

pub(super) fn is_terminal_only(name: &str) -> bool {
    TERMINAL_ONLY.split(' ').any(|listed| listed == name)
}

/// What to do in place of a command that Hermes would run apart from this conversation, or that
/// needs a terminal.
pub(super) fn advice_for(name: &str) -> Option<Sentence> {
    match name {
        "save" => Some(sentences::use_export()),
        "diff" => Some(sentences::use_changes_panel()),
        "worktree" => Some(sentences::use_worktree_choice()),
        _ => is_terminal_only(name).then(|| sentences::terminal_only(name)),
    }
}

/// The page that a command opens. With arguments, most go to Hermes instead.
pub(super) fn page_for(profile: &ProfileName, name: &str, arguments: &str) -> Option<Page> {
    let only_looks = matches!(arguments.to_lowercase().as_str(), "" | "list" | "status");
    let settings = |section: &str| format!("/settings/profiles/{profile}?section={section}");
    let own = |page: &str| format!("/p/{profile}/{page}");
    let (title, address) = match name {
        "sessions" | "resume" => ("Search", "/search".to_owned()),
        "login" => ("Settings", settings("Provider")),
        "logs" => ("Logs", own("logs")),
        _ if !only_looks => return None,
        "config" => ("Settings", settings("Provider")),
        "personality" => ("Settings", settings("Personality")),
        "approvals" => ("Settings", settings("Approvals")),
        "tools" | "toolsets" => ("Settings", settings("Toolsets")),
        "plugins" => ("Settings", settings("Plugins")),
        "cron" | "blueprint" => ("Jobs", own("cron")),
        "insights" => ("Usage", own("usage")),
        "platforms" => ("Channels", own("channels")),
        "export" | "import" => ("Profiles", "/settings/profiles".to_owned()),
        _ => return None,
    };
    Some(Page { title, address })
}

/// What the menu and `/help` offer: the common commands first, and then the others by name.
pub(super) fn offered(profile: &ProfileName, catalog: &CommandCatalog) -> Vec<CommandInfo> {
    let unlisted = unlisted().map(|(name, description)| CommandInfo {
        name: name.into(),
        description,
        subcommands: Vec::new(),
        built_in: true,
    });
    let place = |name: &str| OFFERED.split(' ').position(|listed| listed == name);
    let mut commands = Vec::from(unlisted);
    for mut command in catalog.commands.iter().cloned() {
        let page = page_for(profile, &command.name, "").filter(|_| command.built_in);
        if let Some(page) = &page {
            command.description = page.description();
        }
        if !command.built_in || page.is_some() || place(&command.name).is_some() {
            commands.push(command);
        }
    }
    commands.sort_by_key(|command| {
        (
            place(&command.name).unwrap_or(usize::MAX),
            command.name.clone(),
        )
    });
    commands.dedup_by(|a, b| a.name == b.name);
    commands
}

//! Installing, updating, copying and restoring a skill. Each shows the files and Hermes' scan first.

mod api;
mod history;
mod install;

pub use history::history;
pub use install::InstallSkill;
use leptos::prelude::*;
use stoa_model::{ProfileName, ScanFinding, ScanRuling, SkillOffer, SkillScan, SkillSource};

use crate::{
    api::Answer,
    frame::Frame,
    ui::{self, Dialog},
};

/// Fetches the one skill at a source, and asks whether to install it.
fn preview(frame: Frame, profile: ProfileName, source: SkillSource, verb: &'static str) {
    frame.act(async move {
        for offer in api::preview_skills(profile.clone(), source).await? {
            ask(frame, profile.clone(), offer, verb);
        }
        Ok(())
    });
}

fn ask(frame: Frame, profile: ProfileName, offer: SkillOffer, verb: &'static str) {
    let SkillOffer {
        id,
        name,
        origin,
        replaces,
        files,
        scan,
    } = offer;
    if files.is_empty() {
        return frame.tell(format!(
            "Nothing would change: {name} is the same in {profile}."
        ));
    }
    let mut text = if origin.is_empty() {
        String::new()
    } else {
        format!("From {origin}. ")
    };
    if let Some(path) = replaces {
        text += &format!("It takes the place of {path}, which stays in that skill's history.");
    }
    let ruling = scan.ruling;
    let diffs = ui::diff::files(files);
    let content = ViewFn::from(move || (scan_view(scan.clone()), diffs.run()));
    let title = format!("{verb} {name} in {profile}?");
    let dialog = match ruling {
        ScanRuling::Blocked => Dialog::notice(format!("Hermes does not allow {name}")),
        ScanRuling::Risky => Dialog::new(title, "Accept the risk", move |_| {
            install(frame, profile.clone(), id.clone(), true)
        })
        .destroys(),
        ScanRuling::Allowed => Dialog::new(title, verb, move |_| {
            install(frame, profile.clone(), id.clone(), false)
        }),
    };
    dialog.text(text).content(content).open(frame);
}

async fn install(
    frame: Frame,
    profile: ProfileName,
    offer: String,
    accept_risk: bool,
) -> Answer<()> {
    let path = api::install_skill(profile.clone(), offer, accept_risk).await?;
    frame.tell(format!("{path} is ready in {profile}."));
    Ok(())
}

fn scan_view(scan: SkillScan) -> AnyView {
    let found = ui::count(scan.findings.len(), "finding");
    let (class, verdict) = match scan.ruling {
        _ if scan.findings.is_empty() => (
            "muted small",
            "Hermes' scan found nothing. It only matches patterns, so read the files.".to_owned(),
        ),
        ScanRuling::Blocked => (
            "problem",
            format!("Hermes' scan says {}, with {found}.", scan.verdict),
        ),
        _ => (
            "warning",
            format!("Hermes' scan says {}, with {found}.", scan.verdict),
        ),
    };
    let finding = |ScanFinding {
                       severity,
                       file,
                       line,
                       about,
                       text,
                   }| {
        view! {
            <li>
                <strong>{ui::capitalised(&severity)}</strong>
                {format!(": {about}, in {file}, line {line}: ")}
                <code>{text}</code>
            </li>
        }
    };
    view! {
        <div class=class>
            <p>{verdict}</p>
            <ul class="findings small">{scan.findings.into_iter().map(finding).collect_view()}</ul>
        </div>
    }
    .into_any()
}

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
    i18n::{rich, t},
    ui::{self, Dialog},
};

/// Why a skill is offered.
#[derive(Clone, Copy)]
enum Purpose {
    Install,
    Update,
    Restore,
}

/// Fetches the one skill at a source, and asks whether to install it.
fn preview(frame: Frame, profile: ProfileName, source: SkillSource, purpose: Purpose) {
    frame.act(async move {
        for offer in api::preview_skills(profile.clone(), source).await? {
            ask(frame, profile.clone(), offer, purpose);
        }
        Ok(())
    });
}

fn ask(frame: Frame, profile: ProfileName, offer: SkillOffer, purpose: Purpose) {
    let SkillOffer {
        id,
        name,
        origin,
        replaces,
        files,
        scan,
    } = offer;
    if files.is_empty() {
        return frame.tell(t!(
            "Nothing would change: {name} is the same in {profile}.",
            name,
            profile
        ));
    }
    let mut text = if origin.is_empty() {
        String::new()
    } else {
        t!("From {origin}.", origin) + " "
    };
    if let Some(path) = replaces {
        text += &t!(
            "It takes the place of {path}, which stays in that skill's history.",
            path
        );
    }
    let ruling = scan.ruling;
    let diffs = ui::diff::files(files);
    let content = ViewFn::from(move || (scan_view(scan.clone()), diffs.run()));
    let (title, verb) = match purpose {
        Purpose::Install => (
            t!("Install {name} in {profile}?", name, profile),
            t!("Install"),
        ),
        Purpose::Update => (
            t!("Update {name} in {profile}?", name, profile),
            t!("Update" as verb),
        ),
        Purpose::Restore => (
            t!("Restore {name} in {profile}?", name, profile),
            t!("Restore"),
        ),
    };
    let dialog = match ruling {
        ScanRuling::Blocked => Dialog::notice(t!("Hermes does not allow {name}", name)),
        ScanRuling::Risky => Dialog::new(title, t!("Accept the risk"), move |_| {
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
    frame.tell(t!("{path} is ready in {profile}.", path, profile));
    Ok(())
}

fn scan_view(scan: SkillScan) -> AnyView {
    let found = t!(
        "Hermes' scan says {verdict}, with {count} finding."
            | "Hermes' scan says {verdict}, with {count} findings.",
        count = scan.findings.len(),
        verdict = verdict_label(&scan.verdict),
    );
    let (class, verdict) = match scan.ruling {
        _ if scan.findings.is_empty() => (
            "muted small",
            t!("Hermes' scan found nothing. It only matches patterns, so read the files.")
                .to_owned(),
        ),
        ScanRuling::Blocked => ("problem", found),
        _ => ("warning", found),
    };
    let finding = |ScanFinding {
                       severity,
                       file,
                       line,
                       about,
                       text,
                   }| {
        let sentence = rich!(
            "{severity}: {about}, in {file}, line {line}: {text}",
            severity = view! { <strong>{severity_label(&severity)}</strong> },
            about,
            file,
            line = line.to_string(),
            text = view! { <code>{text}</code> },
        );
        view! { <li>{sentence}</li> }
    };
    view! {
        <div class=class>
            <p>{verdict}</p>
            <ul class="findings small">{scan.findings.into_iter().map(finding).collect_view()}</ul>
        </div>
    }
    .into_any()
}

fn verdict_label(verdict: &str) -> &str {
    match verdict {
        "safe" => t!("safe" as verdict),
        "caution" => t!("caution" as verdict),
        "dangerous" => t!("dangerous" as verdict),
        other => other,
    }
}

fn severity_label(severity: &str) -> String {
    let label = match severity {
        "critical" => t!("Critical" as severity),
        "high" => t!("High" as severity),
        "medium" => t!("Medium" as severity),
        "low" => t!("Low" as severity),
        other => return ui::capitalised(other),
    };
    label.to_owned()
}

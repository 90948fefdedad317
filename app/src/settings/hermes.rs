//! Which Hermes is in use, and what does not work with it.

use leptos::prelude::*;
use stoa_model::{HermesInstall, SwitchedOff};

use super::{Editing, api};
use crate::{setup::OldHermes, ui};

pub fn install(editing: Editing) -> AnyView {
    let install = ui::fetched(move || api::read_hermes(editing.profile.get_value()));
    view! {
        <section class="card" aria-label="Hermes">
            <header>
                <h2>"Hermes"</h2>
            </header>
            {ui::when_loaded(install, details)}
        </section>
    }
    .into_any()
}

fn details(install: HermesInstall) -> AnyView {
    let line = |off: &SwitchedOff| format!("{} (this Hermes has no {})", off.feature, off.missing);
    let lines: Vec<_> = install.switched_off.iter().map(line).collect();
    let switched_off = if lines.is_empty() {
        "Nothing".to_owned()
    } else {
        lines.join("\n")
    };
    let untested = (!install.tested).then(|| {
        let tested = install.tested_versions.join(", ");
        view! {
            <p class="muted small" role="note">
                "Stoa was never tested with this version, only with "
                {tested}
                ". To see what works, run "
                <code>"stoa doctor --self-test"</code>
                "."
            </p>
        }
    });
    let tested = if install.tested { "Yes" } else { "No" };
    let facts = vec![
        ("Version", install.version),
        ("Tested", tested.to_owned()),
        ("Found at", install.location),
        ("Switched off", switched_off),
    ];
    view! {
        {ui::problem(install.problem)}
        {ui::facts(facts)}
        {untested}
        <OldHermes />
    }
    .into_any()
}

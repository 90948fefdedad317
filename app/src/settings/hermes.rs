//! Which Hermes is in use, and what does not work with it.

use leptos::prelude::*;
use stoa_model::{HermesInstall, SwitchedOff};

use super::{Editing, api};
use crate::{
    i18n::{rich, t, verbatim},
    setup::OldHermes,
    ui,
};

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
    let line = |off: &SwitchedOff| {
        t!(
            "{feature} (this Hermes has no {missing})",
            feature = off.feature,
            missing = off.missing
        )
    };
    let lines: Vec<_> = install.switched_off.iter().map(line).collect();
    let switched_off = if lines.is_empty() {
        t!("Nothing").to_owned()
    } else {
        lines.join("\n")
    };
    let untested = (!install.tested).then(|| {
        let advice = rich!(
            "Stoa was never tested with this version, only with {versions}. To see what works, run \
             {command}.",
            versions = install.tested_versions.join(", "),
            command = view! { <code>{verbatim("stoa doctor --self-test")}</code> },
        );
        view! {
            <p class="muted small" role="note">
                {advice}
            </p>
        }
    });
    let tested = if install.tested { t!("Yes") } else { t!("No") };
    let facts = vec![
        (t!("Version"), install.version),
        (t!("Tested"), tested.to_owned()),
        (t!("Found at"), install.location),
        (t!("Switched off"), switched_off),
    ];
    view! {
        {ui::problem(install.problem)}
        {ui::facts(facts)}
        {untested}
        <OldHermes />
    }
    .into_any()
}

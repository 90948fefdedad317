//! The forms for the model, the terminal, the personality, compression, pruning and approvals.

use leptos::prelude::*;
use stoa_model::{EFFORTS, ProfileName, Pruning, SettingsEdit, compression_point};

use super::{
    Editing,
    fields::{Field, Kind, section},
};
use crate::{
    i18n::{self, Text, msg, t, verbatim},
    json,
    setup::{ProviderDraft, ProviderForm},
    ui,
};

const BACK_ENDS: [&str; 6] = ["local", "docker", "ssh", "singularity", "modal", "daytona"];
const DEFAULT: Text = msg!("Hermes' default");

pub fn model(editing: Editing) -> AnyView {
    let name = Field::new(editing, "model.default", Kind::Text);
    let window = Field::new(editing, "model.context_length", Kind::Whole);
    let effort = Field::new(editing, "agent.reasoning_effort", Kind::Choice(&EFFORTS));
    let content = view! {
        <div class="side-by-side">
            {name.view(t!("Model"), "")} {effort.view(t!("Reasoning effort"), i18n::text(DEFAULT))}
            {window.view(t!("Context length"), t!("As the provider says"))}
        </div>
    };
    view! {
        {provider(editing, name)}
        {section(
            editing,
            msg!("Model and reasoning"),
            vec![name, window, effort],
            content.into_any(),
        )}
    }
    .into_any()
}

fn provider(editing: Editing, model: Field) -> AnyView {
    let provider = Field::new(editing, "model.provider", Kind::Text).typed;
    let address = Field::new(editing, "model.base_url", Kind::Text).typed;
    let changing = RwSignal::new(false);
    Effect::new(move || {
        changing.set(ProviderDraft::stored(&editing.profile.get_value()).is_some())
    });
    let close = move |profile: &ProfileName| {
        ProviderDraft::forget(profile);
        changing.set(false);
    };
    let review = Callback::new(move |setup| {
        let profile = editing.profile.get_value();
        editing.review(SettingsEdit::Provider(setup), None, move || close(&profile));
    });
    let current = move || {
        let provider = provider.get();
        let address = address.get();
        if provider.is_empty() && address.is_empty() {
            return t!("None chosen").to_owned();
        }
        format!("{provider} {address}")
    };
    let initial = move || {
        let model = model.stored.get_untracked();
        ProviderDraft::of_config(&provider.get_untracked(), address.get_untracked(), model)
    };
    let toggle_button = move || {
        if changing.get() {
            ui::button("button", t!("Cancel"), move || {
                close(&editing.profile.get_value())
            })
        } else {
            ui::button("button", t!("Change" as verb), move || changing.set(true))
        }
    };
    view! {
        <section class="card form" aria-label=t!("Provider") data-section=verbatim("Provider")>
            <header>
                <h2>{t!("Provider")}</h2>
                <span class="muted cut">{current}</span>
                {toggle_button}
            </header>
            <ui::Show when=move || changing.get()>
                <ProviderForm profile=editing.profile.get_value() initial=initial() review />
            </ui::Show>
        </section>
    }
    .into_any()
}

fn local_terminal_note() -> AnyView {
    view! {
        <p class="muted small">
            {t!(
                "With a local terminal, the agent can read whatever Stoa's own user can, other \
             profiles too. Choose docker before you share this one."
            )}
        </p>
    }
    .into_any()
}

pub fn terminal(editing: Editing) -> AnyView {
    let back_end = Field::new(editing, "terminal.backend", Kind::Choice(&BACK_ENDS));
    let cwd = Field::new(editing, "terminal.cwd", Kind::Text);
    let image = Field::new(editing, "terminal.docker_image", Kind::Text);
    let host = Field::new(editing, "terminal.ssh_host", Kind::Text);
    let user = Field::new(editing, "terminal.ssh_user", Kind::Text);
    let ssh_fields = move || {
        view! { <div class="side-by-side">{host.view(t!("Host"), "")} {user.view(t!("User"), "")}</div> }
    };
    let back_end_fields = move || match back_end.typed.get().as_str() {
        "docker" => image.view(t!("Image" as docker), ""),
        "ssh" => ssh_fields().into_any(),
        "local" | "" => local_terminal_note(),
        _ => ().into_any(),
    };
    let content = view! {
        <div class="side-by-side">
            {cwd.view(t!("Working directory"), t!("Your home directory"))}
            {back_end.view(t!("Back end"), i18n::text(DEFAULT))}
        </div>
        {back_end_fields}
    };
    section(
        editing,
        msg!("Terminal"),
        vec![back_end, cwd, image, host, user],
        content.into_any(),
    )
}

pub fn personality(editing: Editing) -> AnyView {
    let name = Field::new(editing, "display.personality", Kind::Text);
    let prompt = Field::new(editing, "agent.system_prompt", Kind::Prose);
    let known = untrack(|| editing.forms(|forms| forms.personalities.clone()));
    let names = known.iter().map(|(name, _)| name.clone()).collect();
    if untrack(|| editing.forms(|forms| forms.personality_overrides_prompt)) {
        return chosen_personality(editing, name, prompt, known);
    }
    let fill = move |event| {
        let chosen = event_target_value(&event);
        let text = match known.iter().find(|(name, _)| *name == chosen) {
            Some((_, text)) => text.clone(),
            None => String::new(),
        };
        prompt.typed.set(text);
    };
    let content = view! {
        <label on:change=fill>
            {t!("Start from")} {name.select(t!("Start from"), t!("None" as personality), names)}
        </label>
        {prompt.view(t!("What to add to the agent's prompt"), t!("Nothing"))}
    };
    section(
        editing,
        msg!("Personality"),
        vec![name, prompt],
        content.into_any(),
    )
}

/// The personality form for Hermes 0.21 and later, where a personality is chosen by its name and
/// the user's own text is left as it is.
fn chosen_personality(
    editing: Editing,
    name: Field,
    prompt: Field,
    known: Vec<(String, String)>,
) -> AnyView {
    let names = known.iter().map(|(name, _)| name.clone()).collect();
    let text = move || match known.iter().find(|(own, _)| *own == name.typed.get()) {
        Some((_, text)) => view! {
            <p class="muted small literal" dir="auto">
                {text.clone()}
            </p>
        }
        .into_any(),
        None => prompt.view(t!("What to add to the agent's prompt"), t!("Nothing")),
    };
    let content = view! {
        <label>
            {t!("Personality")}
            {name.select(t!("Personality"), t!("Your own" as personality), names)}
        </label>
        {text}
    };
    section(
        editing,
        msg!("Personality"),
        vec![name, prompt],
        content.into_any(),
    )
}

fn pruning_notice(pruning: Pruning) -> String {
    let rule = t!(
        "Hermes deletes a conversation that has been idle for a day."
            | "Hermes deletes a conversation that has been idle for {count} days.",
        count = pruning.days,
    );
    let pins = if pruning.spares_pinned {
        t!("Pin one to keep it.")
    } else {
        t!("A pin does not protect it.")
    };
    format!("{rule} {pins}")
}

pub fn pruning(editing: Editing) -> AnyView {
    let on = Field::new(editing, "sessions.auto_prune", Kind::Switch);
    let days = Field::new(editing, "sessions.retention_days", Kind::Whole);
    let notice = move || match editing.forms(|forms| forms.pruning) {
        Some(pruning) => pruning_notice(pruning),
        None => t!("Hermes keeps every conversation.").to_owned(),
    };
    let content = view! {
        <p class="muted small" role="status">
            {notice}
        </p>
        {on.view(t!("Delete old conversations"), "")}
        {days.view(t!("Days to keep them"), "90")}
    };
    section(
        editing,
        msg!("Old conversations"),
        vec![on, days],
        content.into_any(),
    )
}

/// Says at how many tokens Hermes will compress, given the threshold as it was typed.
fn compression_notice(editing: Editing, threshold: &str) -> String {
    let threshold = json::parse(threshold).unwrap_or(0.5);
    let reply_tokens = editing
        .forms(|forms| forms.values.get("model.max_tokens")?.as_u64())
        .unwrap_or_default();
    let own_rule = editing.forms(|forms| forms.compression);
    let cap = match own_rule.most_tokens {
        Some(most) => format!(
            " {}",
            t!("compression.threshold_tokens caps that at {most}.", most)
        ),
        None => String::new(),
    };
    let usual = t!("Hermes waits for 75% of a window under 512k, and for 64k tokens at least.");
    let rule = format!("{usual}{cap}");
    let Some(window) = editing.forms(|forms| forms.window) else {
        let unknown = t!("This model's window is known after its first reply.");
        return format!("{rule} {unknown}");
    };
    let point = compression_point(window, threshold, reply_tokens, own_rule);
    let when = t!(
        "It will really fire at {point} tokens, of {window}.",
        point,
        window
    );
    format!("{when} {rule}")
}

pub fn compression(editing: Editing) -> AnyView {
    let on = Field::new(editing, "compression.enabled", Kind::Switch);
    let threshold = Field::new(editing, "compression.threshold", Kind::Fraction);
    let notice = move || compression_notice(editing, &threshold.typed.get());
    let content = view! {
        {on.view(t!("Compress long conversations"), "")}
        {threshold.view(t!("Threshold, as a share of the window"), "0.5")}
        <p class="muted small" role="status">
            {notice}
        </p>
    };
    section(
        editing,
        msg!("Compression"),
        vec![on, threshold],
        content.into_any(),
    )
}

pub fn approvals(editing: Editing) -> AnyView {
    let mode = Field::new(
        editing,
        "approvals.mode",
        Kind::Choice(&["manual", "smart", "off"]),
    );
    let timeout = Field::new(editing, "approvals.timeout", Kind::Whole);
    let skills = Field::new(editing, "skills.write_approval", Kind::Switch);
    let memory = Field::new(editing, "memory.write_approval", Kind::Switch);
    let content = view! {
        <div class="side-by-side">
            {mode.view(t!("Dangerous commands"), i18n::text(DEFAULT))}
            {timeout.view(t!("Seconds to answer in"), i18n::text(DEFAULT))}
        </div>
        <p class="muted small">
            {t!(
                "Manual always asks you. Smart lets a model pass what looks harmless. Off never asks."
            )}
        </p>
        <div class="buttons gates">
            {skills.view(t!("Ask before writing skills"), "")}
            {memory.view(t!("Ask before writing memory"), "")}
        </div>
    };
    section(
        editing,
        msg!("Approvals"),
        vec![mode, timeout, skills, memory],
        content.into_any(),
    )
}

//! The fields for where a job's result goes, and for its skills, its model and its directory.

use leptos::prelude::*;
use stoa_model::{JobOptions, JobPlatform, ProfileName};

use crate::{
    composer::list_models,
    i18n::t,
    skills::list_skills,
    ui::{self, icons},
};

/// The options with every field set: to its own value, or else to the saved one, or else to none.
pub fn completed(own: JobOptions, saved: &JobOptions) -> JobOptions {
    let saved = saved.clone();
    JobOptions {
        deliver: own
            .deliver
            .or(saved.deliver)
            .or(Some(JobOptions::HERE.to_owned())),
        skills: Some(own.skills.or(saved.skills).unwrap_or_default()),
        model: Some(own.model.or(saved.model).unwrap_or_default()),
        provider: Some(own.provider.or(saved.provider).unwrap_or_default()),
        workdir: Some(own.workdir.or(saved.workdir).unwrap_or_default()),
    }
}

fn delivery_label(deliver: &str) -> String {
    match deliver {
        JobOptions::HERE => t!("Here, in the inbox").to_owned(),
        JobOptions::PUSH => t!("Here, and by push").to_owned(),
        "origin" => t!("Here, and to the chat that made the job").to_owned(),
        platform => t!(
            "Here, and to {platform}",
            platform = ui::source_name(platform)
        ),
    }
}

/// What a job's card says of its options.
pub fn facts(options: JobOptions) -> Vec<(&'static str, String)> {
    let facts = [
        (
            t!("Delivery"),
            options.deliver.as_deref().map(delivery_label),
        ),
        (t!("Skills"), options.skills.map(|skills| skills.join(", "))),
        (t!("Model"), options.model),
        (t!("Directory"), options.workdir),
    ];
    let given = facts
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    given.filter(|(_, value)| !value.is_empty()).collect()
}

pub fn fields(
    profile: StoredValue<ProfileName>,
    options: RwSignal<JobOptions>,
    platforms: Signal<Vec<JobPlatform>>,
) -> AnyView {
    let set_directory = move |event| options.write().workdir = Some(event_target_value(&event));
    view! {
        <div class="fields wide">{delivery(options, platforms)} {model(profile, options)}</div>
        {missing_home_channel(options, platforms)}
        {skills(profile, options)}
        <label>
            {t!("Directory")}
            <input
                dir="ltr"
                placeholder=t!("The profile's own")
                prop:value=move || options.get().workdir
                on:input=set_directory
            />
        </label>
    }
    .into_any()
}

fn delivery(options: RwSignal<JobOptions>, platforms: Signal<Vec<JobPlatform>>) -> AnyView {
    let chosen = Memo::new(move |_| options.get().deliver.unwrap_or_default());
    let first = chosen.get_untracked();
    let offered = move || {
        let mut values = vec![JobOptions::HERE.to_owned(), JobOptions::PUSH.to_owned()];
        values.extend(platforms.get().into_iter().map(|platform| platform.id));
        if !values.contains(&first) {
            values.push(first.clone());
        }
        values
            .into_iter()
            .map(|value| (value.clone(), delivery_label(&value)))
            .collect()
    };
    ui::select(
        t!("Deliver the result"),
        offered,
        chosen.into(),
        move |value| options.write().deliver = Some(value),
    )
}

fn missing_home_channel(
    options: RwSignal<JobOptions>,
    platforms: Signal<Vec<JobPlatform>>,
) -> impl IntoView {
    move || {
        let is_chosen =
            |platform: &JobPlatform| options.get().deliver.as_ref() == Some(&platform.id);
        let platform = platforms
            .get()
            .into_iter()
            .find(is_chosen)
            .filter(|platform| !platform.ready)?;
        let advice = t!(
            "{platform} has no home channel yet. Send {command} in the chat that should get it.",
            platform = platform.name,
            command = "/sethome"
        );
        Some(view! { <p class="warning">{advice}</p> })
    }
}

fn model(profile: StoredValue<ProfileName>, options: RwSignal<JobOptions>) -> AnyView {
    let providers = ui::fetched(move || list_models(profile.get_value()));
    // No provider's id has a space in it.
    let chosen = Memo::new(move |_| {
        let JobOptions {
            provider, model, ..
        } = options.get();
        format!(
            "{} {}",
            provider.unwrap_or_default(),
            model.unwrap_or_default()
        )
    });
    let first = chosen.get_untracked();
    let offered = move || {
        let mut offered = vec![(" ".to_owned(), t!("The profile's own").to_owned())];
        for provider in providers.get().and_then(Result::ok).unwrap_or_default() {
            for model in provider.models {
                offered.push((
                    format!("{} {model}", provider.id),
                    format!("{model} ({})", provider.name),
                ));
            }
        }
        if offered.iter().all(|(value, _)| *value != first) {
            offered.push((first.clone(), first.trim().to_owned()));
        }
        offered
    };
    let choose = move |value: String| {
        let (provider, model) = value.split_once(' ').unwrap_or_default();
        let mut options = options.write();
        options.provider = Some(provider.to_owned());
        options.model = Some(model.to_owned());
    };
    ui::select(t!("Model"), offered, chosen.into(), choose)
}

fn skills(profile: StoredValue<ProfileName>, options: RwSignal<JobOptions>) -> AnyView {
    let installed = ui::fetched(move || list_skills(profile.get_value()));
    let chosen = Memo::new(move |_| options.get().skills.unwrap_or_default());
    let toggle =
        move |skill: String| ui::toggle(options.write().skills.get_or_insert_default(), skill);
    let offered = move || {
        let (prompt, skills) = match installed.get() {
            None => (t!("Loading…").to_owned(), Vec::new()),
            Some(Err(failure)) => (failure.message.clone(), Vec::new()),
            Some(Ok(skills)) if skills.is_empty() => {
                (t!("This profile has none").to_owned(), skills)
            }
            Some(Ok(skills)) => (t!("Add a skill").to_owned(), skills),
        };
        let others = skills
            .into_iter()
            .filter(|skill| skill.enabled && !chosen.get().contains(&skill.id));
        let others = others.map(|skill| (skill.id, skill.name));
        std::iter::once((String::new(), prompt))
            .chain(others)
            .collect()
    };
    // The list goes back to its prompt after each choice.
    let prompt = Signal::derive(move || chosen.with(|_| String::new()));
    let add = move |skill: String| {
        if !skill.is_empty() {
            toggle(skill);
        }
    };
    let chip = move |skill: String| {
        let own = skill.clone();
        view! {
            <button
                type="button"
                class="chip"
                aria-label=t!("Remove {name}", name = skill)
                on:click=move |_| toggle(own.clone())
            >
                {skill.clone()}
                {ui::icon(icons::LuX)}
            </button>
        }
    };
    view! {
        {ui::select(t!("Skills"), offered, prompt, add)}
        <div class="buttons" hidden=move || chosen.with(Vec::is_empty)>
            {move || chosen.get().into_iter().map(chip).collect_view()}
        </div>
    }
    .into_any()
}

//! Hermes' ready-made jobs. One fills in the form, where it can still be changed.

use std::collections::BTreeMap;

use leptos::prelude::*;
use stoa_model::{Blueprint, BlueprintField, JobDraft, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{t, verbatim},
    ui,
};

type Values = BTreeMap<String, String>;

/// A value that is left out has its default. Nothing is saved.
#[endpoint("fill_blueprint")]
async fn fill_blueprint(
    profile: ProfileName,
    blueprint: String,
    #[server(default)] values: Values,
) -> Result<JobDraft, Failure> {
    Ok(stoa_engine::jobs::fill_blueprint(&scope(&profile).await?, &blueprint, &values).await?)
}

#[component]
pub fn Blueprints(
    profile: StoredValue<ProfileName>,
    blueprints: Signal<Vec<Blueprint>>,
    fill: Callback<JobDraft>,
) -> impl IntoView {
    let frame = Frame::get();
    let key = RwSignal::new(String::new());
    let offered = move || {
        let own = blueprints
            .get()
            .into_iter()
            .map(|blueprint| (blueprint.key, blueprint.title));
        std::iter::once((String::new(), t!("None" as blueprint).to_owned()))
            .chain(own)
            .collect()
    };
    let form = move |blueprint: Blueprint| {
        let defaults = blueprint
            .fields
            .iter()
            .map(|field| (field.name.clone(), field.default.clone()));
        let values = RwSignal::new(Values::from_iter(defaults));
        let apply = move || {
            let filled = fill_blueprint(
                profile.get_value(),
                key.get_untracked(),
                values.get_untracked(),
            );
            frame.act(async move {
                fill.try_run(filled.await?);
                key.set(String::new());
                Ok(())
            });
        };
        view! {
            <div class=verbatim("card form blueprint")>
                <p class="muted">{blueprint.description}</p>
                {blueprint.fields.into_iter().map(|each| field(each, values)).collect_view()}
                <div class="buttons">{ui::button("button", t!("Fill in the form"), apply)}</div>
            </div>
        }
    };
    let chosen = move || {
        blueprints
            .get()
            .into_iter()
            .filter(move |blueprint| blueprint.key == key.get_untracked())
    };
    view! {
        {ui::select(t!("Start from a blueprint"), offered, key.into(), move |value| key.set(value))}
        <ui::For
            each=move || {
                key.track();
                chosen()
            }
            key=|blueprint| blueprint.key.clone()
            children=form
        />
    }
}

fn field(field: BlueprintField, values: RwSignal<Values>) -> AnyView {
    let set = move |event| {
        values
            .write()
            .insert(field.name.clone(), event_target_value(&event));
    };
    if field.options.is_empty() {
        let kind = if field.is_time { "time" } else { "text" };
        return view! { <label>{field.label} <input type=kind value=field.default on:input=set /></label> }.into_any();
    }
    let option =
        |value: String| view! { <option selected=value == field.default>{value.clone()}</option> };
    let options = field.options.into_iter().map(option).collect_view();
    view! { <label>{field.label} <select on:change=set>{options}</select></label> }.into_any()
}

//! What the groups of the OpenID provider are granted.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Access, Grant, GroupGrant, ProfileName, Topic};

use super::{people::level_name, ways::read_sign_in_ways};
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::t,
    socket,
    ui::{self, Dialog, icons},
};

/// What each group of the OpenID provider may do.
#[endpoint("list_group_grants")]
async fn list_group_grants() -> Result<Vec<GroupGrant>, Failure> {
    Ok(crate::api::owner()?.group_grants().await?)
}

/// Sets what everyone in a group may do in a profile. Without `access`, nothing.
#[endpoint("set_group_grant")]
async fn set_group_grant(
    profile: ProfileName,
    group: String,
    access: Option<Access>,
) -> Result<(), Failure> {
    Ok(crate::api::owner()?
        .set_group_grant(&group, &profile, access)
        .await?)
}

/// It shows nothing on a Stoa that has no provider.
#[component]
pub fn Groups() -> impl IntoView {
    let frame = Frame::get();
    let ways = ui::fetched(read_sign_in_ways);
    move || Some(card(frame, ways.get()?.ok()?.provider?))
}

fn card(frame: Frame, provider: String) -> AnyView {
    let changed = Trigger::new();
    socket::on_change(
        |_, topic| matches!(topic, Topic::Accounts | Topic::Profile),
        move || async move { changed.notify() },
    );
    let grants = ui::fetched(move || {
        changed.track();
        list_group_grants()
    });
    let list = move |grants: Vec<GroupGrant>| {
        let lines = grants.into_iter().map(|grant| line(frame, grant));
        view! { <ul class="lines">{lines.collect_view()}</ul> }.into_any()
    };
    view! {
        <section class="card" aria-label=t!("Groups")>
            <header>
                <h2>{t!("Groups at {provider}", provider)}</h2>
            </header>
            <p class="muted small">
                {t!(
                    "Everyone in a group that is listed here can sign in with no invitation, and gets \
                 its access. Type its name exactly as the provider does."
                )}
            </p>
            {ui::when_loaded(grants, list)}
            {untrack(|| form(frame))}
        </section>
    }
    .into_any()
}

fn line(frame: Frame, GroupGrant { group, grant }: GroupGrant) -> AnyView {
    let Grant { profile, access } = grant;
    let label = t!("Take {profile} away from {group}", profile, group);
    let revoked = StoredValue::new((profile.clone(), group.clone(), label.clone()));
    let confirm = move || {
        let (profile, group, title) = revoked.get_value();
        let revoke = move |_| set_group_grant(profile.clone(), group.clone(), None);
        Dialog::new(title, t!("Remove"), revoke)
            .text(t!(
                "Those who have it only through this group lose it at once."
            ))
            .destroys()
            .open(frame);
    };
    view! {
        <li class="wraps">
            <strong>{group}</strong>
            {ui::profile_chip(frame, &profile)}
            <span class="aside">{level_name(access)}</span>
            {ui::icon_button(icons::LuTrash2, label, confirm)}
        </li>
    }
    .into_any()
}

fn form(frame: Frame) -> AnyView {
    let group = RwSignal::new(String::new());
    let first = frame.profile_names().first().map(ToString::to_string);
    let profile = RwSignal::new(first.unwrap_or_default());
    let access = RwSignal::new(Access::Read.as_str().to_owned());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let level = Access::grantable(&access.get_untracked());
        let (profile, name) = (profile.get_untracked(), group.get_untracked());
        frame.act(async move {
            set_group_grant(profile.parse::<ProfileName>()?, name, level).await?;
            group.try_set(String::new());
            Ok(())
        });
    };
    let profiles = move || {
        let names = frame.profile_names().into_iter();
        names
            .map(|name| (name.to_string(), name.to_string()))
            .collect()
    };
    let levels = || {
        let option = |access: Access| (access.as_str().to_owned(), level_name(access).to_owned());
        Access::GRANTABLE.map(option).to_vec()
    };
    view! {
        <form class="form" on:submit=submit>
            <div class="side-by-side">
                <label>
                    {t!("Group")}
                    <input dir="auto" autocapitalize="none" required bind:value=group />
                </label>
                {ui::select(t!("Profile"), profiles, profile.into(), move |name| profile.set(name))}
                {ui::select(t!("Access"), levels, access.into(), move |level| access.set(level))}
            </div>
            <div class="buttons">
                <button class="button">{t!("Give access")}</button>
            </div>
        </form>
    }
    .into_any()
}

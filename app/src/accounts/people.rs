//! Members: inviting them, and saying what each may do.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Access, Grant, Member, ProfileName, Topic};

use super::{Secret, Subject, audit::AuditLog, groups::Groups};
#[cfg(feature = "ssr")]
use crate::api::owner;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{self, Text, msg, rich, t},
    socket,
    ui::{self, Dialog, TopBar, icons},
};

/// The members, with their grants.
#[endpoint("list_members")]
async fn list_members() -> Result<Vec<Member>, Failure> {
    Ok(owner()?.members().await?)
}

/// Returns the token for `/join?token=`.
#[endpoint("invite")]
async fn invite(name: String, #[server(default)] grants: Vec<Grant>) -> Result<String, Failure> {
    Ok(owner()?.invite(&name, &grants).await?)
}

/// Clears a member's ways in, signs their devices out, and returns a new invitation's token.
#[endpoint("reset_member")]
async fn reset_member(name: String) -> Result<String, Failure> {
    Ok(owner()?.reset(&name).await?)
}

/// Sets what a member may do in a profile. Without `access`, nothing.
#[endpoint("set_grant")]
async fn set_grant(
    profile: ProfileName,
    name: String,
    access: Option<Access>,
) -> Result<(), Failure> {
    Ok(owner()?.set_grant(&name, &profile, access).await?)
}

/// Removes a member, with their grants and devices.
#[endpoint("remove_member")]
async fn remove_member(name: String) -> Result<(), Failure> {
    Ok(owner()?.remove_member(&name).await?)
}

/// The profiles whose members see no files, until their working directory is changed.
#[endpoint("list_hidden_workspaces")]
async fn list_hidden_workspaces() -> Result<Vec<ProfileName>, Failure> {
    Ok(stoa_engine::workspace::hidden_from_members(&owner()?).await?)
}

/// What each level gives, beyond those before it.
const LEVELS: [(Access, Text); 3] = [
    (
        Access::Read,
        msg!(
            "Sees all of the profile's conversations with their attachments and tool output, its \
         memory, skills, jobs and usage, and the files in its working directory. No member sees \
         files while that is unset, a home folder or above one, or Hermes' or Stoa's own data."
        ),
    ),
    (
        Access::Chat,
        msg!(
            "Also talks to its agent, approves its commands, changes those files, and edits or \
         deletes anyone's conversations. The agent can reach whatever its terminal can."
        ),
    ),
    (
        Access::Manage,
        msg!(
            "Also changes its settings, keys, memory, skills and jobs, reads its logs, exports it \
         whole and makes API keys. Settings can run commands, so this is as good as a shell."
        ),
    ),
];

pub fn level_name(access: Access) -> &'static str {
    match access {
        Access::Read => t!("Read" as access),
        Access::Chat => t!("Chat" as access),
        Access::Manage | Access::Own => t!("Manage" as access),
    }
}

/// What the page has fetched.
#[derive(Clone, Copy)]
struct People {
    frame: Frame,
    members: RwSignal<Vec<Member>>,
    hidden_workspaces: RwSignal<Vec<ProfileName>>,
}

impl People {
    async fn refresh(self) {
        self.frame.refresh(self.members, list_members().await);
        let hidden = list_hidden_workspaces().await;
        self.frame.refresh(self.hidden_workspaces, hidden);
    }
}

#[component]
pub fn PeoplePage() -> impl IntoView {
    let frame = Frame::get();
    let fetch = |()| async { Ok((list_members().await?, list_hidden_workspaces().await?)) };
    let show = move |(), (members, hidden_workspaces)| {
        let people = People {
            frame,
            members: RwSignal::new(members),
            hidden_workspaces: RwSignal::new(hidden_workspaces),
        };
        socket::on_change(
            |_, topic| matches!(topic, Topic::Accounts | Topic::Profile),
            move || people.refresh(),
        );
        let cards = ui::keyed(
            move || people.members.get(),
            |member: &Member| member.name.clone(),
            move |member| member_card(people, member),
        );
        view! {
            <TopBar title=t!("People") />
            <div class="page">
                <div class="column stack">
                    {terminal_warning()} {invitation(people)} {cards} <Groups /> <AuditLog />
                </div>
            </div>
        }
        .into_any()
    };
    ui::loaded(|| Ok(()), fetch, show, ui::failed_page)
}

fn terminal_warning() -> impl IntoView {
    view! {
        <div class="warning caution">
            <p>
                <strong>
                    {t!("An agent with a local terminal can read whatever Stoa's own user can:")}
                </strong>
                " "
                {t!(
                    "other profiles, their keys and your files. So can anyone who may chat with it. \
                 Before you share a profile, open its Settings and set Terminal to docker. Whoever \
                 may manage a profile can undo that."
                )}
            </p>
        </div>
    }
}

/// The form that invites a new member.
fn invitation(people: People) -> impl IntoView {
    let frame = people.frame;
    let name = RwSignal::new(String::new());
    let busy = RwSignal::new(false);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = name.get_untracked();
        let member = typed.trim().to_lowercase();
        busy.set(true);
        frame.act(async move {
            let token = invite(typed.clone(), Vec::new()).await;
            busy.set(false);
            show_link(frame, member, &token?);
            // The next name may have been begun meanwhile.
            if name.try_get_untracked() == Some(typed) {
                name.set(String::new());
            }
            people.refresh().await;
            Ok(())
        });
    };
    let level = |(name, gives)| {
        view! {
            <dt class="level-name">{level_name(name)}</dt>
            <dd class="muted">{i18n::text(gives)}</dd>
        }
    };
    view! {
        <form class="card form" aria-label=t!("Invite") on:submit=submit>
            <header>
                <h2>{t!("Invite someone")}</h2>
            </header>
            <dl class="levels small">{LEVELS.map(level)}</dl>
            <div class="buttons">
                <input
                    aria-label=t!("Their name")
                    placeholder=t!("Their name")
                    autocapitalize="none"
                    required
                    bind:value=name
                />
                <button class="button primary" disabled=busy>
                    {t!("Invite")}
                </button>
            </div>
        </form>
    }
}

/// Shows a member's new link, in place of any earlier one, which no longer works.
fn show_link(frame: Frame, member: String, token: &str) {
    let subject = Subject::Member(member);
    Secret::dismiss(|secret| secret.subject == subject);
    let origin = location().origin().unwrap_or_default();
    let link = Secret {
        subject,
        caption: t!("Send them this link. It works once, within a week:").to_owned(),
        value: origin + &frame.href(&format!("/join?token={token}")),
    };
    link.show();
}

fn member_card(people: People, member: Memo<Member>) -> AnyView {
    let frame = people.frame;
    let name = move || member.get_untracked().name;
    let reset = move |_| {
        let name = name();
        async move {
            let token = reset_member(name.clone()).await?;
            show_link(frame, name, &token);
            Ok(())
        }
    };
    let confirm_reset = move || {
        let title = t!("Make {name} a new link?", name = name());
        Dialog::new(title, t!("Make the link"), reset)
            .text(t!(
                "Their password, passkeys, single sign-on and any earlier link stop working, and \
                 their devices are signed out."
            ))
            .open(frame);
    };
    let confirm_remove = move || {
        let title = t!("Remove {name}?", name = name());
        Dialog::new(title, t!("Remove"), move |_| remove_member(name()))
            .text(t!(
                "Their devices and API keys stop working. Their conversations stay."
            ))
            .destroys()
            .open(frame);
    };
    let lines = move || {
        frame
            .profile_names()
            .into_iter()
            .map(|profile| grant_line(people, member, profile))
            .collect_view()
    };
    view! {
        <section class="card" aria-label=name()>
            <header>
                <h2>{name()}</h2>
                <ui::Show when=move || !member.get().joined>
                    <span class="chip">{t!("Invited")}</span>
                </ui::Show>
                <span class="spacer"></span>
                {ui::icon_button(icons::LuKeyRound, t!("Make a new link"), confirm_reset)}
                {ui::icon_button(icons::LuTrash2, t!("Remove"), confirm_remove)}
            </header>
            {Subject::Member(name()).banners(frame)}
            <ul class="lines">{lines}</ul>
        </section>
    }
    .into_any()
}

/// A member's access to one profile, with the control that changes it.
fn grant_line(people: People, member: Memo<Member>, profile: ProfileName) -> AnyView {
    let frame = people.frame;
    let chip = ui::profile_chip(frame, &profile);
    let label = t!("Access to {profile}", profile);
    let profile = StoredValue::new(profile);
    let granted = move || {
        let grants = member.get().grants;
        let grant = grants
            .iter()
            .find(|grant| grant.profile == profile.get_value())?;
        Some(grant.access)
    };
    let change = move |event| {
        let name = member.get_untracked().name;
        let access = Access::grantable(&event_target_value(&event));
        frame.act(set_grant(profile.get_value(), name, access));
    };
    let by_group = move || {
        let grants = member.get().group_grants;
        let grant = grants
            .iter()
            .find(|grant| grant.profile == profile.get_value())?;
        Some(grant.access)
    };
    let group_chip = move || {
        let level = level_name(by_group()?);
        Some(view! { <span class="chip">{t!("Through a group: {level}", level)}</span> })
    };
    let is_a_shell = move || match granted().max(by_group()) {
        Some(Access::Manage) => true,
        Some(Access::Chat) => frame
            .card(&profile.get_value())
            .is_some_and(|card| card.local_terminal),
        _ => false,
    };
    let no_files = move || {
        let profile = profile.get_value();
        granted()?;
        let is_hidden = people.hidden_workspaces.get().contains(&profile);
        is_hidden.then(|| {
            let href = frame.settings_href(&profile);
            let choose = view! { <a href=href>{t!("choose a working directory")}</a> };
            let advice = rich!(
                "They see no files here until you {choose} that is not a home folder.",
                choose
            );
            view! { <p class="muted small">{advice}</p> }
        })
    };
    let option = |access: Access| {
        view! {
            <option value=access.as_str() selected=move || granted() == Some(access)>
                {level_name(access)}
            </option>
        }
    };
    view! {
        <li class="wraps">
            {chip} {group_chip}
            <span class="aside cut">
                {move || is_a_shell().then_some(t!("As good as a shell here"))}
            </span>
            <select
                aria-label=label
                on:change=change
                prop:value=move || granted().map_or("", Access::as_str)
            >
                <option value="">
                    {move || {
                        if by_group().is_some() {
                            t!("Only through groups")
                        } else {
                            t!("No access")
                        }
                    }}
                </option>
                {Access::GRANTABLE.map(option)}
            </select> {no_files}
        </li>
    }
    .into_any()
}

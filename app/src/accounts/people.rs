//! Members: inviting them, and saying what each may do.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json};
use stoa_model::{Access, Grant, Member, ProfileName, Topic};

use super::audit::AuditLog;
#[cfg(feature = "ssr")]
use crate::api::owner;
use crate::{
    api::Failure,
    frame::Frame,
    socket,
    ui::{self, Dialog, TopBar, icons},
};

#[server(endpoint = "list_members", input = Json)]
async fn list_members() -> Result<Vec<Member>, Failure> {
    Ok(owner()?.members().await?)
}

/// Returns the token for `/join?token=`.
#[server(endpoint = "invite", input = Json)]
async fn invite(name: String, #[server(default)] grants: Vec<Grant>) -> Result<String, Failure> {
    Ok(owner()?.invite(&name, &grants).await?)
}

#[server(endpoint = "reset_member", input = Json)]
async fn reset_member(name: String) -> Result<String, Failure> {
    Ok(owner()?.reset(&name).await?)
}

#[server(endpoint = "set_grant", input = Json)]
async fn set_grant(
    profile: ProfileName,
    name: String,
    access: Option<Access>,
) -> Result<(), Failure> {
    Ok(owner()?.set_grant(&name, &profile, access).await?)
}

#[server(endpoint = "remove_member", input = Json)]
async fn remove_member(name: String) -> Result<(), Failure> {
    Ok(owner()?.remove_member(&name).await?)
}

/// The join link that was just made for a member. It is shown only once.
#[derive(Clone)]
struct JoinLink {
    member: String,
    token: String,
}

#[component]
pub fn PeoplePage() -> impl IntoView {
    let frame = Frame::get();
    let link = RwSignal::new(None);
    let show = move |(), first| {
        let members = RwSignal::new(first);
        socket::on_change(
            |_, topic| topic == Topic::Accounts,
            move || async move { frame.refresh(members, list_members().await) },
        );
        view! {
            <TopBar title="People" />
            <div class="page">
                <div class="column stack">
                    {terminal_warning()} <Invitation link />
                    {ui::keyed(
                        move || members.get(),
                        |member: &Member| member.name.clone(),
                        move |member| member_card(frame, member, link),
                    )} <AuditLog />
                </div>
            </div>
        }
        .into_any()
    };
    ui::loaded(|| Ok(()), |()| list_members(), show, ui::failed_page)
}

fn terminal_warning() -> impl IntoView {
    view! {
        <div class="warning caution">
            <p>
                <strong>
                    "An agent with a local terminal can read whatever Stoa's own user can: "
                </strong>
                "other profiles, their keys and your files. So can anyone who may chat with it. \
                 Before you share a profile, open its Settings and set Terminal to docker. Whoever \
                 may manage a profile can undo that."
            </p>
        </div>
    }
}

/// The form that invites a new member.
#[component]
fn Invitation(link: RwSignal<Option<JoinLink>>) -> impl IntoView {
    let frame = Frame::get();
    let name = RwSignal::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = name.get_untracked();
        frame.act(async move {
            let member = typed.trim().to_lowercase();
            let token = invite(typed, Vec::new()).await?;
            link.set(Some(JoinLink { member, token }));
            name.set(String::new());
            Ok(())
        });
    };
    view! {
        <form class="card form" aria-label="Invite" on:submit=submit>
            <header>
                <h2>"Invite someone"</h2>
            </header>
            <p class="muted small">
                "To read is to see a profile's conversations, memory and files. To chat adds \
                 talking to its agent. \
                 To manage adds its settings, keys, skills and jobs."
            </p>
            <div class="buttons">
                <input
                    aria-label="Their name"
                    placeholder="Their name"
                    autocapitalize="none"
                    required
                    bind:value=name
                />
                <button class="button primary">"Invite"</button>
            </div>
        </form>
    }
}

fn member_card(frame: Frame, member: Memo<Member>, link: RwSignal<Option<JoinLink>>) -> AnyView {
    let name = move || member.get_untracked().name;
    let reset = move |_| async move {
        let token = reset_member(name()).await?;
        link.set(Some(JoinLink {
            member: name(),
            token,
        }));
        Ok(())
    };
    let confirm_reset = move || {
        let title = format!("Make {} a new link?", name());
        Dialog::new(title, "Make the link", reset)
.text("Their password and any earlier link stop working, and their devices are signed out.")
        .open(frame);
    };
    let confirm_remove = move || {
        let title = format!("Remove {}?", name());
        Dialog::new(title, "Remove", move |_| remove_member(name()))
            .text("Their devices and API keys stop working. Their conversations stay.")
            .destroys()
            .open(frame);
    };
    let shown_once = move || {
        let link = link.get()?;
        if link.member != name() {
            return None;
        }
        Some(link_banner(frame, link))
    };
    let lines = move || {
        frame
            .profile_names()
            .into_iter()
            .map(|profile| grant_line(frame, member, profile))
            .collect_view()
    };
    view! {
        <section class="card" aria-label=name()>
            <header>
                <h2>{name()}</h2>
                <Show when=move || !member.get().joined>
                    <span class="chip">"Invited"</span>
                </Show>
                <span class="spacer"></span>
                {ui::icon_button(icons::LuKeyRound, "Make a new link", confirm_reset)}
                {ui::icon_button(icons::LuTrash2, "Remove", confirm_remove)}
            </header>
            {shown_once}
            <ul class="lines">{lines}</ul>
        </section>
    }
    .into_any()
}

fn link_banner(frame: Frame, link: JoinLink) -> impl IntoView {
    let origin = location().origin().unwrap_or_default();
    let url = origin + &frame.href(&format!("/join?token={}", link.token));
    view! {
        <div class="success banner" role="status">
            <span>
                "Send them this link. It works once, within a week: " <code>{url.clone()}</code>
            </span>
            {ui::button("button", "Copy", move || frame.copy(url.clone()))}
        </div>
    }
}

/// A member's access to one profile, with the control that changes it.
fn grant_line(frame: Frame, member: Memo<Member>, profile: ProfileName) -> AnyView {
    let chip = ui::profile_chip(frame, &profile);
    let label = format!("Access to {profile}");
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
    let is_a_shell = move || match granted() {
        Some(Access::Manage) => true,
        Some(Access::Chat) => frame
            .card(&profile.get_value())
            .is_some_and(|card| card.local_terminal),
        _ => false,
    };
    let option = |access: Access| {
        view! {
            <option value=access.as_str() selected=move || granted() == Some(access)>
                {ui::capitalised(access.as_str())}
            </option>
        }
    };
    view! {
        <li>
            {chip}
            <span class="aside cut">
                {move || is_a_shell().then_some("As good as a shell here")}
            </span>
            <select
                aria-label=label
                on:change=change
                prop:value=move || granted().map_or("", Access::as_str)
            >
                <option value="">"No access"</option>
                {Access::GRANTABLE.map(option)}
            </select>
        </li>
    }
    .into_any()
}

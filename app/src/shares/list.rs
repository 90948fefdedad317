//! The links that are public now, each with the way to copy and to revoke it.

use leptos::prelude::*;
use stoa_model::{ConversationId, ProfileName, Share};

use super::api;
use crate::{
    frame::Frame,
    i18n::{rich, t},
    socket,
    ui::{self, Dialog, icons},
};

/// All of a profile's links.
pub fn card(profile: ProfileName) -> AnyView {
    view! {
        <section class="card" aria-label=t!("Share links")>
            <header>
                <h2>{t!("Share links")}</h2>
                <span class="aside">{t!("Made from a conversation's menu")}</span>
            </header>
            {lines(profile, None, |_| ())}
        </section>
    }
    .into_any()
}

/// The links of one conversation, or of all. `revoked` is given the id of each that is revoked here.
pub fn lines(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    revoked: impl Fn(i64) + Copy + Send + Sync + 'static,
) -> AnyView {
    let frame = Frame::get();
    let shares = socket::fetched_for(profile.clone(), api::list_shares);
    let show = move |mut shares: Vec<Share>| {
        shares.retain(|share| {
            conversation
                .as_ref()
                .is_none_or(|id| *id == share.conversation)
        });
        if shares.is_empty() {
            return view! { <p class="muted small">{t!("Nothing is public.")}</p> }.into_any();
        }
        let lines = shares
            .into_iter()
            .map(|share| line(frame, &profile, share, revoked));
        view! { <ul class="lines">{lines.collect_view()}</ul> }.into_any()
    };
    ui::when_loaded(shares, show)
}

pub fn address(frame: Frame, share: &Share) -> String {
    location().origin().unwrap_or_default() + &frame.href(&share.path)
}

fn line(
    frame: Frame,
    profile: &ProfileName,
    share: Share,
    revoked: impl Fn(i64) + Copy + Send + Sync + 'static,
) -> AnyView {
    let link = address(frame, &share);
    let copy = move || frame.copy(link.clone());
    let profile = profile.clone();
    let revoke = move || {
        let profile = profile.clone();
        let revoke = move |_| {
            let revoking = api::revoke_share(profile.clone(), share.id);
            async move { revoking.await.map(|()| revoked(share.id)) }
        };
        Dialog::new(t!("Revoke this link?"), t!("Revoke"), revoke)
            .text(t!(
                "It stops working at once. Copies that people have made of the page stay theirs."
            ))
            .destroys()
            .open(frame);
    };
    let mut extras = Vec::new();
    extras.extend(
        share
            .content
            .tools
            .then(|| t!("Tool calls and their output")),
    );
    extras.extend(share.content.reasoning.then(|| t!("Reasoning")));
    view! {
        <li class="device">
            <div class="spacer">
                {ui::outside_link(share.title, frame.href(&share.path))}
                <p class="muted small">
                    {t!("By {name}", name = share.made_by)} " · "
                    {ui::moment(frame, share.created_at)} " · "
                    {rich!("Ends: {time}", time = ui::moment(frame, share.expires_at))}
                </p> <p class="muted small">{extras.join(" · ")}</p>
            </div>
            {ui::icon_button(icons::LuCopy, t!("Copy the link"), copy)}
            {ui::icon_button(icons::LuTrash2, t!("Revoke the link"), revoke)}
        </li>
    }
    .into_any()
}

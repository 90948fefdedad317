//! Share links: the side panel's tab that previews and makes one, and the lists of them.

mod api;
mod list;

#[cfg(feature = "ssr")]
pub use api::RequestHost;
use leptos::prelude::*;
pub use list::card;
use stoa_model::{ConversationId, ProfileName, Share, ShareContent, SharePreview};

use crate::{
    api::Failure,
    browser,
    frame::Frame,
    i18n::{self, Text, msg, t},
    ui,
};

const HOUR: u32 = 3600;
const TIMES: [(u32, Text); 5] = [
    (HOUR, msg!("An hour")),
    (24 * HOUR, msg!("A day")),
    (7 * 24 * HOUR, msg!("A week")),
    (30 * 24 * HOUR, msg!("30 days")),
    (365 * 24 * HOUR, msg!("A year")),
];

pub fn pane(profile: ProfileName, id: ConversationId) -> AnyView {
    let frame = Frame::get();
    let made = RwSignal::new(None::<Share>);
    let forget = move |revoked| made.update(|made| _ = made.take_if(|share| share.id == revoked));
    let links = list::lines(profile.clone(), Some(id.clone()), forget);
    let address = StoredValue::new((profile, id));
    let content = RwSignal::new(ShareContent::default());
    let seconds = RwSignal::new(TIMES[2].0.to_string());
    let outdated = Trigger::new();
    // Each preview carries the choices that it is for, so an earlier one cannot be published.
    let preview = ui::fetched(move || {
        outdated.track();
        let ((profile, id), content) = (address.get_value(), content.get());
        async move { Ok((content, api::preview_share(profile, id, content).await?)) }
    });
    let version = Memo::new(move |_| match &*preview.read() {
        Some(Ok((shown, preview))) if *shown == content.get() => Some(preview.version.clone()),
        _ => None,
    });
    let create = move |_| {
        let (profile, id) = address.get_value();
        let (seconds, version) = (
            seconds.get_untracked().parse().ok(),
            version.get_untracked(),
        );
        let creating = api::create_share(profile, id, content.get_untracked(), seconds, version);
        frame.act(async move {
            let share = creating
                .await
                .inspect_err(|_: &Failure| outdated.notify())?;
            made.set(Some(share));
            Ok(())
        });
    };
    let choice = move |label: &'static str, part: fn(&mut ShareContent) -> &mut bool| {
        let is_on = Signal::derive(move || *part(&mut content.get()));
        ui::checkbox(label, is_on, move || {
            content.update(|content| *part(content) ^= true)
        })
    };
    let times = || {
        let option =
            |(seconds, name): (u32, Text)| (seconds.to_string(), i18n::text(name).to_owned());
        Vec::from(TIMES.map(option))
    };
    let is_loading = move || version.read().is_none();
    let banner = move |share: Share| {
        let link = list::address(frame, &share);
        let caution = |host| {
            t!(
                "Other people cannot reach {host}. Send the link with an address of Stoa that they can reach.",
                host
            )
        };
        view! {
            {browser::loopback_host().map(|host| view! { <p class="warning">{caution(host)}</p> })}
            <div class="success banner" role="status">
                <code>{link.clone()}</code>
                {ui::button("button", t!("Copy" as verb), move || frame.copy(link.clone()))}
            </div>
        }
    };
    view! {
        <div class="sections">
            <section class="form">
                <p class="muted">
                    {t!(
                        "Anyone with the link can read the snapshot below, with no sign-in. Known keys and \
                     home folders are hidden. Read it first: anything else that is private is not."
                    )}
                </p>
                <div class="buttons">
                    {choice(t!("Tool calls and their output"), |content| &mut content.tools)}
                    {choice(t!("Reasoning"), |content| &mut content.reasoning)}
                </div>
                {ui::select(
                    t!("The link lasts"),
                    times,
                    seconds.into(),
                    move |time| seconds.set(time),
                )}
                <div class="buttons">
                    <button
                        type="button"
                        class="button primary"
                        disabled=is_loading
                        on:click=create
                    >
                        {t!("Make a public link")}
                    </button>
                </div>
                {move || made.get().map(banner)}
            </section>
            <section aria-label=t!("Links")>
                <h3>{t!("Links to this conversation")}</h3>
                {links}
            </section>
            <section
                aria-label=t!("What will be public")
                aria-busy=move || is_loading().to_string()
            >
                <h3>{t!("What will be public")}</h3>
                {ui::when_loaded(preview, |(_, preview)| snapshot(preview))}
            </section>
        </div>
    }
    .into_any()
}

fn snapshot(SharePreview { title, html, .. }: SharePreview) -> AnyView {
    view! {
        <div class="snapshot">
            <strong dir="auto">{title}</strong>
            <div class="prose" inner_html=ui::translate_labels(html)></div>
        </div>
    }
    .into_any()
}

//! Which page each address shows, and the shell around it.

use leptos::prelude::*;
use leptos_router::{
    components::{ParentRoute, Route, Router, Routes},
    path,
};

use crate::{
    browser,
    chat::ChatPage,
    composer::Outbox,
    errors,
    frame::{Boot, Frame, stop_repeated_click, stop_repeated_key},
    inbox, json,
    lazy::{Part, show, show_for_chat},
    palette::Palette,
    shortcuts,
    sidebar::Sidebar,
    socket, ui,
};

/// The root of every page, on the server and in the browser.
#[component]
pub fn App() -> impl IntoView {
    let boot =
        SharedValue::<_, json::Codec>::new_with_encoding(expect_context::<Boot>).into_inner();
    if cfg!(feature = "hydrate") {
        browser::keep_storage_for(&boot.overview.person);
        leptos::server_fn::client::set_server_url(boot.base.clone().leak());
    }
    view! {
        <Router base=boot.base.clone()>
            <Shell boot />
        </Router>
    }
}

/// The sidebar, the page and the overlays. It also starts what runs for as long as the tab.
#[component]
fn Shell(boot: Boot) -> impl IntoView {
    let build = boot.build.clone();
    let frame = Frame::provide(boot);
    socket::keep_profiles_current(frame);
    Outbox::provide(frame);
    socket::keep_connected(frame, build);
    shortcuts::listen(frame);
    inbox::notify_of_arrivals(frame);
    ui::handle_page_clicks(frame);
    let hue = move || {
        let name = frame.profile.get()?;
        Some(frame.card(&name)?.hue)
    };
    Effect::new(move || browser::set_tab_icon(hue()));
    let chat = || view! { <ChatPage show_lazy=show_for_chat /> };
    // One closure for all pages, so that the router is compiled once and not for each.
    let page = |part: Part| move || show(part.clone());
    let unknown = || ui::failed_page(errors::no_page_at_address().into(), None);
    view! {
        <div
            class="shell tinted"
            class:sheet-open=frame.sheet_open
            style=move || hue().map_or_else(|| "--chroma: 0.02".to_owned(), ui::tint)
            data-access=move || frame.profile.get().map(|name| frame.access(&name).as_str())
            data-connected=move || frame.connected.get().map(|connected| connected.to_string())
            on:click:capture=stop_repeated_click
            on:keydown:capture=stop_repeated_key
            on:click=move |event| frame.follow_link(&event)
        >
            <Sidebar show_bulk_bar=|selecting| show(Part::BulkBar(selecting)) />
            <div class="scrim" on:click=move |_| frame.sheet_open.set(false)></div>
            <main inert=frame.sheet_open>
                <Routes fallback=unknown>
                    <ParentRoute path=path!("/p/:profile") view=chat>
                        <Route path=path!("") view=|| () />
                        <Route path=path!("c/:id") view=|| () />
                    </ParentRoute>
                    <Route path=path!("/p/:profile/approvals") view=page(Part::Approvals) />
                    <Route path=path!("/p/:profile/skills") view=page(Part::Skills) />
                    <Route path=path!("/p/:profile/memory") view=page(Part::Memory) />
                    <Route path=path!("/p/:profile/cron") view=page(Part::Jobs) />
                    <Route path=path!("/p/:profile/files") view=page(Part::Files) />
                    <Route path=path!("/p/:profile/usage") view=page(Part::Usage) />
                    <Route path=path!("/p/:profile/logs") view=page(Part::Logs) />
                    <Route path=path!("/p/:profile/channels") view=page(Part::Channels) />
                    <Route path=path!("/settings/account") view=page(Part::Account) />
                    <Route path=path!("/settings/people") view=page(Part::People) />
                    <Route path=path!("/settings/telegram") view=page(Part::Telegram) />
                    <Route path=path!("/settings/profiles") view=page(Part::Profiles) />
                    <Route path=path!("/settings/profiles/:profile") view=page(Part::Settings) />
                    <Route path=path!("/inbox") view=page(Part::Inbox) />
                    <Route path=path!("/search") view=page(Part::Search) />
                </Routes>
            </main>
            <ui::Show when=move || frame.palette_open.get()>
                <Palette />
            </ui::Show>
            {move || frame.enlarged.get().map(|picture| show(Part::Lightbox(picture)))}
            <ui::DialogHost />
            <ui::Toasts />
        </div>
    }
}

//! Which page each address shows, and the shell around it.

use leptos::prelude::*;
use leptos_router::{
    components::{ParentRoute, Route, Router, Routes},
    path,
};
use stoa_model::Error;

use crate::{
    chat::ChatPage,
    composer::Outbox,
    frame::{Boot, Frame},
    inbox,
    lazy::{Part, show},
    palette::Palette,
    shortcuts,
    sidebar::Sidebar,
    socket, ui,
};

#[component]
pub fn App() -> impl IntoView {
    let boot = SharedValue::new(expect_context::<Boot>).into_inner();
    if cfg!(feature = "hydrate") {
        crate::browser::keep_storage_for(&boot.overview.person);
        leptos::server_fn::client::set_server_url(boot.base.clone().leak());
    }
    view! {
        <Router base=boot.base.clone()>
            <Shell boot />
        </Router>
    }
}

#[component]
fn Shell(boot: Boot) -> impl IntoView {
    let (build, frame) = (boot.build.clone(), Frame::provide(boot));
    Outbox::provide(frame);
    socket::keep_connected(frame, build);
    shortcuts::listen(frame);
    inbox::notify_of_arrivals(frame);
    ui::handle_page_clicks(frame);
    let hue = move || {
        frame
            .profile
            .get()
            .and_then(|name| frame.card(&name))
            .map(|card| card.hue)
    };
    Effect::new(move || crate::browser::set_tab_icon(hue()));
    let unknown = || {
        ui::failed_page(
            Error::not_found("There is no page at this address.").into(),
            None,
        )
    };
    view! {
        <div
            class="shell tinted"
            class:sheet-open=frame.sheet_open
            style=move || hue().map_or_else(|| "--chroma: 0.02".to_owned(), ui::tint)
            data-access=move || frame.profile.get().map(|name| frame.access(&name).as_str())
            data-connected=move || frame.connected.get().map(|connected| connected.to_string())
        >
            <Sidebar />
            <div class="scrim" on:click=move |_| frame.sheet_open.set(false)></div>
            <main inert=frame.sheet_open>
                <Routes fallback=unknown>
                    <ParentRoute path=path!("/p/:profile") view=ChatPage>
                        <Route path=path!("") view=|| () />
                        <Route path=path!("c/:id") view=|| () />
                    </ParentRoute>
                    <Route path=path!("/p/:profile/approvals") view=|| show(Part::Approvals) />
                    <Route path=path!("/p/:profile/skills") view=|| show(Part::Skills) />
                    <Route path=path!("/p/:profile/memory") view=|| show(Part::Memory) />
                    <Route path=path!("/p/:profile/cron") view=|| show(Part::Jobs) />
                    <Route path=path!("/p/:profile/files") view=|| show(Part::Files) />
                    <Route path=path!("/p/:profile/usage") view=|| show(Part::Usage) />
                    <Route path=path!("/p/:profile/channels") view=|| show(Part::Channels) />
                    <Route path=path!("/settings/account") view=|| show(Part::Account) />
                    <Route path=path!("/settings/people") view=|| show(Part::People) />
                    <Route path=path!("/settings/telegram") view=|| show(Part::Telegram) />
                    <Route path=path!("/settings/profiles") view=|| show(Part::Profiles) />
                    <Route path=path!("/settings/profiles/:profile") view=|| show(Part::Settings) />
                    <Route path=path!("/inbox") view=|| show(Part::Inbox) />
                    <Route path=path!("/search") view=|| show(Part::Search) />
                </Routes>
            </main>
            <Show when=move || frame.palette_open.get()>
                <Palette />
            </Show>
            <ui::DialogHost />
            <ui::Toasts />
        </div>
    }
}

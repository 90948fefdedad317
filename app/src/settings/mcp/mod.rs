//! A profile's MCP servers: how each stands, and the ways to add one.

mod add;
mod catalog;
mod server;

use leptos::prelude::*;
use stoa_model::{McpState, McpStatus, Switchable, Topic};

use super::{Editing, api};
use crate::{
    api::Answer,
    i18n::{t, verbatim},
    socket, ui,
};

type States = RwSignal<Option<Answer<Vec<McpStatus>>>>;

/// Follows the agent's own connections. That starts it, so only a profile with a server is asked.
fn follow_states(editing: Editing, servers: Memo<Vec<Switchable>>) -> States {
    let states: States = RwSignal::new(None);
    let has_servers =
        move || servers.with_untracked(|servers| servers.iter().any(|server| server.on));
    socket::on_change_and_while(
        move |changed, topic| *changed == editing.profile.get_value() && topic == Topic::Profile,
        move || {
            let is_connecting = |status: &McpStatus| status.state == McpState::Connecting;
            has_servers()
                && (states.with(Option::is_none)
                    || ui::or_default(states).iter().any(is_connecting))
        },
        move || {
            let reading = has_servers().then(|| api::read_mcp_states(editing.profile.get_value()));
            async move {
                if let Some(reading) = reading {
                    states.set(Some(reading.await));
                }
            }
        },
    );
    states
}

pub fn section(editing: Editing) -> AnyView {
    let servers = Memo::new(move |_| editing.forms(|forms| forms.servers.clone()));
    let states = follow_states(editing, servers);
    let failure = move || states.get()?.err().map(|failure| failure.message.clone());
    let line = move |server| server::line(editing, server, states);
    view! {
        <section
            class="card form"
            aria-label=t!("MCP servers")
            data-section=verbatim("MCP servers")
        >
            <header>
                <h2>{t!("MCP servers")}</h2>
            </header>
            <ul class="lines">
                {ui::keyed(move || servers.get(), |server| server.id.clone(), line)}
            </ul>
            {ui::problem(Signal::derive(failure))}
            {add::form(editing)}
            {catalog::list(editing)}
        </section>
    }
    .into_any()
}

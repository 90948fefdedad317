//! One MCP server: its state, its test, its tools and its sign-in.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde_json::Value;
use stoa_model::{
    McpState, McpStatus, McpTest, SettingChange, SettingsEdit, SignInTarget, Switchable,
};

use super::States;
use crate::{
    api::Answer,
    i18n::t,
    settings::{Editing, api},
    sign_in::SigningIn,
    ui::{self, icons},
};

#[derive(Clone, Copy)]
struct Server {
    editing: Editing,
    name: StoredValue<String>,
    /// The last test, until the server's command or address changes.
    tested: RwSignal<Option<Answer<McpTest>>>,
    is_testing: RwSignal<bool>,
}

impl Server {
    /// Reviews a value below the server's own. The path comes in parts, since a name may hold a dot.
    fn change(self, below: &[&str], value: Value) {
        let mut path = vec!["mcp_servers".to_owned(), self.name.get_value()];
        path.extend(below.iter().map(|part| (*part).to_owned()));
        self.editing.review(
            SettingsEdit::Values(vec![SettingChange { path, value }]),
            None,
            || (),
        );
    }

    /// If it works now, although the agent's own connection has failed, the agent connects anew.
    fn test(self, has_failed: bool) {
        let profile = self.editing.profile.get_value();
        let name = self.name.get_value();
        self.is_testing.set(true);
        self.tested.set(None);
        self.editing.frame.act(async move {
            let tested = api::test_mcp_server(profile.clone(), name).await;
            let works = tested.is_ok();
            self.tested.set(Some(tested));
            self.is_testing.set(false);
            if works && has_failed {
                api::reconnect_mcp_servers(profile).await?;
            }
            Ok(())
        });
    }

    fn switch_tool(self, tool: &str, on: bool) {
        let tools = BTreeMap::from([(tool.to_owned(), on)]);
        let edit = SettingsEdit::McpTools {
            server: self.name.get_value(),
            tools,
        };
        let id = tool.to_owned();
        let show = move || {
            self.tested.update(|tested| {
                let switches = tested
                    .iter_mut()
                    .flatten()
                    .flat_map(|test| &mut test.switches);
                switches
                    .filter(|tool| tool.id == id)
                    .for_each(|tool| tool.on = on);
            });
        };
        self.editing.review(edit, None, show);
    }

    fn tools(self) -> AnyView {
        let tools = move || {
            self.tested
                .get()
                .and_then(Result::ok)
                .map(|test| test.switches)
                .unwrap_or_default()
        };
        let line = move |tool: Memo<Switchable>| {
            let Switchable {
                id, label, about, ..
            } = tool.get_untracked();
            view! {
                <li>
                    {ui::switch(
                        label,
                        Signal::derive(move || tool.get().on),
                        move |on| self.switch_tool(&id, on),
                    )} <span class="muted small cut" title=about.clone()>
                        {about.clone()}
                    </span>
                </li>
            }
            .into_any()
        };
        let verdict = move || {
            let count = self.tested.get()?.ok()?.tools.len();
            let verdict = t!(
                "It works, and offers {count} tool." | "It works, and offers {count} tools.",
                count
            );
            Some(view! {
                <p class="success" role="status">
                    {verdict}
                </p>
            })
        };
        view! {
            {verdict}
            <ul class="lines bounded">{ui::keyed(tools, |tool| tool.id.clone(), line)}</ul>
        }
        .into_any()
    }

    fn sign_in(self) -> AnyView {
        let name = self.name.get_value();
        let signing_in = SigningIn::new(
            self.editing.profile.get_value(),
            SignInTarget::McpServer(name.clone()),
        );
        view! {
            {signing_in.view()}
            <div class="buttons" hidden=move || signing_in.is_going_on()>
                {ui::button("button", t!("Sign in"), move || signing_in.begin())}
                {ui::button("button", t!("Sign out"), move || signing_in.confirm_sign_out(&name))}
            </div>
        }
        .into_any()
    }
}

/// Hermes' count of tools is not shown, as it includes those that it adds for a server's resources.
fn in_words(is_on: bool, status: Option<McpStatus>) -> &'static str {
    match status.map(|status| status.state) {
        _ if !is_on => t!("Off" as state),
        Some(McpState::Connected) => t!("Connected" as state),
        Some(McpState::Ready) => t!("Ready" as state),
        Some(McpState::Failed) => t!("Failed" as state),
        _ => t!("The agent is connecting…"),
    }
}

pub fn line(editing: Editing, stored: Memo<Switchable>, states: States) -> AnyView {
    let name = stored.get_untracked().id;
    let server = Server {
        editing,
        name: StoredValue::new(name.clone()),
        tested: RwSignal::new(None),
        is_testing: RwSignal::new(false),
    };
    let target = Memo::new(move |_| stored.get().about);
    Effect::watch(
        move || target.get(),
        move |_, _, _| server.tested.set(None),
        false,
    );
    let is_on = Signal::derive(move || stored.get().on);
    let status = Memo::new(move |_| {
        ui::or_default(states)
            .into_iter()
            .find(|status| status.name == server.name.get_value())
    });
    let has_state =
        move |state| is_on.get() && status.get().is_some_and(|status| status.state == state);
    let problem = move || match server.tested.get() {
        Some(tested) => tested.err().map(|failure| failure.message.clone()),
        None => {
            let error = status.get().filter(|_| is_on.get())?.error?;
            let advice = t!("Test shows what the server says.");
            Some(format!("{}. {advice}", error.trim_end_matches('.')))
        }
    };
    let takes_sign_in = Memo::new(move |_| {
        editing.forms(|forms| forms.oauth_servers.contains(&server.name.get_value()))
    });
    let test = move || server.test(untrack(|| has_state(McpState::Failed)));
    view! {
        <li class="server" aria-label=name.clone()>
            <div class="buttons">
                {ui::switch(name.clone(), is_on, move |on| server.change(&["enabled"], on.into()))}
                <span
                    class="aside"
                    class:good=move || has_state(McpState::Connected)
                    class:bad=move || has_state(McpState::Failed)
                >
                    {move || in_words(is_on.get(), status.get())}
                </span> <span class="spinner" hidden=move || !server.is_testing.get()></span>
                {ui::button("button", t!("Test" as verb), test)}
                {ui::icon_button(
                    icons::LuTrash2,
                    t!("Remove {name}", name),
                    move || server.change(&[], Value::Null),
                )}
            </div>
            <code class="muted small cut" title=target>
                {target}
            </code>
            {ui::problem(Signal::derive(problem))}
            {server.tools()}
            <ui::Show when=move || takes_sign_in.get()>{server.sign_in()}</ui::Show>
        </li>
    }
    .into_any()
}

//! The terminal in the side panel. The server emulates it, and this shows its lines and sends keys.

mod api;
mod connection;
mod key_row;
mod keyboard;
mod keys;
mod screen;
mod state;

use leptos::prelude::*;
use stoa_model::{ConversationId, ProfileName};

use self::{
    keyboard::Keyboard,
    state::{Status, Terminal},
};
use crate::{
    i18n::t,
    ui::{self, Dialog, icons},
};

pub fn pane(profile: ProfileName, id: ConversationId) -> AnyView {
    let terminal = Terminal::new(profile, id);
    let keyboard = Keyboard::new(terminal);
    let restart = Trigger::new();
    Effect::new(move || {
        restart.track();
        if let Some(view) = terminal.view.get() {
            screen::keep_fitted(terminal, &view);
            connection::start(terminal);
        }
    });
    connection::reconnect_with_page(terminal);
    let status = move || match terminal.status.get() {
        Status::Starting => "starting",
        Status::Connected => "connected",
        Status::Reconnecting => "reconnecting",
        Status::Refused(_) => "refused",
        Status::Ended(_) => "ended",
    };
    view! {
        <div class="terminal" data-status=status>
            {bar(terminal)}
            {display(terminal, keyboard)}
            {move || notice(terminal.status.get(), restart)}
            {key_row::key_row(terminal, keyboard)}
        </div>
    }
    .into_any()
}

/// Where the shell was started, and the way to end it.
fn bar(terminal: Terminal) -> AnyView {
    let ask_to_end = move || {
        let profile = terminal.profile();
        let id = terminal.id();
        let end = move |_| api::close_terminal(profile.clone(), id.clone());
        Dialog::new(t!("End the shell?"), t!("End the shell"), end)
            .text(t!(
                "Every program that it has started ends too. Closing the panel leaves them running."
            ))
            .destroys()
            .open(terminal.frame);
    };
    view! {
        <div class="terminal-bar">
            <code class="cut" title=terminal.directory>
                {terminal.directory}
            </code>
            {ui::icon_button(icons::LuPower, t!("End the shell"), ask_to_end)}
        </div>
    }
    .into_any()
}

fn display(terminal: Terminal, keyboard: Keyboard) -> AnyView {
    let geometry = move || {
        let screen = terminal.screen.get();
        format!(
            "--columns: {}; --cursor-column: {}; --cursor-row: {}",
            screen.size.columns, screen.cursor_column, screen.cursor_row
        )
    };
    let take_keyboard = move |_| {
        if keyboard::selected_text().is_none() {
            keyboard::focus(terminal);
        }
    };
    view! {
        <div
            class="terminal-view"
            tabindex="-1"
            translate="no"
            style=geometry
            node_ref=terminal.view
            on:click=take_keyboard
            on:keydown=move |event| keyboard.on_key(&event)
            on:paste=move |event| keyboard.on_paste(&event)
            on:wheel=move |event| keyboard.on_wheel(&event)
        >
            <div class="terminal-ruler" node_ref=terminal.ruler></div>
            <div
                class="terminal-lines"
                hidden=move || terminal.screen.get().alternate_screen
                node_ref=terminal.scrollback
            ></div>
            <div class="terminal-screen">
                <div class="terminal-lines" node_ref=terminal.rows></div>
                <textarea
                    class:draft=keyboard.shows_draft
                    aria-label=t!("Terminal input")
                    aria-description=t!("Shift+Tab leaves the terminal.")
                    rows="1"
                    wrap="off"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    {leptos::attr::custom::custom_attribute("autocorrect", "off")}
                    node_ref=terminal.field
                    on:focus=move |_| screen::fit(terminal)
                    on:input=move |_| keyboard.on_input()
                    on:compositionstart=move |_| keyboard.on_composition_start()
                    on:compositionend=move |_| keyboard.on_composition_end()
                ></textarea>
            </div>
        </div>
    }
    .into_any()
}

/// Says why nothing can be typed, while that is so.
fn notice(status: Status, restart: Trigger) -> AnyView {
    let again = |label| ui::button("button", label, move || restart.notify());
    match status {
        Status::Connected => ().into_any(),
        Status::Starting => ui::spinner(),
        Status::Reconnecting => view! {
            <div class="terminal-notice" role="status">
                <span class="spinner"></span>
                <p>{t!("Reconnecting. What you type is not sent.")}</p>
            </div>
        }
        .into_any(),
        Status::Ended(reason) => view! {
            <div class="terminal-notice" role="status">
                <p>{reason}</p>
                {again(t!("New shell"))}
            </div>
        }
        .into_any(),
        Status::Refused(reason) => view! {
            <div class="failed" role="alert">
                {ui::empty(icons::LuSquareTerminal, t!("No terminal here"), reason)}
                {again(t!("Try again"))}
            </div>
        }
        .into_any(),
    }
}

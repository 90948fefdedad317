//! Signing a profile in to a provider or to an MCP server, from a browser on any machine.

mod api;

use leptos::prelude::*;
use stoa_model::{ProfileName, SignIn, SignInState, SignInTarget, Topic};

use crate::{
    frame::Frame,
    i18n::{rich, t},
    socket,
    ui::{self, Dialog},
};

/// The sign-in to one provider or server. The server keeps it, so it outlasts a reload.
#[derive(Clone, Copy)]
pub struct SigningIn {
    frame: Frame,
    target: StoredValue<(ProfileName, SignInTarget)>,
    current: RwSignal<Option<SignIn>>,
}

impl SigningIn {
    pub fn new(profile: ProfileName, to: SignInTarget) -> Self {
        let this = Self {
            frame: Frame::get(),
            target: StoredValue::new((profile.clone(), to)),
            current: RwSignal::new(None),
        };
        let own = profile.clone();
        socket::now_and_on_change(
            move |changed, topic| *changed == own && topic == Topic::Profile,
            move || {
                let reading = api::read_sign_in(profile.clone());
                async move { this.frame.refresh(this.current, reading.await) }
            },
        );
        this
    }

    fn state(self) -> Option<SignInState> {
        let SignIn { to, state } = self.current.get()?;
        (to == self.target.get_value().1).then_some(state)
    }

    pub fn is_going_on(self) -> bool {
        matches!(
            self.state(),
            Some(SignInState::Working | SignInState::Waiting { .. })
        )
    }

    pub fn has_succeeded(self) -> bool {
        self.state() == Some(SignInState::Done)
    }

    pub fn begin(self) {
        let (profile, to) = self.target.get_value();
        let state = SignInState::Working;
        self.current.set(Some(SignIn {
            to: to.clone(),
            state,
        }));
        self.frame.act(async move {
            let begun = api::begin_sign_in(profile, to).await;
            self.current.set(begun.clone().ok());
            begun.map(drop)
        });
    }

    pub fn confirm_sign_out(self, name: &str) {
        let (profile, from) = self.target.get_value();
        let title = t!("Sign {profile} out of {name}?", profile, name);
        let sign_out = move |_| api::sign_out_of(profile.clone(), from.clone());
        Dialog::new(title, t!("Sign out"), sign_out)
            .text(t!("The agent cannot use it until you sign in again."))
            .destroys()
            .open(self.frame);
    }

    fn cancel(self) {
        self.frame
            .act(api::cancel_sign_in(self.target.get_value().0));
    }

    /// What the person has to do now, or why it failed.
    pub fn view(self) -> AnyView {
        let state = Memo::new(move |_| self.state());
        (move || match state.get() {
            Some(SignInState::Working) => self.frame_of(ui::spinner()),
            Some(SignInState::Waiting {
                url,
                code: Some(code),
            }) => self.frame_of(self.device_code(url, code)),
            Some(SignInState::Waiting { url, code: None }) => self.frame_of(self.pasted_code(url)),
            Some(SignInState::Failed(cause)) => ui::problem(Signal::stored(Some(cause))),
            Some(SignInState::Done) | None => ().into_any(),
        })
        .into_any()
    }

    fn frame_of(self, content: AnyView) -> AnyView {
        view! {
            <div class="signing-in stack" role="group" aria-label=t!("Signing in")>
                {content}
                <div class="buttons end">
                    {ui::button("button", t!("Cancel the sign-in"), move || self.cancel())}
                </div>
            </div>
        }
        .into_any()
    }

    fn device_code(self, url: String, code: String) -> AnyView {
        let copied = code.clone();
        let advice = rich!(
            "Open {link}, and enter this code if it asks for one.",
            link = link(url)
        );
        view! {
            <p>{advice}</p>
            <div class="buttons">
                <code class="device-code">{code}</code>
                {ui::icon_button(
                    ui::icons::LuCopy,
                    t!("Copy the code"),
                    move || self.frame.copy(copied.clone()),
                )}
            </div>
            <p class="muted small" role="status">
                {t!("Waiting for you to approve it there.")}
            </p>
        }
        .into_any()
    }

    fn pasted_code(self, url: String) -> AnyView {
        let (advice, label) = match self.target.get_value().1 {
            SignInTarget::Provider(_) => (
                rich!(
                    "Open {link}, approve, and paste the code that it shows.",
                    link = link(url)
                ),
                t!("Code" as sign_in),
            ),
            SignInTarget::McpServer(_) => (
                rich!(
                    "Open {link} and approve. If you land on a page that does not load, paste its \
                     address here.",
                    link = link(url)
                ),
                t!("Address of that page"),
            ),
        };
        let code = RwSignal::new(String::new());
        let paste = move || {
            let pasting = api::paste_sign_in_code(self.target.get_value().0, code.get_untracked());
            self.frame.act(async move {
                self.current.set(Some(pasting.await?));
                Ok(())
            });
        };
        // The field is inside another form, which Enter must not submit.
        let on_key = move |event: leptos::ev::KeyboardEvent| {
            if event.key() == "Enter" {
                event.prevent_default();
                paste();
            }
        };
        view! {
            <p>{advice}</p>
            <div class="buttons">
                <input
                    aria-label=label
                    placeholder=label
                    dir="ltr"
                    autocomplete="off"
                    spellcheck="false"
                    bind:value=code
                    on:keydown=on_key
                />
                {ui::button("button primary", t!("Finish"), paste)}
            </div>
        }
        .into_any()
    }
}

/// The address starts with `http`, as that is how it was found. Its host is what is shown.
fn link(url: String) -> AnyView {
    let host = url.split('/').nth(2).unwrap_or_default().to_owned();
    ui::outside_link(host, url)
}

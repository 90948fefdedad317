//! Runs what a person asks for, once.
//!
//! The second click of a double click reaches no control. And a button is deaf from the click that
//! starts an action until that action ends.

use leptos::{
    ev::{KeyboardEvent, MouseEvent, SubmitEvent},
    prelude::*,
    task::spawn_local,
};
use stoa_model::ErrorCode;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};

use super::{Frame, Toast};
use crate::{
    api::{Answer, Failure},
    browser,
};

const CONTROLS: &str = "button, a, [role=option]";
/// The attribute of a button whose action is under way. With `disabled` it would lose the focus.
const BUSY: &str = "aria-disabled";

impl Frame {
    /// Runs an action in the background, and reports its failure. It runs to its end even if its
    /// page is left, so after an `await` it may set a page's signals but not read them.
    pub fn act(self, work: impl Future<Output = Answer<()>> + 'static) {
        self.act_boxed(Box::pin(work));
    }

    /// One type for every action keeps the WebAssembly small.
    fn act_boxed(self, work: futures::future::LocalBoxFuture<'static, Answer<()>>) {
        let button = pressed_button().filter(|button| !button.has_attribute(BUSY));
        if let Some(button) = &button {
            self.dismiss_problem();
            // Only an invalid name is refused.
            button.set_attribute(BUSY, "true").ok();
        }
        spawn_local(async move {
            if let Err(failure) = work.await {
                self.report(&failure);
            }
            if let Some(button) = button {
                // Removing an attribute never fails.
                button.remove_attribute(BUSY).ok();
            }
        });
    }

    /// Shows a failure in a toast, or goes to the sign-in page if that is what it needs.
    pub fn report(self, failure: &Failure) {
        if failure.code == ErrorCode::Unauthorized {
            self.sign_in_again();
        } else {
            self.toast.set(Some(Toast::problem(&failure.message)));
        }
    }
}

/// The button whose click, or whose form's submission, is being handled now.
fn pressed_button() -> Option<Element> {
    let event: Event = window().event().dyn_into().ok()?;
    match event.type_().as_str() {
        "click" => browser::closest(&event, "button"),
        "submit" => Some(event.unchecked_ref::<SubmitEvent>().submitter()?.into()),
        _ => None,
    }
}

/// Stops a click that repeats another, on its way to a control. Enter in a form's field is a click
/// on the form's button too.
pub fn stop_repeated_click(event: MouseEvent) {
    let Some(control) = browser::closest(&event, CONTROLS) else {
        return;
    };
    if event.detail() > 1 || control.get_attribute(BUSY).as_deref() == Some("true") {
        event.prevent_default();
        event.stop_propagation();
    }
}

/// Keeps Enter from pressing a control again and again while it is held down.
pub fn stop_repeated_key(event: KeyboardEvent) {
    if event.repeat() && event.key() == "Enter" && browser::closest(&event, CONTROLS).is_some() {
        event.prevent_default();
    }
}

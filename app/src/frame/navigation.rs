//! Goes from page to page. The browser's address changes first, and the page follows it.
//!
//! The router is never left to add to the history. It does so late for a link, and after Forward
//! it can take the page for another and add nothing.

use leptos::{ev::MouseEvent, prelude::*};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlAnchorElement;

use super::{Frame, Query, escape};
use crate::browser::{self, Logged};

/// The links that lead to a page in this tab, if they stay on this site.
const LINKS: &str = "a[href]:not([target], [download], [rel~=external])";

impl Frame {
    pub fn go(self, href: String) {
        let is_here = href == self.href(&self.here());
        if !is_here {
            window()
                .history()
                .and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&href)))
                .or_log("an entry of the history");
        }
        self.go_instead(href);
    }

    /// Goes there in place of this page, which Back then skips.
    pub fn go_instead(self, href: String) {
        self.replace_address.run(href);
    }

    /// Goes where a link leads, if this is a plain click on one that leads to a page.
    pub fn follow_link(self, event: &MouseEvent) {
        let has_modifier =
            event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
        if has_modifier || event.button() != 0 || event.default_prevented() {
            return;
        }
        let Some(link) = browser::closest(event, LINKS) else {
            return;
        };
        let url = link.unchecked_ref::<HtmlAnchorElement>().href();
        if let Some(href) = url.strip_prefix(&location().origin().unwrap_or_default())
            && href.starts_with(&self.href("/"))
        {
            event.prevent_default();
            self.dismiss_problem();
            self.go(href.to_owned());
        }
    }

    /// Goes to the sign-in page, which then leads back here.
    pub fn sign_in_again(self) {
        let login = self.href(&format!("/login?next={}", escape(&self.here())));
        location()
            .assign(&login)
            .or_log("the way to the sign-in page");
    }

    /// The parameters of the address that the browser is at.
    pub fn query(self) -> Query {
        let search = location().search().unwrap_or_default();
        Query(search.trim_start_matches('?').to_owned())
    }

    /// The address with its parameters, and without the base path.
    pub fn here(self) -> String {
        self.query().after(&self.path.get_untracked())
    }
}

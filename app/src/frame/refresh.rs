//! Shows what was fetched again without anyone's asking, or that it could not be.

use std::any::TypeId;

use leptos::prelude::*;
use stoa_model::ErrorCode;

use super::Frame;
use crate::api::{Answer, Failure};

/// A part of the page whose last refresh failed.
#[derive(Clone)]
pub struct Outdated {
    /// The type of what that part shows.
    part: TypeId,
    pub cause: String,
}

impl Frame {
    /// Shows the result of a fetch that nobody asked for. If it failed, what is on the page stays,
    /// under a notice that goes when a later fetch succeeds.
    pub fn refresh<Value: PartialEq + Send + Sync + 'static>(
        self,
        shown: RwSignal<Value>,
        fetched: Answer<Value>,
    ) {
        if shown.is_disposed() {
            return;
        }
        self.note_refresh::<Value>(fetched.as_ref().err());
        if let Ok(fresh) = fetched
            && shown.with_untracked(|shown| *shown != fresh)
        {
            shown.set(fresh);
        }
    }

    /// Shows or removes that notice, for the part of the page that shows a `Value`.
    pub fn note_refresh<Value: 'static>(self, failure: Option<&Failure>) {
        self.note_part(TypeId::of::<Value>(), failure);
    }

    fn note_part(self, part: TypeId, failure: Option<&Failure>) {
        // A page whose profile has gone, or may no longer be seen, is loaded again and says so.
        let is_refusal = |code| matches!(code, ErrorCode::NotFound | ErrorCode::Forbidden);
        self.outdated.update(|outdated| {
            outdated.retain(|known| known.part != part);
            if let Some(failure) = failure
                && !is_refusal(failure.code)
            {
                let cause = failure.message.clone();
                outdated.push(Outdated { part, cause });
            }
        });
    }
}

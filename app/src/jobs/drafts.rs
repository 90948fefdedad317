//! The job forms that are open. What is typed into one stays in the browser until it is saved or
//! cancelled, and the form opens again with the page.

use leptos::prelude::*;
use stoa_model::{JobDraft, ProfileName};

use crate::browser;

/// What stands for the id in the form of a new job.
pub const NEW: &str = "";

#[derive(Clone, Copy)]
pub struct OpenForms {
    pub profile: StoredValue<ProfileName>,
    /// The ids of the jobs that are being edited.
    pub ids: RwSignal<Vec<String>>,
}

impl OpenForms {
    pub fn new(profile: StoredValue<ProfileName>) -> Self {
        let forms = Self {
            profile,
            ids: RwSignal::default(),
        };
        Effect::new(move || {
            let start = forms.draft_name(NEW);
            for name in browser::stored_names(&start) {
                forms.open(&name[start.len()..]);
            }
        });
        forms
    }

    /// The name under which the browser keeps a job's draft.
    pub fn draft_name(self, id: &str) -> String {
        format!("job:{}/{id}", self.profile.get_value())
    }

    pub fn is_open(self, id: &str) -> bool {
        self.ids.with(|ids| ids.iter().any(|open| open == id))
    }

    pub fn open(self, id: &str) {
        if !untrack(|| self.is_open(id)) {
            self.ids.update(|ids| ids.push(id.to_owned()));
        }
    }

    /// Makes what closes a form and forgets its draft. That works after the page is left too.
    pub fn closer(self, id: String) -> impl Fn() + Clone + use<> {
        let name = self.draft_name(&id);
        move || {
            browser::store(&name, None::<&JobDraft>);
            self.ids.update(|ids| ids.retain(|open| *open != id));
        }
    }
}

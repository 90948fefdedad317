//! An open conversation in the browser: what is shown, kept up to date by its numbered events.

use leptos::{ev, prelude::*, task::spawn_local};
use stoa_model::{
    Access, Activity, ConversationId, ErrorCode, Event, Message, MessageId, Origin, ProfileName,
    RewindPoint, Role, Transcript,
};

use super::{
    api,
    changes::Range,
    panel::Tab,
    rows::{self, Row},
    runs::{self, Run},
};
use crate::{
    browser,
    composer::Draft,
    frame::{Frame, chat_path},
    i18n::t,
    socket::{self, Received},
};

#[derive(Clone, Copy)]
pub struct Thread {
    pub frame: Frame,
    pub draft: Draft,
    address: StoredValue<(ProfileName, ConversationId)>,
    /// The number of the last event that was applied.
    seq: StoredValue<u64>,
    pub rows: RwSignal<Vec<Row>>,
    pub runs: Memo<Vec<Run>>,
    /// The keys of rows whose runs are not folded.
    pub unfolded: RwSignal<Vec<MessageId>>,
    /// Where the page before those shown ends, if there is one.
    pub earlier: RwSignal<Option<MessageId>>,
    /// Where the page after those shown starts. While this is set the end is not shown, and new
    /// messages are left for the page that reaches it.
    pub later: RwSignal<Option<MessageId>>,
    pub title: RwSignal<String>,
    pub activity: RwSignal<Activity>,
    pub running: Memo<bool>,
    pub has_goal: RwSignal<bool>,
    pub origin: StoredValue<Option<Origin>>,
    pub continued_as: RwSignal<Option<ConversationId>>,
    pub panel: RwSignal<Option<Tab>>,
    /// The message that a link, the outline or a find leads to.
    pub target: RwSignal<Option<MessageId>>,
    /// The words to mark in the target, a word or a phrase on each line.
    pub sought: StoredValue<String>,
    /// The file that the panel shows.
    pub file: RwSignal<Option<String>>,
    /// The changes that the panel shows.
    pub range: RwSignal<Range>,
    /// The HTML of the code block that the panel previews.
    pub previewed: RwSignal<String>,
    /// Fires whenever something was stored.
    pub stored: Trigger,
    /// Fires when the page that was being read has been cut away, and the end is shown instead.
    pub cut: Trigger,
}

impl Thread {
    pub fn open(
        frame: Frame,
        profile: ProfileName,
        first: Transcript,
        target: Option<MessageId>,
    ) -> Self {
        let activity = RwSignal::new(first.activity);
        let mut rows = Vec::new();
        for message in first.messages {
            rows::push(&mut rows, message);
        }
        let rows = RwSignal::new(rows);
        let thread = Self {
            frame,
            draft: Draft::new(
                frame,
                profile.clone(),
                Some(first.id.clone()),
                first.options,
            ),
            address: StoredValue::new((profile.clone(), first.id.clone())),
            seq: StoredValue::new(first.seq),
            rows,
            runs: Memo::new(move |_| runs::find(&rows.read())),
            unfolded: RwSignal::new(Vec::from_iter(target)),
            earlier: RwSignal::new(first.earlier),
            later: RwSignal::new(first.later),
            title: RwSignal::new(first.title),
            activity,
            running: Memo::new(move |_| activity.with(Activity::running)),
            has_goal: RwSignal::new(first.has_goal),
            origin: StoredValue::new(first.origin),
            continued_as: RwSignal::new(first.continued_as),
            panel: RwSignal::new(None),
            target: RwSignal::new(target),
            sought: StoredValue::default(),
            file: RwSignal::new(None),
            range: RwSignal::new(Range::LastTurn),
            previewed: RwSignal::default(),
            stored: Trigger::new(),
            cut: Trigger::new(),
        };
        socket::watch(profile, first.id, thread.seq, move |received| {
            thread.receive(received)
        });
        thread.mark_read_when_seen();
        thread
    }

    pub fn profile(self) -> ProfileName {
        self.address.get_value().0
    }

    pub fn id(self) -> ConversationId {
        self.address.get_value().1
    }

    pub fn may_chat(self) -> bool {
        untrack(|| self.frame.access(&self.profile())) >= Access::Chat
    }

    pub fn preview_rewind(self, point: RewindPoint) {
        self.panel.set(Some(Tab::Rewind(point)));
    }

    /// Whether the conversation's page has been left.
    pub fn is_closed(self) -> bool {
        self.rows.is_disposed()
    }

    /// Whether the address still names this conversation. Its page stays until the next is loaded.
    fn is_at_address(self) -> bool {
        !self.is_closed()
            && self.frame.path.get_untracked() == chat_path(&self.profile(), &self.id())
    }

    fn mark_read_when_seen(self) {
        let mark = move || {
            if !document().hidden() && self.may_chat() {
                let marked = api::mark_read(self.profile(), self.id());
                spawn_local(async move {
                    // If this fails it stays unread, and is marked at the next focus.
                    marked.await.ok();
                });
            }
        };
        Effect::new(move || {
            self.stored.track();
            mark();
            let listener = window_event_listener(ev::focus, move |_| mark());
            on_cleanup(move || listener.remove());
        });
    }

    fn receive(self, received: Received) {
        let (seq, event) = match received {
            Ok(received) => received,
            Err(error) if error.code == ErrorCode::NotFound => return self.leave(error.message),
            Err(error) => return self.frame.report(&error.into()),
        };
        // Events that were under way when the number was set anew come again, in order.
        if seq != self.seq.get_value() + 1 && !matches!(event, Event::Snapshot(_)) {
            return;
        }
        self.seq.set_value(seq);
        let shows_end = self.later.get_untracked().is_none();
        match event {
            Event::Snapshot(transcript) if shows_end => self.show_newest(*transcript),
            Event::Snapshot(transcript) => {
                self.apply_metadata(*transcript);
                self.show_end_if_cut();
            }
            Event::Message(message) if shows_end => match self.row(message.id) {
                Some(row) => row.replace(*message),
                None => self.rows.update(|rows| rows::push(rows, *message)),
            },
            Event::Delta { id, delta } => {
                if let Some(row) = self.row(id) {
                    row.grow(&delta);
                }
            }
            Event::Activity(activity) => self.activity.set(activity),
            Event::Reset {
                next,
                unsent: text,
                attachments,
            } => {
                self.draft
                    .put_back(stoa_model::TakenBack { text, attachments });
                self.draft.follow(Some(next));
            }
            Event::Deleted => self.leave(t!("The conversation was deleted.").to_owned()),
            // The snapshot that follows a compression holds its divider.
            Event::Message(_) | Event::Compressed => {}
        }
    }

    /// Goes to a new chat with what was being typed, and says why. A conversation also seems to be
    /// gone when its profile has been renamed, and then the tab follows that instead.
    fn leave(self, reason: String) {
        let frame = self.frame;
        spawn_local(async move {
            socket::refresh_profiles(frame).await;
            if self.is_at_address() {
                self.draft.move_to_new_chat();
                frame.tell(reason);
                frame.go_instead(frame.profile_href(&self.profile(), ""));
            }
        });
    }

    /// Shows the end in place of a page from the middle, if an edit or an undo has cut into that.
    /// A cut takes all that follows it, so only the last message need be looked for.
    fn show_end_if_cut(self) {
        let is_spoken = |row: &&Row| {
            let role = row.message.with_untracked(|message| message.role);
            row.id().0 > 0 && matches!(role, Role::User | Role::Assistant)
        };
        let last = self
            .rows
            .with_untracked(|rows| rows.iter().rfind(is_spoken).map(Row::id));
        let Some(last) = last else { return };
        let from_last = api::read_conversation(self.profile(), self.id(), None, Some(last));
        let newest = api::read_conversation(self.profile(), self.id(), None, None);
        self.frame.act(async move {
            let messages = from_last.await?.messages;
            if messages.iter().any(|message| message.id == last) {
                return Ok(());
            }
            let newest = newest.await?;
            if !self.is_closed() && self.row(last).is_some() {
                self.show_only(newest);
                self.cut.notify();
            }
            Ok(())
        });
    }

    pub fn row(self, id: MessageId) -> Option<Row> {
        self.rows
            .with_untracked(|rows| rows.iter().rfind(|row| row.id() == id).cloned())
    }

    /// The text of the user's last message.
    pub fn last_said(self) -> Option<String> {
        let said = |row: &Row| {
            row.message.with_untracked(|message| {
                (message.role == Role::User).then(|| message.text.clone())
            })
        };
        self.rows
            .with_untracked(|rows| rows.iter().rev().find_map(said))
    }

    /// Applies all of a transcript but its messages, and returns those.
    fn apply_metadata(self, transcript: Transcript) -> Vec<Message> {
        self.title.set(transcript.title);
        self.activity.set(transcript.activity);
        self.has_goal.set(transcript.has_goal);
        self.draft.options.set(transcript.options);
        self.continued_as.set(transcript.continued_as);
        self.stored.notify();
        transcript.messages
    }

    fn show_newest(self, transcript: Transcript) {
        let earlier = transcript.earlier;
        let messages = self.apply_metadata(transcript);
        if self.rows.try_update(|rows| rows::join(rows, messages)) == Some(false) {
            self.earlier.set(earlier);
        }
    }

    /// Shows this page in place of all others.
    pub fn show_only(self, page: Transcript) {
        self.rows.set(Vec::new());
        self.earlier.set(page.earlier);
        self.append(page);
    }

    pub fn prepend(self, page: Transcript) {
        self.earlier.set(page.earlier);
        self.rows.update(|rows| rows::prepend(rows, page.messages));
    }

    pub fn append(self, page: Transcript) {
        self.later.set(page.later);
        self.seq.set_value(page.seq);
        let mut fresh = self.apply_metadata(page);
        fresh.retain(|message| self.row(message.id).is_none());
        self.rows.update(|rows| rows::append(rows, fresh));
        socket::resume();
    }

    /// Scrolls to a message, out of its run if that is folded.
    pub fn show_message(self, id: MessageId) {
        let key = self.row(id).map_or(id, |row| row.key);
        self.unfolded.write().push(key);
        self.target.set(Some(id));
        // On a narrow screen the panel covers the transcript.
        if browser::matches("(max-width: 760px)") {
            self.panel.set(None);
        }
    }

    pub fn show_preview(self, html: String) {
        self.previewed.set(html);
        self.panel.set(Some(Tab::Preview));
    }

    pub fn show_file(self, path: String) {
        self.file.set(Some(path));
        self.panel.set(Some(Tab::Files));
    }

    pub fn retry(self) {
        let retried = api::retry(self.profile(), self.id(), browser::new_key());
        self.frame.act(async move { retried.await.map(drop) });
    }

    pub fn branch(self, message: Option<MessageId>) {
        if !self.is_at_address() {
            return;
        }
        let frame = self.frame;
        let profile = self.profile();
        let branched = api::branch(self.profile(), self.id(), message, None);
        frame.act(async move {
            let branch = branched.await?;
            if self.is_at_address() {
                frame.go(frame.chat_href(&profile, &branch.conversation));
            } else {
                frame.tell(t!("The branch has been made."));
            }
            Ok(())
        });
    }
}

//! Where the transcript is scrolled to: it follows the end only while the reader is there, and
//! loads pages as needed.

use leptos::{
    html::Div,
    prelude::*,
    task::{spawn_local, tick},
};
use stoa_model::{MessageId, Transcript};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, ResizeObserver};

use super::{
    Thread, api,
    rows::group_of,
    target::{self, element_of},
};
use crate::{browser, i18n::verbatim};

const AT_END_PX: i32 = 4;
const LOAD_WITHIN_PX: i32 = 600;
/// The value of `first_drawn` that leaves no group out.
const ALL_DRAWN: i32 = i32::MIN;

/// A message, and how far its top is below the top of the view.
type Position = (MessageId, f64);

#[derive(Clone, Copy)]
pub struct Scroll {
    thread: Thread,
    pub view: NodeRef<Div>,
    /// Whether the view stays at the end as the transcript grows.
    pub following: RwSignal<bool>,
    /// The first group of rows that is drawn. A conversation that opens at its end begins with the
    /// last, so that its text is on screen sooner.
    pub first_drawn: RwSignal<i32>,
    last_top: StoredValue<i32>,
    loading: StoredValue<bool>,
}

impl Scroll {
    pub fn new(thread: Thread, target: Option<MessageId>) -> Self {
        let following = RwSignal::new(target.is_none());
        let scroll = Self {
            thread,
            view: NodeRef::new(),
            following,
            first_drawn: RwSignal::new(ALL_DRAWN),
            last_top: StoredValue::new(0),
            loading: StoredValue::new(false),
        };
        if target.is_none() && !thread.frame.is_first_page() && scroll.stored_position().is_none() {
            let last = group_of(thread.rows.read_untracked().last());
            scroll.first_drawn.set(last);
        }
        Effect::new(move |_| {
            scroll
                .view
                .get()
                .map(|view| untrack(|| scroll.take_over(&view, target)))
        });
        Effect::watch(
            move || thread.target.get(),
            move |target, _, _| {
                let position = ((*target)?, target::OFFSET_PX);
                scroll.first_drawn.set(ALL_DRAWN);
                // Its run is unfolded first.
                request_animation_frame(move || scroll.go_to(position));
                Some(())
            },
            false,
        );
        Effect::watch(
            move || {
                thread.draft.sent.track();
                thread.cut.track();
            },
            move |(), _, _| scroll.to_end(),
            false,
        );
        scroll
    }

    /// Takes over the scrolling from the style sheet, which alone has held the view at the end
    /// until now.
    fn take_over(self, view: &Element, target: Option<MessageId>) {
        let from_end = view.scroll_top();
        // Only an invalid class name is refused.
        view.class_list().remove_1("from-end").ok();
        self.move_to(view, view.scroll_height() - view.client_height() + from_end);
        self.observe(view);
        match (target, self.stored_position()) {
            (Some(target), _) => self.arrive((target, target::OFFSET_PX)),
            (None, Some(position)) => self.go_to(position),
            (None, None) => self.following.set(from_end > -AT_END_PX),
        }
        spawn_local(async move {
            self.draw_earlier().await;
        });
    }

    /// Draws the groups that were left out: at once as many as fill the view, and then one in
    /// each frame, so that no key or click has to wait. It ends early if the page is left.
    ///
    /// They are added singly, since Leptos moves every item of a list to put two before them.
    async fn draw_earlier(self) -> Option<()> {
        while self.first_drawn.try_get_untracked()? != ALL_DRAWN {
            let view = self.element()?;
            if view.scroll_height() > view.client_height() {
                browser::after_paint().await;
            }
            let next = self.first_drawn.try_get_untracked()?.saturating_sub(1);
            let is_last = next <= group_of(self.thread.rows.read_untracked().first());
            let position = self.held_position();
            self.first_drawn.set(if is_last { ALL_DRAWN } else { next });
            tick().await;
            if let Some(position) = position {
                self.restore(position);
            }
        }
        self.load_near_edges();
        Some(())
    }

    /// Scrolls to a position, and first loads its page if that is not shown.
    fn go_to(self, position: Position) {
        if self.thread.is_closed() {
            return;
        }
        if self.thread.row(position.0).is_some() {
            return self.arrive(position);
        }
        self.following.set(false);
        self.loading.set_value(false);
        self.load(None, Some(position.0), move |page| {
            self.thread.show_only(page);
            request_animation_frame(move || self.arrive(position));
            None
        });
    }

    /// Scrolls to a position in a message that is drawn. In the target it goes on to the first of
    /// the sought words, if that would be out of sight.
    fn arrive(self, position: Position) {
        let Some(view) = self.element() else { return };
        let id = position.0;
        self.restore(position);
        if self.thread.target.get_untracked() != Some(id) {
            return;
        }
        let middle = f64::from(view.client_height()) / 2.0;
        match target::mark_words(self.thread, id) {
            Some(depth) => self.restore((id, target::OFFSET_PX.min(middle - depth))),
            None => target::show_whole_output(self.thread, id, move || self.arrive(position)),
        }
    }

    /// Stops following the end when the reader opens something, which would otherwise be pushed up
    /// from under the pointer.
    pub fn on_click(self, event: &web_sys::Event) {
        if browser::closest(event, verbatim("summary, .run-toggle, [data-wrap]")).is_some()
            && self.following.get_untracked()
        {
            self.following.set(false);
            request_animation_frame(move || {
                if let Some(view) = self.element() {
                    self.following.set(gap_below(&view) <= AT_END_PX);
                }
            });
        }
    }

    fn observe(self, view: &Element) {
        let resized = Closure::<dyn Fn()>::new(move || {
            if let Some(view) = self.element()
                && self.following.get_untracked()
            {
                self.move_to(&view, view.scroll_height());
            }
            self.load_near_edges();
        });
        let Ok(observer) = ResizeObserver::new(resized.as_ref().unchecked_ref()) else {
            return;
        };
        observer.observe(view);
        if let Some(content) = view.first_element_child() {
            observer.observe(&content);
        }
        let kept = StoredValue::new_local((observer, resized));
        on_cleanup(move || {
            kept.try_with_value(|(observer, _)| observer.disconnect());
        });
    }

    fn element(self) -> Option<Element> {
        self.view.try_get_untracked().flatten().map(Into::into)
    }

    fn storage_name(self) -> String {
        format!("position:{}/{}", self.thread.profile(), self.thread.id())
    }

    fn stored_position(self) -> Option<Position> {
        browser::stored(&self.storage_name())
    }

    pub fn on_scroll(self) {
        let Some(view) = self.element() else { return };
        let at_end = gap_below(&view) <= AT_END_PX && self.thread.later.get_untracked().is_none();
        let went_up = view.scroll_top() < self.last_top.get_value();
        self.last_top.set_value(view.scroll_top());
        if (at_end || went_up) && self.following.get_untracked() != at_end {
            self.following.set(at_end);
        }
        let position = self.held_position();
        browser::store(&self.storage_name(), position.as_ref());
        self.load_near_edges();
    }

    /// The position to come back to. There is none while the view follows the end.
    fn held_position(self) -> Option<Position> {
        if self.following.get_untracked() {
            return None;
        }
        self.position()
    }

    /// The position of the first stored message in view.
    fn position(self) -> Option<Position> {
        let top = self.element()?.get_bounding_client_rect().top();
        let ids: Vec<_> = self.thread.rows.with_untracked(|rows| {
            rows.iter()
                .map(|row| row.id())
                .filter(|id| id.0 > 0)
                .collect()
        });
        let bounds = |id: MessageId| Some(element_of(id)?.get_bounding_client_rect());
        let above =
            ids.partition_point(|id| bounds(*id).is_none_or(|bounds| bounds.bottom() <= top));
        let id = *ids.get(above).or(ids.last())?;
        Some((id, bounds(id)?.top() - top))
    }

    fn restore(self, (id, offset): Position) {
        let Some(view) = self.element() else { return };
        let top = match element_of(id) {
            Some(row) => {
                let row_top = row.get_bounding_client_rect().top();
                let view_top = view.get_bounding_client_rect().top();
                view.scroll_top() + (row_top - view_top - offset).round() as i32
            }
            None => 0,
        };
        self.move_to(&view, top);
        self.following
            .set(gap_below(&view) <= AT_END_PX && self.thread.later.get_untracked().is_none());
    }

    pub fn to_end(self) {
        if self.thread.later.get_untracked().is_some() {
            self.loading.set_value(false);
            return self.load(None, None, move |page| {
                self.thread.show_only(page);
                self.to_end();
                None
            });
        }
        self.following.set(true);
        if let Some(view) = self.element() {
            self.move_to(&view, view.scroll_height());
        }
    }

    /// Scrolls, in a way that `on_scroll` does not take for the reader's going up.
    fn move_to(self, view: &Element, top: i32) {
        view.set_scroll_top(top);
        self.last_top.set_value(view.scroll_top());
    }

    fn load_near_edges(self) {
        let Some(view) = self.element() else { return };
        if view.scroll_top() < LOAD_WITHIN_PX && self.first_drawn.get_untracked() == ALL_DRAWN {
            self.load_earlier();
        }
        if gap_below(&view) < LOAD_WITHIN_PX {
            self.load_later();
        }
    }

    pub fn load_earlier(self) {
        let Some(before) = self.thread.earlier.get_untracked() else {
            return;
        };
        self.load(Some(before), None, move |page| {
            if self.thread.earlier.get_untracked() != Some(before) {
                return None;
            }
            let position = self.held_position();
            self.thread.prepend(page);
            position
        });
    }

    pub fn load_later(self) {
        let Some(from) = self.thread.later.get_untracked() else {
            return;
        };
        self.load(None, Some(from), move |page| {
            if self.thread.later.get_untracked() == Some(from) {
                self.thread.append(page);
            }
            None
        });
    }

    /// Fetches a page, unless one is being fetched. `show` returns the position to hold once the
    /// page is drawn.
    fn load(
        self,
        before: Option<MessageId>,
        from: Option<MessageId>,
        show: impl FnOnce(Transcript) -> Option<Position> + 'static,
    ) {
        let was_loading = self
            .loading
            .try_update_value(|loading| std::mem::replace(loading, true));
        if was_loading != Some(false) {
            return;
        }
        let page = api::read_conversation(self.thread.profile(), self.thread.id(), before, from);
        self.thread.frame.act(async move {
            let page = page.await.inspect_err(|_| self.loading.set_value(false))?;
            let position = if self.thread.is_closed() {
                None
            } else {
                show(page)
            };
            request_animation_frame(move || {
                // Adding rows moves the others in the document, which takes their marks away.
                if let Some(Some(id)) = self.thread.target.try_get_untracked() {
                    target::mark_words(self.thread, id);
                }
                if let Some(position) = position {
                    self.restore(position);
                }
                self.loading.set_value(false);
                // A page that folds into a run changes no size, so nothing else would load the next.
                self.load_near_edges();
            });
            Ok(())
        });
    }
}

fn gap_below(view: &Element) -> i32 {
    view.scroll_height() - view.client_height() - view.scroll_top()
}

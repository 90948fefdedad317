//! A picture or a diagram over the whole window, with zoom.

use leptos::{ev, html, prelude::*};

use crate::{
    frame::{Frame, Picture},
    i18n::t,
    ui::{self, icons},
};

const STEP: f64 = 1.5;
const MAX_SCALE: f64 = 16.0;
/// How far a small picture is enlarged to fill the window.
const MAX_FITTED_SCALE: f64 = 2.0;
const MARGIN_PX: f64 = 32.0;

/// The picture's size on the screen.
#[derive(Clone, Copy)]
struct Zoom {
    stage: NodeRef<html::Div>,
    image: NodeRef<html::Img>,
    /// Screen pixels for each of the picture's. `None` until it has loaded.
    scale: RwSignal<Option<f64>>,
}

impl Zoom {
    /// The scale at which all of it is seen.
    fn fitted(self) -> Option<f64> {
        let stage = self.stage.get_untracked()?;
        let image = self.image.get_untracked()?;
        let ratio = |room: i32, size: u32| (f64::from(room) - MARGIN_PX) / f64::from(size.max(1));
        let across = ratio(stage.client_width(), image.natural_width());
        let down = ratio(stage.client_height(), image.natural_height());
        Some(across.min(down).min(MAX_FITTED_SCALE))
    }

    fn fit(self) {
        self.scale.set(self.fitted());
    }

    /// Zooms in or out, and keeps the middle of the view where it is.
    fn by(self, factor: f64) {
        let Some(stage) = self.stage.get_untracked() else {
            return;
        };
        let smallest = self.fitted().unwrap_or(1.0).min(1.0);
        let scale = self.scale.get_untracked().unwrap_or(1.0) * factor;
        self.scale.set(Some(scale.clamp(smallest, MAX_SCALE)));
        let middle = |start: i32, shown: i32, whole: i32| {
            f64::from(start + shown / 2) / f64::from(whole.max(1))
        };
        let x = middle(
            stage.scroll_left(),
            stage.client_width(),
            stage.scroll_width(),
        );
        let y = middle(
            stage.scroll_top(),
            stage.client_height(),
            stage.scroll_height(),
        );
        request_animation_frame(move || {
            let left = x * f64::from(stage.scroll_width()) - f64::from(stage.client_width() / 2);
            let top = y * f64::from(stage.scroll_height()) - f64::from(stage.client_height() / 2);
            stage.scroll_to_with_x_and_y(left, top);
        });
    }

    fn style(self) -> Option<String> {
        let width = self.scale.get()? * f64::from(self.image.get()?.natural_width());
        Some(format!("width:{}px", width as u32))
    }

    fn on_key(self, event: &ev::KeyboardEvent) {
        match event.key().as_str() {
            "+" | "=" => self.by(STEP),
            "-" => self.by(1.0 / STEP),
            "0" => self.fit(),
            _ => return,
        }
        event.prevent_default();
    }

    /// A pinch on a touchpad comes as the wheel with Ctrl.
    fn on_wheel(self, event: &ev::WheelEvent) {
        if event.ctrl_key() {
            event.prevent_default();
            self.by(1.0 - event.delta_y().clamp(-25.0, 25.0) / 100.0);
        }
    }

    fn on_drag(self, event: &ev::MouseEvent) {
        if event.buttons() == 1
            && let Some(stage) = self.stage.get_untracked()
        {
            let across = f64::from(event.movement_x());
            let down = f64::from(event.movement_y());
            stage.scroll_by_with_x_and_y(-across, -down);
        }
    }
}

#[component]
pub fn Lightbox(picture: Picture) -> impl IntoView {
    let frame = Frame::get();
    let dialog = NodeRef::<html::Dialog>::new();
    let zoom = Zoom {
        stage: NodeRef::new(),
        image: NodeRef::new(),
        scale: RwSignal::new(None),
    };
    Effect::new(move |_| dialog.get().map(|dialog| dialog.show_modal()));
    let close = move || {
        if let Some(dialog) = dialog.get_untracked() {
            dialog.close();
        }
    };
    ui::close_on_back(close);
    let zoom_by = move |factor| move || zoom.by(factor);
    let percent = move || Some(ui::percent((zoom.scale.get()? * 100.0).round() as u64));
    let Picture {
        source,
        description,
    } = picture;
    view! {
        <dialog
            class="lightbox"
            aria-label=description.clone()
            node_ref=dialog
            on:close=move |_| frame.enlarged.set(None)
            on:keydown=move |event| zoom.on_key(&event)
        >
            <header class="top-bar">
                <h2>{description.clone()}</h2>
                {ui::icon_button(icons::LuZoomOut, t!("Zoom out"), zoom_by(1.0 / STEP))}
                <span class="scale" role="status">
                    {percent}
                </span>
                {ui::icon_button(icons::LuZoomIn, t!("Zoom in"), zoom_by(STEP))}
                {ui::icon_button(icons::LuScan, t!("Fit to the window"), move || zoom.fit())}
                {ui::icon_button(icons::LuX, t!("Close"), close)}
            </header>
            <div
                class="stage"
                tabindex="0"
                autofocus
                node_ref=zoom.stage
                on:wheel=move |event| zoom.on_wheel(&event)
                on:mousemove=move |event| zoom.on_drag(&event)
                on:dblclick=move |_| zoom_by(STEP * STEP)()
            >
                <img
                    src=source
                    alt=description.clone()
                    draggable="false"
                    style=move || zoom.style()
                    node_ref=zoom.image
                    on:load=move |_| zoom.fit()
                />
            </div>
        </dialog>
    }
}

//! Markdown as the server rendered it. Its diagrams come as source, and are drawn afterwards, so
//! that a slow one holds nothing else up.

use std::cell::Cell;

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{Diagram, Drawn};
use web_sys::Element;

use super::prose_labels::escape;
use crate::{
    api::{Answer, Failure, endpoint},
    browser::{self, Logged},
    i18n::t,
};

const UNDRAWN: &str = ".diagram:not([data-tried])";

thread_local! {
    static IS_DRAWING: Cell<bool> = Cell::default();
}

/// What draws a diagram. The server puts it in the context of each server function.
#[cfg(feature = "ssr")]
#[derive(Clone, Copy)]
pub struct DiagramRenderer(pub stoa_engine::documents::Draw);

/// Draws Mermaid source.
#[endpoint("draw_diagram")]
async fn draw_diagram(source: String) -> Result<Drawn, Failure> {
    let DiagramRenderer(draw) = expect_context();
    Ok(draw(source).await?)
}

/// Shows safe HTML. `class` includes `prose`.
pub fn prose(class: &'static str, html: String) -> AnyView {
    if has_diagram(&html) {
        Effect::new(draw_diagrams);
    }
    view! { <div class=class inner_html=super::translate_labels(html)></div> }.into_any()
}

pub fn has_diagram(html: &str) -> bool {
    html.contains("<div class=\"diagram\">")
}

/// Draws each diagram on the page that is still source, the lowest first. It asks for one at a
/// time, which leaves the browser's few connections free.
pub fn draw_diagrams() {
    if IS_DRAWING.replace(true) {
        return;
    }
    spawn_local(async {
        while let Some(element) = browser::elements(UNDRAWN).pop() {
            // Only an invalid name is refused.
            element.set_attribute("data-tried", "").ok();
            let code = element.query_selector("pre").ok().flatten();
            let source = code.and_then(|code| code.text_content());
            show(&element, draw_diagram(source.unwrap_or_default()).await);
        }
        IS_DRAWING.set(false);
    });
}

/// Puts the picture above the source, which is folded. Without a picture, it says why.
fn show(element: &Element, drawn: Answer<Drawn>) {
    match drawn {
        Ok(Drawn::Diagram(diagram)) => element.set_inner_html(&format!(
            "{}<details><summary>{}</summary>{}</details>",
            picture(&diagram),
            escape(t!("Source" as diagram)),
            element.inner_html()
        )),
        Ok(Drawn::Refused(error)) => warn(element, &error.message),
        Err(failure) => warn(element, &failure.message),
    }
}

fn warn(element: &Element, message: &str) {
    element
        .insert_adjacent_html("afterbegin", "<p class=\"warning\"></p>")
        .or_log("a diagram's warning");
    if let Some(warning) = element.first_element_child() {
        warning.set_text_content(Some(message));
    }
}

/// A picture for each theme, of which the style sheet shows one. An SVG in an `img` can run nothing
/// and fetch nothing.
fn picture(diagram: &Diagram) -> String {
    let Diagram { width, height, .. } = diagram;
    let image = |theme: &str, source: &str| {
        format!(
            "<img class=\"on-{theme}\" src=\"{source}\" width=\"{width}\" height=\"{height}\" \
             alt=\"{}\">",
            escape(t!("A diagram"))
        )
    };
    format!(
        "<button type=\"button\" class=\"enlarges\" title=\"{}\" \
         style=\"--width: {width}px\">{}{}</button>",
        escape(t!("Enlarge")),
        image("light", &diagram.light),
        image("dark", &diagram.dark)
    )
}

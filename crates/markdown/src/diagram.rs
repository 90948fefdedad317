//! Mermaid diagrams, drawn on the server. An SVG in an `img` can run nothing and fetch nothing.

use std::{
    sync::{Arc, LazyLock, mpsc},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use mermaid_rs_renderer::{RenderOptions, render_strict};

use crate::escape;

const LONGEST: usize = 10_000;
const PATIENCE: Duration = Duration::from_secs(5);
/// A layout cannot be stopped, so those that were given up on count until they end.
const MOST_AT_ONCE: usize = 4;

/// `source_html` is the code block that it was written in.
pub fn html(source: &str, source_html: &str) -> String {
    match draw(source) {
        Ok(svg) => {
            let size = |name: &str| {
                let value = svg
                    .split_once(&format!(" {name}=\""))?
                    .1
                    .split('"')
                    .next()?
                    .parse::<f64>()
                    .ok()?;
                Some(format!(" {name}=\"{value:.0}\""))
            };
            format!(
                "<div class=\"diagram\"><img src=\"data:image/svg+xml;base64,{}\" alt=\"A diagram. Its source follows.\"{}{}>\
                 <details><summary>Source</summary>{source_html}</details></div>\n",
                BASE64_STANDARD.encode(&svg),
                size("width").unwrap_or_default(),
                size("height").unwrap_or_default(),
            )
        }
        Err(cause) => {
            format!(
                "<p class=\"warning\">This diagram could not be drawn: {}.</p>{source_html}",
                escape(&cause)
            )
        }
    }
}

fn draw(source: &str) -> Result<String, String> {
    static DRAWING: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
    if source.len() > LONGEST {
        return Err(format!("it is over {LONGEST} bytes"));
    }
    let (seat, source, (sender, drawn)) = (DRAWING.clone(), source.to_owned(), mpsc::channel());
    if Arc::strong_count(&seat) > MOST_AT_ONCE + 1 {
        return Err("too many others were being drawn".to_owned());
    }
    let work = move || {
        let (_seat, mut options) = (seat, RenderOptions::default());
        // Otherwise it reads this machine's fonts, which are not the browser's.
        options.layout.fast_text_metrics = true;
        // What its parser would have expected means nothing to a reader.
        let cause = |said: String| {
            said.split("; expected")
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        drop(
            sender.send(render_strict(&source, options).map_err(|error| cause(error.to_string()))),
        );
    };
    thread::Builder::new()
        .stack_size(crate::DEEP_STACK)
        .spawn(work)
        .map_err(|error| error.to_string())?;
    drawn
        .recv_timeout(PATIENCE)
        .unwrap_or_else(|_| Err("it is too tangled to lay out".to_owned()))
}

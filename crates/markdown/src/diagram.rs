//! Mermaid diagrams, drawn on the server. An SVG in an `img` can run nothing and fetch nothing.
//!
//! A layout cannot be stopped, so it runs on a thread of its own, and caches its result whenever
//! it ends. Until then, the warning of a reader who timed out stands in the cache, so that later
//! readers do not wait too. A layout that could not start caches nothing.

use std::{
    fmt, io, panic,
    sync::{LazyLock, mpsc},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use mermaid_rs_renderer::{RenderOptions, render_strict};
use tokio::sync::Semaphore;

use crate::{
    escape,
    memo::{CACHE, Cache},
};

const MAX_SOURCE_BYTES: usize = 10_000;
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LAYOUTS: usize = 4;

/// The HTML of a diagram, or of a warning. `source_html` is the code block that it was written in.
pub fn html(source: &str, source_html: &str) -> String {
    static RENDERER: LazyLock<Renderer> = LazyLock::new(|| Renderer {
        cache: &CACHE,
        permits: Semaphore::new(MAX_LAYOUTS),
        timeout: TIMEOUT,
    });
    RENDERER.html(source, source_html, lay_out)
}

/// Why a diagram was not drawn.
enum DrawError {
    TooLong,
    Busy,
    NoThread(io::Error),
    /// The layout timed out or panicked.
    TooComplex,
    Invalid(String),
}

impl fmt::Display for DrawError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(formatter, "it is over {MAX_SOURCE_BYTES} bytes"),
            Self::Busy => formatter.write_str("too many others were being drawn"),
            Self::NoThread(error) => write!(formatter, "{error}"),
            Self::TooComplex => formatter.write_str("it is too tangled to lay out"),
            Self::Invalid(cause) => formatter.write_str(cause),
        }
    }
}

struct Renderer {
    cache: &'static Cache,
    /// A layout holds its permit until it ends, even if its reader has timed out.
    permits: Semaphore,
    timeout: Duration,
}

impl Renderer {
    fn html(
        &'static self,
        source: &str,
        source_html: &str,
        lay_out: impl FnOnce(&str) -> Result<String, DrawError> + Send + 'static,
    ) -> String {
        if source.len() > MAX_SOURCE_BYTES {
            return warning(DrawError::TooLong, source_html);
        }
        // The code block holds the source, and its language as it was spelled.
        let key = format!("diagram\n{source_html}");
        if let Some(html) = self.cache.get(&key) {
            return html;
        }
        let Ok(permit) = self.permits.try_acquire() else {
            return warning(DrawError::Busy, source_html);
        };

        let (sender, receiver) = mpsc::channel();
        let layout = {
            let key = key.clone();
            let source = source.to_owned();
            let source_html = source_html.to_owned();
            move || {
                let svg = panic::catch_unwind(panic::AssertUnwindSafe(|| lay_out(&source)));
                let html = match svg.unwrap_or(Err(DrawError::TooComplex)) {
                    Ok(svg) => image(&svg, &source_html),
                    Err(error) => warning(error, &source_html),
                };
                self.cache.insert(&key, &html);
                drop(permit);
                // A reader who has timed out is gone, and the next finds this in the cache.
                sender.send(html).ok();
            }
        };
        let builder = thread::Builder::new().stack_size(crate::DEEP_STACK);
        if let Err(error) = builder.spawn(layout) {
            return warning(DrawError::NoThread(error), source_html);
        }

        receiver.recv_timeout(self.timeout).unwrap_or_else(|_| {
            // The layout may have ended just now, and its result must not be replaced.
            let placeholder = warning(DrawError::TooComplex, source_html);
            self.cache.get_or_insert(&key, placeholder)
        })
    }
}

/// Turns Mermaid source into SVG.
fn lay_out(source: &str) -> Result<String, DrawError> {
    let mut options = RenderOptions::default();
    // Otherwise it reads this machine's fonts, which are not the browser's.
    options.layout.fast_text_metrics = true;
    render_strict(source, options).map_err(|error| {
        let message = error.to_string();
        // What its parser would have expected means nothing to a reader.
        let cause = message.split("; expected").next().unwrap_or_default();
        DrawError::Invalid(cause.to_owned())
    })
}

fn image(svg: &str, source_html: &str) -> String {
    let data = BASE64_STANDARD.encode(svg);
    let width = size_attribute(svg, "width").unwrap_or_default();
    let height = size_attribute(svg, "height").unwrap_or_default();
    format!(
        "<div class=\"diagram\"><img src=\"data:image/svg+xml;base64,{data}\" \
         alt=\"A diagram. Its source follows.\"{width}{height}>\
         <details><summary>Source</summary>{source_html}</details></div>\n"
    )
}

/// The SVG's `width` or `height` in whole pixels, as an attribute for its `img`.
fn size_attribute(svg: &str, name: &str) -> Option<String> {
    let (_, rest) = svg.split_once(&format!(" {name}=\""))?;
    let value: f64 = rest.split('"').next()?.parse().ok()?;
    Some(format!(" {name}=\"{value:.0}\""))
}

fn warning(error: DrawError, source_html: &str) -> String {
    let cause = escape(&error.to_string());
    format!("<p class=\"warning\">This diagram could not be drawn: {cause}.</p>{source_html}")
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    /// A renderer with one permit and a cache of its own.
    fn renderer(timeout: Duration) -> &'static Renderer {
        Box::leak(Box::new(Renderer {
            cache: Box::leak(Box::new(Cache::new(10_000))),
            permits: Semaphore::new(1),
            timeout,
        }))
    }

    fn draws(_: &str) -> Result<String, DrawError> {
        Ok("<svg/>".to_owned())
    }

    fn refuses(_: &str) -> Result<String, DrawError> {
        Err(DrawError::Invalid("it is nonsense".to_owned()))
    }

    /// Times out on the diagram "a", whose layout runs until the returned sender gives it an SVG.
    fn time_out(renderer: &'static Renderer) -> mpsc::Sender<String> {
        let (finish, svg) = mpsc::channel();
        let html = renderer.html("a", "a", move |_| Ok(svg.recv().unwrap_or_default()));
        assert!(html.contains("too tangled"), "{html}");
        finish
    }

    fn wait_for_permit(renderer: &Renderer) {
        let start = Instant::now();
        while renderer.permits.available_permits() == 0 {
            assert!(start.elapsed() < LONG, "the permit was not given back");
            thread::yield_now();
        }
    }

    #[test]
    fn a_diagram_that_found_no_permit_is_drawn_the_next_time() {
        let renderer = renderer(LONG);
        let permit = renderer.permits.try_acquire().unwrap();
        assert!(renderer.html("a", "a", draws).contains("too many others"));

        drop(permit);
        assert!(renderer.html("a", "a", draws).contains("<img"));
    }

    #[test]
    fn a_layout_that_timed_out_keeps_its_permit_and_is_not_started_again() {
        let renderer = renderer(Duration::ZERO);
        let _finish = time_out(renderer);

        assert!(renderer.html("b", "b", draws).contains("too many others"));
        assert!(renderer.html("a", "a", draws).contains("too tangled"));
    }

    #[test]
    fn a_diagram_that_timed_out_is_shown_once_its_layout_ends() {
        let renderer = renderer(Duration::ZERO);
        time_out(renderer).send("<svg/>".to_owned()).unwrap();
        wait_for_permit(renderer);

        assert!(renderer.html("a", "a", refuses).contains("<img"));
    }

    #[test]
    fn a_slow_diagram_that_is_too_large_to_cache_is_not_laid_out_again() {
        let renderer = renderer(Duration::ZERO);
        time_out(renderer).send("x".repeat(20_000)).unwrap();
        wait_for_permit(renderer);

        let _permit = renderer.permits.try_acquire().unwrap();
        assert!(renderer.html("a", "a", draws).contains("too tangled"));
    }

    #[test]
    fn a_lasting_failure_is_cached_and_gives_its_permit_back() {
        let renderer = renderer(LONG);
        renderer.html("a", "a", refuses);
        renderer.html("b", "b", |_| panic!("a bug in the layout"));

        assert!(renderer.html("a", "a", draws).contains("it is nonsense"));
        assert!(renderer.html("b", "b", draws).contains("too tangled"));
        assert_eq!(renderer.permits.available_permits(), 1);
    }
}

//! Has diagrams drawn by this same program, run as a child with limits on time and memory.

use std::{env, path::PathBuf, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::BoxFuture;
use stoa_diagram::{DrawError, Drawing, Renderer, Theme};
use stoa_model::{Diagram, Drawn, Result};

use crate::errors;

static RENDERER: LazyLock<Renderer> =
    LazyLock::new(|| Renderer::new(own_program(), ["draw-diagram"]));

/// On Linux, this leads to the running program even after an upgrade has replaced its file.
fn own_program() -> PathBuf {
    if cfg!(target_os = "linux") {
        return "/proc/self/exe".into();
    }
    // If it is not found, each diagram says that its renderer could not be started.
    env::current_exe().unwrap_or_default()
}

/// Draws Mermaid source. It is an error only if another try might do better.
pub async fn draw(source: String) -> Result<Drawn> {
    match in_both_themes(&source).await {
        Ok(diagram) => Ok(Drawn::Diagram(diagram)),
        Err(error) if error.is_lasting() => Ok(Drawn::Refused(errors::diagram_not_drawable(error))),
        Err(error) => Err(errors::diagram_not_drawn_now(error)),
    }
}

pub fn draw_boxed(source: String) -> BoxFuture<'static, Result<Drawn>> {
    Box::pin(draw(source))
}

async fn in_both_themes(source: &str) -> Result<Diagram, DrawError> {
    let light = RENDERER.draw(source, Theme::Light).await?;
    let dark = RENDERER.draw(source, Theme::Dark).await?;
    Ok(Diagram {
        light: data_url(&light),
        dark: data_url(&dark),
        width: light.width,
        height: light.height,
    })
}

fn data_url(drawing: &Drawing) -> String {
    let data = BASE64_STANDARD.encode(&drawing.svg);
    format!("data:image/svg+xml;base64,{data}")
}

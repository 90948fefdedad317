//! Messages as HTML that runs nothing and loads nothing, for an export or a share link.

use std::collections::HashMap;

use futures::future::BoxFuture;
use stoa_markdown::{blocks_with_diagrams, diagram_sources, escape};
use stoa_model::{Diagram, Drawn, Message, Notice, Result, Role};

use crate::blocking;

/// Draws Mermaid source, which only the server can.
pub type Draw = fn(String) -> BoxFuture<'static, Result<Drawn>>;

pub async fn articles(messages: Vec<Message>, draw: Draw) -> Result<String> {
    let pictures = draw_diagrams(&messages, draw).await?;
    blocking(move || Ok(messages.iter().map(|each| article(each, &pictures)).collect())).await
}

/// The HTML of diagrams, by their source.
type Pictures = HashMap<String, String>;

/// Draws the diagrams in these messages. One that cannot be drawn is left as its source.
async fn draw_diagrams(messages: &[Message], draw: Draw) -> Result<Pictures> {
    let replies: Vec<String> = messages
        .iter()
        .filter(|message| message.role == Role::Assistant)
        .map(|reply| reply.text.clone())
        .collect();
    let find = move || Ok(Vec::from_iter(replies.iter().flat_map(|text| diagram_sources(text))));
    let mut pictures = Pictures::new();
    for source in blocking(find).await? {
        if let Ok(Drawn::Diagram(diagram)) = draw(source.clone()).await {
            let Diagram { light, dark, .. } = diagram;
            let picture = format!(
                "<picture><source media=\"(prefers-color-scheme: dark)\" srcset=\"{dark}\">\
                 <img src=\"{light}\" alt=\"A diagram. Its source follows.\"></picture>"
            );
            pictures.insert(source, picture);
        }
    }
    Ok(pictures)
}

/// A message as HTML.
fn article(message: &Message, pictures: &Pictures) -> String {
    let heading = escape(&heading(message));
    let text = escape(&text_with_attachments(message));
    let folded = |summary: &str, body: String| {
        format!("<details><summary>{summary}</summary>{body}</details>")
    };
    let body = match (&message.tool, message.role) {
        (Some(call), _) => folded(
            &heading,
            format!("<pre>{}</pre><pre>{text}</pre>", escape(&call.input)),
        ),
        (_, Role::Notice) => folded(&heading, format!("<p class=\"literal\">{text}</p>")),
        (_, Role::User) => format!("<h2>{heading}</h2><p class=\"literal\">{text}</p>"),
        _ => {
            let mut body = format!("<h2>{heading}</h2>");
            if !message.reasoning.is_empty() {
                let reasoning = escape(&message.reasoning);
                body += &folded("Reasoning", format!("<p class=\"literal\">{reasoning}</p>"));
            }
            let picture = |source: &str| pictures.get(source).cloned();
            body + &blocks_with_diagrams(&message.text, &picture).concat()
        }
    };
    format!(
        "<article class=\"{}\">{body}</article>\n",
        message.role.as_str()
    )
}

pub fn heading(message: &Message) -> String {
    match (&message.tool, &message.notice, message.role) {
        (Some(call), ..) => format!("Tool: {}", call.name),
        (.., Role::User) => "You".to_owned(),
        (_, Some(Notice::Summary), _) => "Summary of the earlier turns".to_owned(),
        (_, Some(Notice::Output { command: title } | Notice::Report { title }), _) => {
            title.replace('\n', " ")
        }
        (_, Some(Notice::Failure { .. }), _) => "Error".to_owned(),
        (_, Some(_), _) => "Notice".to_owned(),
        _ => "Hermes".to_owned(),
    }
}

pub fn text_with_attachments(message: &Message) -> String {
    let attached: String = message
        .attachments
        .iter()
        .map(|file| format!("\n\nAttached: {}", file.name))
        .collect();
    format!("{}{attached}", message.text.trim())
}

//! Messages as HTML that runs nothing and loads nothing, for an export or a share link.

use std::collections::HashMap;

use futures::future::BoxFuture;
use stoa_i18n::{Locale, Text, t};
use stoa_markdown::{blocks_with_diagrams, diagram_sources, escape};
use stoa_model::{Diagram, Drawn, Message, Notice, Result, Role};

use crate::blocking;

/// Draws Mermaid source, which only the server can.
pub type Draw = fn(String) -> BoxFuture<'static, Result<Drawn>>;

pub async fn articles(locale: Locale, messages: Vec<Message>, draw: Draw) -> Result<String> {
    let pictures = draw_diagrams(locale, &messages, draw).await?;
    blocking(move || {
        Ok(messages
            .iter()
            .map(|each| article(locale, each, &pictures))
            .collect())
    })
    .await
}

/// The locale in which [`articles`] wrote this HTML.
pub fn locale_of(articles: &str) -> Locale {
    let rest = articles.strip_prefix("<article lang=\"");
    let tag = rest.and_then(|rest| rest.split('"').next());
    tag.map(Locale::of).unwrap_or_default()
}

/// The HTML of diagrams, by their source.
type Pictures = HashMap<String, String>;

/// Draws the diagrams in these messages. One that cannot be drawn is left as its source.
async fn draw_diagrams(locale: Locale, messages: &[Message], draw: Draw) -> Result<Pictures> {
    let replies: Vec<String> = messages
        .iter()
        .filter(|message| message.role == Role::Assistant)
        .map(|reply| reply.text.clone())
        .collect();
    let find = move || {
        Ok(Vec::from_iter(
            replies.iter().flat_map(|text| diagram_sources(text)),
        ))
    };
    let alt = escape(t!(locale, "A diagram. Its source follows."));
    let mut pictures = Pictures::new();
    for source in blocking(find).await? {
        if let Ok(Drawn::Diagram(diagram)) = draw(source.clone()).await {
            let Diagram { light, dark, .. } = diagram;
            let picture = format!(
                "<picture><source media=\"(prefers-color-scheme: dark)\" srcset=\"{dark}\">\
                 <img src=\"{light}\" alt=\"{alt}\"></picture>"
            );
            pictures.insert(source, picture);
        }
    }
    Ok(pictures)
}

/// A message as HTML.
fn article(locale: Locale, message: &Message, pictures: &Pictures) -> String {
    let heading = escape(&heading(locale, message));
    let text = escape(&text_with_attachments(locale, message));
    let folded = |summary: &str, body: String| {
        format!("<details><summary>{summary}</summary>{body}</details>")
    };
    let body = match (&message.tool, message.role) {
        (Some(call), _) => folded(
            &heading,
            format!(
                "<pre dir=\"ltr\">{}</pre><pre dir=\"ltr\">{text}</pre>",
                escape(&call.input)
            ),
        ),
        (_, Role::Notice) => folded(&heading, literal(&text)),
        (_, Role::User) => format!("<h2>{heading}</h2>{}", literal(&text)),
        _ => {
            let mut body = format!("<h2>{heading}</h2>");
            if !message.reasoning.is_empty() {
                let reasoning = escape(&message.reasoning);
                body += &folded(&escape(t!(locale, "Reasoning")), literal(&reasoning));
            }
            let picture = |source: &str| pictures.get(source).cloned();
            let translate = |text: Text| locale.text(text);
            for block in blocks_with_diagrams(&message.text, &picture, &translate) {
                body += &format!("<div dir=\"auto\">{block}</div>");
            }
            body
        }
    };
    let (lang, role) = (locale.language(), message.role.as_str());
    format!("<article lang=\"{lang}\" class=\"{role}\">{body}</article>\n")
}

/// A paragraph that keeps its lines, for a text that has been escaped.
fn literal(text: &str) -> String {
    format!("<p dir=\"auto\" class=\"literal\">{text}</p>")
}

pub fn heading(locale: Locale, message: &Message) -> String {
    match (&message.tool, &message.notice, message.role) {
        (Some(call), ..) => t!(locale, "Tool: {name}", name = call.name),
        (.., Role::User) => t!(locale, "You").to_owned(),
        (_, Some(Notice::Summary), _) => t!(locale, "Summary of the earlier turns").to_owned(),
        (_, Some(Notice::Output { command }), _) => command.replace('\n', " "),
        (_, Some(Notice::Report { title }), _) => locale.reword_own(title).replace('\n', " "),
        (_, Some(Notice::Failure { .. }), _) => t!(locale, "Error").to_owned(),
        (_, Some(_), _) => t!(locale, "Notice").to_owned(),
        _ => "Hermes".to_owned(),
    }
}

pub fn text_with_attachments(locale: Locale, message: &Message) -> String {
    let attached: String = message
        .attachments
        .iter()
        .map(|file| format!("\n\n{}", t!(locale, "Attached: {name}", name = file.name)))
        .collect();
    let text = locale.sentence(&message.reason, &message.args, &message.text);
    format!("{}{attached}", text.trim())
}

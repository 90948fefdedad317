//! Documents for people and their spreadsheets: a conversation, and what was spent.

use std::collections::HashMap;

use futures::{Stream, StreamExt, stream};
use stoa_engine::{Read, conversation::Conversation};
use stoa_markdown::{blocks_with_diagrams, diagram_sources, escape};
use stoa_model::{Diagram, Drawn, Message, MessageId, Notice, Result, Role, Spent, Transcript};

use crate::{diagrams, errors};

/// How many rows of a conversation are in memory at a time. One may have megabytes.
const PAGE_ROWS: usize = 4;
const FIRST_ROW: MessageId = MessageId(1);

/// What was spent, as CSV. The byte-order mark tells Excel that it is UTF-8.
pub fn usage_csv(rows: &[Spent]) -> String {
    let header = "day,profile,model,source,input_tokens,output_tokens,cached_tokens,cost_usd";
    let rows: String = rows.iter().map(usage_row).collect();
    format!("\u{feff}{header}\r\n{rows}")
}

fn usage_row(spent: &Spent) -> String {
    let cost = match spent.cost {
        Some(cost) => format!("{cost:.6}"),
        None => "unknown".to_owned(),
    };
    let cells = [
        spent.day.to_string(),
        text_cell(spent.profile.as_str()),
        text_cell(&spent.model),
        text_cell(&spent.source),
        spent.input_tokens.to_string(),
        spent.output_tokens.to_string(),
        spent.cached_tokens.to_string(),
        cost,
    ];
    cells.join(",") + "\r\n"
}

/// Quotes a cell so that it stays text. A spreadsheet makes a formula, a number or a date of
/// whatever does not begin with a letter.
fn text_cell(text: &str) -> String {
    let guard = if text.is_empty() || text.starts_with(char::is_alphabetic) {
        ""
    } else {
        "'"
    };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// A form in which people read a conversation.
#[derive(Clone, Copy)]
pub enum Document {
    Markdown,
    /// One file that runs nothing and loads nothing.
    Html,
}

impl Document {
    /// A conversation in this form, read as it is sent.
    pub async fn of(
        self,
        conversation: Conversation<Read>,
    ) -> Result<impl Stream<Item = Result<String>>> {
        let first = conversation.uncut_from(FIRST_ROW, PAGE_ROWS).await?;
        let opening = stream::iter([Ok(self.opening(&first.title))]);
        let pages = stream::try_unfold(Some(first), move |page| {
            self.render_page(conversation.clone(), page)
        });
        let closing = stream::iter([Ok(self.closing().to_owned())]);
        Ok(opening.chain(pages).chain(closing))
    }

    /// Renders a page off the async threads, and reads the one after it.
    async fn render_page(
        self,
        conversation: Conversation<Read>,
        page: Option<Transcript>,
    ) -> Result<Option<(String, Option<Transcript>)>> {
        let Some(page) = page else {
            return Ok(None);
        };
        let later = page.later;
        let pictures = match self {
            Self::Markdown => Pictures::new(),
            Self::Html => draw_diagrams(&page.messages).await?,
        };
        let render = move || {
            page.messages
                .iter()
                .map(|message| self.part(message, &pictures))
                .collect()
        };
        let text: String = tokio::task::spawn_blocking(render)
            .await
            .map_err(errors::export_not_rendered)?;
        let next = match later {
            Some(first) => Some(conversation.uncut_from(first, PAGE_ROWS).await?),
            None => None,
        };
        Ok(Some((text, next)))
    }

    fn opening(self, title: &str) -> String {
        match self {
            Self::Markdown => format!("# {title}\n"),
            Self::Html => html_opening(&escape(title)),
        }
    }

    fn part(self, message: &Message, pictures: &Pictures) -> String {
        match self {
            Self::Markdown => section(message),
            Self::Html => article(message, pictures),
        }
    }

    fn closing(self) -> &'static str {
        match self {
            Self::Markdown => "",
            Self::Html => "</html>\n",
        }
    }
}

/// The HTML of diagrams, by their source.
type Pictures = HashMap<String, String>;

/// Draws the diagrams in these messages. One that cannot be drawn is left as its source.
async fn draw_diagrams(messages: &[Message]) -> Result<Pictures> {
    let replies: Vec<String> = messages
        .iter()
        .filter(|message| message.role == Role::Assistant)
        .map(|reply| reply.text.clone())
        .collect();
    let find = move || -> Vec<String> {
        replies
            .iter()
            .flat_map(|text| diagram_sources(text))
            .collect()
    };
    let sources = tokio::task::spawn_blocking(find).await;
    let mut pictures = Pictures::new();
    for source in sources.map_err(errors::export_not_rendered)? {
        if let Ok(Drawn::Diagram(diagram)) = diagrams::draw(source.clone()).await {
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

/// A message as Markdown.
fn section(message: &Message) -> String {
    let mut section = format!("\n## {}\n\n", heading(message));
    if !message.reasoning.is_empty() {
        section += &format!("> {}\n\n", message.reasoning.trim().replace('\n', "\n> "));
    }
    section += &match &message.tool {
        Some(call) => format!("{}\n{}", fenced(&call.input), fenced(&message.text)),
        None => format!("{}\n", text_with_attachments(message)),
    };
    section
}

/// The start of the HTML, for a title that has been escaped.
fn html_opening(title: &str) -> String {
    let style = concat!(
        include_str!("export.css"),
        include_str!("../../style/maths.css")
    );
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
         <title>{title}</title><style>{style}</style>\n<h1>{title}</h1>\n"
    )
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

fn heading(message: &Message) -> String {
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

fn text_with_attachments(message: &Message) -> String {
    let attached: String = message
        .attachments
        .iter()
        .map(|file| format!("\n\nAttached: {}", file.name))
        .collect();
    format!("{}{attached}", message.text.trim())
}

/// Wraps text in a code fence that is longer than any run of backticks inside it.
fn fenced(text: &str) -> String {
    let longest = text
        .split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

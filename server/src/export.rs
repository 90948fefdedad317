//! Documents for people and their spreadsheets: a conversation, and what was spent.

use futures::{Stream, StreamExt, stream};
use stoa_engine::{
    Read,
    conversation::Conversation,
    documents::{self, heading, text_with_attachments},
};
use stoa_i18n::Locale;
use stoa_markdown::escape;
use stoa_model::{Message, MessageId, Result, Spent, Transcript};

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
    /// A stored format, so it is always in English.
    Markdown,
    /// One file that runs nothing and loads nothing.
    Html(Locale),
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
        let text = match self {
            Self::Html(locale) => {
                documents::articles(locale, page.messages, diagrams::draw_boxed).await?
            }
            Self::Markdown => {
                let render = move || page.messages.iter().map(section).collect();
                let rendered = tokio::task::spawn_blocking(render).await;
                rendered.map_err(errors::export_not_rendered)?
            }
        };
        let next = match later {
            Some(first) => Some(conversation.uncut_from(first, PAGE_ROWS).await?),
            None => None,
        };
        Ok(Some((text, next)))
    }

    fn opening(self, title: &str) -> String {
        match self {
            Self::Markdown => format!("# {title}\n"),
            Self::Html(locale) => html_opening(locale, &escape(title)),
        }
    }

    fn closing(self) -> &'static str {
        match self {
            Self::Markdown => "",
            Self::Html(_) => "</html>\n",
        }
    }
}

/// A message as Markdown.
fn section(message: &Message) -> String {
    let english = Locale::default();
    let mut section = format!("\n## {}\n\n", heading(english, message));
    if !message.reasoning.is_empty() {
        section += &format!("> {}\n\n", message.reasoning.trim().replace('\n', "\n> "));
    }
    section += &match &message.tool {
        Some(call) => format!("{}\n{}", fenced(&call.input), fenced(&message.text)),
        None => format!("{}\n", text_with_attachments(english, message)),
    };
    section
}

/// The start of the HTML, for a title that has been escaped.
pub fn html_opening(locale: Locale, title: &str) -> String {
    let (lang, dir) = (locale.language(), locale.direction());
    let style = concat!(
        include_str!("export.css"),
        include_str!("../../style/maths.css")
    );
    format!(
        "<!DOCTYPE html>\n<html lang=\"{lang}\" dir=\"{dir}\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
         <link rel=\"icon\" href=\"data:,\"><title>{title}</title><style>{style}</style>\n<h1>{title}</h1>\n"
    )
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

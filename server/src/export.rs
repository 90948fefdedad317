//! Documents for people and their spreadsheets: a conversation, and what was spent.

use stoa_markdown::{blocks, escape};
use stoa_model::{Message, Notice, Role, Spent, Transcript};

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

/// A conversation as Markdown.
pub fn markdown(transcript: &Transcript) -> String {
    let mut document = format!("# {}\n", transcript.title);
    for message in &transcript.messages {
        document += &format!("\n## {}\n\n", heading(message));
        if !message.reasoning.is_empty() {
            document += &format!("> {}\n\n", message.reasoning.trim().replace('\n', "\n> "));
        }
        document += &match &message.tool {
            Some(call) => format!("{}\n{}", fenced(&call.input), fenced(&message.text)),
            None => format!("{}\n", text_with_attachments(message)),
        };
    }
    document
}

/// A conversation as one HTML file that runs nothing and loads nothing.
pub fn html(transcript: &Transcript) -> String {
    let title = escape(&transcript.title);
    let style = include_str!("export.css");
    let messages: String = transcript.messages.iter().map(article).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
         <title>{title}</title><style>{style}</style>\n<h1>{title}</h1>\n{messages}</html>\n"
    )
}

fn article(message: &Message) -> String {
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
            body + &blocks(&message.text).concat()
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

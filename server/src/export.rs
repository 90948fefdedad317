//! Documents for people and their spreadsheets: a conversation, and what was spent.

use stoa_markdown::{blocks, escape};
use stoa_model::{Message, Notice, Role, Spent, Transcript};

/// The byte-order mark tells Excel that it is UTF-8.
pub fn usage_csv(rows: &[Spent]) -> String {
    let row = |Spent {
                   profile,
                   day,
                   model,
                   source,
                   input_tokens,
                   output_tokens,
                   cached_tokens,
                   cost,
               }: &Spent| {
        let [profile, model, source] = [profile.as_str(), model, source].map(text_cell);
        let cost = cost.map_or_else(|| "unknown".to_owned(), |cost| format!("{cost:.6}"));
        format!(
            "{day},{profile},{model},{source},{input_tokens},{output_tokens},{cached_tokens},{cost}\r\n"
        )
    };
    let header = "day,profile,model,source,input_tokens,output_tokens,cached_tokens,cost_usd";
    format!(
        "\u{feff}{header}\r\n{}",
        rows.iter().map(row).collect::<String>()
    )
}

/// A spreadsheet makes a formula, a number or a date of whatever does not begin with a letter.
fn text_cell(text: &str) -> String {
    let guard = if text.is_empty() || text.starts_with(char::is_alphabetic) {
        ""
    } else {
        "'"
    };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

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

/// One file that runs nothing and loads nothing.
pub fn html(transcript: &Transcript) -> String {
    let (title, style) = (escape(&transcript.title), include_str!("export.css"));
    let messages: String = transcript.messages.iter().map(article).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
         <title>{title}</title><style>{style}</style>\n<h1>{title}</h1>\n{messages}</html>\n"
    )
}

fn article(message: &Message) -> String {
    let (heading, text) = (
        escape(&heading(message)),
        escape(&text_with_attachments(message)),
    );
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
            let reasoning =
                Some(escape(&message.reasoning)).filter(|reasoning| !reasoning.is_empty());
            let reasoning = reasoning
                .map(|text| folded("Reasoning", format!("<p class=\"literal\">{text}</p>")));
            format!(
                "<h2>{heading}</h2>{}{}",
                reasoning.unwrap_or_default(),
                blocks(&message.text).concat()
            )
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

/// The fence is longer than any run of backticks inside it.
fn fenced(text: &str) -> String {
    let longest = text
        .split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

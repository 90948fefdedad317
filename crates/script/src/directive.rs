//! The directives in a prompt.

use serde_json::Value;

/// One `[[…]]` in a prompt. They run in order, and each `tool` ends one reply of the model.
/// A text argument may be a JSON string, to hold line breaks or `]]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Directive {
    /// `[[say TEXT]]`
    Say(String),
    /// `[[think TEXT]]`
    Think(String),
    /// `[[stream COUNT MILLISECONDS]]` says `w1 w2 …` at that pace.
    Stream { count: usize, pace_ms: u64 },
    /// `[[pace MILLISECONDS]]` makes later `say` and `think` go word by word.
    Pace(u64),
    /// `[[sleep MILLISECONDS]]`
    Sleep(u64),
    /// `[[tool NAME {"argument": …}]]`
    Tool { name: String, arguments: Value },
    /// `[[result]]` says what the last tool returned.
    Result,
    /// `[[fail STATUS MESSAGE]]`
    Fail { status: u16, message: String },
    /// `[[fail-once STATUS MESSAGE]]` fails only the first time that this prompt is seen.
    FailOnce { status: u16, message: String },
    /// `[[usage PROMPT_TOKENS]]`
    Usage(u64),
    /// `[[reset]]` drops the connection after what has been said so far.
    Reset,
    /// `[[overflow]]` refuses every request whose history holds it, as too long.
    Overflow,
    /// `[[cut]]` ends every reply whose history holds it at the limit of tokens.
    Cut,
}

/// Splits a prompt into its plain text and its directives. What does not parse stays text.
pub fn parse(prompt: &str) -> (String, Vec<Directive>) {
    let mut plain = String::new();
    let mut directives = Vec::new();
    let mut rest = prompt;
    while let Some((before, inside)) = rest.split_once("[[") {
        plain.push_str(before);
        rest = match parse_one(inside) {
            Some((directive, after)) => {
                directives.push(directive);
                after
            }
            None => {
                plain.push_str("[[");
                inside
            }
        };
    }
    plain.push_str(rest);
    (plain.trim().to_owned(), directives)
}

/// Reads the directive that follows a `[[`. Also gives the text after its `]]`.
fn parse_one(inside: &str) -> Option<(Directive, &str)> {
    let (verb, rest) = inside.split_at(inside.find([' ', ']'])?);
    if verb == "tool" {
        let (name, rest) = rest.trim_start().split_once(' ')?;
        let (arguments, after) = json_then_close(rest)?;
        let name = name.to_owned();
        return Some((Directive::Tool { name, arguments }, after));
    }
    let (argument, after) = match json_then_close(rest) {
        Some((Value::String(text), after)) => (text, after),
        _ => rest
            .split_once("]]")
            .map(|(text, after)| (text.trim().to_owned(), after))?,
    };
    let (first, second) = argument.split_once(' ').unwrap_or((&argument, ""));
    let message = match second {
        "" => "The script was told to fail.".to_owned(),
        _ => second.to_owned(),
    };
    let directive = match verb {
        "say" => Directive::Say(argument),
        "think" => Directive::Think(argument),
        "stream" => Directive::Stream {
            count: first.parse().ok()?,
            pace_ms: second.parse().unwrap_or(0),
        },
        "pace" => Directive::Pace(first.parse().ok()?),
        "sleep" => Directive::Sleep(first.parse().ok()?),
        "result" => Directive::Result,
        "fail" => Directive::Fail {
            status: first.parse().ok()?,
            message,
        },
        "fail-once" => Directive::FailOnce {
            status: first.parse().ok()?,
            message,
        },
        "usage" => Directive::Usage(first.parse().ok()?),
        "reset" => Directive::Reset,
        "cut" => Directive::Cut,
        "overflow" => Directive::Overflow,
        _ => return None,
    };
    Some((directive, after))
}

/// Reads a JSON value and a `]]`. Also gives the text after them.
fn json_then_close(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let value = values.next()?.ok()?;
    let rest = text[values.byte_offset()..].trim_start();
    Some((value, rest.strip_prefix("]]")?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_argument_may_hold_directives_of_its_own() {
        let (plain, directives) =
            parse(r#"go [[tool delegate_task {"goal": "[[say hi]]"}]][[say "a\nb"]]"#);
        let tool = Directive::Tool {
            name: "delegate_task".into(),
            arguments: json!({"goal": "[[say hi]]"}),
        };
        assert_eq!(
            (plain.as_str(), directives),
            ("go", vec![tool, Directive::Say("a\nb".into())])
        );
    }

    #[test]
    fn other_brackets_stay_text() {
        assert_eq!(
            parse("[[wiki link]] [[sleep soon]]"),
            ("[[wiki link]] [[sleep soon]]".into(), vec![])
        );
    }
}

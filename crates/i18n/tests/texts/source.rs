//! The workspace's Rust, as tokens.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The Rust files at or under a path of the workspace, without tests, in a fixed order.
pub fn files(path: &str) -> Vec<String> {
    let Ok(children) = fs::read_dir(workspace().join(path)) else {
        let is_source = path.ends_with(".rs") && !path.ends_with("tests.rs");
        return is_source.then(|| path.to_owned()).into_iter().collect();
    };
    let mut names: Vec<_> = children.map(|child| child.unwrap().file_name()).collect();
    names.sort();
    let names = names.iter().map(|name| name.to_str().unwrap());
    names
        .filter(|name| *name != "tests")
        .flat_map(|name| files(&format!("{path}/{name}")))
        .collect()
}

pub fn read(file: &str) -> String {
    fs::read_to_string(workspace().join(file)).unwrap()
}

/// One level of tokens, without attributes, comments and what is under `#[cfg(test)]`.
pub fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    let mut kept: Vec<TokenTree> = Vec::new();
    let mut is_in_test = false;
    for token in stream {
        let follows_hash = match kept.as_slice() {
            [.., hash, bang] if is(hash, "#") && is(bang, "!") => 2,
            [.., hash] if is(hash, "#") => 1,
            _ => 0,
        };
        let delimiter = match &token {
            TokenTree::Group(group) => Some(group.delimiter()),
            _ => None,
        };
        if is_in_test {
            is_in_test = delimiter != Some(Delimiter::Brace) && !is(&token, ";");
        } else if follows_hash > 0 && delimiter == Some(Delimiter::Bracket) {
            kept.truncate(kept.len() - follows_hash);
            is_in_test = token.to_string().replace(' ', "") == "[cfg(test)]";
        } else {
            kept.push(token);
        }
    }
    kept
}

/// Whether a token is this name or punctuation mark.
pub fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    let parsed = litrs::StringLit::parse(literal.to_string()).ok()?;
    Some(parsed.value().to_owned())
}

/// The name of the macro or function whose arguments follow these tokens.
pub fn callee(before: &[TokenTree]) -> String {
    match before {
        [.., TokenTree::Ident(name), bang] if is(bang, "!") => format!("{name}!"),
        [.., TokenTree::Ident(name)] => name.to_string(),
        _ => String::new(),
    }
}

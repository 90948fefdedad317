//! Gathers the texts from the source, as `xgettext` does for other languages.

use std::{collections::BTreeSet, process::Command};

use polib::{
    catalog::Catalog,
    message::{Message, MessageFlags},
    metadata::CatalogMetadata,
};
use proc_macro2::{TokenStream, TokenTree};
use stoa_i18n::{Piece, pieces};

use crate::source::{self, callee, is, string, tokens};

const FOLDERS: [&str; 6] = [
    "app/src",
    "crates/markdown/src",
    "crates/model/src",
    "server/src",
    "crates/engine/src",
    "crates/hermes/src",
];
/// What these say goes to a terminal or a script, in English.
const FOR_PROGRAMS: [&str; 2] = ["server/src/errors/for_programs.rs", "server/src/openai/"];
const PYTHON_ERRORS: &str = "crates/hermes/python/stoa_admin/errors.py";

#[derive(Default)]
struct Found {
    context: Option<String>,
    english: String,
    plural: Option<String>,
    /// Whether it is worded in English first, and translated when it is shown.
    is_worded: bool,
    files: Vec<String>,
}

#[derive(Default)]
pub struct Extraction {
    found: Vec<Found>,
    /// Each use of a text whose arguments are not its placeholders.
    pub mistakes: Vec<String>,
}

pub fn placeholders(template: &str) -> BTreeSet<String> {
    let names = pieces(template)
        .into_iter()
        .filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name.to_owned()),
            Piece::Words(_) => None,
        });
    names.collect()
}

impl Extraction {
    pub fn of_workspace() -> Self {
        let mut extraction = Self::default();
        for file in FOLDERS.into_iter().flat_map(source::files) {
            if !FOR_PROGRAMS.iter().any(|path| file.starts_with(path)) {
                let stream = source::read(&file).parse();
                extraction.walk(
                    stream.unwrap_or_else(|_| panic!("{file} is not Rust")),
                    &file,
                );
            }
        }
        extraction.add_python_errors();
        extraction
    }

    fn walk(&mut self, stream: TokenStream, file: &str) {
        let level = tokens(stream);
        for (index, token) in level.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                continue;
            };
            let inside = tokens(group.stream());
            match callee(&level[..index]).as_str() {
                name @ ("t!" | "msg!" | "rich!" | "phrase!") => self.add_call(name, &inside, file),
                "errors!" | "sentences!" => self.add_sentences(&inside, file),
                _ => {}
            }
            self.walk(group.stream(), file);
        }
    }

    /// Reads `locale, "one" | "other", name = value` and its shorter forms.
    fn add_call(&mut self, name: &str, inside: &[TokenTree], file: &str) {
        let mut parts = inside
            .split(|token| is(token, ","))
            .skip_while(|part| part.first().and_then(string).is_none());
        // The definition of a macro has no text.
        let Some(head) = parts.next() else { return };
        let mut found = Found {
            english: string(&head[0]).unwrap(),
            is_worded: name == "phrase!",
            ..Found::default()
        };
        match head {
            [_, word, context] if is(word, "as") => found.context = Some(context.to_string()),
            [_, _, other] => found.plural = string(other),
            _ => {}
        }
        let given: BTreeSet<_> = parts
            .filter(|part| part.len() == 1 || part.get(1).is_some_and(|next| is(next, "=")))
            .map(|part| part[0].to_string())
            .collect();
        let mut wanted = placeholders(&found.english);
        if let Some(plural) = &found.plural {
            wanted.extend(placeholders(plural));
            wanted.insert("count".to_owned());
        }
        if name != "msg!" && given != wanted {
            let line = head[0].span().start().line;
            self.mistakes
                .push(format!("{file}:{line}: has {given:?} for {wanted:?}"));
        }
        self.add(found, file);
    }

    /// Reads declarations such as `NotFound no_file(path) = "There is no {path}.";`.
    fn add_sentences(&mut self, inside: &[TokenTree], file: &str) {
        for declaration in inside.split(|token| is(token, ";")) {
            if let [.., reason, _, _, text] = declaration
                && let Some(english) = string(text)
            {
                let english = english.replace("{{", "{").replace("}}", "}");
                self.add_sentence(reason.to_string(), english, file);
            }
        }
    }

    fn add_python_errors(&mut self) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/texts/python_errors.py");
        let mut python = Command::new("python3");
        let python = python
            .arg(script)
            .arg(source::workspace().join(PYTHON_ERRORS));
        let output = python.output().unwrap();
        let errors: Vec<(String, String)> = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        for (reason, english) in errors {
            self.add_sentence(reason, english, PYTHON_ERRORS);
        }
    }

    fn add_sentence(&mut self, reason: String, english: String, file: &str) {
        let has_words =
            |piece| matches!(piece, Piece::Words(words) if words.contains(char::is_alphabetic));
        if pieces(&english).into_iter().any(has_words) {
            let found = Found {
                context: Some(reason),
                english,
                is_worded: true,
                ..Found::default()
            };
            self.add(found, file);
        }
    }

    fn add(&mut self, mut new: Found, file: &str) {
        let is_same = |old: &&mut Found| {
            (&old.context, &old.english, &old.plural) == (&new.context, &new.english, &new.plural)
        };
        if let Some(old) = self.found.iter_mut().find(is_same) {
            old.is_worded |= new.is_worded;
            if !old.files.iter().any(|known| known == file) {
                old.files.push(file.to_owned());
            }
        } else {
            new.files.push(file.to_owned());
            self.found.push(new);
        }
    }

    /// The POT file's content.
    pub fn template(&self) -> Catalog {
        let header = "Project-Id-Version: Stoa\nMIME-Version: 1.0\n\
            Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\
            Plural-Forms: nplurals=2; plural=(n != 1);\n";
        let mut template = Catalog::new(CatalogMetadata::parse(header).unwrap());
        for found in &self.found {
            let mut builder = match &found.plural {
                Some(_) => Message::build_plural(),
                None => Message::build_singular(),
            };
            if let Some(plural) = &found.plural {
                builder.with_msgid_plural(plural.clone());
                builder.with_msgstr_plural(vec![String::new(); 2]);
            }
            let mut flags = MessageFlags::new();
            if found.is_worded {
                flags.add_flag("stoa-worded");
            }
            builder.with_msgctxt(found.context.clone().unwrap_or_default());
            builder.with_msgid(found.english.clone());
            builder.with_source(found.files.join("\n"));
            template.append_or_update(builder.with_flags(flags).done());
        }
        template
    }
}

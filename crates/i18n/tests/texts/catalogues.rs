//! The template against the source, and each language against the template.

use std::{env, fs, io::BufWriter, path::PathBuf};

use polib::{
    catalog::Catalog,
    message::{Message, MessageView},
    po_file,
};

use crate::{
    extraction::{Extraction, placeholders},
    source::{read, workspace},
};

const TEMPLATE: &str = "locales/stoa.pot";
const SHIPPED: [&str; 9] = ["ar", "de", "es", "fr", "ja", "ko", "pt", "ru", "zh-Hans"];

fn languages() -> Vec<PathBuf> {
    let files = fs::read_dir(workspace().join("locales")).unwrap();
    files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "po"))
        .collect()
}

fn written(catalogue: &Catalog) -> String {
    let mut writer = BufWriter::new(Vec::new());
    po_file::write(catalogue, &mut writer).unwrap();
    let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
    format!("{}\n", text.trim_end())
}

fn find<'a>(language: &'a Catalog, original: &dyn MessageView) -> Option<&'a dyn MessageView> {
    let plural = original.msgid_plural().ok();
    language.find_message(original.msgctxt(), original.msgid(), plural)
}

/// A language with the template's texts, in its order. A new one has no translation yet.
fn merged(mut old: Catalog, template: &Catalog) -> Catalog {
    let mut new = Catalog::new(old.metadata.clone());
    new.preheader.clone_from(&old.preheader);
    for original in template.messages() {
        let plural = original.msgid_plural().ok();
        if let Some(message) = old.detach_message(original.msgctxt(), original.msgid(), plural) {
            new.append_or_update(message);
            continue;
        }
        let mut builder = Message::build_singular();
        if let Ok(plural) = original.msgid_plural() {
            builder = Message::build_plural();
            builder.with_msgid_plural(plural.to_owned());
            builder.with_msgstr_plural(vec![String::new(); old.metadata.plural_rules.nplurals]);
        }
        builder.with_msgctxt(original.msgctxt().unwrap_or_default().to_owned());
        new.append_or_update(builder.with_msgid(original.msgid().to_owned()).done());
    }
    new
}

#[test]
fn the_template_has_every_text_of_the_source() {
    let extraction = Extraction::of_workspace();
    let template = extraction.template();
    if env::var_os("STOA_UPDATE_TEXTS").is_some() {
        fs::write(workspace().join(TEMPLATE), written(&template)).unwrap();
        for path in languages() {
            let old = po_file::parse(&path).unwrap();
            fs::write(&path, written(&merged(old, &template))).unwrap();
        }
    }
    assert!(extraction.mistakes.is_empty(), "{:#?}", extraction.mistakes);
    let is_current = read(TEMPLATE) == written(&template);
    assert!(is_current, "Run scripts/update-texts.");
}

/// What is wrong with a language's translation of one text.
fn fault(language: &Catalog, original: &dyn MessageView) -> Option<&'static str> {
    let Some(message) = find(language, original).filter(|message| message.is_translated()) else {
        return Some("is missing");
    };
    let texts = match message.msgstr_plural() {
        Ok(forms) if forms.len() != language.metadata.plural_rules.nplurals => {
            return Some("has the wrong number of plural forms");
        }
        Ok(forms) => forms.clone(),
        Err(_) => vec![message.msgstr().unwrap().to_owned()],
    };
    let wanted = placeholders(original.msgid_plural().unwrap_or(original.msgid()));
    for (index, text) in texts.iter().enumerate() {
        let mut names = placeholders(text);
        // A form that only one number takes may spell it out.
        let rule = language.metadata.plural_rules.expr.replace(' ', "");
        let is_for_one =
            (rule == "(n!=1)" && index == 0) || rule.contains(&format!("n=={index}?{index}"));
        if original.is_plural() && is_for_one && wanted.contains("count") {
            names.insert("count".to_owned());
        }
        if names != wanted {
            return Some("has other placeholders");
        }
    }
    message.is_fuzzy().then_some("is marked as fuzzy")
}

#[test]
fn each_language_has_every_text_with_its_placeholders() {
    let template = po_file::parse(&workspace().join(TEMPLATE)).unwrap();
    let paths = languages();
    for tag in SHIPPED {
        assert!(paths.iter().any(|path| path.ends_with(format!("{tag}.po"))));
    }
    let mut faults = Vec::new();
    for path in paths {
        let language = po_file::parse(&path).unwrap();
        let name = path.file_name().unwrap().display();
        for original in template.messages() {
            if let Some(fault) = fault(&language, original) {
                faults.push(format!("{name}: {:?} {fault}", original.msgid()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

//! Plurals, numbers, dates and stored English, in languages that are made up for the test.

use stoa_i18n::{DateStyle, Locale, Source, phrase, t};

const HEADER: &str = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n";
const RUSSIAN: &str = r#"
#, stoa-worded
msgid "{count} file"
msgid_plural "{count} files"
msgstr[0] "{count} файл"
msgstr[1] "{count} файла"
msgstr[2] "{count} файлов"

#, stoa-worded
msgid "Rewound {what} in {path}."
msgstr "{path}: откат, {what}."

#, stoa-worded
msgid "Profile {profile}: {message}"
msgstr "Профиль {profile}: {message}"

#, stoa-worded
msgctxt "gone"
msgid "{path} has gone, and will not come back."
msgstr "{path} больше нет."
"#;

fn locale(tag: &str) -> Locale {
    let file = format!("{HEADER}{RUSSIAN}");
    let sources = ["ru", "de", "ar"].map(|tag| Source {
        tag: tag.to_owned(),
        text: file.clone().into(),
    });
    stoa_i18n::install(file.leak(), sources.into());
    Locale::of(tag)
}

#[test]
fn a_count_takes_its_languages_form_and_grouping() {
    let files = |tag, count: u32| t!(locale(tag), "{count} file" | "{count} files", count);
    assert_eq!(
        [1, 3, 11, 21, 12_000].map(|count| files("ru", count)),
        [
            "1 файл",
            "3 файла",
            "11 файлов",
            "21 файл",
            "12\u{a0}000 файлов"
        ]
    );
    assert_eq!(
        [1, 1200].map(|count| files("en", count)),
        ["1 file", "1,200 files"]
    );
}

#[test]
fn numbers_and_dates_follow_the_region() {
    let written = |tag| {
        let date = |style| locale(tag).date(1_709_210_096, style);
        let parts = [DateStyle::DayMonthYear, DateStyle::Time].map(date);
        format!("{} | {}", locale(tag).number(1234.5, 2), parts.join(" | "))
    };
    assert_eq!(written("en"), "1,234.50 | 29 Feb 2024 | 12:34");
    assert_eq!(
        written("en-US"),
        "1,234.50 | Feb 29, 2024 | 12:34\u{202f}PM"
    );
    assert_eq!(written("de-DE"), "1.234,50 | 29.02.2024 | 12:34");
    assert_eq!(locale("en").number(0.004, 3), "0.004");
    assert_eq!(locale("ar-EG").number(0.0, 0), "0");
}

#[test]
fn stored_english_is_translated_with_what_is_nested_in_it_but_not_with_data() {
    let russian = locale("ru");
    let what = phrase!("{count} file" | "{count} files", count = 3);
    let rewound = phrase!("Rewound {what} in {path}.", what, path = "2 files");
    assert_eq!(russian.reword_own(&rewound), "2 files: откат, 3 файла.");
    assert_eq!(
        russian.reword("Profile work: /a has gone, and will not come back."),
        "Профиль work: /a больше нет."
    );
    for foreign in ["many files", "Rewound nothing.", ""] {
        assert_eq!(russian.reword_own(foreign), foreign);
    }
    let agents = "Rewound the tape in the attic.";
    assert_eq!(russian.reword(agents), agents);
}

#[test]
fn a_value_cannot_reorder_a_right_to_left_sentence() {
    let args = [("path".to_owned(), "/a".to_owned())].into();
    let said = locale("ar").sentence("gone", &args, "/a has gone, and will not come back.");
    assert_eq!(said, "\u{2068}/a\u{2069} больше нет.");
}

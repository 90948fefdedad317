//! A page is in its reader's language from its first byte, and a script always gets English.

use std::fs;

use crate::harness::*;

/// A PO file with Polish plurals, and these entries.
fn po_file(entries: &str) -> String {
    let header = "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: nplurals=3; plural=0;\\n";
    format!("msgid \"\"\nmsgstr \"{header}\"\n\n{entries}")
}

async fn page_for(stoa: &Stoa, path: &str, accepted: &str) -> String {
    let request = stoa.http.get(stoa.url(path)).bearer_auth(TOKEN);
    let response = request.header("accept-language", accepted).send().await;
    response.unwrap().text().await.unwrap()
}

fn attribute<'page>(page: &'page str, name: &str) -> &'page str {
    let tag = page
        .split_once("<html")
        .unwrap()
        .1
        .split_once('>')
        .unwrap()
        .0;
    let value = tag.split_once(&format!(" {name}=\""));
    value.map_or("", |(_, rest)| rest.split_once('"').unwrap().0)
}

async fn call_with(stoa: &Stoa, header: (&str, &str), name: &str, request: Value) -> Value {
    let post = stoa.http.post(stoa.url(&format!("/api/{name}")));
    let post = post.bearer_auth(TOKEN).header(header.0, header.1);
    post.json(&request)
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap()
}

#[tokio::test]
async fn the_first_html_has_the_browsers_language_unless_the_person_has_chosen_one() {
    let stoa = Stoa::start().await;
    for (accepted, language, direction) in [
        ("", "en", "ltr"),
        ("de-CH,de;q=0.9,en;q=0.8", "de", "ltr"),
        ("nl, fr;q=0.5, en;q=0.4", "fr", "ltr"),
        ("en;q=0.1, JA", "ja", "ltr"),
        ("ko;q=0, nl", "en", "ltr"),
        ("zh-CN", "zh-Hans", "ltr"),
        ("pt-BR", "pt", "ltr"),
        ("ar-EG", "ar", "rtl"),
        ("*;;,\"><b", "en", "ltr"),
    ] {
        for (path, english) in [("/login", "Sign in to Stoa"), ("/p/a", "Open the sidebar")] {
            let page = page_for(&stoa, path, accepted).await;
            let found = (attribute(&page, "lang"), attribute(&page, "dir"));
            assert_eq!(found, (language, direction), "{path} for {accepted}");
            assert_eq!(page.contains(english), language == "en", "{accepted}");
        }
    }

    stoa.call("set_language", json!({"language": "es"})).await;
    stoa.restart();
    assert_eq!(
        attribute(&page_for(&stoa, "/p/a", "de").await, "lang"),
        "es"
    );
    let member = stoa.member("sam", &[("a", "read")]).await;
    let theirs = member.get("/p/a").await.text().await.unwrap();
    assert_eq!(attribute(&theirs, "lang"), "en");
    let unknown = stoa.try_call("set_language", json!({"language": "tlh"}));
    unknown.await.unwrap_err().is(400, "no language tlh");
}

#[tokio::test]
async fn a_page_gets_errors_notices_and_the_audit_log_translated_and_a_script_does_not() {
    let stoa = Stoa::start().await;
    stoa.member("sam", &[]).await;
    let a = stoa.profile("a");
    // A person's own words stay, even where they are also Stoa's.
    let chat = a.stored(
        "c",
        &[
            "Invited sam",
            "Sign in first, or send STOA_TOKEN as a bearer token.",
        ],
    );
    chat.command("/title Invited sam").await;
    let both = async |name: &str, request: Value| {
        let script = call_with(&stoa, ("accept-language", "ja"), name, request.clone()).await;
        (
            script,
            call_with(&stoa, ("stoa-locale", "ja"), name, request).await,
        )
    };

    let (script, mut page) = both("read_memory", json!({"profile": "nobody"})).await;
    assert!(text(&script["message"]).starts_with("There is no profile named nobody."));
    let message = text(&page["message"]);
    assert!(message.contains("nobody") && !message.contains("There is"));
    page["message"] = script["message"].clone();
    assert_eq!(page, script);

    let (script, page) = both("read_conversation", json!({"profile": "a", "id": "c"})).await;
    let (english, translated) = (
        each(&script["messages"], "text"),
        each(&page["messages"], "text"),
    );
    assert_eq!(
        (&page["title"], &translated[..2]),
        (&script["title"], &english[..2])
    );
    assert!(
        english[2].is_ascii() != translated[2].is_ascii(),
        "{translated:?}"
    );

    let (script, page) = both("read_audit", json!({})).await;
    assert!(each(&script, "what").contains(&"Invited sam".to_owned()));
    assert!(
        each(&page, "what").iter().all(|what| !what.is_ascii()),
        "{page}"
    );
}

#[tokio::test]
async fn the_chat_fetches_only_the_texts_of_its_own_code() {
    let stoa = Stoa::start().await;
    assert_eq!(
        attribute(&page_for(&stoa, "/p/a", "en-US").await, "data-texts"),
        ""
    );
    let page = page_for(&stoa, "/p/a", "de").await;
    let part = async |name: &str| -> Value {
        let path = format!("{}/{name}", attribute(&page, "data-texts"));
        stoa.get(&path).await.json().await.unwrap()
    };

    let (chat, pages) = (part("chat").await, part("pages").await);

    let has = |key: &str| (chat[key].is_string(), pages[key].is_string());
    assert_eq!(has("Undo the last turn"), (true, false));
    assert_eq!(has("stoa_unreachable\u{6}"), (true, false));
    assert_eq!(has("Signed-in devices"), (false, true));
    assert_eq!(has("wrong_name_or_password\u{6}"), (false, false));
    assert_eq!(stoa.get("/texts/tlh/1/chat").await.status(), 404);
}

#[tokio::test]
async fn a_folder_of_po_files_adds_and_corrects_languages_however_they_were_saved() {
    let stoa = Stoa::stopped().await;
    let folder = stoa.path("locales");
    fs::create_dir(&folder).unwrap();
    let stoa = stoa.with_env("STOA_LOCALES", folder.to_str().unwrap());
    let title = |words: &str| format!("msgid \"Sign in to Stoa\"\nmsgstr \"{words}\" \n\n");
    let fuzzy = "#, fuzzy\nmsgid \"Sign in\"\nmsgstr \"Unsure\"\n";
    let from_notepad =
        format!("\u{feff}{}", po_file(&title("Zaloguj <się>"))).replace('\n', "\r\n");
    fs::write(folder.join("pl_PL.po"), from_notepad).unwrap();
    fs::write(folder.join("de.po"), po_file(&(title("Herein") + fuzzy))).unwrap();
    fs::write(folder.join("de.mo"), [0xde, 0x12]).unwrap();
    stoa.restart();

    let polish = page_for(&stoa, "/login", "pl").await;
    assert_eq!(attribute(&polish, "lang"), "pl-PL");
    assert!(
        polish.contains("<h1>Zaloguj &lt;się&gt;</h1>") && polish.contains(">Sign in</button>")
    );
    let german = page_for(&stoa, "/login", "de").await;
    assert!(german.contains("<h1>Herein</h1>"));
    assert!(!german.contains("Unsure") && !german.contains(">Sign in</button>"));

    stoa.stop();
    let unquoted = po_file("msgid \"Sign in\"\nmsgstr Anmelden\n");
    let in_latin_1 = [po_file("# ").as_bytes(), &[0xe4]].concat();
    for (content, cause) in [(unquoted.into_bytes(), "line 5"), (in_latin_1, "UTF-8")] {
        fs::write(folder.join("de.po"), content).unwrap();
        let (has_started, said) = stoa.run(&[]);
        assert!(
            !has_started && said.contains("de.po") && said.contains(cause),
            "{said}"
        );
    }
}

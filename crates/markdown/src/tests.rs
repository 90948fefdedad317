//! Whole texts, through the functions that others call.

use proptest::{prelude::*, test_runner::RngSeed};
use stoa_i18n::Text;

use super::*;
use crate::{parse::parse, stream::tests::PIECES};

fn html(text: &str) -> String {
    blocks(text).concat()
}

/// The HTML of one paragraph's content.
fn inline(text: &str) -> String {
    let html = html(text);
    let content = html
        .strip_prefix("<p>")
        .and_then(|rest| rest.strip_suffix("</p>\n"));
    content.unwrap_or(&html).to_owned()
}

/// The values of an attribute, in order.
fn values<'html>(html: &'html str, attribute: &str) -> Vec<&'html str> {
    let start = format!(" {attribute}=\"");
    let value = |(at, _)| html[at + start.len()..].split('"').next();
    html.match_indices(&start).filter_map(value).collect()
}

/// Checks that each element is closed in order, and that none stands where a browser would move it.
/// Returns their greatest depth.
pub fn assert_balanced(html: &str) -> usize {
    let mut open = Vec::new();
    let mut deepest = 0;
    for rest in html.split('<').skip(1) {
        let name = rest.split([' ', '>']).next().unwrap();
        if let Some(name) = name.strip_prefix('/') {
            assert_eq!(open.pop(), Some(name), "{html}");
        } else if !["br", "hr", "img", "input"].contains(&name) {
            let is_block = ["p", "details", "div", "figure", "ul"].contains(&name);
            assert!(!(is_block && open.contains(&"p")), "{html}");
            assert!(!(name == "a" && open.contains(&"a")), "{html}");
            open.push(name);
            deepest = deepest.max(open.len());
        }
    }
    assert!(open.is_empty(), "{html}");
    deepest
}

#[test]
fn markup_in_the_text_stays_text() {
    let text = "<script>alert(1)</script>\n\n<b onclick=x>hi</b> [a](javascript:alert(1)) \
        [b]( JaVa&#9;Script:x) \
                ![c](https://example.com/c.png) \
                [d](https://example.com/?a=1&b=\"2\")\n\n```\"><img src=x>\n<i>\n```";
    insta::assert_snapshot!(blocks(text).concat());
}

#[test]
fn prices_and_code_stay_literal_and_formulas_do_not() {
    let formulas = |text: &str| blocks(text).concat().matches("<math").count();
    for literal in [
        "$5 to $10",
        "$5-$10",
        "**$5**/$10",
        "$HOME/$USER",
        "`$1` and `$2`",
        r"\$x\$",
        r"see \[1\]",
        "$5, or `a$`",
        "US$ 5, CA$ 6",
        "```\n$x$\n```",
        "```math\nx^2",
        "```math\n\\nonsense\n```",
        "| $5 | 6$ |\n|-|-|",
        "[a](https://a.b/$x$)",
        "| Price ($) | Cost ($) |\n|-|-|\n| $$ | $$$ |",
        "Cheap ($), mid ($$), dear ($$$)",
        "US$5 (A$) each",
        "$PATH:$(pwd) and ${A}/${B}",
        "**$5**/**$.99**",
        "https://a.b/$a/$/x",
    ] {
        assert_eq!(formulas(literal), 0, "{literal}");
    }
    for formula in [
        r"$4\in A$",
        "$5 for $x_1*y_1*z$.",
        r"\(a_1\)",
        r"\[x^2\]",
        "$$\na\n=\nb\n- c\n$$",
        "the $n$th",
        "$E[X](t)$",
        "$(0,1]$",
        "$x^*$",
        r"a $`\sqrt{2}`$ b",
        "$a$`b`$",
        "```math\nx^2\n```",
        r"$$x=\boxed{42}$$",
        r"$$x \tag{1}$$",
        r"$\ce{H2O}$",
        "> \\[\n> x\n> \\]",
    ] {
        assert_eq!(formulas(formula), 1, "{formula}");
    }
    assert!(blocks(r"$\nonsense{<b>}$")[0].contains(r"$\nonsense{&lt;b&gt;}$"));
    assert!(!blocks(r"$\text{<img src=x>}$")[0].contains("<img"));
    assert_eq!(
        formulas(&format!("${}x{}$", "{".repeat(900), "}".repeat(900))),
        0
    );
}

#[test]
fn a_pipe_in_code_or_a_formula_stays_in_its_cell() {
    let html = blocks("| a | b | c |\n|---|---|---|\n| `x | y` | $|z|$ | `p\\|q` |").concat();
    assert!(
        html.contains("<td><code>x | y</code></td><td><math")
            && html.contains("<td><code>p|q</code></td></tr>"),
        "{html}"
    );
}

#[test]
fn footnotes_addresses_media_and_diffs_render() {
    let text = "See https://example.com/a_b_c.[^1]\n\n[^1]: A note.\n\nMEDIA:/tmp/a_b.png \
        MEDIA:\"/tmp/a b.mp3\" \
                MEDIA:https://example.com/x.png\n\n```diff\n@@ -1 +1 @@\n-old\n+new\n```";
    insta::assert_snapshot!(blocks(text).concat());
}

#[test]
fn githubs_extensions_render() {
    let text = "| a | b |\n|---|--:|\n| `x\\|y` | ~~2~~ |\n\n- [x] done\n\n> [!NOTE]\n> Mind \
        this.\n\n```rust\nlet x = 1;\n```";
    insta::assert_snapshot!(blocks(text).concat());
}

#[test]
fn emphasis_works_next_to_cjk_punctuation() {
    for (text, expected) in [
        (
            "**提示：**先保存文件。",
            "<strong>提示：</strong>先保存文件。",
        ),
        (
            "これは**「下書き」**です。",
            "これは<strong>「下書き」</strong>です。",
        ),
        ("**설정(선택)**을", "<strong>설정(선택)</strong>을"),
        ("用**`a`**吧", "用<strong><code>a</code></strong>吧"),
        ("是*“好”*的~~旧。~~新", "是<em>“好”</em>的<del>旧。</del>新"),
        ("好。**对**，是", "好。<strong>对</strong>，是"),
        ("单价*(1+税)*数量", "单价*(1+税)*数量"),
        ("a**(b)**c", "a**(b)**c"),
        ("`：**先`", "<code>：**先</code>"),
    ] {
        assert_eq!(inline(text), expected);
    }
}

#[test]
fn a_bare_address_is_a_link_and_ends_where_the_prose_goes_on() {
    for (text, expected) in [
        ("见https://example.com/a。然后", "https://example.com/a"),
        ("见https://example.com/a然后", "https://example.com/a"),
        (
            "（https://example.com/wiki/中文）",
            "https://example.com/wiki/中文",
        ),
        ("See www.example.com/a.", "https://www.example.com/a"),
        ("访问www.example.com吧", "https://www.example.com"),
        ("Ask ann.b+c@example.com.", "mailto:ann.b+c@example.com"),
        ("请联系ann@example.com谢谢", "mailto:ann@example.com"),
        (
            "(http://localhost:3000/a_(b))",
            "http://localhost:3000/a_(b)",
        ),
        (
            "https://example.com/__init__.py",
            "https://example.com/__init__.py",
        ),
        ("_https://example.com/a_", "https://example.com/a"),
        ("[a](https://example.com/a_b)", "https://example.com/a_b"),
        (
            "[![a](https://a.bc/d.svg)](https://example.com)",
            "https://example.com",
        ),
    ] {
        assert_eq!(values(&html(text), "href"), [expected], "{text}");
    }
    for text in [
        "main.rs",
        "example.com",
        "git@example.com:a/b.git",
        "icon@2x.png",
        "a@1.2.3",
    ] {
        assert_eq!(inline(text), text);
    }
}

#[test]
fn a_shortcode_is_an_emoji_only_on_its_own() {
    assert_eq!(
        inline("Done :tada::+1: `:tada:`"),
        "Done 🎉👍 <code>:tada:</code>"
    );
    for text in ["10:100:20", "a:b:c", "std::link::x", ":no_such:"] {
        assert_eq!(inline(text), text);
    }
}

#[test]
fn a_few_inline_tags_become_elements() {
    for (text, expected) in [
        ("a<br>b<BR/>c<br />d", "a<br />\nb<br />\nc<br />\nd"),
        (
            "H<sub>2</sub>x<sup>*n*</sup>",
            "H<sub>2</sub>x<sup><em>n</em></sup>",
        ),
        ("<kbd>\nQ</kbd> *a*", "<kbd>\nQ</kbd> <em>a</em>"),
        ("<sub>*a</sub>b*", "<sub><em>ab</em></sub>"),
        ("the <kbd> tag</sub>", "the &lt;kbd&gt; tag&lt;/sub&gt;"),
        ("a <sub id=x>b</sub>", "a &lt;sub id=x&gt;b&lt;/sub&gt;"),
        ("use <details> here", "use &lt;details&gt; here"),
        ("`<br>`", "<code>&lt;br&gt;</code>"),
    ] {
        assert_eq!(inline(text), expected);
    }
}

#[test]
fn details_hold_markdown_within_one_block() {
    let texts = [
        "<details>\n<summary>A **b**</summary>\n\nOne.\n\n- two\n\n</details>\n\nAfter.",
        "<details>\n    <summary>Tight</summary>\n- item\n</details>\nAfter.",
        "<details><summary>Line</summary>Text</details>",
        "<details>\n<summary>Code</summary>\n```\n</details>\n\n  <summary>\n```\n</details>",
        "<details>\n\n<details>\n\nInner.</details>\n\nNever closed.",
        "- <details>\n  <summary>Item</summary>\n\n  Text.\n- Next.",
        "| a |\n|-|\n| <details><summary>Cell</summary>b<br>c</details> |",
        "<details>\n<div>\n</details>\n\nAfter.",
        "<details open>\n\n</details>",
    ];
    let shown = texts.map(|text| format!("{text:?}\n{:#?}", blocks(text)));
    insta::assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn a_file_is_named_in_each_form_that_hermes_accepts() {
    for (text, expected) in [
        ("MEDIA:/tmp/a.png", "/tmp/a.png"),
        ("See MEDIA: ~/a.PDF.", "~/a.PDF"),
        ("media:/tmp/a.png", "/tmp/a.png"),
        ("MEDIA:\n/tmp/a.png", "/tmp/a.png"),
        (
            "MEDIA:/tmp/my report v1.2.pdf is ready",
            "/tmp/my report v1.2.pdf",
        ),
        ("MEDIA:\"/tmp/a b\"", "/tmp/a b"),
        ("MEDIA:'/tmp/a b.png'", "/tmp/a b.png"),
        ("MEDIA:`/tmp/a b.png`", "/tmp/a b.png"),
        ("`MEDIA:/tmp/a.csv`", "/tmp/a.csv"),
        ("Here: \"MEDIA:/tmp/a.csv\"", "/tmp/a.csv"),
        ("**MEDIA:/tmp/a.pdf**", "/tmp/a.pdf"),
        ("_MEDIA:/tmp/a.pdf_", "/tmp/a.pdf"),
        ("[MEDIA:/tmp/a.pdf]", "/tmp/a.pdf"),
        ("![a](MEDIA:/tmp/a.png)", "/tmp/a.png"),
        ("MEDIA:/tmp/__a__/$b$*c*.png", "/tmp/__a__/$b$*c*.png"),
        ("MEDIA:/tmp/a.tar.gz, done", "/tmp/a.tar.gz"),
        ("MEDIA:/tmp/早报.pdf（782 KB）", "/tmp/早报.pdf"),
        ("MEDIA:/srv/Caddyfile is it", "/srv/Caddyfile"),
        ("MEDIA:/tmp/a.py and notes.txt", "/tmp/a.py"),
        (r"MEDIA:C:\Users\a.pdf", r"C:\Users\a.pdf"),
        ("MEDIA:/tmp/a.ogg[[audio_as_voice]]", "/tmp/a.ogg"),
    ] {
        assert_eq!(media_paths(text), [expected], "{text}");
        assert!(!html(text).to_uppercase().contains("MEDIA:"), "{text}");
    }
    assert_eq!(
        media_paths("MEDIA:/a.pngMEDIA:/b.png MEDIA:/a.png"),
        ["/a.png", "/b.png"]
    );
}

#[test]
fn a_tag_that_is_only_an_example_stays_text() {
    for text in [
        "```\nMEDIA:/tmp/a.png\n```",
        "`send MEDIA:/tmp/a.png`",
        "`MEDIA:/path/to/file`",
        "> MEDIA:/tmp/a.png",
        r#"{"result": "MEDIA:/tmp/a.png"}"#,
        "On social media: /r/rust",
        "MEDIA:relative.png",
    ] {
        assert!(media_paths(text).is_empty(), "{text}");
        assert!(html(text).to_uppercase().contains("MEDIA:"), "{text}");
    }
    assert_eq!(document("MEDIA:/a.png"), "<p>MEDIA:/a.png</p>\n");
}

#[test]
fn a_directive_is_not_shown() {
    let text = "[[as_document]]\n\n[[audio_as_voice]]\nMEDIA:/a.ogg\n\n`[[as_document]]`";
    let shown = blocks(text);
    assert_eq!(shown.len(), 2);
    assert!(!shown[0].contains('['));
    assert_eq!(shown[1], "<p><code>[[as_document]]</code></p>\n");
}

#[test]
fn a_closed_diagram_is_marked_and_an_export_has_it_drawn() {
    let text = "- a\n  ```mermaid\n  A-->B\n  ```\n\n```mermaid\nopen";
    let drawn = blocks_with_diagrams(
        text,
        &|source| Some(format!("[{}]", source.len())),
        &Text::english,
    );

    assert_eq!(diagram_sources(text), ["A-->B\n"]);
    assert_eq!(
        html(text)
            .matches("<div class=\"diagram\"><figure class=\"code\">")
            .count(),
        1
    );
    assert!(html(text).contains("<code>A--&gt;B\n</code></pre></figure></div>"));
    assert!(drawn[0].contains("<div class=\"diagram\">[6]<figure"));
}

#[test]
fn only_a_conversations_closed_html_or_svg_has_a_preview() {
    let button = "</span><button type=\"button\" data-preview>Preview</button><button";
    let page = "```html\n<p>\n```";

    assert!(html(page).contains(button));
    assert!(html("```SVG\n<svg/>\n```").contains(button));
    assert!(!html("```html\n<p>").contains(button));
    assert!(!document(page).contains(button));
    assert!(!blocks_with_diagrams(page, &|_| None, &Text::english)[0].contains(button));
}

#[test]
fn a_documents_relative_links_lead_into_the_workspace() {
    let at = |text: &str| document_at(text, "docs/guide", "raw?v=1&path=");
    for (url, expected) in [
        ("a.md", "docs/guide/a.md"),
        ("./my%20notes.md#top", "docs/guide/my notes.md"),
        ("../../LICENSE?plain=1", "LICENSE"),
        ("/src/", "src"),
    ] {
        assert_eq!(values(&at(&format!("[a]({url})")), "data-path"), [expected]);
    }
    assert_eq!(values(&at("[a](#caf%C3%A9)"), "data-heading"), ["café"]);
    for url in [
        "../../../a.md",
        "%2e%2e/%2e%2e/%2e%2e/a",
        "/~/a",
        "//a.bc/d",
        "file:/a",
    ] {
        assert_eq!(at(&format!("[a]({url})")), "<p><a>a</a></p>\n");
    }
    assert_eq!(
        at("![A *\"b\"*](../a%26b.png)"),
        "<p><img src=\"raw?v=1&amp;path=docs%2Fa%26b.png\" alt=\"A &quot;b&quot;\" \
         loading=\"lazy\"></p>\n"
    );
    assert!(!at("![a](../../../a.png) ![b](https://a.bc/d.png)").contains("<img"));
}

#[test]
fn nesting_is_bounded() {
    for text in [
        ">".repeat(5000),
        "[^a]: ".to_owned() + &"> ".repeat(5000),
        "- ".repeat(5000) + "a",
        "1.\t".repeat(5000) + "a",
        "*a **a ".repeat(2000) + &" a** a*".repeat(2000),
        "<sub>".repeat(2000) + &"</sub>".repeat(2000),
        "<details>\n".repeat(2000),
        (0..300).map(|depth| "  ".repeat(depth) + "- a\n").collect(),
    ] {
        assert!(assert_balanced(&html(&text)) <= 110, "{}", &text[..20]);
    }
}

#[test]
fn a_text_of_too_many_parts_is_shown_as_its_source() {
    let text = ("- ".repeat(40) + "a\n\n").repeat(2000);
    assert!(html(&text).contains(&format!("<code>{text}</code>")));
}

#[test]
fn a_table_cannot_multiply_its_source() {
    let text = format!(
        "{}\n{}\n{}",
        "|a".repeat(500),
        "|-".repeat(500),
        "a\n".repeat(500)
    );
    assert!(html(&text).len() < 2 * text.len());
}

#[test]
fn after_the_deadline_code_and_formulas_stay_plain() {
    let text = "$x$\n\n```rust\nlet\n```\n\n```math\nx\n```";
    for block in parse(text, Origin::Reply, PAGE_OPTIONS) {
        let html = html::render(block.nodes, Setting::Conversation, Deadline::passed());
        assert!(
            !html.contains("<math") && !html.contains("<span class"),
            "{html}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_block_is_balanced_and_shows_no_mark(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
    ) {
        for block in blocks(&pieces.concat()) {
            assert_balanced(&block);
            prop_assert!(!block.contains(|c| c < '\t'), "{block:?}");
        }
    }

    #[test]
    fn a_fence_shows_its_code_as_it_was_written(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
    ) {
        let code = pieces.concat() + "\n";
        let text = format!("~~~mermaid\n{code}~~~");
        prop_assert_eq!(diagram_sources(&text), [code]);
    }
}

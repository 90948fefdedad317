//! Whole texts, through the functions that others call.

use super::*;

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
        "| $5 | 6$ |\n|-|-|",
        "[a](https://a.b/$x$)",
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

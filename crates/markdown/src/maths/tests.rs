use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::tests::assert_balanced;

fn block(latex: &str) -> Option<String> {
    mathml(latex, Display::Block)
}

#[test]
fn what_mathml_core_lacks_is_written_another_way() {
    let formulas = [
        r"x=\boxed{42}",
        r"x\tag{1}",
        r"\ce{H2O}",
        r"\mathbb{R}\mathbb{E}\mathbf{x1}\mathcal{L}\boldsymbol{\alpha}ℕ\textbf{é}",
        r"\cancel{a}\overline{b}\widetilde{c}\!\vec{v}",
        r"2\sin x = -\cos(y)",
        r"a \\ b",
        r"\begin{array}{|l:r}\hline a & b \end{array}",
        r"\begin{gather} a \tag{x} \\ b \nonumber \\ c \end{gather}",
        r"\Huge a{\Huge b}",
    ];
    let shown = formulas.map(|latex| format!("{latex}\n{}", block(latex).unwrap()));
    insta::assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn a_formulas_own_macros_expand() {
    for (defined, plain) in [
        (r"\newcommand{\ip}[1]{(#1,#1)}\ip{x+1}", "(x+1,x+1)"),
        (r"\newcommand\R{r}\R", "r"),
        (r"\providecommand\pi{p}\pi", r"\pi"),
        (r"\def\swap#1#2{#2-#1}\swap a{bc}", "bc-a"),
        (r"\def\a{1}{\def\a{2}\a}\a", "{2}1"),
        (r"{\global\def\a{2}x}\a", "{x}2"),
        (r"\def\a{xy}\edef\b{\a z}\def\a{}\b", "xyz"),
        (r"\def\a{x}\let\b=\a\def\a{y}\b", "x"),
        (r"\let\e\varepsilon\e", r"\varepsilon"),
    ] {
        assert_eq!(block(defined), Some(block(plain).unwrap()), "{defined}");
    }
}

#[test]
fn a_macro_does_not_reach_the_next_formula() {
    assert!(block(r"\gdef\leak{x}\leak").is_some());
    assert_eq!(block(r"\leak"), None);
}

#[test]
fn no_command_makes_a_link_a_fetch_or_an_attribute() {
    for latex in [
        r"\href{https://example.com}{x}",
        r"\url{https://example.com}",
        r"\includegraphics{https://example.com/a.png}",
        r"\htmlClass{a}{x}",
        r"\htmlData{a=b}{x}",
        r"\htmlId{a}{x}",
        r"\htmlStyle{position:fixed}{x}",
        r"\fcolorbox{red;position:fixed}{red}{x}",
        r#"\color{red" id="a}x"#,
        r"\message{x}",
    ] {
        assert_eq!(block(latex), None, "{latex}");
    }
}

#[test]
fn long_chemistry_is_within_the_budget() {
    for latex in [
        r"\ce{^{227}_{90}Th+}",
        r"\ce{^3H}",
        r"\ce{N#N}",
        r"\pu{123 kJ//mol}",
        r"\ce{Hg^2+ ->[I-] $\underset{\mathrm{red}}{\ce{HgI2}}$ ->[I-] [Hg^{II}I4]^2-}",
        r"\ce{x Na(NH4)HPO4 ->[\Delta] (NaPO3)_x + x NH3 ^ + x H2O}",
    ] {
        assert!(block(latex).is_some(), "{latex}");
    }
}

#[test]
fn a_formula_past_a_limit_is_not_converted() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "x" + &close.repeat(depth);
    for latex in [
        r"\def\a{\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\def\a#1#2{#1#1{#2#2}}\a\a x",
        r"\newcommand\a[1]{\a{#1#1}}\a x",
        r"\let\d\def\d\a#1{\a{#1#1}}\a x",
        r"\def\TextOrMath{\tmspace}\tmspace abc",
        r"\bra@set{}{x}{}{}{|}",
        r"\ce{$#1#1$}{ab}",
        r"\def\a{\ce{$\a{##1##1##1##1}$}}\a x",
        r"x\def\a#1{\ce{$#1@literal{p}$}}\a\tag",
        r"\begin{alignat}{99999999999} a \end{alignat}",
        r"\def\n{99999}\begin{alignedat}{\n\n} a \end{alignedat}",
        r"\rule{999em}{999em}",
        r"\kern-999em x",
        r"\raisebox{99in}{x}",
        r"a \above{999em} b",
        // katex-rs panics on it where overflows are checked.
        r#"\char"FFFFFFFFFFFFFFFFFFFFF"#,
        &format!(
            r"\begin{{matrix}}{}{}\end{{matrix}}",
            "&".repeat(900),
            r"a\\".repeat(900)
        ),
        &format!(r"\ce{{{}}}", "A".repeat(1000)),
        &nested(r"\ce{^", "C}", 30),
        &format!(
            r"\def\a{{{}}}\a{}",
            nested(r"\ce{^", "C}", 4).replace('x', r"{$\a$}"),
            " x".repeat(200)
        ),
        &"x".repeat(MAX_BYTES + 1),
        &nested("{", "}", 900),
        &nested(r"\left(", r"\right)", 300),
        &nested(r"\begin{matrix}", r"\end{matrix}", 140),
        &nested(r"\tiny ", "", 600),
    ] {
        assert_eq!(block(latex), None, "{latex}");
    }
}

const PIECES: &str = r#"x 1 + - < " & \\ { } ^ _ ' # $ \frac \sqrt \text{ \left( \right) \sin
    \begin{matrix} \end{matrix} \hline \def\a \a \ce{ \boxed{ \mathbb \color{red} \mathrel{ \hat
    \tag{1}"#;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_formula_is_balanced_markup_or_nothing(
        pieces in prop::collection::vec(
            prop::sample::select(Vec::from_iter(PIECES.split_whitespace())),
            1..6,
        ),
    ) {
        let latex = pieces.join(" ");
        let unclosed = latex.matches('{').count().saturating_sub(latex.matches('}').count());
        if let Some(mathml) = block(&(latex + &"}".repeat(unclosed))) {
            assert_balanced(&mathml);
        }
    }
}

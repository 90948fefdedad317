//! Real diagrams, drawn by a real child: `examples/child.rs`.

use std::{env, path::PathBuf};

use roxmltree::{Document, Node};
use stoa_diagram::{DrawError, Drawing, Feature, Renderer, Theme};

fn child_program() -> PathBuf {
    let test = env::current_exe().unwrap();
    let profile_folder = test.ancestors().nth(2).unwrap();
    let child = profile_folder.join("examples/child");
    assert!(child.exists(), "`cargo test -p stoa-diagram` builds it");
    child
}

fn renderer() -> Renderer {
    Renderer::new(child_program(), [""; 0])
}

async fn draw(source: &str) -> Drawing {
    renderer().draw(source, Theme::Light).await.unwrap()
}

async fn draw_dark(source: &str) -> Drawing {
    renderer().draw(source, Theme::Dark).await.unwrap()
}

async fn refusal(source: &str) -> DrawError {
    renderer().draw(source, Theme::Light).await.unwrap_err()
}

fn has_class(node: Node, class: &str) -> bool {
    let classes = node.attribute("class").unwrap_or_default();
    classes.split_whitespace().any(|name| name == class)
}

fn text_of(node: Node) -> String {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .collect()
}

/// Reads something from each element of a class, in the order of the document.
fn read<T>(drawing: &Drawing, class: &str, reader: impl Fn(Node) -> T) -> Vec<T> {
    let document = Document::parse(&drawing.svg).unwrap();
    document
        .descendants()
        .filter(|node| has_class(*node, class))
        .map(reader)
        .collect()
}

/// The sorted, distinct labels of the elements of a class.
fn labels(drawing: &Drawing, class: &str) -> Vec<String> {
    let mut labels = read(drawing, class, text_of);
    labels.retain(|label| !label.is_empty());
    labels.sort();
    labels.dedup();
    labels
}

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_drawing_is_xml_with_its_size_in_pixels() {
    let drawing = draw("flowchart LR\n a[\"x &nbsp; & y<br>z\"] --> b").await;
    let document = Document::parse(&drawing.svg).unwrap();
    let root = document.root_element();

    assert!(root.has_tag_name(("http://www.w3.org/2000/svg", "svg")));
    assert_eq!(number(root, "width"), f64::from(drawing.width));
    assert_eq!(number(root, "height"), f64::from(drawing.height));
    assert!(drawing.width > drawing.height);
}

#[tokio::test]
async fn a_tangled_flowchart_has_all_its_boxes_and_arrows() {
    let mut source = "flowchart TD\n".to_owned();
    for arrow in 0..50 {
        let from = arrow % 25;
        let to = (arrow * 7 + 3 + arrow / 25 * 5) % 25;
        source += &format!("n{from} -->|step {arrow}| n{to}\n");
    }
    let drawing = draw(&source).await;

    assert_eq!(labels(&drawing, "node").len(), 25);
    assert_eq!(labels(&drawing, "edgeLabel").len(), 50);
}

#[tokio::test]
async fn a_word_between_dashes_labels_the_arrow() {
    let drawing = draw("flowchart LR\n B--yes-->C").await;

    assert_eq!(labels(&drawing, "node"), ["B", "C"]);
    assert_eq!(labels(&drawing, "edgeLabel"), ["yes"]);
}

#[tokio::test]
async fn a_sequence_may_activate_an_undeclared_participant() {
    let drawing = draw("sequenceDiagram\n participant A\n A->>+B: ask\n B-->>-A: answer").await;

    assert_eq!(labels(&drawing, "actor"), ["A", "B"]);
    assert_eq!(labels(&drawing, "messageText"), ["answer", "ask"]);
    assert_eq!(read(&drawing, "activation0", text_of).len(), 1);
}

#[tokio::test]
async fn a_class_may_be_an_interface() {
    let drawing = draw("classDiagram\n class Shape {\n <<interface>>\n }").await;

    assert_eq!(labels(&drawing, "nodeLabel"), ["Shape", "«interface»"]);
}

#[tokio::test]
async fn a_task_with_only_a_duration_follows_the_one_before() {
    let drawing = draw("gantt\n dateFormat YYYY-MM-DD\n Plan: 2027-01-04, 3d\n Build: 6d").await;
    let starts = read(&drawing, "task", |bar| number(bar, "x"));
    let widths = read(&drawing, "task", |bar| number(bar, "width"));
    let dates = labels(&drawing, "tick");

    assert_eq!(starts[1], starts[0] + widths[0]);
    assert_eq!(widths[1], 2.0 * widths[0]);
    assert_eq!(dates.first().unwrap(), "2027-01-04");
    assert_eq!(dates.last().unwrap(), "2027-01-13");
}

#[tokio::test]
async fn a_venn_diagram_has_a_circle_for_each_set() {
    let drawing = draw("venn-beta\n set Cats\n set Dogs\n union Cats,Dogs").await;

    assert_eq!(labels(&drawing, "venn-circle"), ["Cats", "Dogs"]);
}

#[tokio::test]
async fn each_slice_of_a_pie_has_its_own_colour() {
    let slices: String = (1..=12).map(|slice| format!("\"{slice}\": 1\n")).collect();
    let drawing = draw(&format!("pie\n{slices}")).await;
    let mut fills = read(&drawing, "pieCircle", |slice| {
        slice.attribute("fill").unwrap().to_owned()
    });
    fills.sort();
    fills.dedup();

    assert_eq!(fills.len(), 12);
}

#[tokio::test]
async fn a_cjk_label_gets_a_square_for_each_character() {
    let drawing = draw("classDiagram\n class A[\"保存ファイル\"]").await;
    let widths = read(&drawing, "nodeLabel", |label| {
        let mut ancestors = label.ancestors();
        let frame = ancestors.find(|node| node.has_tag_name("foreignObject"));
        number(frame.unwrap(), "width")
    });

    assert_eq!(widths, [6.0 * 16.0]);
}

#[tokio::test]
async fn a_diagram_follows_the_page_whatever_theme_it_names() {
    let source = "flowchart LR\n a --> b";
    let dark = draw_dark(source).await;
    let themed = draw_dark(&format!("%%{{init: {{'theme': 'forest'}}}}%%\n{source}")).await;

    assert_ne!(dark, draw(source).await);
    assert_eq!(themed, dark);
    assert!(dark.svg.contains("background-color:transparent"));
}

#[tokio::test]
async fn a_diagram_with_its_own_colours_stays_light_on_a_dark_page() {
    let source = "flowchart LR\n a --> b\n style a fill:#e1f5fe";
    let light = draw(source).await.svg;
    let on_a_card = light.replacen("color:transparent", "color:#fcfbf8", 1);

    assert_eq!(draw_dark(source).await.svg, on_a_card);
}

#[tokio::test]
async fn a_diagram_cannot_loosen_the_security_settings() {
    let source = r#"%%{init: {"securityLevel": "loose", "secure": [], "themeCSS": ".mine{fill:red}"}}%%
        flowchart LR
        a["<b onclick='run()'>x</b><script>run()</script>"]
        click a "javascript:run()""#;
    let drawing = draw(source).await;

    assert!(!drawing.svg.contains("run()"));
    assert!(!drawing.svg.contains(".mine"));
}

#[tokio::test]
async fn a_mistake_is_named_with_its_line() {
    let error = refusal("flowchart LR\n a --> b\n b --> c[oops").await;

    assert_eq!(
        error.to_string(),
        "line 3: Unterminated node label (missing `]`)"
    );
}

#[tokio::test]
async fn an_unknown_kind_is_refused() {
    for source in ["", "hello", "swimlane-beta\n a --> b"] {
        assert_eq!(refusal(source).await, DrawError::UnsupportedKind);
    }
}

#[tokio::test]
async fn what_would_be_drawn_wrong_is_refused() {
    let cases = [
        ("flowchart LR\n a[\"$$x^2$$\"]", Feature::Math),
        ("flowchart LR\n a@{ img: \"a.png\" }", Feature::LinkedImage),
        ("zenuml\n // 1. Ask\n A->B: hi", Feature::NumberedComment),
        (
            "%%{init: {'treemap': {'valueFormat': '$.1%'}}}%%\ntreemap-beta\n\"a\": 0.35",
            Feature::NumberFormat,
        ),
    ];
    for (source, feature) in cases {
        assert_eq!(refusal(source).await, DrawError::Unsupported(feature));
    }
}

#[tokio::test]
async fn an_absurd_number_of_columns_costs_nothing() {
    let drawing = draw("block-beta\n columns 99999999999999\n a b").await;

    assert_eq!(labels(&drawing, "node"), ["a", "b"]);
}

#[tokio::test]
async fn an_absurdly_wide_block_is_too_large() {
    let error = refusal("block-beta\n columns 3\n a:99999999999 b").await;

    assert_eq!(error, DrawError::TooLarge);
}

#[tokio::test]
async fn an_endless_layout_ends_only_its_child() {
    let source = "gantt\n dateFormat YYYY-MM-DD\n excludes weekends\n a: 2020-01-01, 99999999d";
    // An inherited limit that is lower than the child's own stays, and makes this quick.
    let script = format!("ulimit -S -t 1; exec '{}'", child_program().display());
    let renderer = Renderer::new("/bin/sh".into(), ["-c", &script]);
    let error = renderer.draw(source, Theme::Light).await.unwrap_err();

    // Which limit comes first depends on how busy the machine is.
    assert!(matches!(error, DrawError::TooSlow | DrawError::TimedOut));
    assert!(renderer.draw("pie\n\"a\": 1", Theme::Light).await.is_ok());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn nine_million_arrows_use_up_only_the_memory_of_their_child() {
    let boxes: Vec<String> = (0..3000).map(|index| format!("n{index}")).collect();
    let boxes = boxes.join(" & ");
    let error = refusal(&format!("flowchart TD\n {boxes} --> {boxes}")).await;

    assert_eq!(error, DrawError::TooLarge);
}

#[cfg(target_os = "linux")]
#[test]
fn the_child_limits_itself_before_it_reads() {
    use std::{
        fs,
        io::Write,
        process::{Command, Stdio},
    };

    let mut child = Command::new(child_program())
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // This is more than a pipe holds, so the child is reading by the time it is written.
    let spaces = vec![b' '; (1 << 20) + 1];
    child.stdin.as_mut().unwrap().write_all(&spaces).unwrap();
    let limits = fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();

    let soft_limit = |name: &str| {
        let (_, values) = limits.split_once(name).unwrap();
        values.split_whitespace().next().unwrap()
    };
    assert_eq!(soft_limit("Max cpu time"), "4");
    assert_eq!(soft_limit("Max data size"), "536870912");
    assert_eq!(soft_limit("Max core file size"), "0");
}

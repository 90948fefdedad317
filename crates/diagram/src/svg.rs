//! Makes an SVG that was written for a web page stand alone in an `img`.

use roxmltree::{Document, Node};

use crate::{DrawError, Drawing, Feature, font};

/// The longest side, in pixels.
const MAX_SIDE: f64 = 50_000.0;
/// The room around a diagram, in pixels.
const MARGIN: f64 = 8.0;

/// Gives the root element a size in pixels, a margin and a background, and sets the font.
pub fn standalone(svg: &str, background: &str) -> Result<Drawing, DrawError> {
    // A browser shows nothing of an image that is not well-formed.
    let document = Document::parse(svg).map_err(|_| not_drawable())?;
    let root = document.root_element();
    if root.descendants().any(is_linked_image) {
        return Err(DrawError::Unsupported(Feature::LinkedImage));
    }
    let [x, y, width, height] = view_box(root).ok_or_else(not_drawable)?;
    if width.max(height) > MAX_SIDE {
        return Err(DrawError::TooLarge);
    }
    let x = x - MARGIN;
    let y = y - MARGIN;
    let width = (width + 2.0 * MARGIN).ceil() as u32;
    let height = (height + 2.0 * MARGIN).ceil() as u32;

    let attributes: Vec<&str> = root
        .attributes()
        .filter(|attribute| !matches!(attribute.name(), "width" | "height" | "viewBox" | "style"))
        .map(|attribute| &svg[attribute.range()])
        .collect();
    let attributes = attributes.join(" ");
    let content: String = root.children().map(|child| &svg[child.range()]).collect();
    // Where the browser's font is wider than the measured one, a label must not be cut off.
    let style = format!(
        "*{{font-family:{}!important}}foreignObject{{overflow:visible}}",
        font::FAMILY
    );

    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\" \
         style=\"background-color:{background}\" {attributes}>\
         {content}<style>{style}</style></svg>"
    );
    Ok(Drawing { svg, width, height })
}

fn is_linked_image(node: Node) -> bool {
    matches!(node.tag_name().name(), "image" | "img")
        && node
            .attributes()
            .filter(|attribute| matches!(attribute.name(), "href" | "src"))
            .any(|address| !address.value().starts_with("data:"))
}

/// The left, top, width and height of the picture.
fn view_box(root: Node) -> Option<[f64; 4]> {
    let numbers: Vec<f64> = root
        .attribute("viewBox")?
        .split_whitespace()
        .filter_map(|number| number.parse().ok())
        .filter(|number: &f64| number.is_finite())
        .collect();
    let [x, y, width, height] = numbers.try_into().ok()?;
    (width > 0.0 && height > 0.0).then_some([x, y, width, height])
}

fn not_drawable() -> DrawError {
    DrawError::Invalid("it makes no valid picture".to_owned())
}

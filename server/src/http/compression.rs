//! Compression of pages and of the replies of server functions.

use axum::http::{HeaderMap, header};
use tower_http::compression::{
    CompressionLayer, CompressionLevel, DefaultPredicate, Predicate, predicate::SizeAbove,
};

const MIN_BYTES: u16 = 2 << 10;

/// The highest level at which Brotli needs under 1 MB. From level 2 on it allocates 8 MB for its
/// window, which tower-http cannot make smaller, and the allocator keeps that memory afterwards.
/// Level 4 would save only an eighth of the bytes.
const LEVEL: CompressionLevel = CompressionLevel::Precise(1);

/// Compresses with Brotli or gzip, whichever the client prefers. It goes only on the routes of
/// pages and server functions, so files, media, assets and `/v1` are sent as they are.
pub fn layer() -> CompressionLayer<impl Predicate + Send + Sync + 'static> {
    let is_worthwhile = DefaultPredicate::new().and(SizeAbove::new(MIN_BYTES));
    CompressionLayer::new()
        .quality(LEVEL)
        .compress_when(is_worthwhile)
}

/// Whether `Accept-Encoding` names Brotli with a weight above zero. The assets need this, since
/// they are compressed ahead of time and tower-http's parser is private.
pub fn accepts_brotli(request: &HeaderMap) -> bool {
    request
        .get_all(header::ACCEPT_ENCODING)
        .iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','))
        .any(allows_brotli)
}

/// Reads one entry of the list, such as `br` or `br;q=0.5`.
fn allows_brotli(entry: &str) -> bool {
    let entry = entry.to_ascii_lowercase();
    let (coding, parameter) = entry.split_once(';').unwrap_or((&entry, "q=1"));
    let Some(weight) = parameter.trim().strip_prefix("q=") else {
        return false;
    };
    coding.trim() == "br" && weight.parse::<f32>().is_ok_and(|weight| weight > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brotli_is_accepted_at_any_weight_above_zero() {
        let accepts = |list: &str| {
            let headers = HeaderMap::from_iter([(header::ACCEPT_ENCODING, list.parse().unwrap())]);
            accepts_brotli(&headers)
        };
        for list in ["br", "gzip, br", "br;q=1", "gzip;q=1.0, BR ; Q=0.5"] {
            assert!(accepts(list), "{list}");
        }
        for list in ["", "gzip", "br;q=0", "br;q=0.000", "br;q=much", "brotli"] {
            assert!(!accepts(list), "{list}");
        }
    }
}

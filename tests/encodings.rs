//! How a response is sent: compressed, or in part.

use std::{fs, io};

use reqwest::{RequestBuilder, Response};

use crate::harness::*;

fn get(stoa: &Stoa, path: &str) -> RequestBuilder {
    stoa.http.get(stoa.url(path)).bearer_auth(TOKEN)
}

async fn send_with(request: RequestBuilder, name: &str, value: &str) -> Response {
    request.header(name, value).send().await.unwrap()
}

/// A header's value, or an empty string.
fn header<'response>(response: &'response Response, name: &str) -> &'response str {
    let value = response.headers().get(name);
    value.map_or("", |value| value.to_str().unwrap())
}

/// The body, decoded as its `Content-Encoding` says.
async fn decoded(response: Response) -> String {
    let encoding = header(&response, "content-encoding").to_owned();
    let bytes = response.bytes().await.unwrap();
    let text = match encoding.as_str() {
        "br" => io::read_to_string(brotli::Decompressor::new(&bytes[..], 4096)),
        "gzip" => io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])),
        _ => io::read_to_string(&bytes[..]),
    };
    text.unwrap()
}

#[tokio::test]
async fn a_page_comes_in_the_encoding_that_the_client_prefers() {
    let stoa = Stoa::start().await;

    for (accepted, expected) in [
        ("br;q=1", "br"),
        ("gzip, deflate, br, zstd", "br"),
        ("gzip", "gzip"),
        ("br;q=0.5, gzip", "gzip"),
        ("br;q=0", ""),
    ] {
        let page = send_with(get(&stoa, "/p/a"), "accept-encoding", accepted).await;
        assert_eq!(header(&page, "content-encoding"), expected, "{accepted}");
        assert!(decoded(page).await.contains("</html>"), "{accepted}");
    }
}

#[tokio::test]
async fn only_a_large_reply_of_a_server_function_is_compressed() {
    let stoa = Stoa::start().await;
    let long = "A line that repeats.\n".repeat(500);
    fs::write(stoa.profile("a").workspace().join("long.txt"), long).unwrap();

    for (path, accepted, expected) in [
        ("long.txt", "br;q=1", "br"),
        ("long.txt", "gzip", "gzip"),
        ("note.txt", "br, gzip", ""),
    ] {
        let request = stoa
            .http
            .post(stoa.url("/api/read_file"))
            .bearer_auth(TOKEN)
            .json(&json!({"profile": "a", "path": path}));
        let reply = send_with(request, "accept-encoding", accepted).await;
        assert_eq!(reply.status(), 200);
        assert_eq!(header(&reply, "content-encoding"), expected, "{path}");
        serde_json::from_str::<Value>(&decoded(reply).await).unwrap();
    }
}

#[tokio::test]
async fn media_is_sent_whole_or_in_one_range_and_is_never_compressed() {
    let stoa = Stoa::start().await;
    let file = stoa.profile("a").workspace().join("chart.png");
    let whole = "0123456789".repeat(500);
    fs::write(&file, &whole).unwrap();
    let path = format!("/p/a/media?path={}", file.display());

    for (range, status, content_range, body) in [
        ("bytes=-3", 206, "bytes 4997-4999/5000", "789"),
        ("bytes=4998-9999", 206, "bytes 4998-4999/5000", "89"),
        ("bytes=0-", 206, "bytes 0-4999/5000", whole.as_str()),
        ("bytes=5000-", 200, "", &whole),
        ("bytes=0-1,4-5", 200, "", &whole),
    ] {
        let request = get(&stoa, &path).header("accept-encoding", "br, gzip");
        let response = send_with(request, "range", range).await;
        assert_eq!(response.status(), status, "{range}");
        assert_eq!(header(&response, "content-range"), content_range);
        assert_eq!(header(&response, "content-encoding"), "", "{range}");
        assert_eq!(response.text().await.unwrap(), body, "{range}");
    }
}

//! Accepts connections. `axum::serve` would let a stranger hold any number of them open for ever.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    body::HttpBody,
    extract::{ConnectInfo, Request},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::Response,
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use stoa_hermes::Logged;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};

const MAX_CONNECTIONS: usize = 4000;
/// The time allowed for a request's headers to arrive, and so also between two requests.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const LINGER_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEADER_BYTES: usize = 64 << 10;
const OPEN_FILES: u64 = 8192;

pub async fn serve(listener: TcpListener, router: Router) {
    raise_open_file_limit();
    let router = router.layer(middleware::from_fn(announce_close));
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let Some((stream, peer)) = listener.accept().await.or_log("cannot accept") else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(permit) = permits.clone().try_acquire_owned() else {
            continue;
        };
        let router = router.clone().layer(Extension(ConnectInfo(peer)));
        tokio::spawn(async move {
            serve_connection(stream, router).await;
            drop(permit);
        });
    }
}

async fn serve_connection(stream: TcpStream, router: Router) {
    // This fails only if the client has already gone.
    stream.set_nodelay(true).ok();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES);
    let mut connection = http
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades();
    if (&mut connection).await.is_ok()
        && let Some(parts) = connection.into_parts()
    {
        linger(parts.io.into_inner()).await;
    }
}

/// Sends `Connection: close` when a request with a body is refused. A refusal may leave the body
/// unread, which ends the connection. A client that is not told would use it again.
async fn announce_close(request: Request, next: Next) -> Response {
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;
    if has_body && !response.status().is_success() {
        response
            .headers_mut()
            .insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Reads and discards what the client still sends. To close on a body that is still arriving would
/// reset the connection, and the client would not see the refusal.
async fn linger(mut stream: TcpStream) {
    let mut sink = tokio::io::sink();
    let discard = tokio::io::copy(&mut stream, &mut sink);
    // The connection is closed next, however this ends.
    tokio::time::timeout(LINGER_TIMEOUT, discard).await.ok();
}

/// Raises the limit on open files. The usual 1,024 would run out before the limits on connections
/// and sockets do.
fn raise_open_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = OPEN_FILES.min(maximum.unwrap_or(u64::MAX));
    let current = current.map(|current| current.max(wanted));
    setrlimit(Resource::Nofile, Rlimit { current, maximum })
        .or_log("the limit on open files was not raised");
}

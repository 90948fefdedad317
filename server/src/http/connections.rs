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
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};

const MOST_CONNECTIONS: usize = 4000;
/// For a request's headers to arrive, and so also between two requests.
const HEADER_TIME: Duration = Duration::from_secs(75);
const LINGER_TIME: Duration = Duration::from_secs(30);
const MAX_HEADER_BYTES: usize = 64 << 10;
const OPEN_FILES: u64 = 8192;

pub async fn serve(listener: TcpListener, router: Router) {
    allow_more_files();
    let router = router.layer(middleware::from_fn(announce_close));
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    loop {
        let Ok((stream, peer)) = listener
            .accept()
            .await
            .inspect_err(|error| tracing::warn!("cannot accept: {error}"))
        else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(seat) = room.clone().try_acquire_owned() else {
            continue;
        };
        drop(stream.set_nodelay(true));
        let service = TowerToHyperService::new(router.clone().layer(Extension(ConnectInfo(peer))));
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIME)
                .max_buf_size(MAX_HEADER_BYTES);
            let mut connection = http
                .serve_connection(TokioIo::new(stream), service)
                .with_upgrades();
            if (&mut connection).await.is_ok()
                && let Some(stream) = connection.into_parts().map(|parts| parts.io.into_inner())
            {
                linger(stream).await;
            }
            drop(seat);
        });
    }
}

/// A refusal may leave the body unread, which ends the connection. A client that is not told would use it again.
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

/// To close on a body that is still arriving would reset the connection, and the client would not see the refusal.
async fn linger(mut stream: TcpStream) {
    drop(
        tokio::time::timeout(
            LINGER_TIME,
            tokio::io::copy(&mut stream, &mut tokio::io::sink()),
        )
        .await,
    );
}

/// The usual 1,024 would run out before the limits on connections and sockets do.
fn allow_more_files() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.map(|current| current.max(OPEN_FILES.min(maximum.unwrap_or(u64::MAX))));
    setrlimit(Resource::Nofile, Rlimit { current, maximum }).ok();
}

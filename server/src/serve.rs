//! Listens, says how to sign in, and stops on a signal.

use std::{
    fs::{File, TryLockError},
    net::SocketAddr,
    path::Path,
};

use axum::serve::ListenerExt;
use stoa_engine::Engine;
use stoa_model::{Error, Result};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use crate::{cli::Options, http::Site};

pub async fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let data_dir = settings.data_dir.clone();
    let engine = Engine::open(settings)?;
    let _only_server = lock(&data_dir)?;
    let listener = listen(options).await?;
    engine.start().await?;
    until_stopped(engine, listener, options).await
}

/// Two servers would each take up the same outbox.
fn lock(data_dir: &Path) -> Result<File> {
    let failed = |error| Error::unavailable(format!("Cannot lock {}: {error}.", data_dir.display()));
    let file = File::create(data_dir.join("lock")).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(failed(error)),
        Err(TryLockError::WouldBlock) => Err(Error::conflict(format!(
            "Another Stoa is using {}. Stop it, or give this one its own --data-dir.",
            data_dir.display()
        ))),
    }
}

pub async fn listen(options: &Options) -> Result<TcpListener> {
    let (host, port) = options.address()?;
    TcpListener::bind((host.as_str(), port)).await.map_err(|error| {
        Error::unavailable(format!("Cannot listen on {host}:{port}: {error}. Choose another --port or --host."))
    })
}

pub async fn until_stopped(engine: Engine, listener: TcpListener, options: &Options) -> Result<()> {
    let failed = |error| Error::unavailable(format!("The server stopped: {error}."));
    let mut terminate = signal(SignalKind::terminate()).map_err(failed)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(failed)?;
    let site = Site::new(engine.clone(), &options.base_path, reachable(listener.local_addr().map_err(failed)?));
    println!("Stoa is listening on {}/", site.url());
    site.print_link_if_needed();
    let telegram = tokio::spawn(crate::telegram::run(engine.bot(), crate::cli::telegram_api()));
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let served = tokio::select! {
        served = axum::serve(listener, site.router()) => served.map_err(failed),
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    };
    telegram.abort();
    engine.shut_down().await;
    served
}

fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip([127, 0, 0, 1].into());
    }
    address
}

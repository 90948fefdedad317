//! Listens, says how to sign in, and stops on a signal.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use stoa_engine::Engine;
use stoa_model::Result;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use crate::{
    errors,
    http::{Site, connections},
    lock::Lock,
    oidc::Provider,
    options::Options,
    push::HttpCourier,
};

/// How long the replies of the last turns have to reach their tabs and clients. Telegram's are
/// owed, and go at the next start.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(200);

pub async fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let _lock = Lock::take(&settings.data_dir)?;
    let engine = Engine::open(settings)?;
    stoa_engine::incoming::remove_leftovers(&engine);
    let listener = listen(options).await?;
    engine.start().await?;
    until_stopped(engine, listener, options).await
}

/// Loads the languages, and opens the port.
pub async fn listen(options: &Options) -> Result<TcpListener> {
    crate::locales::install(options.locales()?.as_deref())?;
    let (host, port) = options.address()?;
    TcpListener::bind((host.as_str(), port))
        .await
        .map_err(|error| errors::cannot_listen(&host, port, error))
}

/// Serves until a signal comes, then drains the running turns and shuts the engine down.
pub async fn until_stopped(engine: Engine, listener: TcpListener, options: &Options) -> Result<()> {
    let failed = errors::server_cannot_start;
    let mut terminate = signal(SignalKind::terminate()).map_err(failed)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(failed)?;
    let mut signalled =
        async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
    let address = reachable(listener.local_addr().map_err(failed)?);
    let site = Site::new(
        engine.clone(),
        &options.base_path,
        address,
        options.network()?,
        Provider::from_environment()?,
    );
    let courier = HttpCourier::new(crate::options::push_origin());
    stoa_engine::push::start(&engine, Arc::new(courier)).await?;
    println!("Stoa is listening on {}/", site.url());
    site.print_link_if_needed().await?;
    let telegram = tokio::spawn(crate::telegram::run(
        engine.bot(),
        crate::options::telegram_api(),
    ));
    tokio::spawn(connections::serve(listener, site.router()));

    signalled().await;
    tracing::info!(
        "Stopping. Running turns have {} s to end; a second signal cuts that short",
        options.drain
    );
    tokio::select! {
        _ = tokio::time::timeout(Duration::from_secs(options.drain), engine.drain()) => {}
        () = signalled() => {}
    }
    telegram.abort();
    tokio::join!(
        engine.shut_down(),
        stoa_engine::terminal::close_all(&engine)
    );
    tokio::time::sleep(SHUTDOWN_GRACE).await;
    Ok(())
}

/// The address to print: loopback, if Stoa listens on every interface.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip([127, 0, 0, 1].into());
    }
    address
}

//! `stoa demo`: the real agent and a scripted model, in a home that is thrown away at the end.

mod history;
mod homes;
pub mod model;
mod scenes;
mod seed;

use stoa_engine::{Caller, Engine, Settings, jobs};
use stoa_hermes::{Logged, Root};
use stoa_model::Result;
use stoa_script::Script;

use crate::{errors, options::Options, serve};

pub async fn run(options: &Options) -> Result<()> {
    let failed = errors::demo_setup_failed;
    let folder = tempfile::Builder::new()
        .prefix("stoa-demo-")
        .tempdir()
        .map_err(failed)?;
    let script = Script::with_scenes(scenes::all()).await.map_err(failed)?;
    homes::create(folder.path(), &script).map_err(failed)?;
    let engine = Engine::open(Settings {
        root: Root::new(folder.path().join("hermes")),
        data_dir: folder.path().join("data"),
        demo: true,
        telegram: Default::default(),
        ..options.settings()?
    })?;
    let listener = serve::listen(options).await?;
    engine.start().await?;
    let caller = engine.local_caller();
    history::import(&caller).await?;
    println!(
        "This is a demo. The agent is real, the model is scripted, and all of it is deleted \
         when Stoa stops."
    );
    let project = homes::project(folder.path());
    let seeding = async {
        seed::run(&caller, &project)
            .await
            .or_log("some of the demo's content is missing");
        std::future::pending().await
    };
    let stopped = tokio::select! {
        stopped = serve::until_stopped(engine, listener, options) => stopped,
        never = seeding => never,
    };
    for profile in homes::with_gateways(folder.path()) {
        stop_gateway(&caller, profile)
            .await
            .or_log("a gateway of the demo's is still running");
    }
    stopped
}

/// A gateway outlives Stoa, and so would outlive the demo's home.
async fn stop_gateway(caller: &Caller, profile: &str) -> Result<()> {
    let scope = caller.scope(&profile.parse()?).await?;
    jobs::set_gateway(&scope, false).await
}

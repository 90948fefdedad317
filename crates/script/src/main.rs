//! Runs the scripted model by itself and prints its base URL, for the browser tests and the benchmark.

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let script = stoa_script::Script::start().await?;
    println!("{}", script.base_url());
    tokio::signal::ctrl_c().await
}

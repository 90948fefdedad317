//! The WebAssembly entry point.

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(stoa_app::App);
}

//! Shell scripts stand in for children that hang, crash or talk nonsense.

use std::{path::Path, process::Command};

use rustix::process::{Pid, test_kill_process};
use tokio::{io::AsyncReadExt, net::unix::pipe};

use super::*;

/// Replies with an SVG that is the child's process id, so that no two runs are alike.
const DRAWS: &str = r#"printf '{"Ok":{"svg":"%s","width":1,"height":1}}' $$"#;
const HANGS: &str = "exec tail -f /dev/null";

fn renderer(script: &str) -> Renderer {
    let mut renderer = Renderer::new("/bin/sh".into(), ["-c", script]);
    renderer.time_limit = Duration::from_secs(600);
    renderer
}

async fn draw(renderer: &Renderer) -> Result<Drawing, DrawError> {
    renderer.draw("pie", Theme::Light).await
}

/// The error that a script ends in, and whether it is remembered.
async fn failure(script: &str) -> (DrawError, bool) {
    let mut renderer = renderer(script);
    let error = draw(&renderer).await.unwrap_err();
    renderer.program.args = vec!["-c".into(), DRAWS.into()];
    let remembered = draw(&renderer).await.is_err();
    (error, remembered)
}

fn named_pipe(path: &Path) -> pipe::Receiver {
    let status = Command::new("mkfifo").arg(path).status().unwrap();
    assert!(status.success());
    pipe::OpenOptions::new().open_receiver(path).unwrap()
}

#[tokio::test]
async fn a_drawing_is_cached_by_its_source_and_theme() {
    let renderer = renderer(DRAWS);
    let first = draw(&renderer).await;

    assert_eq!(draw(&renderer).await, first);
    assert_ne!(renderer.draw("pie", Theme::Dark).await, first);
    assert_ne!(renderer.draw("gantt", Theme::Light).await, first);
}

#[tokio::test]
async fn the_child_is_gone_when_its_drawing_arrives() {
    let drawing = draw(&renderer(DRAWS)).await.unwrap();
    let pid = Pid::from_raw(drawing.svg.parse().unwrap()).unwrap();

    assert!(test_kill_process(pid).is_err());
}

#[tokio::test]
async fn the_child_inherits_no_environment() {
    let script = format!(r#"[ -z "$HOME$CARGO" ] && {DRAWS}"#);

    assert!(draw(&renderer(&script)).await.is_ok());
}

#[tokio::test]
async fn a_child_that_meets_a_limit_is_not_run_again() {
    let out_of_time = failure("ulimit -c 0; kill -XCPU $$").await;
    let out_of_memory = failure("ulimit -c 0; kill -ABRT $$").await;
    let endless_output = failure("exec yes").await;

    assert_eq!(out_of_time, (DrawError::TooSlow, true));
    assert_eq!(out_of_memory, (DrawError::TooLarge, true));
    assert_eq!(endless_output, (DrawError::TooLarge, true));
}

#[tokio::test]
async fn a_child_that_ends_without_a_reply_is_run_again() {
    for script in ["kill -KILL $$", "exit 1", "exit 0", "echo nonsense"] {
        assert_eq!(failure(script).await, (DrawError::Crashed, false));
    }
}

#[tokio::test]
async fn a_child_that_hangs_times_out_and_gives_up_its_turn() {
    let mut renderer = renderer(HANGS);
    renderer.time_limit = Duration::ZERO;

    assert_eq!(draw(&renderer).await, Err(DrawError::TimedOut));
    assert_eq!(renderer.permits.available_permits(), MAX_CHILDREN);
}

#[tokio::test]
async fn a_reader_who_leaves_ends_the_child() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("alive");
    let mut alive = named_pipe(&path);
    // Without a writer, the pipe would read as closed before the child opens it.
    let writer = pipe::OpenOptions::new().open_sender(&path).unwrap();
    let renderer = renderer(&format!("exec 3>'{}'; echo >&3; {HANGS}", path.display()));

    tokio::select! {
        reply = draw(&renderer) => panic!("the child ended with {reply:?}"),
        started = alive.read_u8() => started.unwrap(),
    };
    drop(writer);

    // The pipe ends only when the child does.
    assert_eq!(alive.read(&mut [0]).await.unwrap(), 0);
}

#[tokio::test]
async fn a_diagram_that_gets_no_turn_is_drawn_the_next_time() {
    let mut renderer = renderer(DRAWS);
    renderer.max_wait = Duration::ZERO;
    let others = renderer.permits.try_acquire_many(MAX_CHILDREN as u32);
    assert_eq!(draw(&renderer).await, Err(DrawError::Busy));

    drop(others);
    assert!(draw(&renderer).await.is_ok());
}

#[tokio::test]
async fn readers_who_wait_for_one_diagram_share_its_drawing() {
    let renderer = renderer(DRAWS);
    let _other = renderer.permits.try_acquire().unwrap();
    let (first, second) = tokio::join!(draw(&renderer), draw(&renderer));

    assert!(first.is_ok());
    assert_eq!(first, second);
}

#[tokio::test]
async fn a_long_source_is_refused() {
    let source = "x".repeat(MAX_SOURCE_BYTES + 1);
    let reply = renderer(DRAWS).draw(&source, Theme::Light).await;

    assert_eq!(reply, Err(DrawError::TooLong));
}

#[tokio::test]
async fn a_missing_program_is_reported() {
    let renderer = Renderer::new("/no/such/program".into(), ["draw"]);
    let reply = draw(&renderer).await;

    assert!(matches!(reply, Err(DrawError::CouldNotStart(_))));
}

#[tokio::test]
async fn a_diagram_can_be_drawn_on_another_task() {
    let task = tokio::spawn(async { draw(&renderer(DRAWS)).await });

    assert!(task.await.unwrap().is_ok());
}

//! A person's terminal: where it runs, who may use it, and when it ends.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use stoa_model::{FromTerminal, MAX_SCROLLBACK_LINES, ScreenState};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async,
    tungstenite::{self, Message, client::IntoClientRequest},
};

use crate::harness::*;

const TIMEOUT: Duration = Duration::from_secs(90);

/// A page that shows a terminal.
struct Page {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    state: ScreenState,
    rows: Vec<String>,
    scrollback: Vec<String>,
}

impl Page {
    /// Opens the socket, or fails with the status of the refusal.
    async fn connect(chat: &Chat<'_>, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let path = format!("/p/{}/c/{}/terminal", chat.profile.name, chat.id);
        let url = chat.profile.stoa.url(&path).replacen("http", "ws", 1);
        let mut request = url.into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match connect_async(request).await {
            Ok((socket, _)) => Ok(Self {
                socket,
                state: ScreenState::default(),
                rows: Vec::new(),
                scrollback: Vec::new(),
            }),
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    async fn of_owner(chat: &Chat<'_>) -> Self {
        chat.call("open_terminal", json!({})).await;
        let bearer = format!("Bearer {TOKEN}");
        let page = Self::connect(chat, &[("authorization", &bearer)]).await;
        page.unwrap()
    }

    async fn of_member(chat: &Chat<'_>, member: &Member<'_>) -> Self {
        member.call("open_terminal", address(chat)).await;
        let page = Self::connect(chat, &[("cookie", &member.cookie)]).await;
        page.unwrap()
    }

    async fn send(&mut self, message: Value) {
        let message = Message::text(message.to_string());
        self.socket.send(message).await.unwrap();
    }

    async fn run(&mut self, command: &str) {
        self.send(json!({"input": format!("{command}\r")})).await;
    }

    /// Starts a program that ignores a hang-up, and waits until it runs.
    async fn leave_a_program_running(&mut self) {
        self.run("(trap '' HUP; echo left-$((1+1)); sleep 600) &")
            .await;
        self.shows("left-2").await;
    }

    /// Takes the next message, and paints it if it is a screen.
    async fn next(&mut self) -> FromTerminal {
        let read = async {
            loop {
                if let Message::Text(json) = self.socket.next().await.unwrap().unwrap() {
                    return serde_json::from_str(&json).unwrap();
                }
            }
        };
        let Ok(message) = tokio::time::timeout(TIMEOUT, read).await else {
            panic!("gave up waiting, with this screen:\n{}", self.screen());
        };
        if let FromTerminal::Screen(update) = &message {
            self.state = update.state;
            self.rows
                .resize(update.state.size.rows.into(), String::new());
            for (index, html) in &update.rows {
                self.rows[*index].clone_from(html);
            }
            self.scrollback.extend_from_slice(&update.scrolled);
            self.scrollback
                .drain(..self.scrollback.len() - update.scrollback);
        }
        message
    }

    fn screen(&self) -> String {
        self.rows.concat()
    }

    async fn until(&mut self, found: impl Fn(&Self) -> bool) {
        while !found(self) {
            self.next().await;
        }
    }

    async fn shows(&mut self, html: &str) {
        self.until(|page| page.screen().contains(html)).await;
    }

    /// The reason of the next refusal, or of the terminal's end.
    async fn reason(&mut self) -> String {
        loop {
            match self.next().await {
                FromTerminal::Screen(_) => {}
                FromTerminal::Refused(error) => return error.reason,
                FromTerminal::Ended(sentence) => return sentence.reason,
            }
        }
    }
}

fn address(chat: &Chat<'_>) -> Value {
    json!({"profile": chat.profile.name, "id": chat.id})
}

async fn until_nothing_runs_in(profile: Profile<'_>) {
    until(async || profile.processes(), Vec::is_empty).await;
}

#[tokio::test]
async fn a_terminal_is_its_conversations_and_outlasts_its_page() {
    let stoa = Stoa::stopped().await;
    let stoa = stoa.with_env("SERVER_SECRET", "hush").started();
    let a = stoa.profile("a");
    let chat = a.stored("one", &["hello", "hi"]);
    std::fs::create_dir(a.workspace().join("inner")).unwrap();
    chat.command("/cwd inner").await;
    let mut page = Page::of_owner(&chat).await;

    page.run(r#"kept=yes; echo "[$PWD|$HERMES_HOME|$STOA_TOKEN$SERVER_SECRET]""#)
        .await;
    let directory = a.workspace().join("inner");
    page.shows(&format!(
        "[{}|{}|]",
        directory.display(),
        a.home().display()
    ))
    .await;
    page.run(r"printf '\033[31m<b>\033[0m\n'").await;
    page.shows(r#"<span style="color:var(--ansi-1);">&lt;b&gt;</span>"#)
        .await;
    page.send(json!({"resize": {"columns": 9999, "rows": 30}}))
        .await;
    page.run("stty size").await;
    page.shows("30 500").await;
    page.send(json!({"shout": 1})).await;
    assert_eq!(page.reason().await, "bad_terminal_message");
    page.send(json!({"paste": "x".repeat(300_000)})).await;
    assert_eq!(page.reason().await, "terminal_input_too_large");

    page.run("yes").await;
    page.until(|page| page.scrollback.len() == MAX_SCROLLBACK_LINES)
        .await;
    page.send(json!({"input": "\x03"})).await;
    page.run("echo calm-$((1+1))").await;
    page.shows("calm-2").await;
    drop(page);
    let mut page = Page::of_owner(&chat).await;
    page.run("echo kept-$kept").await;
    page.shows("kept-yes").await;
    assert_eq!(page.scrollback.len(), MAX_SCROLLBACK_LINES);
    assert!(text(&chat.call("read_terminal", json!({})).await["text"]).contains("kept-yes"));

    let elsewhere = stoa.profile("b").chat(&chat.id);
    let refusal = elsewhere.try_call("open_terminal", json!({})).await;
    assert_eq!(refusal.unwrap_err().status, 404);
    page.run("exit 3").await;
    assert_eq!(page.reason().await, "shell_exited");
    let audit = each(&stoa.call("read_audit", json!({})).await, "what");
    let directory = directory.display();
    assert_eq!(
        audit,
        [
            format!("Closed a terminal in {directory}. The shell exited with code 3."),
            format!("Opened a terminal in {directory}"),
        ]
    );
}

#[tokio::test]
async fn a_terminal_needs_the_right_to_manage_for_as_long_as_it_runs() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("one", &["hello", "hi"]);
    let sam = stoa.member("sam", &[("a", "manage")]).await;
    let kim = stoa.member("kim", &[("a", "manage")]).await;
    let mut of_sam = Page::of_member(&chat, &sam).await;
    of_sam.leave_a_program_running().await;

    let from_another_site = [("cookie", &*sam.cookie), ("origin", "http://127.0.0.1:1")];
    let refused = Page::connect(&chat, &from_another_site).await;
    assert_eq!(refused.err(), Some(403));
    let not_shared = Page::connect(&chat, &[("cookie", &kim.cookie)]).await;
    assert_eq!(not_shared.err(), Some(404));

    let lowered = json!({"name": "sam", "profile": "a", "access": "chat"});
    stoa.call("set_grant", lowered).await;
    assert_eq!(of_sam.reason().await, "needs_access");
    until_nothing_runs_in(a).await;
    let refusal = sam.try_call("open_terminal", address(&chat)).await;
    refusal.unwrap_err().is(403, "manage");

    let mut of_kim = Page::of_member(&chat, &kim).await;
    of_kim.leave_a_program_running().await;
    stoa.form("/logout", "", &[("cookie", &kim.cookie)]).await;
    assert_eq!(of_kim.reason().await, "signed_out");
    until_nothing_runs_in(a).await;

    a.configure(json!({"terminal": {"backend": "docker"}}));
    let refusal = chat.try_call("open_terminal", json!({})).await;
    refusal.unwrap_err().is(409, "in a container");
}

#[tokio::test]
async fn terminals_are_limited_and_end_with_what_they_belong_to() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    b.hermes("for n in range(20): db.create_session(f'chat-{n}', source='cli')");
    let chat = a.stored("one", &["hello", "hi"]);
    for number in 0..20 {
        let chat = b.chat(&format!("chat-{number}"));
        chat.call("open_terminal", json!({})).await;
    }
    let refusal = chat.try_call("open_terminal", json!({})).await;
    refusal.unwrap_err().is(429, "20 terminals");

    let mut page = Page::of_owner(&b.chat("chat-0")).await;
    b.call("delete_profile", json!({"confirmation": "b"})).await;
    assert_eq!(page.reason().await, "terminal_profile_retired");
    assert_eq!(b.processes(), [0; 0]);

    let mut page = Page::of_owner(&chat).await;
    page.leave_a_program_running().await;
    page.send(json!({"input": "touch half-typed"})).await;
    page.shows("half-typed").await;
    chat.call("close_terminal", json!({})).await;
    assert_eq!(page.reason().await, "terminal_closed");
    until_nothing_runs_in(a).await;
    assert!(!a.workspace().join("half-typed").exists());

    let mut page = Page::of_owner(&chat).await;
    chat.call("delete_conversation", json!({})).await;
    assert_eq!(page.reason().await, "terminal_conversation_deleted");

    let mut page = Page::of_owner(&a.stored("two", &["hello", "hi"])).await;
    page.leave_a_program_running().await;
    let pid = stoa.process(|process| process.pid());
    signal(pid, rustix::process::Signal::TERM);
    assert_eq!(page.reason().await, "terminal_stoa_stopping");
    until_nothing_runs_in(a).await;
}

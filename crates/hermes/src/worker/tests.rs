//! The worker's own logic, over a transport whose other end is the test.

use serde_json::json;
use stoa_model::{ProfileName, Question};
use tokio::sync::mpsc;

use super::*;
use crate::{Config, Root, transport::Received};

struct Scripted(mpsc::UnboundedSender<Value>);

impl Transport for Scripted {
    fn send(&self, frame: &Frame) {
        self.0.send(json!(frame)).unwrap();
    }
    fn close(&self) {}
    fn abort(&self, reason: &str) {
        self.0.send(json!({"aborted": reason})).unwrap();
    }
    fn end_commands(&self) {}
    fn process_id(&self) -> Option<u32> {
        None
    }
}

struct Hermes {
    sent: mpsc::UnboundedReceiver<Value>,
    says: mpsc::UnboundedSender<Received>,
}

impl Hermes {
    fn say(&self, mut frame: Value) {
        frame["jsonrpc"] = json!("2.0");
        self.says
            .send(Received::Frame(serde_json::from_value(frame).unwrap()))
            .ok()
            .unwrap();
    }

    fn event(&self, kind: &str, payload: Value) {
        self.say(json!({"method": "event", "params": {"type": kind, "session_id": "live", "payload": payload}}));
    }

    async fn hears(&mut self) -> Value {
        self.sent.recv().await.unwrap()
    }

    /// Answers the next call, and returns it.
    async fn answers(&mut self, result: Value) -> Value {
        let call = self.hears().await;
        self.say(json!({"id": call["id"], "result": result}));
        call
    }
}

fn connected() -> (Arc<Worker>, Hermes) {
    let home = Root::new(std::env::temp_dir())
        .resolve(&ProfileName::of_root())
        .unwrap();
    let (sender, sent) = mpsc::unbounded_channel();
    let (says, received) = mpsc::unbounded_channel();
    let secrets = Secrets::of(&Config::of_variables(&home));
    (
        Worker::over((Box::new(Scripted(sender)), received), &home, secrets),
        Hermes { sent, says },
    )
}

#[tokio::test]
async fn a_request_that_cannot_be_shown_is_refused_at_once() {
    let (worker, mut hermes) = connected();
    let (_session, _events) = worker.attach("live".into());

    for (method, params, code) in [
        ("vault.code", json!({"session_id": "live"}), -32601),
        ("secret", json!({"session_id": "live", "prompt": 7}), -32602),
        (
            "clarify",
            json!({"session_id": "live", "questions": []}),
            -32602,
        ),
        ("sudo", json!({"session_id": "another"}), -32602),
    ] {
        hermes.say(json!({"id": "srq-1", "method": method, "params": params}));
        let response = hermes.hears().await;
        assert_eq!(
            (&response["id"], &response["error"]["code"]),
            (&json!("srq-1"), &json!(code)),
            "{method}"
        );
    }
}

#[tokio::test]
async fn a_slow_call_fails_alone() {
    let (worker, mut hermes) = connected();

    let slow = worker.call_within(Duration::ZERO, AskBusy {}).await;
    hermes.answers(json!(false)).await;
    let (next, _) = tokio::join!(worker.is_busy(), hermes.answers(json!(true)));

    assert!(
        slow.unwrap_err()
            .message
            .contains("did not answer stoa.busy in time")
    );
    assert_eq!(next, Ok(true));
    assert!(worker.is_alive() && hermes.sent.is_empty());
}

#[tokio::test]
async fn a_turn_whose_end_is_unknown_or_unreadable_fails() {
    let (worker, hermes) = connected();
    let (_session, mut events) = worker.attach("live".into());

    for payload in [json!({"status": "paused"}), json!({"usage": "none"})] {
        hermes.event("a.new.kind", json!({}));
        hermes.event("message.complete", payload);
        let event = events.recv().await.unwrap();
        assert!(
            matches!(
                event,
                SessionEvent::Ended(TurnEnd {
                    ending: Ending::Failed(_),
                    ..
                })
            ),
            "{event:?}"
        );
    }
}

#[tokio::test]
async fn a_question_that_comes_with_no_list_is_answered_by_a_response() {
    let (worker, mut hermes) = connected();
    let (session, mut events) = worker.attach("live".into());
    hermes.say(json!({"id": "srq-1", "method": "clarify", "params": {"session_id": "live", "question": "Which?"}}));
    let Some(SessionEvent::Asked(ask)) = events.recv().await else {
        panic!("nothing was asked")
    };

    session.answer(&ask, "this").await.unwrap();

    assert_eq!(
        ask.question,
        Question::Clarify {
            text: "Which?".into(),
            choices: vec![],
            multiple: false,
            step: None
        }
    );
    assert_eq!(
        hermes.hears().await,
        json!({"jsonrpc": "2.0", "id": "srq-1", "result": {"answer": "this"}})
    );
    assert!(session.answer(&ask, "again").await.is_err());
}

#[tokio::test]
async fn a_hermes_without_a_method_for_approvals_is_refused() {
    let (worker, mut hermes) = connected();
    let mut methods: Vec<_> = crate::protocol::methods::USED
        .iter()
        .map(|used| used.name)
        .collect();
    methods.retain(|name| !["approval.respond", "session.steer"].contains(name));
    let hello = json!({"version": "9.0", "dialect": "declared", "missing": [], "methods": methods, "source_files": []});

    let (started, _) = tokio::join!(worker.shake_hands(Vec::new()), hermes.answers(hello));

    assert!(
        started
            .unwrap_err()
            .message
            .contains("Hermes 9.0 has no method approval.respond")
    );
}

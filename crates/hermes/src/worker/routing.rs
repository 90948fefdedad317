//! Hands each frame from the worker to the call or the session that it is for.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;
use stoa_i18n::phrase;
use tokio::sync::{mpsc, oneshot};

use super::{Ending, SessionEvent, TurnEnd, Worker, asks::OpenAsks, errors, event::Translator};
use crate::{
    protocol::{
        Frame, Incoming, RpcError,
        events::{Event, TURN_END},
        requests::Request,
    },
    transport::Received,
};

#[derive(Default)]
pub(super) struct Routes {
    pub closed: bool,
    pub replies: HashMap<u64, oneshot::Sender<Result<Value, RpcError>>>,
    /// By live id.
    pub sessions: HashMap<String, Route>,
}

/// Where one session's events go, and what has to be remembered between them.
pub(super) struct Route {
    events: mpsc::UnboundedSender<SessionEvent>,
    translator: Translator,
    pub asks: OpenAsks,
}

impl Route {
    pub fn new(events: mpsc::UnboundedSender<SessionEvent>) -> Self {
        Self {
            events,
            translator: Translator::default(),
            asks: OpenAsks::default(),
        }
    }

    /// Returns whether anyone is listening.
    pub fn tell(&self, event: SessionEvent) -> bool {
        self.events.send(event).is_ok()
    }
}

impl Worker {
    pub(super) async fn route(self: Arc<Self>, mut received: mpsc::UnboundedReceiver<Received>) {
        let how = loop {
            match received.recv().await {
                Some(Received::Frame(frame)) => self.route_frame(*frame),
                Some(Received::Closed(how)) => break how,
                None => break phrase!("the connection to Hermes was lost."),
            }
        };
        tracing::info!(profile = %self.home.name(), how, "worker stopped");
        *self.routes.lock() = Routes {
            closed: true,
            ..Routes::default()
        };
        self.ended.send_replace(Some(how));
    }

    fn route_frame(&self, frame: Frame) {
        match frame.classify() {
            Some(Incoming::Reply { id, outcome }) => {
                if let Some(waiting) = self.routes.lock().replies.remove(&id) {
                    // The caller may have given up.
                    waiting.send(outcome).ok();
                }
            }
            Some(Incoming::Event {
                session,
                kind,
                payload,
            }) => self.route_event(&session, &kind, payload),
            Some(Incoming::Request {
                id,
                session,
                method,
                params,
            }) => {
                if let Err(error) = self.route_request(&id, &session, &method, params) {
                    tracing::warn!(profile = %self.home.name(), "a request was refused: {}", error.message);
                    self.transport.send(&Frame::refusal(id, error));
                }
            }
            None => {}
        }
    }

    fn route_event(&self, session: &str, kind: &str, payload: Value) {
        let Some(parsed) = Event::parse(kind, payload) else {
            return;
        };
        // This also covers a turn that Hermes began itself.
        if let Ok(Event::TurnReport(report)) = &parsed
            && let Err(error) = self.require_own(&report.paths)
        {
            tracing::error!("{error}");
        }
        let mut routes = self.routes.lock();
        if let Ok(Event::Reclaimed(reclaimed)) = &parsed {
            routes.sessions.remove(&reclaimed.session_id);
            return;
        }
        let Some(route) = routes.sessions.get_mut(session) else {
            return;
        };
        let translated = match parsed {
            Ok(Event::Cancel(cancel)) => route.asks.cancel(&cancel),
            Ok(event) => route.translator.translate(event),
            Err(error) => {
                let cause = errors::unreadable_event(kind, error);
                tracing::warn!(profile = %self.home.name(), "{}", self.secrets.hide(&cause.text));
                // Otherwise the turn would never end.
                (kind == TURN_END).then(|| SessionEvent::Ended(TurnEnd::of(Ending::Failed(cause))))
            }
        };
        let Some(mut event) = translated else { return };
        // A provider may quote the key that it refuses.
        if let SessionEvent::Ended(TurnEnd {
            ending: Ending::Failed(reason),
            ..
        }) = &mut event
        {
            for text in reason.args.values_mut().chain([&mut reason.text]) {
                *text = self.secrets.hide(text);
            }
        }
        route.tell(event);
    }

    fn route_request(
        &self,
        id: &Value,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<(), RpcError> {
        let request = Request::parse(method, params)?;
        if matches!(request, Request::Clarify(_)) && !self.takes_answers() {
            return Err(RpcError {
                code: RpcError::UNKNOWN_METHOD,
                message: "Questions are switched off".to_owned(),
            });
        }
        let unseen = || RpcError {
            code: RpcError::INVALID_PARAMS,
            message: format!("Nobody can see this {method}"),
        };
        let mut routes = self.routes.lock();
        let route = routes.sessions.get_mut(session).ok_or_else(unseen)?;
        let ask = route.asks.open(id, request).ok_or_else(unseen)?;
        route
            .tell(SessionEvent::Asked(ask))
            .then_some(())
            .ok_or_else(unseen)
    }
}

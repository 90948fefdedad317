//! What the worker does, asked or unasked.

use stoa_model::{Error, Question, Task};

use super::Transition;
use crate::machine::{
    AgentEvent, Effect, Ending, Show, TurnEnd, Write, sentences,
    state::{Admission, Agent, Delivery, Run, Stage, Turn},
};

impl Transition {
    pub(in crate::machine) fn on_agent_event(&mut self, event: AgentEvent) {
        match event {
            AgentEvent::Submitting => self.forget_noted_end(),
            AgentEvent::Submitted => self.on_submitted(),
            AgentEvent::Started { floor } => self.on_started(floor),
            AgentEvent::Output => self.set_agent(Agent::Working),
            AgentEvent::Compressing => self.set_agent(Agent::Compressing),
            AgentEvent::ToolStarted => self.on_tool_started(),
            AgentEvent::Todos(todos) => self.state.todos = todos,
            AgentEvent::Asked(ask) => self.state.asks.push(ask),
            AgentEvent::AskClosed { id, expired } => self.on_ask_closed(&id, expired),
            AgentEvent::Task(task) => self.on_task(task),
            AgentEvent::Ended(end) => self.on_ended(end),
        }
    }

    pub(in crate::machine) fn on_session_lost(&mut self, cause: Error) {
        if self.state.has_running_tasks() {
            self.effects.push(Effect::Tell(sentences::tasks_lost()));
        }
        self.state.asks.clear();
        self.state.tasks.clear();
        let ending = self.unless_halted(Ending::Interrupted(sentences::turn_interrupted(cause)));
        self.end_run(ending.into());
    }

    fn on_submitted(&mut self) {
        let Turn::Running(_, stage) = &mut self.state.turn else {
            return;
        };
        let before = std::mem::replace(&mut stage.delivery, Delivery::Confirmed);
        if let Delivery::Unconfirmed { end: Some(end), .. } = before {
            self.end_run(*end);
        }
    }

    fn on_started(&mut self, floor: i64) {
        self.forget_noted_end();
        match &mut self.state.turn {
            Turn::Idle => self.begin_hermes_turn(floor),
            // The message waits for Hermes' own turn, and its job is given up.
            Turn::Preparing { entry, .. } => {
                let entry = entry.clone();
                self.queue_first(entry);
                self.shows.push(Show::Stored);
                self.begin_hermes_turn(floor);
            }
            Turn::Running(run, stage) => {
                stage.agent = Agent::Working;
                if run.stop_requested {
                    self.effects.push(Effect::Interrupt);
                }
            }
            // The cut waits until Hermes is idle, and then finds that the history has changed.
            Turn::Cutting { .. } => {}
            // No event is taken while a turn is recorded.
            Turn::Recording(..) => {}
        }
    }

    fn begin_hermes_turn(&mut self, floor: i64) {
        let run = Run {
            floor: Some(floor),
            ..Run::default()
        };
        let stage = Stage {
            delivery: Delivery::Confirmed,
            agent: Agent::Working,
        };
        self.shows.push(Show::Turn(None));
        self.state.turn = Turn::Running(run, stage);
    }

    fn on_tool_started(&mut self) {
        self.set_agent(Agent::Working);
        if let Turn::Running(run, _) = &mut self.state.turn
            && let Some(entry) = &run.entry
            && !run.acted
        {
            run.acted = true;
            self.writes.push(Write::MarkActed {
                key: entry.key.clone(),
            });
        }
    }

    fn on_ended(&mut self, mut ended: Box<TurnEnd>) {
        let Turn::Running(run, stage) = &mut self.state.turn else {
            return;
        };
        // A worker that is told to exit stops its turns, as a person would.
        let is_halted = self.state.admission == Admission::Halted;
        if is_halted && ended.ending == Ending::Stopped && !run.stop_requested {
            ended.ending = Ending::Interrupted(sentences::stoa_stopped());
        }
        stage.agent = Agent::NotStarted;
        match &mut stage.delivery {
            Delivery::Unconfirmed { end, .. } => *end = Some(ended),
            Delivery::Confirmed => self.end_run(*ended),
        }
    }

    fn on_ask_closed(&mut self, id: &str, expired: bool) {
        let Some(index) = self.state.asks.iter().position(|ask| ask.id == id) else {
            return;
        };
        let ask = self.state.asks.remove(index);
        if expired {
            self.effects.push(Effect::Tell(match ask.question {
                Question::Approval { command, .. } => sentences::approval_expired(command),
                _ => sentences::question_expired(),
            }));
        }
    }

    fn on_task(&mut self, task: Task) {
        let tasks = &mut self.state.tasks;
        match tasks.iter_mut().find(|known| known.id == task.id) {
            Some(known) => *known = task,
            None => tasks.push(task),
        }
    }

    /// Output from before the start is the tail of an earlier turn, and proves no start.
    fn set_agent(&mut self, agent: Agent) {
        if let Turn::Running(_, stage) = &mut self.state.turn
            && stage.agent != Agent::NotStarted
        {
            stage.agent = agent;
        }
    }

    fn forget_noted_end(&mut self) {
        if let Turn::Running(_, stage) = &mut self.state.turn
            && let Delivery::Unconfirmed { end, .. } = &mut stage.delivery
        {
            *end = None;
        }
    }
}

//! Staged skill and memory writes: showing them, deciding them, and the inbox that they wait in.

use stoa_hermes::{
    pending::{self, Staged},
    worker::{FileChange, Preview},
};
use stoa_model::{
    Access, Approvals, Ask, ConversationId, Decision, FileDiff, Inbox, Outcome, PendingWrite,
    ProfileName, Result, ShownWrite, Subsystem, Topic, Verdict, Waiting, WriteId, WriteState,
};

use crate::{Caller, Scope, diff, digest};

/// Hermes' words, after `/skills` or `/memory`, for deciding a write or switching the gate.
const CHANGING: [&str; 7] = [
    "approve", "apply", "reject", "deny", "drop", "approval", "mode",
];

impl Caller {
    pub async fn inbox(&self, profiles: &[ProfileName]) -> Result<Vec<Inbox>> {
        futures::future::try_join_all(self.scopes(profiles).await?.iter().map(Scope::inbox)).await
    }
}

impl Scope {
    /// All that the agents of this profile are waiting to hear.
    pub fn asks(&self) -> Vec<(ConversationId, Ask)> {
        self.chats()
            .iter()
            .flat_map(|chat| {
                chat.activity()
                    .asks
                    .into_iter()
                    .map(|ask| (chat.id().clone(), ask))
            })
            .collect()
    }

    async fn inbox(&self) -> Result<Inbox> {
        let writes = self.pending_writes().await;
        self.blocking(|scope| {
            let title = |id: &ConversationId| {
                scope
                    .state(|db| Ok(db.summary(id.as_str())?.title))
                    .unwrap_or_default()
            };
            let waiting = |(conversation, item)| Waiting {
                title: title(&conversation),
                conversation,
                item,
            };
            let mut asks: Vec<_> = scope.asks().into_iter().map(waiting).collect();
            asks.sort_by(|a, b| a.item.expires_at.total_cmp(&b.item.expires_at));
            let reports = scope.store().reports()?.into_iter();
            let reports = reports
                .map(|(conversation, item)| Waiting {
                    title: title(&conversation),
                    conversation,
                    item,
                })
                .collect();
            let problem = writes.as_ref().err().map(|error| error.message.clone());
            Ok(Inbox {
                profile: scope.name().clone(),
                asks,
                writes: writes.unwrap_or_default(),
                reports,
                problem,
            })
        })
        .await
    }

    pub async fn dismiss_report(&self, report: i64) -> Result<()> {
        self.blocking(move |scope| scope.store().remove_report(report))
            .await?;
        self.announce(Topic::Profile);
        Ok(())
    }

    pub async fn approvals(&self) -> Result<Approvals> {
        let (config, writes) = (self.config().await?, self.pending_writes().await?);
        let gates = Subsystem::ALL
            .into_iter()
            .filter(|subsystem| config.gate_is_on(*subsystem))
            .collect();
        Ok(Approvals {
            writes,
            gates,
            decisions: self.blocking(|scope| scope.store().decisions()).await?,
        })
    }

    pub async fn set_gate(&self, subsystem: Subsystem, on: bool) -> Result<String> {
        Ok(self
            .writes_command(subsystem, if on { "approval on" } else { "approval off" })
            .await?
            .unwrap_or_default())
    }

    async fn staged(&self) -> Result<Vec<Staged>> {
        self.blocking(|scope| Ok(pending::list(scope.home()))).await
    }

    async fn pending_writes(&self) -> Result<Vec<PendingWrite>> {
        let mut writes = Vec::new();
        for staged in self.staged().await? {
            writes.push(self.describe(staged).await?);
        }
        Ok(writes)
    }

    async fn describe(&self, staged: Staged) -> Result<PendingWrite> {
        let preview = match &staged.unreadable {
            Some(reason) => Err(reason.clone()),
            None => self
                .worker()
                .await?
                .preview(&staged)
                .await
                .map_err(|error| error.message),
        };
        self.blocking(move |scope| {
            let (state, changes) = match preview {
                Err(reason) => (WriteState::Unreadable { reason }, Vec::new()),
                Ok(Preview {
                    changes,
                    obstacle: Some(reason),
                }) => (
                    WriteState::Blocked {
                        reason: diff::reveal(&reason),
                    },
                    changes,
                ),
                Ok(Preview { changes, .. })
                    if changes
                        .iter()
                        .any(|change| change.modified_at > Some(staged.created_at)) =>
                {
                    (WriteState::Stale, changes)
                }
                Ok(Preview { changes, .. }) => (WriteState::Ready, changes),
            };
            let files: Vec<_> = changes.iter().map(file_diff).collect();
            let shown: Vec<_> = files
                .iter()
                .map(|file| format!("{}\n{}", file.path, diff::as_text(&file.lines)))
                .collect();
            Ok(PendingWrite {
                conversation: scope.store().write_origin(&staged.id)?,
                fingerprint: digest(&[&staged.action, &shown.concat()]),
                id: staged.id,
                action: diff::reveal(&staged.action),
                target: diff::reveal(&staged.target),
                summary: diff::reveal(&staged.summary),
                origin: diff::reveal(&staged.origin),
                created_at: staged.created_at,
                state,
                files,
            })
        })
        .await
    }

    /// Decides exactly these writes, oldest first, and says what became of each.
    pub async fn decide(
        &self,
        mut shown: Vec<ShownWrite>,
        verdict: Verdict,
    ) -> Result<Vec<Decision>> {
        let _once = self.exclusively("writes".to_owned()).await;
        let (mut chosen, mut decisions) = (Vec::new(), Vec::new());
        // All are checked before any is applied, since applying one can change the target of the next.
        for staged in self.staged().await? {
            let Some(write) = shown.extract_if(.., |write| write.id == staged.id).last() else {
                continue;
            };
            let expected = write.fingerprint.filter(|_| verdict == Verdict::Approve);
            if expected.is_some()
                && expected != Some(self.describe(staged.clone()).await?.fingerprint)
            {
                let changed =
                    "It, or its target, has changed since it was shown. Look at it again.";
                decisions.push(self.decision(staged.id, staged.summary, Outcome::Failed, changed));
            } else {
                chosen.push(staged);
            }
        }
        for staged in chosen {
            let verb = if verdict == Verdict::Approve {
                "approve"
            } else {
                "reject"
            };
            // Hermes reads this id as "every pending write".
            let output = match staged.id.id.eq_ignore_ascii_case("all") {
                true => "A pending file cannot be named all.json. Remove it by hand.".to_owned(),
                false => self
                    .worker()
                    .await?
                    .writes_command(staged.id.subsystem, &[verb, &staged.id.id])
                    .await?
                    .unwrap_or_default(),
            };
            let decided = self
                .record_decided(std::slice::from_ref(&staged), verdict)
                .await?
                .pop();
            let reason = output
                .split_once(&format!("{}: ", staged.id.id))
                .map_or(output.as_str(), |(_, reason)| reason);
            decisions.push(decided.unwrap_or_else(|| {
                self.decision(staged.id, staged.summary, Outcome::Failed, reason)
            }));
        }
        let gone = |write: ShownWrite| {
            self.decision(
                write.id,
                String::new(),
                Outcome::Gone,
                "It had been decided already.",
            )
        };
        decisions.extend(shown.into_iter().map(gone));
        self.announce(Topic::Profile);
        Ok(decisions)
    }

    /// `/skills …` or `/memory …`. `None` when the arguments are not about staged writes.
    pub(crate) async fn writes_command(
        &self,
        subsystem: Subsystem,
        arguments: &str,
    ) -> Result<Option<String>> {
        let words: Vec<_> = arguments.split_whitespace().collect();
        let subcommand = words
            .first()
            .map(|word| word.to_lowercase())
            .unwrap_or_default();
        if words.is_empty() && subsystem == Subsystem::Skills {
            return Ok(None);
        }
        // A word that Stoa does not know may be one that a newer Hermes acts on.
        if let (false, Err(refusal)) = (
            ["", "pending", "diff"].contains(&subcommand.as_str()),
            self.require(Access::Manage),
        ) {
            return if CHANGING.contains(&subcommand.as_str()) {
                Err(refusal)
            } else {
                Ok(None)
            };
        }
        let _once = self.exclusively("writes".to_owned()).await;
        let staged = self.staged().await?;
        let Some(mut output) = self
            .worker()
            .await?
            .writes_command(subsystem, &words)
            .await?
        else {
            return self
                .memory_diff(staged, &subcommand, words.get(1).copied())
                .await;
        };
        match subcommand.as_str() {
            "approve" | "apply" => drop(self.record_decided(&staged, Verdict::Approve).await?),
            "reject" | "deny" | "drop" => {
                drop(self.record_decided(&staged, Verdict::Reject).await?)
            }
            "approval" | "mode" if words.len() > 1 => {
                self.audit(format!("Ran /{} {arguments}", subsystem.as_str()))
                    .await
            }
            _ => output = diff::reveal(&output),
        }
        self.announce(Topic::Profile);
        Ok(Some(output))
    }

    /// Hermes has `/skills diff` alone.
    async fn memory_diff(
        &self,
        staged: Vec<Staged>,
        subcommand: &str,
        id: Option<&str>,
    ) -> Result<Option<String>> {
        let Some(id) = id.filter(|_| subcommand == "diff") else {
            return Ok(None);
        };
        let wanted = WriteId {
            subsystem: Subsystem::Memory,
            id: id.to_owned(),
        };
        let Some(staged) = staged.into_iter().find(|staged| staged.id == wanted) else {
            return Ok(Some(format!("No pending memory write with id '{id}'.")));
        };
        let write = self.describe(staged).await?;
        Ok(Some(match write.state {
            WriteState::Blocked { reason } | WriteState::Unreadable { reason } => reason,
            _ => write
                .files
                .iter()
                .map(|file| format!("{}\n{}", file.path, diff::as_text(&file.lines)))
                .collect(),
        }))
    }

    /// Hermes removes a write's file when it has applied or rejected it, and not otherwise.
    async fn record_decided(&self, before: &[Staged], verdict: Verdict) -> Result<Vec<Decision>> {
        let (before, outcome) = (
            before.to_vec(),
            if verdict == Verdict::Approve {
                Outcome::Approved
            } else {
                Outcome::Rejected
            },
        );
        let recorded = self.blocking(move |scope| {
            let still_pending = pending::ids(scope.home());
            let decided = before
                .into_iter()
                .filter(|staged| !still_pending.contains(&staged.id));
            let decisions: Vec<_> = decided
                .map(|staged| scope.decision(staged.id, staged.summary, outcome, ""))
                .collect();
            decisions
                .iter()
                .try_for_each(|decision| scope.store().add_decision(decision))?;
            Ok(decisions)
        });
        let decisions: Vec<Decision> = recorded.await?;
        for Decision { id, .. } in &decisions {
            self.audit(format!("{outcome:?} the staged write {}", id.id))
                .await;
        }
        Ok(decisions)
    }

    fn decision(&self, id: WriteId, summary: String, outcome: Outcome, detail: &str) -> Decision {
        let (summary, detail) = (diff::reveal(&summary), diff::reveal(detail));
        Decision {
            id,
            summary,
            outcome,
            detail,
            by: self.person.name.to_string(),
            at: stoa_hermes::now(),
        }
    }
}

pub(crate) fn file_diff(
    FileChange {
        path,
        before,
        after,
        ..
    }: &FileChange,
) -> FileDiff {
    let markdown = after.as_ref().filter(|_| path.ends_with(".md"));
    FileDiff {
        path: diff::reveal(path),
        created: before.is_none(),
        deleted: after.is_none(),
        lines: diff::lines(
            before.as_deref().unwrap_or_default(),
            after.as_deref().unwrap_or_default(),
        ),
        preview: markdown
            .map(|text| stoa_markdown::document(&diff::reveal(&text.replace("\r\n", "\n")))),
    }
}

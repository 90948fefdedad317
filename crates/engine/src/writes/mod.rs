//! Staged skill and memory writes: showing them, deciding them, and the inbox that they wait in.

mod command;
mod decision;
mod inbox;
mod preview;

pub(crate) use command::run_command;
pub use command::set_gate;
pub use decision::decide;
pub use inbox::{dismiss_report, inbox};
use stoa_model::{Approvals, Result, Subsystem};

use crate::scope::{Read, Scope};

/// The pending writes, the gates that are on, and the latest decisions.
pub async fn approvals(scope: &Scope<Read>) -> Result<Approvals> {
    let config = scope.config().await?;
    let writes = preview::describe_all(scope).await?;
    let decisions = scope
        .blocking(|profile| profile.store().decisions())
        .await?;
    let gates = Subsystem::ALL
        .into_iter()
        .filter(|subsystem| config.gate_is_on(*subsystem))
        .collect();
    Ok(Approvals {
        writes,
        gates,
        decisions,
    })
}

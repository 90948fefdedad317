//! Staged skill and memory writes: showing them, deciding them, and the inbox that they wait in.
//!
//! An approval covers exactly what was shown. Every route shows a write through `preview` and
//! approves it through `approval`, so no two of them can disagree.

mod approval;
mod command;
mod decision;
mod fingerprint;
mod inbox;
mod preview;
mod review;
mod sentences;
mod text;

pub(crate) use command::run_command;
pub use command::set_gate;
pub use decision::decide;
pub use inbox::{dismiss_report, inbox};
pub(crate) use review::Review;
use stoa_model::{Approvals, Result, Subsystem};

use crate::scope::{Read, Scope};

/// The pending writes, the gates that are on, and the latest decisions.
pub async fn approvals(scope: &Scope<Read>) -> Result<Approvals> {
    let config = scope.config().await?;
    let writes = preview::waiting_writes(scope).await?;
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

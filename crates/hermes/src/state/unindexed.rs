//! The text that Hermes leaves out of its full-text indexes from 0.21 on, which a search has to
//! read itself.

use std::ops::ControlFlow;

use super::{Read, ReadError, Reader, scan};

/// The rows of which the word index has only the start. That start is this many characters and at
/// least as many bytes.
const LONG_TOOL_OUTPUT: &str = "role = 'tool' AND octet_length(content) > 8192";
/// The rows that the trigram index leaves out.
pub(super) const NOT_BY_TRIGRAM: &str =
    "role = 'tool' OR (SELECT source IN ('cron', 'subagent') OR model_config LIKE \
     '%\"_delegate_from\"%'
                       FROM session WHERE session.id = session_id)";

/// The ids of the long tool outputs, oldest first, so that a search need not look at every row for
/// them.
#[derive(Default)]
pub(super) struct LongOutputs {
    ids: Vec<i64>,
    read_up_to: i64,
}

impl Reader<'_> {
    /// The ids of the long tool outputs after `row`, newest first.
    pub(super) fn long_outputs_after(&self, row: i64) -> Read<Vec<i64>> {
        let newest = scan::newest(&self.open.sql)?;
        let mut known = self.db.long_outputs.lock();
        let mut added = Vec::new();
        scan::matching(
            &self.open.sql,
            LONG_TOOL_OUTPUT,
            known.read_up_to + 1..=newest,
            |id| {
                added.push(id);
                Ok::<_, ReadError>(ControlFlow::Continue(()))
            },
        )?;
        known.ids.extend(added.into_iter().rev());
        known.read_up_to = known.read_up_to.max(newest);
        Ok(known
            .ids
            .iter()
            .rev()
            .copied()
            .take_while(|id| *id > row)
            .collect())
    }
}

//! The transcript's rows, as signals fine enough that a token touches one block.

use leptos::prelude::*;
use stoa_model::{Delta, Message, MessageId, Role};

#[derive(Clone)]
pub struct Row {
    /// The id that it first had. A live message keeps its element when its stored row takes its
    /// place.
    pub key: MessageId,
    /// The number of the group that it is drawn in: a turn, or a page that was loaded later. The
    /// numbers never fall from one row to the next.
    pub group: i32,
    /// The whole message. Its readers are not told of deltas.
    pub message: ArcRwSignal<Message>,
    pub reasoning: ArcRwSignal<String>,
    pub blocks: ArcRwSignal<Vec<ArcRwSignal<String>>>,
}

impl Row {
    pub fn new(message: Message, group: i32) -> Self {
        Self {
            key: message.id,
            group,
            reasoning: ArcRwSignal::new(message.reasoning.clone()),
            blocks: ArcRwSignal::new(
                message
                    .blocks
                    .iter()
                    .cloned()
                    .map(ArcRwSignal::new)
                    .collect(),
            ),
            message: ArcRwSignal::new(message),
        }
    }

    pub fn id(&self) -> MessageId {
        self.message.with_untracked(|message| message.id)
    }

    pub fn replace(&self, message: Message) {
        if self.message.with_untracked(|shown| *shown != message) {
            self.reasoning.set(message.reasoning.clone());
            self.set_blocks(0, &message.blocks);
            self.message.set(message);
        }
    }

    pub fn grow(&self, delta: &Delta) {
        self.message.update_untracked(|message| message.grow(delta));
        match delta {
            Delta::Reasoning { text } => {
                self.reasoning.update(|reasoning| reasoning.push_str(text))
            }
            Delta::Text { kept, .. } => self.message.with_untracked(|now| {
                self.set_blocks(*kept, now.blocks.get(*kept..).unwrap_or_default())
            }),
        }
    }

    /// Keeps the first `kept` blocks and makes the rest `fresh`, touching only those that differ.
    fn set_blocks(&self, kept: usize, fresh: &[String]) {
        self.blocks.maybe_update(|blocks| {
            let before = blocks.len();
            blocks.truncate(kept + fresh.len());
            for (index, html) in fresh.iter().enumerate() {
                match blocks.get(kept + index) {
                    Some(block) if block.with_untracked(|shown| shown == html) => {}
                    Some(block) => block.set(html.clone()),
                    None => blocks.push(ArcRwSignal::new(html.clone())),
                }
            }
            blocks.len() != before
        });
    }
}

pub fn group_of(row: Option<&Row>) -> i32 {
    row.map_or(0, |row| row.group)
}

/// Adds a message at the end. One of the user's begins a group.
pub fn push(rows: &mut Vec<Row>, message: Message) {
    let group = group_of(rows.last()) + i32::from(message.role == Role::User);
    rows.push(Row::new(message, group));
}

/// Adds an earlier page as one group. A turn that the page's end divides stays in one group, as the
/// style of a row depends on its neighbours.
pub fn prepend(rows: &mut Vec<Row>, page: Vec<Message>) {
    let is_prompt = |message: &Message| message.role == Role::User;
    let divides_turn = rows
        .first()
        .is_some_and(|row| !row.message.with_untracked(is_prompt));
    let seam = if divides_turn {
        page.iter().rposition(is_prompt).unwrap_or(0)
    } else {
        page.len()
    };
    let next = group_of(rows.first());
    let earlier = page
        .into_iter()
        .enumerate()
        .map(|(index, message)| Row::new(message, next - i32::from(index < seam)));
    rows.splice(..0, earlier);
}

/// Adds a later page as one group, but for the rest of a turn that its start divides. As the last
/// group it is not skipped, so the view can be placed in it at once.
pub fn append(rows: &mut Vec<Row>, page: Vec<Message>) {
    let last = group_of(rows.last());
    let mut is_past_seam = rows.is_empty();
    for message in page {
        is_past_seam |= message.role == Role::User;
        rows.push(Row::new(message, last + i32::from(is_past_seam)));
    }
}

/// Makes `rows` end as `newest` does. Returns whether rows from before `newest` were kept.
pub fn join(rows: &mut Vec<Row>, newest: Vec<Message>) -> bool {
    let seam = newest
        .first()
        .and_then(|first| rows.iter().position(|row| row.id() == first.id))
        .unwrap_or(0);
    let mut replaced = rows.split_off(seam);
    replaced
        .retain(|row| row.id().is_live() || newest.iter().any(|message| message.id == row.id()));
    let still_live: Vec<_> = newest
        .iter()
        .map(|message| message.id)
        .filter(|id| id.is_live())
        .collect();
    for message in newest {
        let was_live = |row: &Row| {
            let alike = row
                .message
                .with_untracked(|live| live.role == message.role && live.notice == message.notice);
            row.id().is_live() && !still_live.contains(&row.id()) && alike
        };
        let known = replaced
            .iter()
            .position(|row| row.id() == message.id)
            .or_else(|| replaced.iter().position(was_live));
        let group = group_of(rows.last().or(replaced.first()));
        rows.push(match known.map(|index| replaced.remove(index)) {
            Some(mut row) => {
                row.replace(message);
                row.group = row.group.max(group);
                row
            }
            None => Row::new(message, group),
        });
    }
    seam > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(id: MessageId, role: Role) -> Message {
        Message::new(id, role, "the same words", 0.0)
    }

    #[test]
    fn stored_rows_take_over_the_live_ones_and_earlier_pages_stay() {
        let stored = |id| MessageId(id);
        let live = MessageId::live;
        let shown = [
            said(stored(1), Role::User),
            said(stored(2), Role::Assistant),
            said(live(1), Role::User),
            said(live(2), Role::Assistant),
        ];
        let mut rows = shown.map(|message| Row::new(message, 0)).to_vec();

        let kept = join(
            &mut rows,
            vec![
                said(stored(2), Role::Assistant),
                said(stored(3), Role::User),
                said(stored(4), Role::Assistant),
            ],
        );

        let keys_and_ids: Vec<_> = rows.iter().map(|row| (row.key, row.id().0)).collect();
        assert_eq!(
            (kept, keys_and_ids),
            (
                true,
                vec![(stored(1), 1), (stored(2), 2), (live(1), 3), (live(2), 4)]
            )
        );
    }

    /// The odd ones are the user's.
    fn numbered(id: i64) -> Message {
        said(
            MessageId(id),
            [Role::Assistant, Role::User][id as usize % 2],
        )
    }

    #[test]
    fn an_earlier_page_is_one_group_but_for_a_turn_that_its_end_divides() {
        let groups_with_seam_before = |first: i64| {
            let mut rows = vec![Row::new(numbered(first), 0)];
            prepend(&mut rows, (1..first).map(numbered).collect());
            Vec::from_iter(rows.iter().map(|row| row.group))
        };

        assert_eq!(groups_with_seam_before(5), [-1, -1, -1, -1, 0]);
        assert_eq!(groups_with_seam_before(6), [-1, -1, -1, -1, 0, 0]);
    }

    #[test]
    fn a_later_page_is_one_group_but_for_a_turn_that_its_start_divides() {
        let mut rows = Vec::new();

        append(&mut rows, (2..=3).map(numbered).collect());
        append(&mut rows, (4..=7).map(numbered).collect());

        let groups = Vec::from_iter(rows.iter().map(|row| row.group));
        assert_eq!(groups, [1, 1, 1, 2, 2, 2]);
    }

    #[test]
    fn rows_keep_their_groups_when_others_are_joined_around_them() {
        let mut rows = Vec::new();
        for id in 3..=6 {
            push(&mut rows, numbered(id));
        }

        join(&mut rows, (1..=8).map(numbered).collect());

        let groups: Vec<_> = rows.iter().map(|row| row.group).collect();
        assert_eq!(groups, [1, 1, 1, 1, 2, 2, 2, 2]);
    }
}

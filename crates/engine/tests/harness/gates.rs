//! Holds the fake worker at a chosen point, until the test lets it go on.

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// A moment in the worker's work. It is named by a method, an event, `store ROLE`, `store steer`,
/// `connect` or `close`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point<'a> {
    Before(&'a str),
    /// It has taken effect. A call has not been answered yet.
    After(&'a str),
}

#[derive(Clone)]
pub struct Hold {
    pub point: Point<'static>,
    pub reached: CancellationToken,
    released: CancellationToken,
}

impl Hold {
    pub fn release(&self) {
        self.released.cancel();
    }
}

#[derive(Default)]
pub struct Gates(Mutex<Vec<Hold>>);

impl Gates {
    /// Holds whatever comes to this point next, once.
    pub fn hold(&self, point: Point<'static>) -> Hold {
        let hold = Hold {
            point,
            reached: CancellationToken::new(),
            released: CancellationToken::new(),
        };
        self.0.lock().push(hold.clone());
        hold
    }

    pub async fn pass(&self, point: Point<'_>) {
        if let Some(hold) = self.take(point) {
            hold.reached.cancel();
            hold.released.cancelled().await;
        }
    }

    fn take(&self, point: Point) -> Option<Hold> {
        let mut holds = self.0.lock();
        let index = holds.iter().position(|hold| hold.point == point)?;
        Some(holds.remove(index))
    }
}

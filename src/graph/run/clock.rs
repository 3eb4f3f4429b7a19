//! The time that paces sources and measures latency.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A source of time for [`Graph::set_clock`](crate::Graph::set_clock).
pub trait Clock: Send + Sync + 'static {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// How long to really sleep toward `deadline` before asking again; zero once it has come.
    fn sleep_toward(&self, deadline: Duration) -> Duration {
        deadline.saturating_sub(self.now())
    }
}

pub(super) struct SystemClock(pub Instant);

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// A clock that jumps to each deadline, so that paced tests do not sleep. Clones share the time.
#[derive(Clone, Debug, Default)]
pub struct SimulatedClock(Arc<Mutex<Duration>>);

impl SimulatedClock {
    /// Lets time pass, as if work had taken this long.
    pub fn advance(&self, by: Duration) {
        let mut now = self.0.lock();
        *now = now.saturating_add(by);
    }
}

impl Clock for SimulatedClock {
    fn now(&self) -> Duration {
        *self.0.lock()
    }

    fn sleep_toward(&self, deadline: Duration) -> Duration {
        let mut now = self.0.lock();
        *now = deadline.max(*now);
        Duration::ZERO
    }
}

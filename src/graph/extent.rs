//! What is known before the run about how long a stream is.
//!
//! A *still* is a stream of one frame. Where it meets a longer stream, it is held for each frame of that.

use super::Playback;

/// Whether a stream is a still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Still {
    Yes,
    /// It is a recording of one frame, which loops.
    Repeated,
    /// Its source has no length, so only its end will tell.
    Perhaps,
    #[default]
    No,
}

/// How a stream ends. Each is more certain than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ending {
    /// It has no end, or its frames come when they will. Nothing is lost if another stream ends it.
    #[default]
    Open,
    /// It ends when its source has no more.
    Unknown,
    /// Its number of frames is known.
    Known,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub still: Still,
    pub ending: Ending,
}

impl Extent {
    pub fn of_source(playback: Playback) -> Self {
        let still = match (playback.frames(), playback.length) {
            (Some(1), _) => Still::Yes,
            (_, Some(1)) => Still::Repeated,
            (_, Some(_)) => Still::No,
            (_, None) => Still::Perhaps,
        };
        let ending = match (playback.frames(), playback.length) {
            _ if playback.is_live || playback.has_backlog || playback.is_pushed => Ending::Open,
            (_, None) => Ending::Unknown,
            (Some(_), _) => Ending::Known,
            (None, _) => Ending::Open,
        };
        Self { still, ending }
    }

    /// That of two streams that are joined by number.
    pub fn joined(self, other: Self) -> Self {
        let still = match (self.still, other.still) {
            (one, other) if one == other => one,
            (Still::Yes, other) | (other, Still::Yes) => other,
            _ => Still::No,
        };
        Self { still, ending: self.ending.max(other.ending) }
    }

    /// The same, for an output that may send several values for a frame, or one that must not be held.
    pub fn never_still(self) -> Self {
        Self { still: Still::No, ..self }
    }
}

//! What the targets in `fuzz/` call. Only a fuzzing build has it.

use std::path::Path;
use std::time::Instant;

use super::Formats;
use super::igtl::message::{self, Incoming};
use super::igtl::pairing::Pairing;
use super::igtl::placement::Placement;

/// Reads the first and the last frame, unless they are large.
pub fn read_file(path: &Path) {
    let Ok(mut recording) = Formats::default().open(path, false) else { return };
    if recording.spec().checked_bytes().is_ok_and(|bytes| bytes > 1 << 20) {
        return;
    }
    let last = recording.frames() - 1;
    let _ = (recording.read(0), recording.read(last), recording.fields(last), recording.read_slice(0, 0));
}

pub fn read_messages(mut bytes: &[u8]) {
    let (mut pairing, mut placement, now) = (Pairing::default(), Placement::default(), Instant::now());
    while let Ok(incoming) = message::read(&mut bytes) {
        if let Incoming::Messages(messages) = incoming {
            messages.into_iter().for_each(|message| pairing.add(message, now));
        }
        while pairing.is_ready() {
            drop(pairing.take().map(|paired| placement.frame(paired)));
        }
    }
    std::iter::from_fn(|| pairing.take()).for_each(|paired| drop(placement.frame(paired)));
}

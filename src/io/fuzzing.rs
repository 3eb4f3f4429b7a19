//! What the targets in `fuzz/` call. Only a fuzzing build has it.

use std::path::Path;

use super::Formats;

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
    while super::igtl::message::read(&mut bytes).is_ok() {}
}

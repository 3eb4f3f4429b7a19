//! Decodes the next few files of a sequence on other threads.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::format;
use crate::frame::{Frame, Image};
use crate::{Error, Result};

const MAX_THREADS: usize = 8;
const MAX_BYTES_AHEAD: usize = 64 << 20;

type Decoded = Result<Frame<Image>>;

/// Reads a file that must hold exactly one frame.
pub(super) fn read_single(path: &Path) -> Decoded {
    let mut recording = format::open(path)?;
    match recording.frames() {
        1 => recording.read(0),
        frames => Err(Error::file(
            path,
            format!("this holds {frames} frames, but a file in a sequence must hold one; open it by itself"),
        )),
    }
}

/// Its threads end when it is dropped.
pub(super) struct ReadAhead {
    jobs: Sender<(PathBuf, Sender<Decoded>)>,
    /// Replies for consecutive files, starting with file `next`.
    replies: VecDeque<Receiver<Decoded>>,
    next: usize,
    depth: usize,
}

impl ReadAhead {
    /// Plain files need one thread to hide the disk; compressed ones get one for each core.
    pub fn new(frame_bytes: usize, is_compressed: bool) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if is_compressed { cores.min(MAX_THREADS) } else { 1 };
        let (jobs, queue) = unbounded::<(PathBuf, Sender<Decoded>)>();
        for queue in std::iter::repeat_n(queue, threads) {
            // Nobody waits for the reply after a seek.
            let work = move || queue.iter().for_each(|(path, reply)| drop(reply.send(read_single(&path))));
            std::thread::Builder::new().name("read-ahead".into()).spawn(work).map_err(Error::other)?;
        }
        Ok(Self {
            jobs,
            replies: VecDeque::new(),
            next: 0,
            depth: (MAX_BYTES_AHEAD / frame_bytes.max(1)).clamp(1, threads + 1),
        })
    }

    pub fn read(&mut self, files: &[PathBuf], index: usize) -> Decoded {
        if std::mem::replace(&mut self.next, index + 1) != index {
            self.replies.clear();
        }
        for path in files.iter().take(index + self.depth).skip(index + self.replies.len()) {
            let (reply, decoded) = bounded(1);
            // If the threads are gone, so is the reply's sender, which shows below.
            drop(self.jobs.send((path.clone(), reply)));
            self.replies.push_back(decoded);
        }
        let decoded = self.replies.pop_front().and_then(|reply| reply.recv().ok());
        decoded.unwrap_or_else(|| {
            Err(Error::file(
                &files[index],
                "the decoder broke down on this file; restore it or save it again",
            ))
        })
    }
}

//! Threads that make read-backs' values before anyone asks for them, so that several frames' are made at once.

use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};

use super::member::Awaited;

/// A read-back to make, unless its frame is dropped first.
type Job = Weak<Awaited>;

/// A section's threads for that. They start when they are first needed, and end with it.
#[derive(Default)]
pub(super) struct EarlyReadBacks {
    /// Those whose kernels have yet to be submitted.
    recorded: Vec<Job>,
    queue: Option<(Sender<Job>, Receiver<Job>)>,
    threads: Vec<JoinHandle<()>>,
}

impl EarlyReadBacks {
    /// Notes a read-back that may run on so many `threads`. If none can start, its consumer makes it as usual.
    pub fn add(&mut self, awaited: &Arc<Awaited>, threads: usize) {
        let (_, queue) = self.queue.get_or_insert_with(crossbeam_channel::unbounded);
        for _ in self.threads.len()..threads {
            let queue = queue.clone();
            // A value that fails here is tried again by its consumer, who reports the error.
            let work = move || queue.iter().filter_map(|one| one.upgrade()).for_each(|one| drop(one.value()));
            self.threads.extend(std::thread::Builder::new().name("read-backs".into()).spawn(work));
        }
        self.recorded.extend((!self.threads.is_empty()).then(|| Arc::downgrade(awaited)));
    }

    /// Starts on those that were noted, now that their kernels are submitted.
    pub fn start(&mut self) {
        if let Some((queue, _)) = &self.queue {
            self.recorded.drain(..).for_each(|awaited| drop(queue.send(awaited)));
        }
    }
}

impl Drop for EarlyReadBacks {
    fn drop(&mut self) {
        self.queue = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

//! A queue between a socket and the graph. When it is full, the oldest entries give way.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub(super) struct Mailbox<T> {
    /// Each entry with its size, and the sum of the sizes.
    entries: Mutex<(VecDeque<(T, usize)>, usize)>,
    has_mail: Condvar,
    capacity: usize,
    is_closed: AtomicBool,
}

impl<T> Mailbox<T> {
    pub fn new(capacity: usize) -> Self {
        Self {
            entries: Mutex::default(),
            has_mail: Condvar::new(),
            capacity,
            is_closed: AtomicBool::new(false),
        }
    }

    /// Takes no more entries, and keeps those that it has.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    /// Gives the entries that had to go. The new one always stays, unless the mailbox is closed.
    pub fn post(&self, entry: T, size: usize) -> Vec<T> {
        if self.is_closed.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let (mut guard, mut evicted) = (self.entries.lock(), Vec::new());
        let (entries, total) = &mut *guard;
        while *total + size > self.capacity
            && let Some((old, size)) = entries.pop_front()
        {
            *total -= size;
            evicted.push(old);
        }
        *total += size;
        entries.push_back((entry, size));
        self.has_mail.notify_one();
        evicted
    }

    pub fn has(&self, is_wanted: impl Fn(&T) -> bool) -> bool {
        self.entries.lock().0.iter().any(|(entry, _)| is_wanted(entry))
    }

    /// The oldest entry, if one comes in time and is wanted.
    pub fn take_if(&self, patience: Duration, is_wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let mut guard = self.entries.lock();
        self.has_mail.wait_while_for(&mut guard, |(entries, _)| entries.is_empty(), patience);
        let (entry, size) = guard.0.pop_front_if(|(entry, _)| is_wanted(entry))?;
        guard.1 -= size;
        Some(entry)
    }
}

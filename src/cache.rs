//! Keeps results that take long to make, for all threads.

use std::collections::HashMap;
use std::hash::Hash;

use parking_lot::Mutex;

/// A map that starts afresh when it is full, which only input that never settles brings about.
pub(crate) struct Cache<K, V, const CAPACITY: usize>(Mutex<HashMap<K, V>>);

impl<K, V, const CAPACITY: usize> Default for Cache<K, V, CAPACITY> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Gives the value back.
    pub fn keep(&self, key: K, value: V) -> V {
        let mut entries = self.0.lock();
        if entries.len() >= CAPACITY {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}

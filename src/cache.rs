//! Keeps results that take long to make, for all threads.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use lru::LruCache;
use parking_lot::Mutex;

/// The room that a cache has before it has shown a need for more.
const FIRST_ROOM: usize = 24;

/// A map that forgets what was used longest ago.
///
/// It gets more room, up to `MOST` entries, only when it is given one that it forgot a short while before. So
/// work that returns to its entries keeps them, and input that never settles takes little memory.
pub(crate) struct Cache<K: Eq + Hash, V, const MOST: usize>(Mutex<State<K, V>>);

struct State<K, V> {
    entries: LruCache<K, V>,
    room: usize,
    /// The hashes of the keys that were forgotten last.
    forgotten: VecDeque<u64>,
}

impl<K: Eq + Hash, V, const MOST: usize> Default for Cache<K, V, MOST> {
    fn default() -> Self {
        Self(Mutex::new(State {
            entries: LruCache::unbounded(),
            room: FIRST_ROOM,
            forgotten: VecDeque::new(),
        }))
    }
}

impl<K: Eq + Hash, V: Clone, const MOST: usize> Cache<K, V, MOST> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().entries.get(key).cloned()
    }

    pub fn clear(&self) {
        self.0.lock().entries.clear();
    }

    /// Gives the value back.
    pub fn keep(&self, key: K, value: V) -> V {
        let hash = |key: &K| BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
        let State { entries, room, forgotten } = &mut *self.0.lock();
        if forgotten.contains(&hash(&key)) {
            *room = MOST.min(*room + 1);
        }
        entries.put(key, value.clone());
        if entries.len() > *room {
            forgotten.extend(entries.pop_lru().map(|(key, _)| hash(&key)));
            forgotten.drain(..forgotten.len().saturating_sub(MOST));
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for each key in turn, and counts those that had to be made.
    fn misses(cache: &Cache<usize, (), 256>, keys: std::ops::Range<usize>) -> usize {
        keys.filter(|key| cache.get(key).is_none()).map(|key| cache.keep(key, ())).collect::<Vec<_>>().len()
    }

    #[test]
    fn it_grows_for_keys_that_return_and_for_no_others() {
        let cache = Cache::default();
        assert_eq!((misses(&cache, 1000..9000), cache.0.lock().entries.len()), (8000, FIRST_ROOM));
        let rounds = [(); 3].map(|()| misses(&cache, 0..200));
        assert_eq!((rounds[0], rounds[2]), (200, 0));
        (0..9).for_each(|_| _ = misses(&cache, 0..400));
        assert_eq!(cache.0.lock().entries.len(), 256);
    }
}

//! Metadata that never changes, kept so that it is fetched once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use paimon::spec::ManifestFileMeta;

use crate::Snapshot;
use crate::manifest::Entry;

/// A manifest's or manifest list's name is never reused, so its path is its identity.
#[derive(Default)]
pub(crate) struct Caches {
    pub manifests: Cache<Arc<[Entry]>, 200_000>,
    pub manifest_lists: Cache<Arc<[ManifestFileMeta]>, 20_000>,
    /// By branch directory. A rollback reuses ids, but takes every later snapshot with it, so
    /// these hold for as long as the branch still has the newest of them.
    pub snapshots: Cache<Arc<HashMap<i64, Snapshot>>, 20_000>,
}

/// Drops the least recently used values once their weights come to more than `LIMIT`.
pub(crate) struct Cache<T, const LIMIT: usize>(Mutex<Weighed<T>>);

struct Weighed<T> {
    values: LruCache<String, (T, usize)>,
    weight: usize,
}

impl<T: Clone, const LIMIT: usize> Cache<T, LIMIT> {
    pub fn get(&self, key: &str) -> Option<T> {
        self.locked().values.get(key).map(|(value, _)| value.clone())
    }

    pub fn insert(&self, key: String, value: T, weight: usize) {
        let (mut cache, weight) = (self.locked(), weight.max(1));
        let replaced = cache.values.put(key, (value, weight)).map_or(0, |(_, weight)| weight);
        cache.weight = cache.weight + weight - replaced;
        while cache.weight > LIMIT
            && let Some((_, (_, weight))) = cache.values.pop_lru()
        {
            cache.weight -= weight;
        }
    }

    fn locked(&self) -> MutexGuard<'_, Weighed<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T, const LIMIT: usize> Default for Cache<T, LIMIT> {
    fn default() -> Self {
        Self(Mutex::new(Weighed { values: LruCache::unbounded(), weight: 0 }))
    }
}

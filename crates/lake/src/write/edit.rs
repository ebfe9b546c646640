//! The files that one snapshot adds and removes.

use std::collections::HashSet;

use super::Scratch;
use crate::file_set::{DataFile, IndexFile};

#[derive(Clone, Default)]
pub(crate) struct Edit {
    pub added: Vec<DataFile>,
    pub removed: Vec<DataFile>,
    pub changelog: Vec<DataFile>,
    /// A bucket's new hash index takes the place of its old one.
    pub added_indexes: Vec<IndexFile>,
    /// Removed files lose their deletion vectors without being listed here.
    pub removed_indexes: Vec<IndexFile>,
}

impl Edit {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && self.added_indexes.is_empty()
            && self.removed_indexes.is_empty()
    }

    /// Folds in a later edit. A file that this one added and that one removes is never published.
    pub fn then(&mut self, later: Edit, scratch: &Scratch) {
        let names = |files: &[DataFile]| files.iter().map(|file| file.name().to_owned()).collect::<HashSet<_>>();
        let (staged, removed, moved) = (names(&self.added), names(&later.removed), names(&later.added));
        for file in self.added.extract_if(.., |file| removed.contains(file.name())) {
            if !moved.contains(file.name()) {
                scratch.discard(&file.path());
            }
        }
        self.removed.extend(later.removed.into_iter().filter(|file| !staged.contains(file.name())));
        self.added.extend(later.added);
    }
}

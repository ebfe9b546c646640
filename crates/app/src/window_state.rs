//! What the window keeps between starts, such as tabs and pending edits. Each running window has a
//! folder of its own, so that two copies of the app cannot overwrite each other's edits.

use std::fs::File;
use std::path::PathBuf;

use anabranch_model::*;

use crate::App;
use crate::home::{failed, read_text, write_whole};

/// Held for as long as its file is open.
pub(crate) struct Slot {
    folder: PathBuf,
    _lock: File,
}

impl App {
    pub async fn read_state(&self, request: StateName, _: &Job) -> Result<Option<String>> {
        read_text(&self.state_path(&request.name)?)
    }

    pub async fn write_state(&self, request: WriteState, _: &Job) -> Result<()> {
        let path = self.state_path(&request.name)?;
        let write = move || match request.json {
            Some(json) => write_whole(&path, json.as_bytes()),
            None if path.exists() => std::fs::remove_file(&path).map_err(|cause| failed("delete", &path, cause)),
            None => Ok(()),
        };
        tokio::task::spawn_blocking(write).await.or_bug()?
    }

    fn state_path(&self, name: &str) -> Result<PathBuf> {
        if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
            return Err(Error::invalid(format!("{name:?} cannot name the window's state.")));
        }
        let slot = self.0.slot.get_or_init(|| first_free_slot(self.0.home.path().join("windows")));
        Ok(slot.as_ref().map_err(Error::clone)?.folder.join(format!("{name}.json")))
    }
}

fn first_free_slot(parent: PathBuf) -> Result<Slot> {
    let mut number = 1;
    loop {
        let folder = parent.join(number.to_string());
        let lock = std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|cause| failed("write to", &folder, cause))?;
        match lock.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => number += 1,
            _ => return Ok(Slot { folder, _lock: lock }),
        }
    }
}

//! The memory pool for a statement's second try. In a shared pool one sort can take what another
//! needs in order to spill, and both fail. Here each operator has an allowance of its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use datafusion::common::{Result, resources_err};
use datafusion::execution::memory_pool::{MemoryLimit, MemoryPool, MemoryReservation};

#[derive(Debug)]
pub(super) struct Allowances {
    size: usize,
    reserved: AtomicUsize,
}

impl Allowances {
    pub fn within(size: usize) -> Self {
        Self { size, reserved: AtomicUsize::new(0) }
    }
}

impl MemoryPool for Allowances {
    fn name(&self) -> &str {
        "allowances"
    }

    fn grow(&self, _: &MemoryReservation, additional: usize) {
        self.reserved.fetch_add(additional, Ordering::Relaxed);
    }

    fn shrink(&self, _: &MemoryReservation, shrink: usize) {
        self.reserved.fetch_sub(shrink, Ordering::Relaxed);
    }

    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        let (consumer, held) = (reservation.consumer(), reservation.size());
        // With nothing held there is nothing to spill.
        let allowance = if consumer.can_spill() && held > 0 { self.size / 6 } else { self.size };
        if held + additional > allowance {
            return resources_err!("{} holds {held} bytes and needs {additional} more", consumer.name());
        }
        self.grow(reservation, additional);
        Ok(())
    }

    fn reserved(&self) -> usize {
        self.reserved.load(Ordering::Relaxed)
    }

    fn memory_limit(&self) -> MemoryLimit {
        MemoryLimit::Finite(self.size)
    }
}

impl std::fmt::Display for Allowances {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

//! The end of an inbox cell, which names its sender.

use bootstrap::{JobId, ProcessId};

use crate::ring::SPARE;

/// Set in the rank when the cell is no frame, but announces the lane whose number is in its label.
const ANNOUNCEMENT: u32 = 1 << 31;

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Signature {
    rank: u32,
    job: u64,
}

const OFFSET: usize = SPARE - size_of::<Signature>();

impl Signature {
    #[inline(always)]
    pub(super) fn frame(sender: ProcessId) -> Self {
        Self { rank: sender.rank, job: sender.job.0 }
    }

    pub(super) fn announcement(sender: ProcessId) -> Self {
        Self { rank: sender.rank | ANNOUNCEMENT, job: sender.job.0 }
    }

    #[inline(always)]
    pub(super) fn is_announcement(self) -> bool {
        self.rank & ANNOUNCEMENT != 0
    }

    #[inline(always)]
    pub(super) fn sender(self) -> ProcessId {
        ProcessId { job: JobId(self.job), rank: self.rank & !ANNOUNCEMENT }
    }
}

/// # Safety
/// `spare` belongs to a reserved inbox cell.
#[inline(always)]
pub(super) unsafe fn sign(spare: *mut [u8; SPARE], signature: Signature) {
    // SAFETY: no payload uses the last bytes of an inbox cell.
    unsafe { spare.byte_add(OFFSET).cast::<Signature>().write(signature) };
}

/// # Safety
/// `spare` belongs to a published inbox cell.
#[inline(always)]
pub(super) unsafe fn read(spare: *const [u8; SPARE]) -> Signature {
    // SAFETY: every inbox cell is signed before it is published.
    unsafe { spare.byte_add(OFFSET).cast::<Signature>().read() }
}

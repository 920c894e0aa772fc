//! The shared memory in which a process tells its launcher which call it is in, and that it is
//! blocked.
//!
//! Neither side ever waits for the other. The process has one writer at a time, which posts and
//! retracts the [`Stall`] and answers roll calls. The launcher writes only the roll call's number
//! and its leave to buffer.

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};

use os::Segment;

use crate::NameCell;
use crate::stall::Stall;

/// Only the pages that are written cost memory.
const ROOM: usize = 256 << 10;

#[repr(C)]
struct Layout {
    call: NameCell,
    may_buffer: AtomicBool,
    called: AtomicU64,
    answered: AtomicU64,
    /// Odd while a stall is posted. The bytes change only while it is even.
    edition: AtomicU64,
    len: AtomicUsize,
    bytes: [AtomicU8; ROOM],
}

/// One process's board, as either side maps it.
#[derive(Debug)]
pub struct Board(Segment);

impl Board {
    /// Maps memory that was empty when the launcher made it.
    pub fn map(memory: BorrowedFd<'_>) -> io::Result<Self> {
        Segment::map(memory, size_of::<Layout>()).map(Self)
    }

    fn layout(&self) -> &Layout {
        // SAFETY: the segment has this size and a page's alignment, and all zeros is a valid state
        // that is changed only through these atomics.
        unsafe { &*self.0.base().cast() }
    }

    /// The MPI call that the process is in.
    pub fn call(&self) -> &NameCell {
        &self.layout().call
    }

    /// Tells a process under `--check` to stop holding sends until they are received.
    pub fn allow_buffering(&self) {
        self.layout().may_buffer.store(true, SeqCst);
    }

    /// Whether it has been told so.
    pub fn may_buffer(&self) -> bool {
        self.layout().may_buffer.load(SeqCst)
    }

    /// Replaces what is posted. A stall that does not fit leaves nothing posted.
    pub fn post(&self, stall: &Stall) {
        self.retract();
        let layout = self.layout();
        if let Some(bytes) = postcard::to_stdvec(stall).ok().filter(|bytes| bytes.len() <= ROOM) {
            layout.bytes.iter().zip(&bytes).for_each(|(place, &byte)| place.store(byte, SeqCst));
            layout.len.store(bytes.len(), SeqCst);
            layout.edition.fetch_add(1, SeqCst);
        }
    }

    /// Says that the process has moved on.
    pub fn retract(&self) {
        if let Some(edition) = self.edition() {
            self.layout().edition.store(edition + 1, SeqCst);
        }
    }

    /// If a stall is posted, a number that no other on this board has had.
    pub fn edition(&self) -> Option<u64> {
        Some(self.layout().edition.load(SeqCst)).filter(|edition| edition % 2 == 1)
    }

    /// What is posted, unless that changes meanwhile.
    pub fn read(&self) -> Option<Stall> {
        let (layout, edition) = (self.layout(), self.edition()?);
        let bytes = layout.bytes.get(..layout.len.load(SeqCst))?;
        let bytes: Vec<_> = bytes.iter().map(|byte| byte.load(SeqCst)).collect();
        (self.edition()? == edition).then(|| postcard::from_bytes(&bytes).ok())?
    }

    /// Asks the process to confirm what it has posted.
    pub fn call_roll(&self, number: u64) {
        self.layout().called.store(number, SeqCst);
    }

    /// Answers the latest roll call if `is_still_blocked`, which runs after the call was made.
    pub fn answer_if(&self, is_still_blocked: impl FnOnce() -> bool) {
        let number = self.layout().called.load(SeqCst);
        if is_still_blocked() {
            self.layout().answered.store(number, SeqCst);
        }
    }

    /// Whether the process has answered this roll call.
    pub fn has_answered(&self, number: u64) -> bool {
        self.layout().answered.load(SeqCst) == number
    }
}

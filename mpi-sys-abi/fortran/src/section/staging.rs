//! Contiguous copies of array sections, and the requests that use them.

use std::ffi::c_int;
use std::ptr::copy_nonoverlapping;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::layout::Layout;
use crate::Address;
use crate::generated::{Handle, REQUEST_NULL, STATUS_IGNORE};

/// A copy of a section.
pub struct Staged {
    start: *mut u8,
    layout: Layout,
    /// Wide words, so that it is aligned for any element.
    copy: Vec<u128>,
    /// What the copy held before the operation, if that writes to it.
    before: Option<Vec<u128>>,
}

// SAFETY: the section belongs to the operation, on whichever thread that is completed.
unsafe impl Send for Staged {}

impl Staged {
    pub(super) unsafe fn new(start: Address, layout: Layout, written: bool) -> Self {
        let copy = vec![0; (layout.run * layout.runs()).div_ceil(size_of::<u128>())];
        let mut staged = Self { start: start.cast(), layout, copy, before: written.then(Vec::new) };
        // SAFETY: the crate's contract.
        unsafe { staged.load() };
        staged
    }

    pub(super) fn address(&mut self) -> Address {
        self.copy.as_mut_ptr().cast()
    }

    unsafe fn load(&mut self) {
        let (copy, len) = (self.address().cast::<u8>(), self.layout.run);
        for run in 0..self.layout.runs() {
            // SAFETY: the crate's contract, and the copy has room for every run.
            unsafe {
                copy_nonoverlapping(
                    self.start.offset(self.layout.offset(run)),
                    copy.add(run * len),
                    len,
                );
            }
        }
        if let Some(before) = &mut self.before {
            before.clone_from(&self.copy);
        }
    }

    /// Stores the bytes that changed. The rest of the section may be in use for something else.
    pub(super) unsafe fn store(&mut self) {
        let Some(before) = &self.before else { return };
        let (old, new) = (before.as_ptr().cast::<u8>(), self.copy.as_ptr().cast::<u8>());
        for run in 0..self.layout.runs() {
            // SAFETY: the crate's contract, and both copies have every run.
            unsafe {
                let to = self.start.offset(self.layout.offset(run));
                for (byte, at) in (run * self.layout.run..).take(self.layout.run).enumerate() {
                    if *old.add(at) != *new.add(at) {
                        *to.add(byte) = *new.add(at);
                    }
                }
            }
        }
    }
}

struct Kept {
    request: Handle,
    staged: Staged,
    /// Whether the operation may have written what the section has not got yet.
    unstored: bool,
}

/// Whether any copy is kept. A thread learns of a request, and so of this, by synchronising.
static ANY: AtomicBool = AtomicBool::new(false);

fn kept() -> MutexGuard<'static, Vec<Kept>> {
    static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn insert(entry: Kept) {
    let mut kept = kept();
    kept.push(entry);
    ANY.store(true, Ordering::Relaxed);
}

fn remove(request: Handle) -> Vec<Kept> {
    let mut kept = kept();
    let removed = kept.extract_if(.., |entry| entry.request == request).collect();
    ANY.store(!kept.is_empty(), Ordering::Relaxed);
    removed
}

/// Keeps a copy for as long as a request lives.
pub(super) fn keep(request: Handle, staged: Staged) {
    insert(Kept { request, staged, unstored: true });
}

/// What a call does with its requests.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Start,
    Complete,
    Free,
}

/// The copies of the requests that one call was given, each with its request's position.
pub struct Watch(Vec<(usize, Kept)>);

unsafe extern "C-unwind" {
    fn PMPI_Request_get_status(request: Handle, flag: &mut c_int, status: Address) -> c_int;
}

impl Watch {
    /// Takes the copies out for the length of the call, as that may free their handles for reuse.
    #[inline(always)]
    pub unsafe fn new(requests: Address, len: usize, purpose: Use) -> Option<Self> {
        // SAFETY: the crate's contract.
        ANY.load(Ordering::Relaxed).then(|| unsafe { Self::take(requests.cast(), len, purpose) })
    }

    #[cold]
    unsafe fn take(requests: *const Handle, len: usize, purpose: Use) -> Self {
        let mut taken = Vec::new();
        for at in 0..len {
            // SAFETY: the crate's contract.
            let request = unsafe { requests.add(at).read() };
            for mut entry in remove(request) {
                if purpose == Use::Start && is_done(request) {
                    // SAFETY: the crate's contract.
                    unsafe { entry.staged.load() };
                    entry.unstored = true;
                }
                // A request that is freed while it is active may go on using its copy.
                if purpose == Use::Free && !is_done(request) {
                    std::mem::forget(entry);
                } else {
                    taken.push((at, entry));
                }
            }
        }
        Self(taken)
    }

    /// Stores the copies of the operations that are done, and keeps those whose requests live on.
    #[cold]
    pub unsafe fn finish(self, requests: Address) {
        for (at, mut entry) in self.0 {
            // SAFETY: the crate's contract.
            let gone = unsafe { requests.cast::<Handle>().add(at).read() } == REQUEST_NULL;
            if entry.unstored && (gone || is_done(entry.request)) {
                // SAFETY: the crate's contract.
                unsafe { entry.staged.store() };
                entry.unstored = false;
            }
            if !gone {
                insert(entry);
            }
        }
    }
}

fn is_done(request: Handle) -> bool {
    let mut flag = 0;
    // SAFETY: the status is C's sentinel.
    unsafe { PMPI_Request_get_status(request, &mut flag, STATUS_IGNORE as Address) };
    flag != 0
}

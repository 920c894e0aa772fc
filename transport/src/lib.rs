//! Moving frames to a peer process.
//!
//! A frame is a fixed-size [`Label`] and up to [`FRAME_LIMIT`] bytes. Frames arrive whole and
//! exactly once, but a transport need not keep their order. Nothing here blocks, apart from
//! sleeping on a [`Bell`].

mod bell;
#[cfg(all(test, loom))]
mod models;
mod ring;
mod shm;
pub mod sim;
mod sync;

use std::io;
use std::os::fd::BorrowedFd;

use bootstrap::{JobId, ProcessId};

pub use bell::{Bell, Drowse};
pub use ring::Warmup;
pub use shm::{Host, Porch, Readable};

/// The most bytes that one frame carries.
pub const FRAME_LIMIT: usize = 32 << 10;

/// The part of a frame that belongs to the protocol above.
pub type Label = [u64; 3];

/// A frame that has arrived. Its bytes stay valid until [`Transport::release`].
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Who sent it.
    pub from: ProcessId,
    /// The sender's label.
    pub label: Label,
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// What a sender keeps for one peer. It starts empty, and fills on the first frame.
#[derive(Default)]
pub struct Link(Option<shm::Path>);

impl Link {
    /// The short way to send, for a busy peer. If it returns false, it has not called `fill`, and
    /// [`Transport::try_send`] may yet succeed.
    #[inline(always)]
    pub fn try_send(&mut self, label: Label, len: usize, fill: impl FnOnce(*mut u8)) -> bool {
        match &mut self.0 {
            Some(path) => path.try_send_in_lane(label, len, fill),
            None => false,
        }
    }

    /// The memory that the next `len` bytes to this peer would be written to, as far as it is known.
    #[inline]
    pub fn upcoming(&self, len: usize) -> Warmup {
        self.0.as_ref().map(|path| path.upcoming(len)).unwrap_or_default()
    }
}

/// One process's end of the network.
pub struct Transport(Kind);

enum Kind {
    Shm(shm::Endpoint),
    Sim(sim::Port),
}

impl Transport {
    /// Joins a job of `size` ranks that all hold `segment`.
    pub fn shared_memory(me: ProcessId, size: u32, segment: BorrowedFd<'_>) -> io::Result<Self> {
        Ok(Self(Kind::Shm(shm::Endpoint::new(me, size, segment)?)))
    }

    /// This process, and the size of its job.
    pub fn identity(&self) -> (ProcessId, u32) {
        match &self.0 {
            Kind::Shm(shm) => shm.identity(),
            Kind::Sim(sim) => sim.identity(),
        }
    }

    /// Sends a frame whose `len` bytes `fill` writes. With no room it returns false and does not
    /// call `fill`; this process's bell then rings once there may be room.
    #[inline]
    pub fn try_send(
        &mut self,
        to: ProcessId,
        link: &mut Link,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        debug_assert!(len <= FRAME_LIMIT);
        match &mut self.0 {
            Kind::Shm(shm) => shm.try_send(to, &mut link.0, label, len, fill),
            Kind::Sim(sim) => sim.try_send(to, label, len, fill),
        }
    }

    /// Whether a frame has arrived. If so, [`Transport::frame`] is that one until it is released.
    #[inline(always)]
    pub fn poll(&mut self) -> bool {
        match &mut self.0 {
            Kind::Shm(shm) => shm.poll(),
            Kind::Sim(sim) => sim.poll(),
        }
    }

    /// The frame that [`Transport::poll`] has just found.
    #[inline(always)]
    pub fn frame(&mut self) -> Frame {
        match &mut self.0 {
            Kind::Shm(shm) => shm.frame(),
            Kind::Sim(sim) => sim.frame(),
        }
    }

    /// Gives back the space of the frame last received.
    #[inline(always)]
    pub fn release(&mut self) {
        if let Kind::Shm(shm) = &mut self.0 {
            shm.release();
        }
    }

    /// The part that real processes have, with the calls that only they need.
    pub fn host(&mut self) -> Option<&mut Host> {
        match &mut self.0 {
            Kind::Shm(shm) => Some(&mut shm.host),
            Kind::Sim(_) => None,
        }
    }

    /// Makes the ranks of another job on this host reachable.
    pub fn attach(&mut self, job: JobId, size: u32, segment: BorrowedFd<'_>) -> io::Result<()> {
        self.host().ok_or(io::ErrorKind::Unsupported)?.attach(job, size, segment)
    }

    /// Unmaps the jobs whose ranks have all closed and whose frames have all been received.
    ///
    /// # Safety
    /// No [`Link`] to a rank of a returned job may be used again.
    pub unsafe fn forget_finished_jobs(&mut self) -> Vec<JobId> {
        match &mut self.0 {
            Kind::Shm(shm) => shm.forget_finished_jobs(),
            Kind::Sim(_) => Vec::new(),
        }
    }

    /// Tells peers that nothing more will be received. Frames that do not fit are then dropped.
    pub fn close(&mut self) {
        if let Kind::Shm(shm) = &mut self.0 {
            shm.close();
        }
    }
}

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
mod tcp;

use std::io;
use std::os::fd::BorrowedFd;

use bootstrap::network::Network;
use bootstrap::{JobId, ProcessId};

pub use bell::{Bell, Drowse};
pub use ring::Warmup;
pub use shm::{Host, Porch, Readable};
pub use tcp::Abort;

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

/// Two levels, so that shared memory is told from all else by one comparison.
enum Kind {
    Shm(shm::Endpoint),
    Other(Other),
}

enum Other {
    Tcp(Box<tcp::Endpoint>),
    Sim(sim::Port),
}

impl Transport {
    /// Joins a job of `size` ranks that all hold `segment`.
    pub fn shared_memory(me: ProcessId, size: u32, segment: BorrowedFd<'_>) -> io::Result<Self> {
        Ok(Self(Kind::Shm(shm::Endpoint::new(me, size, segment)?)))
    }

    /// Joins a job whose ranks are on `network`. Those of this host hold `segment`.
    pub fn networked(
        me: ProcessId,
        segment: BorrowedFd<'_>,
        network: Network,
        abort: Abort,
    ) -> io::Result<Self> {
        let shm = shm::Endpoint::new(me, network.host_of.len() as u32, segment)?;
        Ok(Self(Kind::Other(Other::Tcp(Box::new(tcp::Endpoint::new(shm, network, abort)?)))))
    }

    /// This process, and the size of its job.
    pub fn identity(&self) -> (ProcessId, u32) {
        match &self.0 {
            Kind::Shm(shm) => shm.identity(),
            Kind::Other(Other::Tcp(tcp)) => tcp.shm.identity(),
            Kind::Other(Other::Sim(sim)) => sim.identity(),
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
            Kind::Other(Other::Tcp(tcp)) => tcp.try_send(to, &mut link.0, label, len, fill),
            Kind::Other(Other::Sim(sim)) => sim.try_send(to, label, len, fill),
        }
    }

    /// Whether a frame has arrived. If so, [`Transport::frame`] is that one until it is released.
    #[inline(always)]
    pub fn poll(&mut self) -> bool {
        match &mut self.0 {
            Kind::Shm(shm) => shm.poll(),
            Kind::Other(Other::Tcp(tcp)) => tcp.poll(),
            Kind::Other(Other::Sim(sim)) => sim.poll(),
        }
    }

    /// The frame that [`Transport::poll`] has just found.
    #[inline(always)]
    pub fn frame(&mut self) -> Frame {
        match &mut self.0 {
            Kind::Shm(shm) => shm.frame(),
            Kind::Other(Other::Tcp(tcp)) => tcp.frame(),
            Kind::Other(Other::Sim(sim)) => sim.frame(),
        }
    }

    /// Gives back the space of the frame last received.
    #[inline(always)]
    pub fn release(&mut self) {
        match &mut self.0 {
            Kind::Shm(shm) => shm.release(),
            Kind::Other(Other::Tcp(tcp)) => tcp.release(),
            Kind::Other(Other::Sim(_)) => {}
        }
    }

    /// Whether frames that were sent would be lost if the process exited now. This process's bell
    /// rings when that ends.
    pub fn has_unsent(&self) -> bool {
        matches!(&self.0, Kind::Other(Other::Tcp(tcp)) if tcp.has_unsent())
    }

    #[inline(always)]
    fn shm(&mut self) -> Option<&mut shm::Endpoint> {
        match &mut self.0 {
            Kind::Shm(shm) => Some(shm),
            Kind::Other(Other::Tcp(tcp)) => Some(&mut tcp.shm),
            Kind::Other(Other::Sim(_)) => None,
        }
    }

    /// The part that real processes have, with the calls that only they need.
    pub fn host(&mut self) -> Option<&mut Host> {
        self.shm().map(|shm| &mut shm.host)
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
        self.shm().map(shm::Endpoint::forget_finished_jobs).unwrap_or_default()
    }

    /// Tells peers that nothing more will be received. Frames that do not fit are then dropped.
    pub fn close(&mut self) {
        if let Kind::Other(Other::Tcp(tcp)) = &mut self.0 {
            tcp.close();
        }
        if let Some(shm) = self.shm() {
            shm.close();
        }
    }
}

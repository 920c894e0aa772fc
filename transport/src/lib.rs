//! Moving frames to a peer process.
//!
//! A frame is a fixed-size [`Label`] and up to [`FRAME_LIMIT`] bytes. Frames arrive whole and
//! exactly once, but a transport need not keep their order. Nothing here blocks, apart from
//! sleeping on a [`Bell`].
//!
//! Over a network, a long message can go straight from one buffer to the other instead, as a
//! [`Parcel`].

mod bell;
#[cfg(all(test, not(loom)))]
mod conformance;
#[cfg(all(test, loom))]
mod models;
mod net;
mod ofi;
mod ring;
mod shm;
pub mod sim;
mod sync;
mod tcp;

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use bootstrap::network::Network;
use bootstrap::{JobId, Machine, ProcessId};
use os::lock;

pub use bell::{Bell, Drowse};
pub use ring::Warmup;
use shm::Roster;
pub use shm::{
    Census, Desks, Heap, Host, Nearness, Porch, Readable, SHORTEST_ON_TRAY, Serial, Split, Spot,
    Stores, View,
};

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

// SAFETY: a frame that goes to another thread has no bytes, or goes with the transport that has
// them.
unsafe impl Send for Frame {}

/// The place for the bytes of a frame that is being sent.
#[derive(Clone, Copy)]
pub struct Room {
    /// The first byte.
    pub start: *mut u8,
    /// Whether it is best filled by [`os::bytes::stream`].
    pub prefers_streaming: bool,
}

/// Bytes that are to go to one peer in several frames.
#[derive(Clone, Copy)]
pub struct Run {
    /// How many they are.
    pub len: usize,
    /// The most in a frame. A frame that is cut shorter and is not the last ends at a multiple of
    /// [`FRAME_LIMIT`].
    pub piece: usize,
}

/// Adapts `fill` to a transport that has no use for streaming.
#[inline(always)]
fn cached(fill: impl FnOnce(Room)) -> impl FnOnce(*mut u8) {
    |start| fill(Room { start, prefers_streaming: false })
}

/// Ends the job for a reason, when frames can no longer be delivered.
pub type Abort = fn(&str) -> !;

/// One end of a long message that a network moves without a copy.
///
/// As it is done with the bytes, the transport says so in frames of its own. Each is from the peer,
/// has no bytes, and has the parcel's label with their number, which may be zero, for its first word.
#[derive(Clone, Copy, Debug)]
pub struct Parcel {
    /// The other end.
    pub peer: ProcessId,
    /// Tells it from other parcels that go the same way. Both ends give the same.
    pub ticket: u32,
    /// The first byte.
    pub data: *mut u8,
    /// The number of bytes, which is not zero. Both ends give the same.
    pub len: usize,
    /// For the frames that report on it.
    pub label: Label,
}

// SAFETY: the buffer is the transport's until all of it has been reported, whichever thread moves
// it.
unsafe impl Send for Parcel {}

impl Parcel {
    /// The ticket of a parcel that is sent unasked, right after a frame that announces it. Its
    /// receiver expects it before releasing that frame, or else its bytes are thrown away.
    pub const PUSHED: u32 = 0;

    /// Steps past `count` bytes, and gives the frame that reports them.
    fn advance(&mut self, count: usize) -> Frame {
        (self.data, self.len) = (self.data.wrapping_add(count), self.len - count);
        let [_, second, third] = self.label;
        Frame { from: self.peer, label: [count as u64, second, third], data: [].as_ptr(), len: 0 }
    }
}

/// What a sender keeps for one peer. It starts empty, and fills on the first frame.
#[derive(Default)]
pub struct Link {
    path: Option<shm::Path>,
    /// While it is set, the sender promises to follow each frame at once with another, or with a
    /// parcel.
    pub is_followed: bool,
}

impl Link {
    /// The short way to send, for a busy peer. If it returns false, it has not called `fill`, and
    /// [`Transport::try_send`] may yet succeed.
    #[inline(always)]
    pub fn try_send(&mut self, label: Label, len: usize, fill: impl FnOnce(*mut u8)) -> bool {
        match &mut self.path {
            Some(path) => path.try_send_in_lane(label, len, fill),
            None => false,
        }
    }

    /// A hint that `len` bytes will go to this peer, in a burst of frames to several.
    #[inline]
    pub fn expect_among_others(&self, len: usize) {
        self.path.iter().for_each(|path| path.expect_among_others(len));
    }

    /// Keeps the last frame from counting towards a busy path, which gets memory of its own.
    pub fn discount_last_frame(&mut self) {
        self.path.iter_mut().for_each(shm::Path::discount_last_frame);
    }

    /// The memory that the next `len` bytes to this peer would be written to, as far as it is
    /// known.
    #[inline]
    pub fn upcoming(&self, len: usize) -> Warmup {
        self.path.as_ref().map(|path| path.upcoming(len)).unwrap_or_default()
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
    Net(Box<net::Endpoint>),
    Sim(sim::Port),
}

impl Transport {
    /// Joins a job of `size` ranks that all hold `segment`.
    pub fn shared_memory(me: ProcessId, size: u32, segment: BorrowedFd<'_>) -> io::Result<Self> {
        Ok(Self(Kind::Shm(shm::Endpoint::new(me, Roster::All(size), segment)?)))
    }

    /// Joins the job of `network`. Its ranks on this host hold `segment`.
    pub fn join(
        me: ProcessId,
        network: &Arc<Network>,
        segment: BorrowedFd<'_>,
        abort: Abort,
    ) -> io::Result<Self> {
        let roster = Roster::of(network, network.site_of(me.rank).machine);
        let roster = roster.expect("a rank is on its own host");
        let mut transport = Self(Kind::Shm(shm::Endpoint::new(me, roster, segment)?));
        if network.is_wired() {
            transport.wire(network, abort)?;
        }
        Ok(transport)
    }

    /// Starts to use the network, unless that has been done. `network` is the map of our own job.
    pub fn wire(&mut self, network: &Arc<Network>, abort: Abort) -> io::Result<()> {
        if let Kind::Shm(shm) = &mut self.0 {
            let wires = net::Wires::new(shm, network.clone(), abort)?;
            let stand_in = Kind::Other(Other::Sim(sim::Port::default()));
            if let Kind::Shm(shm) = std::mem::replace(&mut self.0, stand_in) {
                self.0 = Kind::Other(Other::Net(Box::new(net::Endpoint::new(shm, wires))));
            }
        }
        Ok(())
    }

    /// Whether it uses a network.
    pub fn is_wired(&self) -> bool {
        matches!(self.0, Kind::Other(Other::Net(_)))
    }

    /// Whether frames to `peer` cross a network, so that each costs much and parcels can be sent.
    #[inline]
    pub fn is_distant(&self, peer: ProcessId) -> bool {
        matches!(&self.0, Kind::Other(Other::Net(net)) if net.is_distant(peer))
    }

    /// Whether `peer` may send a parcel with the ticket [`Parcel::PUSHED`].
    pub fn takes_pushes(&self, peer: ProcessId) -> bool {
        matches!(&self.0, Kind::Other(Other::Net(net)) if net.takes_pushes(peer))
    }

    /// Makes room for a parcel from a distant peer. Only a pushed one may have been sent before.
    ///
    /// # Safety
    /// Its bytes are the transport's to write until all have been reported.
    pub unsafe fn expect(&mut self, parcel: Parcel) {
        self.net().expect(parcel);
    }

    /// Sends a parcel that a distant peer expects, or pushes one. Later frames may overtake it.
    ///
    /// # Safety
    /// Its bytes can be read, and stay as they are, until all have been reported.
    pub unsafe fn dispatch(&mut self, parcel: Parcel) {
        self.net().dispatch(parcel);
    }

    fn net(&mut self) -> &mut net::Endpoint {
        match &mut self.0 {
            Kind::Other(Other::Net(net)) => net,
            _ => panic!("only a network carries parcels"),
        }
    }

    /// This process, and the size of its job.
    pub fn identity(&self) -> (ProcessId, u32) {
        match &self.0 {
            Kind::Shm(shm) => shm.identity(),
            Kind::Other(Other::Net(net)) => net.identity(),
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
        fill: impl FnOnce(Room),
    ) -> bool {
        debug_assert!(len <= FRAME_LIMIT);
        match &mut self.0 {
            Kind::Shm(shm) => shm.try_send(to, &mut link.path, label, len, fill),
            Kind::Other(Other::Net(net)) => net.try_send(to, link, label, len, fill),
            Kind::Other(Other::Sim(sim)) => sim.try_send(to, label, len, cached(fill)),
        }
    }

    /// [`Link::try_send`] for a crowded peer, to which that way is closed.
    #[inline(always)]
    pub fn try_send_in_crowd(
        &mut self,
        link: &mut Link,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        debug_assert!(len <= FRAME_LIMIT);
        let Some((path, shm)) = link.path.as_mut().zip(self.shm()) else { return false };
        shm.try_send_in_crowd(path, label, len, fill)
    }

    /// Sends the first frames of `run`, as far as there is a quicker way than [`Transport::try_send`].
    /// For each, `fill` writes the given number of bytes and returns the label.
    #[inline(always)]
    pub fn send_run(
        &mut self,
        to: ProcessId,
        link: &mut Link,
        run: Run,
        fill: impl FnMut(Room, usize) -> Label,
    ) {
        if let (Some(path), Some(shm)) = (&mut link.path, self.shm()) {
            shm.send_run(to, path, run, fill);
        }
    }

    /// Whether a frame has arrived. If so, [`Transport::frame`] is that one until it is released.
    #[inline(always)]
    pub fn poll(&mut self) -> bool {
        match &mut self.0 {
            Kind::Shm(shm) => shm.poll(),
            Kind::Other(Other::Net(net)) => net.poll(),
            Kind::Other(Other::Sim(sim)) => sim.poll(),
        }
    }

    /// The frame that [`Transport::poll`] has just found.
    #[inline(always)]
    pub fn frame(&mut self) -> Frame {
        match &mut self.0 {
            Kind::Shm(shm) => shm.frame(),
            Kind::Other(Other::Net(net)) => net.frame(),
            Kind::Other(Other::Sim(sim)) => sim.frame(),
        }
    }

    /// Gets ready for another frame right behind the one last received.
    #[inline(always)]
    pub fn expect_more(&self) {
        if let Some(shm) = self.memory_last_read() {
            shm.expect_more();
        }
    }

    /// Gets ready instead to answer that frame through `link`, with about `len` bytes.
    #[inline(always)]
    pub fn expect_answer(&self, link: &Link, len: usize) {
        if let Some(shm) = self.memory_last_read() {
            shm.expect_answer(link.path.as_ref(), len);
        }
    }

    /// Shared memory, if the frame last received came that way.
    #[inline(always)]
    fn memory_last_read(&self) -> Option<&shm::Endpoint> {
        match &self.0 {
            Kind::Shm(shm) => Some(shm),
            Kind::Other(Other::Net(net)) => net.memory_last_read(),
            Kind::Other(Other::Sim(_)) => None,
        }
    }

    /// The label of the sender's next frame after the one last received and not yet released, if it
    /// is known to have come.
    #[inline(always)]
    pub fn next_label(&self) -> Option<Label> {
        self.memory_last_read()?.next_label()
    }

    /// Releases the frame last received, and receives the one that [`Transport::next_label`] has found.
    #[inline(always)]
    pub fn advance(&mut self) -> Frame {
        let shm = self.shm().expect("only shared memory looks ahead");
        debug_assert!(shm.next_label().is_some());
        shm.release();
        let frame = shm.frame();
        shm.expect_more();
        frame
    }

    /// Gives back the space of the frame last received.
    #[inline(always)]
    pub fn release(&mut self) {
        match &mut self.0 {
            Kind::Shm(shm) => shm.release(),
            Kind::Other(Other::Net(net)) => net.release(),
            Kind::Other(Other::Sim(_)) => {}
        }
    }

    /// Whether frames that were sent would be lost if the process exited now. This process's bell
    /// rings when that ends.
    pub fn has_unsent(&self) -> bool {
        matches!(&self.0, Kind::Other(Other::Net(net)) if net.has_unsent())
    }

    #[inline(always)]
    fn shm(&mut self) -> Option<&mut shm::Endpoint> {
        match &mut self.0 {
            Kind::Shm(shm) => Some(shm),
            Kind::Other(Other::Net(net)) => Some(&mut net.shm),
            Kind::Other(Other::Sim(_)) => None,
        }
    }

    /// The part that real processes have, with the calls that only they need.
    pub fn host(&mut self) -> Option<&mut Host> {
        self.shm().map(|shm| &mut shm.host)
    }

    /// Makes the ranks of another job reachable: through `segment` those that share memory with
    /// this process, and through the network, if that is in use, the rest.
    pub fn attach(
        &mut self,
        job: JobId,
        network: &Arc<Network>,
        segment: Option<(Machine, BorrowedFd<'_>)>,
    ) -> io::Result<()> {
        if let Kind::Other(Other::Net(net)) = &mut self.0 {
            net.attach(job, network.clone());
        }
        let host = self.host().ok_or(io::ErrorKind::Unsupported)?;
        host.note_crowding(job);
        match segment.and_then(|(machine, fd)| Some((Roster::of(network, machine)?, fd))) {
            Some((roster, fd)) => host.attach(job, roster, fd),
            None => Ok(()),
        }
    }

    /// Unmaps the jobs whose ranks have all closed and whose frames have all been received.
    ///
    /// # Safety
    /// No [`Link`] to a rank of a returned job may be used again.
    pub unsafe fn forget_finished_jobs(&mut self) -> Vec<JobId> {
        self.shm().map(shm::Endpoint::forget_finished_jobs).unwrap_or_default()
    }

    /// Whether the process could lose frames by exiting now, although [`Transport::has_unsent`] is
    /// false. No bell rings when that ends, which is within a round trip.
    pub fn has_unacknowledged(&self) -> bool {
        matches!(&self.0, Kind::Other(Other::Net(net)) if net.has_unacknowledged())
    }

    /// Tells peers that nothing more will be received. Frames that do not fit are then dropped.
    pub fn close(&mut self) {
        if let Kind::Other(Other::Net(net)) = &mut self.0 {
            net.close();
        }
        if let Some(shm) = self.shm() {
            shm.close();
        }
    }
}

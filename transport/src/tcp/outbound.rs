//! What is written to one peer.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice};
use std::net::TcpStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use bootstrap::ProcessId;

use super::background::is_hang_up;
use super::{HEADER, Header, PIECE, Sockets};
use crate::{FRAME_LIMIT, Label, Parcel, lock};

/// Frames are refused while this many bytes wait for the connection, or for room in it. It is also
/// how much of one message is gathered for a system call.
const QUEUE_LIMIT: usize = 4 * FRAME_LIMIT;

/// Frames get their turn after this many bytes of a parcel.
const LONGEST_PIECE: usize = 8 << 20;

pub(super) struct Outbound {
    pub(super) to: ProcessId,
    token: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stream: Option<Arc<TcpStream>>,
    /// The frames that the kernel does not have yet. While there are any, a thread will write them.
    frames: Vec<u8>,
    /// Whether that thread is the sender, with its next frame.
    is_batching: bool,
    /// Whether it is among the `unsent` of the sockets.
    is_counted: bool,
    parcels: VecDeque<Parcel>,
    /// The piece of the first parcel that has been begun, and must be finished before all else.
    piece: Option<Piece>,
    peer_has_closed: bool,
}

struct Piece {
    header: [u8; HEADER],
    header_written: usize,
    bytes_left: usize,
}

fn bytes_of(header: Header) -> [u8; HEADER] {
    let words = header.map(u64::to_le_bytes);
    words.as_flattened().try_into().expect("a header is its words")
}

impl Outbound {
    pub(super) fn new(to: ProcessId, token: u64, stream: Option<Arc<TcpStream>>) -> Self {
        Self { to, token, state: Mutex::new(State { stream, ..State::default() }) }
    }

    pub(super) fn try_send(
        &self,
        sockets: &Sockets,
        [first, second, third]: Label,
        len: usize,
        is_followed: bool,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let state = &mut *lock(&self.state);
        if state.frames.len() >= QUEUE_LIMIT {
            self.write(state, sockets);
        }
        let waiting = state.frames.len();
        if state.peer_has_closed || waiting >= QUEUE_LIMIT {
            return state.peer_has_closed;
        }
        state.frames.reserve(HEADER + len);
        state.frames.extend_from_slice(&bytes_of([first, second, third, len as u64]));
        fill(state.frames.spare_capacity_mut().as_mut_ptr().cast());
        // SAFETY: there was room for `len` bytes after the header, and `fill` has written them.
        unsafe { state.frames.set_len(waiting + HEADER + len) };
        if waiting == 0 || state.is_batching {
            state.is_batching = is_followed && state.frames.len() < QUEUE_LIMIT;
            if !state.is_batching {
                self.write(state, sockets);
            }
        }
        true
    }

    pub(super) fn dispatch(self: &Arc<Self>, parcel: Parcel, sockets: &Sockets) {
        let state = &mut *lock(&self.state);
        if state.parcels.is_empty() {
            lock(&sockets.dispatching).push(self.clone());
        }
        state.parcels.push_back(parcel);
        if state.peer_has_closed {
            self.drop_all(state, sockets)
        } else {
            self.write(state, sockets)
        }
    }

    pub(super) fn connect(&self, stream: Option<Arc<TcpStream>>, sockets: &Sockets) {
        let mut state = lock(&self.state);
        state.stream = stream.filter(|_| !state.peer_has_closed);
        drop(state);
        self.resume_in_background(sockets);
    }

    /// Writes what has waited, as far as there is room.
    pub(super) fn resume(&self, sockets: &Sockets) {
        self.write(&mut lock(&self.state), sockets);
    }

    /// The same, and the lookout sees to what is left.
    pub(super) fn resume_in_background(&self, sockets: &Sockets) {
        self.resume(sockets);
        self.leave_to_lookout(sockets);
    }

    /// A thread that polls writes its own parcels, which spares a switch of threads for each piece.
    /// This is for when it stops.
    pub(super) fn leave_to_lookout(&self, sockets: &Sockets) {
        let state = lock(&self.state);
        if let Some(stream) = state.stream.as_ref().filter(|_| !state.parcels.is_empty()) {
            sockets.write_when_there_is_room(stream, self.token);
        }
    }

    /// Drops all that waits, and all that is sent from now on.
    pub(super) fn give_up(&self, sockets: &Sockets) {
        self.drop_all(&mut lock(&self.state), sockets);
    }

    pub(super) fn has_unacknowledged(&self) -> bool {
        lock(&self.state).stream.as_deref().is_some_and(os::tcp::has_unacknowledged)
    }

    fn drop_all(&self, state: &mut State, sockets: &Sockets) {
        state.stream.take().inspect(|stream| sockets.forget(stream));
        (state.frames, state.piece, state.peer_has_closed) = (Vec::new(), None, true);
        while let Some(parcel) = state.parcels.front() {
            self.advance_parcel(parcel.len, state, sockets);
        }
        state.count(sockets);
    }

    fn write(&self, state: &mut State, sockets: &Sockets) {
        match self.write_until_full(state, sockets) {
            Err(error) if is_hang_up(&error) => {
                sockets.suspect(self.to, &error);
                self.drop_all(state, sockets);
            }
            Err(error) if error.kind() != ErrorKind::WouldBlock => {
                sockets.fail("lost the connection to", self.to, &error)
            }
            _ => {}
        }
        if let Some(stream) = state.stream.as_ref().filter(|_| !state.frames.is_empty()) {
            sockets.write_when_there_is_room(stream, self.token);
        }
        state.count(sockets);
    }

    /// Ends after one piece of a parcel, so that the caller also gets to read.
    fn write_until_full(&self, state: &mut State, sockets: &Sockets) -> io::Result<()> {
        let had_piece = state.piece.is_some();
        if had_piece {
            self.write_piece(state, sockets)?;
        }
        let Some(stream) = state.stream.as_ref().filter(|_| state.piece.is_none()) else {
            return Ok(());
        };
        if !state.frames.is_empty() {
            let written = os::tcp::write(stream, &[IoSlice::new(&state.frames)])?;
            state.frames.drain(..written);
        }
        match state.parcels.front() {
            Some(parcel) if state.frames.is_empty() && !had_piece => {
                let bytes_left = parcel.len.min(LONGEST_PIECE);
                let header = bytes_of([parcel.ticket.into(), 0, 0, PIECE | bytes_left as u64]);
                state.piece = Some(Piece { header, header_written: 0, bytes_left });
                self.write_piece(state, sockets)
            }
            _ => Ok(()),
        }
    }

    fn write_piece(&self, state: &mut State, sockets: &Sockets) -> io::Result<()> {
        let (Some(stream), Some(piece)) = (&state.stream, &mut state.piece) else { return Ok(()) };
        // SAFETY: by the contract of `Transport::dispatch`, and the piece lies within the parcel.
        let bytes = unsafe { std::slice::from_raw_parts(state.parcels[0].data, piece.bytes_left) };
        let header = &piece.header[piece.header_written..];
        let written = os::tcp::write(stream, &[IoSlice::new(header), IoSlice::new(bytes)])?;
        let of_parcel = written.saturating_sub(header.len());
        piece.header_written += written - of_parcel;
        piece.bytes_left -= of_parcel;
        state.piece.take_if(|piece| piece.bytes_left == 0);
        if of_parcel > 0 {
            self.advance_parcel(of_parcel, state, sockets);
        }
        Ok(())
    }

    fn advance_parcel(&self, count: usize, state: &mut State, sockets: &Sockets) {
        lock(&sockets.reports).push(state.parcels[0].advance(count));
        state.parcels.pop_front_if(|parcel| parcel.len == 0);
        if state.parcels.is_empty() {
            lock(&sockets.dispatching).retain(|other| other.token != self.token);
        }
    }
}

impl State {
    fn count(&mut self, sockets: &Sockets) {
        match (std::mem::replace(&mut self.is_counted, !self.frames.is_empty()), self.is_counted) {
            (false, true) => _ = sockets.unsent.fetch_add(1, Relaxed),
            (true, false) => _ = sockets.unsent.fetch_sub(1, Relaxed),
            _ => {}
        }
    }
}

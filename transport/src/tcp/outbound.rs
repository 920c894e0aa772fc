//! What is written to one peer.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice};
use std::net::TcpStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use bootstrap::ProcessId;
use os::lending::Conduit;

use super::background::is_hang_up;
use super::{HEADER, Header, LONGEST_PIECE, PIECE, RECEIPT, Sockets};
use crate::{FRAME_LIMIT, Frame, Label, Parcel, lock};

/// Frames are refused while this many bytes wait for the connection, or for room in it. It is also
/// how much of one message is gathered for a system call.
const QUEUE_LIMIT: usize = 4 * FRAME_LIMIT;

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
    /// The reports on pieces that have been lent, each kept until its receipt.
    loans: VecDeque<Frame>,
    peer_has_closed: bool,
}

struct Piece {
    header: [u8; HEADER],
    header_written: usize,
    len: usize,
    written: usize,
    /// There is one if the piece is lent.
    conduit: Option<Conduit>,
}

impl Piece {
    fn new(parcel: &Parcel, stream: &TcpStream, sockets: &Sockets) -> Self {
        let len = parcel.len.min(LONGEST_PIECE);
        let conduit = sockets.lender.borrow(stream, parcel.ticket, len);
        let header =
            bytes_of([parcel.ticket.into(), conduit.is_some().into(), 0, PIECE | len as u64]);
        Self { header, header_written: 0, len, written: 0, conduit }
    }

    /// Makes one attempt to write the rest of `bytes`, which are the whole piece.
    fn write(&mut self, stream: &TcpStream, bytes: &[u8]) -> io::Result<()> {
        let (header, rest) = (&self.header[self.header_written..], &bytes[self.written..]);
        let Some(conduit) = &mut self.conduit else {
            let written = os::tcp::write(stream, &[IoSlice::new(header), IoSlice::new(rest)])?;
            let of_header = written.min(header.len());
            self.header_written += of_header;
            self.written += written - of_header;
            return Ok(());
        };
        if !header.is_empty() {
            self.header_written += os::tcp::write_prelude(stream, header)?;
        }
        if self.header_written == HEADER {
            self.written += conduit.write(stream, rest)?;
        }
        Ok(())
    }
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
        state.is_batching = false;
        if state.peer_has_closed {
            self.drop_all(state, sockets)
        } else {
            self.write(state, sockets)
        }
    }

    /// Tells the peer that its oldest loan has been read. It is never refused.
    pub(super) fn send_receipt(&self, sockets: &Sockets) {
        let state = &mut *lock(&self.state);
        if !state.peer_has_closed {
            state.frames.extend_from_slice(&bytes_of([0, 0, 0, RECEIPT]));
            self.write(state, sockets);
        }
    }

    /// Reports the piece whose receipt has come, unless the peer was given up before.
    pub(super) fn end_loan(&self, sockets: &Sockets) {
        let state = &mut *lock(&self.state);
        lock(&sockets.reports).extend(state.loans.pop_front());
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
        (state.frames, state.peer_has_closed) = (Vec::new(), true);
        if let Some(conduit) = state.piece.take().and_then(|piece| piece.conduit) {
            sockets.lender.scrap(conduit);
        }
        lock(&sockets.reports).extend(state.loans.drain(..));
        while let Some(parcel) = state.parcels.front() {
            let report = self.advance_parcel(parcel.len, state, sockets);
            lock(&sockets.reports).push(report);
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
            let written = match state.parcels.is_empty() || had_piece {
                true => os::tcp::write(stream, &[IoSlice::new(&state.frames)])?,
                false => os::tcp::write_prelude(stream, &state.frames)?,
            };
            state.frames.drain(..written);
        }
        match state.parcels.front() {
            Some(parcel) if state.frames.is_empty() && !had_piece => {
                state.piece = Some(Piece::new(parcel, stream, sockets));
                self.write_piece(state, sockets)
            }
            _ => Ok(()),
        }
    }

    fn write_piece(&self, state: &mut State, sockets: &Sockets) -> io::Result<()> {
        let (Some(stream), Some(piece)) = (&state.stream, &mut state.piece) else { return Ok(()) };
        // SAFETY: by the contract of `Transport::dispatch`, and the piece lies within the parcel.
        let bytes = unsafe { std::slice::from_raw_parts(state.parcels[0].data, piece.len) };
        piece.write(stream, bytes)?;
        let Some(piece) = state.piece.take_if(|it| it.written == it.len) else {
            // No bytes are free yet, but a thread that waits for them should not lose patience.
            lock(&sockets.reports).push(state.parcels[0].advance(0));
            return Ok(());
        };
        let report = self.advance_parcel(piece.len, state, sockets);
        match piece.conduit {
            Some(conduit) => {
                sockets.lender.restore(conduit);
                state.loans.push_back(report);
            }
            None => lock(&sockets.reports).push(report),
        }
        Ok(())
    }

    fn advance_parcel(&self, count: usize, state: &mut State, sockets: &Sockets) -> Frame {
        let report = state.parcels[0].advance(count);
        state.parcels.pop_front_if(|parcel| parcel.len == 0);
        if state.parcels.is_empty() {
            lock(&sockets.dispatching).retain(|other| other.token != self.token);
        }
        report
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

//! The connection that carries frames to one peer.

use std::io::{ErrorKind, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::{HEADER, Sockets, lock};
use crate::{FRAME_LIMIT, Label};

/// Frames are refused while this many bytes wait for the connection, or for room in it.
const QUEUE_LIMIT: usize = 4 * FRAME_LIMIT;

pub(super) struct Outbound {
    pub(super) to: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stream: Option<TcpStream>,
    /// What the kernel does not have yet. While there is any, a background thread will write it.
    queue: Vec<u8>,
    peer_has_closed: bool,
}

impl Outbound {
    pub(super) fn new(to: u32) -> Self {
        Self { to, state: Mutex::default() }
    }

    pub(super) fn try_send(
        &self,
        sockets: &Sockets,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let state = &mut *lock(&self.state);
        let waiting = state.queue.len();
        if state.peer_has_closed || waiting >= QUEUE_LIMIT {
            return state.peer_has_closed;
        }
        state.queue.reserve(HEADER + len);
        for word in label.into_iter().chain([len as u64]) {
            state.queue.extend_from_slice(&word.to_le_bytes());
        }
        fill(state.queue.spare_capacity_mut().as_mut_ptr().cast());
        // SAFETY: there was room for `len` bytes after the header, and `fill` has written them.
        unsafe { state.queue.set_len(waiting + HEADER + len) };
        if waiting == 0 && !self.write(state, sockets) {
            sockets.unsent.fetch_add(1, Relaxed);
        }
        true
    }

    /// Writes what has waited, now that there is room or a new `stream`.
    pub(super) fn resume(&self, sockets: &Sockets, stream: Option<TcpStream>) {
        let state = &mut *lock(&self.state);
        state.stream = state.stream.take().or(stream);
        if !state.queue.is_empty() && self.write(state, sockets) {
            sockets.unsent.fetch_sub(1, Relaxed);
        }
    }

    /// Returns whether the queue is empty now.
    fn write(&self, state: &mut State, sockets: &Sockets) -> bool {
        let Some(stream) = &mut state.stream else { return false };
        match stream.write(&state.queue).map_err(|error| (error.kind(), error)) {
            Ok(written) => drop(state.queue.drain(..written)),
            Err((ErrorKind::WouldBlock | ErrorKind::Interrupted, _)) => {}
            // If it did not mean to, its launcher ends the job.
            Err((ErrorKind::BrokenPipe | ErrorKind::ConnectionReset, _)) => {
                *state = State { peer_has_closed: true, ..State::default() };
                return true;
            }
            Err((_, error)) => sockets.fail("lost the connection to", self.to, &error),
        }
        if !state.queue.is_empty() {
            sockets.flush_when_writable(stream, self.to);
        }
        state.queue.is_empty()
    }
}

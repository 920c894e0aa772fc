//! The connections that bring frames. They take turns at one buffer, so an idle one costs no memory.

use std::collections::hash_map::Entry;
use std::io::{self, ErrorKind, Read};
use std::net::TcpStream;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use bootstrap::{JobId, ProcessId};
use rustc_hash::FxHashMap;

use super::{HEADER, Sockets, lock};
use crate::{FRAME_LIMIT, Frame};

const BUFFER: usize = 8 * FRAME_LIMIT;

struct Connection {
    stream: TcpStream,
    /// The start of a frame, kept while another connection has the buffer.
    partial: Vec<u8>,
}

pub(super) struct Inbound {
    connections: FxHashMap<u32, Connection>,
    buffer: Box<[u8]>,
    /// The rank whose bytes are in the buffer.
    from: u32,
    unread: Range<usize>,
}

impl Inbound {
    pub(super) fn new() -> Self {
        let buffer = vec![0; BUFFER].into();
        Self { connections: FxHashMap::default(), buffer, from: 0, unread: 0..0 }
    }

    /// The label and length of the next frame, if they have come.
    fn header(&self) -> Option<[u64; 4]> {
        let (words, _) = self.buffer[self.unread.clone()].first_chunk::<HEADER>()?.as_chunks();
        Some(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    pub(super) fn has_frame(&self) -> bool {
        self.header().is_some_and(|[.., len]| len <= (self.unread.len() - HEADER) as u64)
    }

    pub(super) fn frame(&self, job: JobId) -> Frame {
        let [label @ .., len] = self.header().expect("a frame has been found");
        let data = self.buffer[self.unread.start + HEADER..].as_ptr();
        Frame { from: ProcessId { job, rank: self.from }, label, data, len: len as usize }
    }

    pub(super) fn release(&mut self) {
        let [.., len] = self.header().expect("a frame has been found");
        self.unread.start += HEADER + len as usize;
    }

    /// Reads until there is a whole frame, or nothing more to read. Returns whether there is one.
    pub(super) fn read(&mut self, sockets: &Sockets) -> bool {
        sockets.stirred.store(false, Relaxed);
        // The wait fails only for a bad descriptor or address.
        while let Ok(Some(token)) = sockets.readable.next(Some(Instant::now())) {
            let from = token as u32;
            if !self.turn_to(from, sockets) {
                return false;
            }
            if let Err(error) = self.fill(sockets) {
                sockets.fail("lost the connection from", from, &error);
            }
            if self.has_frame() {
                return true;
            }
        }
        false
    }

    /// Starts the buffer with what has come of the next frame of `from`. Returns false if the
    /// transport has closed.
    fn turn_to(&mut self, from: u32, sockets: &Sockets) -> bool {
        if let Entry::Vacant(place) = self.connections.entry(from) {
            let arrival = lock(&sockets.arrivals).as_mut().and_then(|all| all.remove(&from));
            let Some(stream) = arrival else { return false };
            place.insert(Connection { stream, partial: Vec::new() });
        }
        let rest = std::mem::take(&mut self.unread);
        let last = std::mem::replace(&mut self.from, from);
        if last == from {
            self.unread.end = rest.len();
            self.buffer.copy_within(rest, 0);
            return true;
        }
        if let Some(last) = self.connections.get_mut(&last) {
            last.partial = self.buffer[rest].into();
        }
        let partial = std::mem::take(&mut self.current().partial);
        self.unread.end = partial.len();
        self.buffer[..partial.len()].copy_from_slice(&partial);
        true
    }

    fn current(&mut self) -> &mut Connection {
        self.connections.get_mut(&self.from).expect("it has been turned to")
    }

    fn fill(&mut self, sockets: &Sockets) -> io::Result<()> {
        if self.header().is_some_and(|[.., len]| len > FRAME_LIMIT as u64) {
            return Err(io::Error::new(ErrorKind::InvalidData, "a frame is garbled"));
        }
        let mut stream = &self.connections[&self.from].stream;
        match stream.read(&mut self.buffer[self.unread.end..]) {
            // The peer has exited. If that was in mid-frame, its launcher ends the job.
            Ok(0) => {
                sockets.readable.remove(stream);
                self.connections.remove(&self.from);
                self.unread = 0..0;
            }
            Ok(count) => self.unread.end += count,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

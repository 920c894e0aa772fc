//! What is read from all peers. Connections take turns at one buffer, so an idle one costs no
//! memory.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSliceMut, Read};
use std::net::TcpStream;
use std::ops::Range;
use std::sync::Arc;

use bootstrap::ProcessId;
use rustc_hash::FxHashMap;

use super::background::is_hang_up;
use super::{HEADER, Header, LONGEST_PIECE, PIECE, RECEIPT, Sockets};
use crate::{FRAME_LIMIT, Frame, Parcel, lock};

const BUFFER: usize = 8 * FRAME_LIMIT;

/// While a parcel is expected, no more than this is read past the next frame, lest much of the
/// parcel land in the buffer and need a copy.
const PEEK: usize = 4 << 10;

/// While the last connection is read directly, one poll in this many asks about all.
const POLLS_PER_SURVEY: u32 = 4;

struct Connection {
    peer: ProcessId,
    stream: Arc<TcpStream>,
    /// The start of a frame, kept while another connection has the buffer.
    partial: Vec<u8>,
    piece: Option<Piece>,
}

/// The part of a parcel that is coming.
#[derive(Clone, Copy)]
struct Piece {
    /// There is none if its bytes are thrown away.
    ticket: Option<u32>,
    left: usize,
    is_lent: bool,
}

/// What has yet to come of each parcel, by sender and ticket.
type Expected = FxHashMap<(ProcessId, u32), Parcel>;

impl Connection {
    fn new(peer: ProcessId, stream: Arc<TcpStream>) -> Self {
        Self { peer, stream, partial: Vec::new(), piece: None }
    }

    /// The one that its piece belongs to.
    fn parcel(&self, expected: &Expected) -> Option<Parcel> {
        Some(expected[&(self.peer, self.piece?.ticket?)])
    }
}

pub(super) struct Inbound {
    /// All but the current one, by token.
    connections: FxHashMap<u64, Connection>,
    /// The one whose bytes are in the buffer.
    current: Option<(u64, Connection)>,
    /// For each peer, a connection with it.
    streams: FxHashMap<ProcessId, Arc<TcpStream>>,
    buffer: Box<[u8]>,
    unread: Range<usize>,
    expected: Expected,
    /// The peers that have closed a connection, for the caller to take.
    pub(super) departed: Vec<ProcessId>,
    /// Likewise those whose loan has been read, and those that have read one of ours.
    pub(super) receipts_owed: Vec<ProcessId>,
    pub(super) receipts_had: Vec<ProcessId>,
    /// Whether a parcel has come since the last long frame, so that the next may be pushed.
    follows_parcel: bool,
    polls: u32,
}

fn garbled() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "a frame is garbled")
}

impl Inbound {
    pub(super) fn new() -> Self {
        Self {
            connections: FxHashMap::default(),
            current: None,
            streams: FxHashMap::default(),
            buffer: vec![0; BUFFER].into(),
            unread: 0..0,
            expected: FxHashMap::default(),
            departed: Vec::new(),
            receipts_owed: Vec::new(),
            receipts_had: Vec::new(),
            follows_parcel: false,
            polls: 0,
        }
    }

    pub(super) fn expect(&mut self, parcel: Parcel) {
        self.expected.insert((parcel.peer, parcel.ticket), parcel);
    }

    pub(super) fn is_expecting(&self) -> bool {
        !self.expected.is_empty()
    }

    /// A connection that `peer` has opened, if there is one.
    pub(super) fn stream_of(
        &mut self,
        peer: ProcessId,
        sockets: &Sockets,
    ) -> Option<Arc<TcpStream>> {
        self.take_arrivals(sockets);
        self.streams.get(&peer).cloned()
    }

    fn take_arrivals(&mut self, sockets: &Sockets) {
        for (token, peer, stream) in lock(&sockets.arrivals).iter_mut().flat_map(std::mem::take) {
            self.streams.insert(peer, stream.clone());
            self.connections.insert(token, Connection::new(peer, stream));
        }
    }

    /// The header at the start of the buffer, if it has come.
    fn header(&self) -> Option<Header> {
        let (words, _) = self.buffer[self.unread.clone()].first_chunk::<HEADER>()?.as_chunks();
        Some(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    pub(super) fn frame(&self) -> Frame {
        let found = self.header().zip(self.current.as_ref());
        let ([label @ .., len], (_, connection)) = found.expect("a frame has been found");
        let data = self.buffer[self.unread.start + HEADER..].as_ptr();
        Frame { from: connection.peer, label, data, len: len as usize }
    }

    pub(super) fn release(&mut self) {
        let [.., len] = self.header().expect("a frame has been found");
        self.unread.start += HEADER + len as usize;
    }

    /// Reads until there is a whole frame, a report on a parcel, or nothing more to read. Returns
    /// whether there is a frame.
    pub(super) fn poll(
        &mut self,
        sockets: &Sockets,
        is_thorough: bool,
        reports: &mut VecDeque<Frame>,
    ) -> bool {
        self.read(sockets, is_thorough, reports).unwrap_or_else(|error| {
            let (_, connection) = self.current.as_ref().expect("only a connection fails");
            sockets.fail("lost the connection from", connection.peer, &error)
        })
    }

    fn read(
        &mut self,
        sockets: &Sockets,
        is_thorough: bool,
        reports: &mut VecDeque<Frame>,
    ) -> io::Result<bool> {
        if self.parse(reports)? {
            return Ok(true);
        }
        self.polls = self.polls.wrapping_add(1);
        if !is_thorough && self.current.is_some() && !self.polls.is_multiple_of(POLLS_PER_SURVEY) {
            // An answer mostly comes from where the last did, and this spares it a system call.
            self.fill(sockets, reports)?;
            return self.parse(reports);
        }
        // The wait fails only for a bad descriptor or address.
        while reports.is_empty()
            && self.receipts_had.is_empty()
            && let Ok(Some(token)) = sockets.readable.try_next()
            && self.turn_to(token, sockets)
        {
            self.fill(sockets, reports)?;
            if self.parse(reports)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes the pieces of parcels out of the buffer. Returns whether a whole frame is next.
    fn parse(&mut self, reports: &mut VecDeque<Frame>) -> io::Result<bool> {
        loop {
            let header = self.header();
            let Some((_, connection)) = &mut self.current else { return Ok(false) };
            if let Some(Piece { left, .. }) = connection.piece {
                let bytes = &self.buffer[self.unread.clone()];
                let count = left.min(bytes.len());
                if count == 0 {
                    return Ok(false);
                }
                if let Some(parcel) = connection.parcel(&self.expected) {
                    // SAFETY: by the contract of `Transport::expect`, and the piece lies within the
                    // parcel.
                    unsafe { parcel.data.copy_from_nonoverlapping(bytes.as_ptr(), count) };
                }
                self.unread.start += count;
                self.advance_piece(count, reports);
                continue;
            }
            let Some([ticket, lent, _, len]) = header else { return Ok(false) };
            if len == RECEIPT {
                self.receipts_had.push(connection.peer);
                self.unread.start += HEADER;
                continue;
            }
            if len > PEEK as u64 {
                self.follows_parcel = len > FRAME_LIMIT as u64;
            }
            if len <= FRAME_LIMIT as u64 {
                return Ok(len as usize <= self.unread.len() - HEADER);
            }
            let (ticket, left) = (ticket as u32, (len ^ PIECE) as usize);
            let (ticket, most) = match self.expected.get(&(connection.peer, ticket)) {
                Some(parcel) => (Some(ticket), parcel.len),
                None if ticket == Parcel::PUSHED => (None, LONGEST_PIECE),
                None => return Err(garbled()),
            };
            if !(1..=most).contains(&left) {
                return Err(garbled());
            }
            connection.piece = Some(Piece { ticket, left, is_lent: lent != 0 });
            self.unread.start += HEADER;
        }
    }

    /// Notes that `count` bytes of the current connection's piece are in place.
    fn advance_piece(&mut self, count: usize, reports: &mut VecDeque<Frame>) {
        let (_, connection) = self.current.as_mut().expect("a piece has a connection");
        let piece = connection.piece.expect("there is a piece");
        connection.piece =
            (piece.left > count).then(|| Piece { left: piece.left - count, ..piece });
        if piece.left == count && piece.is_lent {
            self.receipts_owed.push(connection.peer);
        }
        let Some(key) = piece.ticket.map(|ticket| (connection.peer, ticket)) else { return };
        let parcel = self.expected.get_mut(&key).expect("a ticket has a parcel");
        reports.push_back(parcel.advance(count));
        if parcel.len == 0 {
            self.expected.remove(&key);
        }
    }

    /// Gives the buffer to the connection of `token`. Returns false if the transport has closed.
    fn turn_to(&mut self, token: u64, sockets: &Sockets) -> bool {
        if self.current.as_ref().is_some_and(|(current, _)| *current == token) {
            return true;
        }
        if !self.connections.contains_key(&token) {
            self.take_arrivals(sockets);
        }
        let Some(mut next) = self.connections.remove(&token) else { return false };
        let partial = std::mem::take(&mut next.partial);
        if let Some((token, mut last)) = self.current.replace((token, next)) {
            last.partial = self.buffer[self.unread.clone()].into();
            self.connections.insert(token, last);
        }
        self.unread = 0..partial.len();
        self.buffer[..partial.len()].copy_from_slice(&partial);
        true
    }

    /// Reads the current connection once. The buffer holds no whole frame.
    fn fill(&mut self, sockets: &Sockets, reports: &mut VecDeque<Frame>) -> io::Result<()> {
        let wanted = self.header().map_or(0, |[.., len]| HEADER + len as usize);
        let Some((_, connection)) = &self.current else { return Ok(()) };
        let end = match connection.piece {
            Some(Piece { ticket: None, .. }) => BUFFER,
            _ if self.is_expecting() || self.follows_parcel => wanted + PEEK,
            _ => BUFFER,
        };
        let peer = connection.peer;
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        let (mut stream, room) = (&*connection.stream, &mut self.buffer[self.unread.end..end]);
        let (outcome, of_piece) = match connection.piece.zip(connection.parcel(&self.expected)) {
            None => (stream.read(room), 0),
            Some((Piece { left, .. }, parcel)) => {
                // SAFETY: as in `parse`. Only the kernel is shown these bytes, and only to write
                // them.
                let place = unsafe { std::slice::from_raw_parts_mut(parcel.data, left) };
                let mut parts = [IoSliceMut::new(place), IoSliceMut::new(&mut room[..HEADER])];
                (stream.read_vectored(&mut parts), left)
            }
        };
        match outcome {
            Ok(count @ 1..) => {
                self.unread.end += count.saturating_sub(of_piece);
                if of_piece > 0 {
                    self.advance_piece(count.min(of_piece), reports);
                }
            }
            Err(error)
                if [ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind()) => {}
            Err(error) if !is_hang_up(&error) => return Err(error),
            outcome => {
                outcome.err().inspect(|error| sockets.suspect(peer, error));
                self.hang_up(sockets);
            }
        }
        Ok(())
    }

    fn hang_up(&mut self, sockets: &Sockets) {
        if let Some((_, Connection { peer, stream, .. })) = self.current.take() {
            sockets.readable.remove(&stream);
            self.streams.remove(&peer);
            self.departed.push(peer);
        }
        self.unread = 0..0;
    }

    pub(super) fn close(&mut self, sockets: &Sockets) {
        self.hang_up(sockets);
        self.connections.drain().for_each(|(_, it)| sockets.readable.remove(&it.stream));
        self.streams.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEER: ProcessId = ProcessId { job: bootstrap::JobId(1), rank: 1 };
    const TICKET: u32 = 7;
    const PARCEL: usize = 24;

    /// The frames and the parcel that `bytes` give if they come `step` at a time, and whether they
    /// were garbled.
    fn take_in(
        inbound: &mut Inbound,
        bytes: &[u8],
        step: usize,
    ) -> (Vec<Vec<u8>>, [u8; 2 * PARCEL], bool) {
        let (mut frames, mut room, mut reports) = (Vec::new(), [0; 2 * PARCEL], VecDeque::new());
        inbound.expect(Parcel {
            peer: PEER,
            ticket: TICKET,
            data: room.as_mut_ptr(),
            len: PARCEL,
            label: [0; 3],
        });
        (inbound.unread, inbound.current.as_mut().unwrap().1.piece) = (0..0, None);
        let is_whole = bytes.chunks(step).all(|chunk| {
            inbound.buffer[inbound.unread.end..][..chunk.len()].copy_from_slice(chunk);
            inbound.unread.end += chunk.len();
            loop {
                match inbound.parse(&mut reports) {
                    Ok(true) => {
                        let start = inbound.unread.start;
                        inbound.release();
                        assert!(inbound.unread.start <= inbound.unread.end);
                        frames.push(inbound.buffer[start..inbound.unread.start].to_vec());
                    }
                    outcome => return outcome.is_ok(),
                }
            }
        });
        assert!(reports.iter().map(|it| it.label[0] as usize).sum::<usize>() <= PARCEL);
        (frames, room, !is_whole)
    }

    #[test]
    fn fuzz_frames() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = Arc::new(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        let mut inbound = Inbound::new();
        inbound.current = Some((0, Connection::new(PEER, stream)));
        let frame = |first: u32, len: u64| {
            let header = [first.into(), 0, 0, len].map(u64::to_le_bytes);
            [header.as_flattened(), &vec![9; (len & !(PIECE | RECEIPT)) as usize]].concat()
        };
        let sample = [
            frame(1, 5),
            frame(TICKET, PIECE | 20),
            frame(2, 0),
            frame(0, RECEIPT),
            frame(Parcel::PUSHED, PIECE | 9),
            frame(TICKET, PIECE | 4),
        ];
        mutants::fuzz(&[sample.concat()], |bytes| {
            let at_once = take_in(&mut inbound, bytes, usize::MAX);
            assert_eq!(at_once, take_in(&mut inbound, bytes, 1 + bytes.len() % 7));
            let (_, room, is_garbled) = at_once;
            assert_eq!(room[PARCEL..], [0; PARCEL]);
            !is_garbled
        });
    }
}

//! Our standard output or error, and the rules by which many streams share it.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

/// How long, and how much, others wait for a stream to finish a line that is already showing.
const HOLD_TIME: Duration = Duration::from_secs(1);
const HOLD_BYTES: usize = 16 << 20;
/// How much is thrown away for a reader that has gone, before the writers get SIGPIPE. A job can
/// finish and give its status, and yet an endless one ends.
const DISCARD_BYTES: u64 = 1 << 30;

/// Names a stream for as long as the launcher runs.
pub type StreamId = u64;

pub struct Sink<W> {
    writer: W,
    /// Whether lines carry labels, and so have to start on a line of their own.
    labelled: bool,
    /// The stream whose line is showing but unfinished.
    pub open: Option<StreamId>,
    mid_line: bool,
    /// What other streams wrote meanwhile.
    held: Vec<Piece>,
    held_bytes: usize,
    pub deadline: Option<Instant>,
    pub error: Option<io::Error>,
    discarded: u64,
}

/// Some of a stream's bytes. No bytes mean that it has ended.
struct Piece {
    stream: StreamId,
    label: Vec<u8>,
    bytes: Vec<u8>,
}

impl<W: Write> Sink<W> {
    pub fn new(writer: W, labelled: bool) -> Self {
        Self {
            writer,
            labelled,
            open: None,
            mid_line: false,
            held: Vec::new(),
            held_bytes: 0,
            deadline: None,
            error: None,
            discarded: 0,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.discarded > DISCARD_BYTES
    }

    /// Passes on a stream's bytes, as soon as that breaks no other's line. None end the stream.
    pub fn put(&mut self, stream: StreamId, label: &[u8], bytes: &[u8]) {
        if self.open.is_some_and(|open| open != stream) {
            self.held.push(Piece { stream, label: label.into(), bytes: bytes.into() });
            self.held_bytes += bytes.len();
            self.deadline.get_or_insert_with(|| Instant::now() + HOLD_TIME);
            if self.held_bytes > HOLD_BYTES {
                self.release();
            }
        } else if self.held.is_empty() {
            self.show(stream, label, bytes);
        } else {
            // The others' turn comes as soon as the open line ends.
            let end = bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| at + 1);
            self.show(stream, label, &bytes[..end]);
            if self.open.is_none() {
                self.release();
            }
            if end < bytes.len() {
                self.put(stream, label, &bytes[end..]);
            }
        }
    }

    /// Stops waiting for the open line.
    pub fn release(&mut self) {
        (self.open, self.deadline, self.held_bytes) = (None, None, 0);
        for Piece { stream, label, bytes } in std::mem::take(&mut self.held) {
            self.put(stream, &label, &bytes);
        }
    }

    /// Writes out all that is held.
    pub fn flush(&mut self) {
        while !self.held.is_empty() {
            self.release();
        }
    }

    /// Writes a line of our own.
    pub fn announce(&mut self, line: &str) {
        let start = if std::mem::take(&mut self.mid_line) { "\n" } else { "" };
        self.write(format!("{start}{line}\n").as_bytes());
    }

    fn show(&mut self, stream: StreamId, label: &[u8], bytes: &[u8]) {
        if self.labelled && !bytes.is_empty() {
            let mut text = Vec::with_capacity(bytes.len() * 2);
            let mut continues = self.open.is_some();
            if self.mid_line && !continues {
                text.push(b'\n');
            }
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                if !std::mem::take(&mut continues) {
                    text.extend_from_slice(label);
                }
                text.extend_from_slice(line);
            }
            self.write(&text);
        } else {
            self.write(bytes);
        }
        self.open = (self.mid_line && !bytes.is_empty()).then_some(stream);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        match self.error {
            None => self.error = self.writer.write_all(bytes).err(),
            Some(_) => self.discarded += bytes.len() as u64,
        }
    }
}

/// Writes to a descriptor with no buffer, and waits even if someone has made it non-blocking.
pub struct Unbuffered<F>(pub F);

impl<F: AsFd> Write for Unbuffered<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fd: BorrowedFd<'_> = self.0.as_fd();
        loop {
            match nix::unistd::write(fd, bytes) {
                Err(nix::Error::EAGAIN) => os::poller::wait_writable(fd)?,
                written => return Ok(written?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(labelled: bool, pieces: &[(StreamId, &str)]) -> String {
        let mut sink = Sink::new(Vec::new(), labelled);
        for (stream, text) in pieces {
            sink.put(*stream, format!("{stream}:").as_bytes(), text.as_bytes());
        }
        sink.flush();
        String::from_utf8(sink.writer).unwrap()
    }

    #[test]
    fn others_wait_for_a_line_that_is_showing() {
        let pieces = [(0, "name? "), (1, "a\nb\n"), (2, "c"), (0, "Ada\nmore\n"), (2, "d\n")];
        assert_eq!(shown(false, &pieces), "name? Ada\na\nb\ncd\nmore\n");
        assert_eq!(shown(true, &pieces), "0:name? Ada\n1:a\n1:b\n2:cd\n0:more\n");
    }

    #[test]
    fn a_newline_is_added_only_before_a_label() {
        let pieces = [(0, "x"), (1, "y"), (1, ""), (0, "")];
        assert_eq!(shown(false, &pieces), "xy");
        assert_eq!(shown(true, &pieces), "0:x\n1:y");
    }
}

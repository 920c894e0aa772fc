//! The thread that copies the ranks' output to ours, in whole lines.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use nix::sys::stat::fstat;
use os::poller::{Poller, wait_readable};

use super::sink::{Sink, StreamId, Unbuffered};
use super::{Order, Source, Style};
use crate::failure::describe;
use crate::mpiexec::NAME;

/// After this long, the start of a line is taken for a prompt and shown.
const PROMPT_DELAY: Duration = Duration::from_millis(50);
/// Output that comes in multiples of this was cut by a full stdio buffer, and is no prompt.
const STDIO_BLOCK: usize = 4096;
/// The start of a line is shown once it is this long.
const LONGEST_LINE: usize = 1 << 20;
/// How long processes that the ranks left behind may go on writing.
const LINGER: Duration = Duration::from_secs(1);
/// Enough for all that a pipe can hold, unless its writer is privileged.
const CHUNK: usize = 1 << 20;
const BELL: StreamId = 0;

struct Stream {
    pipe: File,
    is_of_host: bool,
    sink: usize,
    label: Vec<u8>,
    /// The start of a line that is not showing yet, and when to show it.
    partial: Vec<u8>,
    prompt_at: Option<Instant>,
}

pub(super) struct Copier {
    style: Style,
    orders: Receiver<Order>,
    bell: UnixStream,
    poller: Poller,
    /// Standard output first and standard error last; one sink if they are the same file.
    sinks: Vec<Sink<Unbuffered<OwnedFd>>>,
    streams: HashMap<StreamId, Stream>,
    /// How many of them are other hosts'.
    of_hosts: usize,
    last_id: StreamId,
    prompts: VecDeque<(Instant, StreamId)>,
    finish_by: Option<Instant>,
    last_words: Vec<String>,
}

impl Copier {
    pub(super) fn new(style: Style, orders: Receiver<Order>, bell: UnixStream) -> io::Result<Self> {
        let mut files = vec![io::stdout().as_fd().try_clone_to_owned()?];
        let identity =
            |fd: std::os::fd::BorrowedFd<'_>| fstat(fd).map(|file| (file.st_dev, file.st_ino));
        if identity(io::stdout().as_fd())? != identity(io::stderr().as_fd())? {
            files.push(io::stderr().as_fd().try_clone_to_owned()?);
        }
        let sink = |file| Sink::new(Unbuffered(file), style.label.is_some());
        let sinks = files.into_iter().map(sink).collect();
        let poller = Poller::new()?;
        poller.add(&bell, BELL)?;
        Ok(Self {
            style,
            orders,
            bell,
            poller,
            sinks,
            streams: HashMap::new(),
            of_hosts: 0,
            last_id: BELL,
            prompts: VecDeque::new(),
            finish_by: None,
            last_words: Vec::new(),
        })
    }

    /// Returns whether nothing was lost.
    pub(super) fn run(mut self) -> bool {
        let copied = self.copy();
        self.sinks.iter_mut().for_each(Sink::flush);
        let errors = self.sinks.iter().filter_map(|sink| sink.error.as_ref());
        let mut errors = copied.as_ref().err().into_iter().chain(errors);
        let loss = errors.find(|error| error.kind() != ErrorKind::BrokenPipe);
        let loss = loss.map(|error| format!("cannot write the job's output: {}", describe(error)));
        let errors = self.sinks.last_mut().expect("there is always a sink");
        for line in loss.iter().chain(&self.last_words) {
            errors.announce(&format!("{NAME}: {line}"));
        }
        loss.is_none()
    }

    fn copy(&mut self) -> io::Result<()> {
        let mut chunk = vec![0; CHUNK];
        loop {
            let finish_by = self.finish_by.filter(|_| self.of_hosts == 0);
            if finish_by.is_some_and(|end| self.streams.is_empty() || Instant::now() >= end) {
                break;
            }
            let holds = self.sinks.iter().filter_map(|sink| sink.deadline);
            let prompt = self.prompts.front().map(|(time, _)| *time);
            match self.poller.next(holds.chain(prompt).chain(finish_by).min())? {
                Some(BELL) => self.take_orders(&mut chunk)?,
                Some(id) => self.read(id, &mut chunk),
                None => {}
            }
            self.show_overdue(&mut chunk)?;
        }
        for id in Vec::from_iter(self.streams.keys().copied()) {
            self.read_if_ready(id, &mut chunk)?;
            self.close(id);
        }
        Ok(())
    }

    fn take_orders(&mut self, chunk: &mut [u8]) -> io::Result<()> {
        if self.bell.read(chunk)? == 0 {
            self.poller.remove(&self.bell);
            self.finish_by = Some(Instant::now() + LINGER);
        }
        while let Ok(order) = self.orders.try_recv() {
            match order {
                Order::Copy(sources) => sources.into_iter().try_for_each(|it| self.open(it))?,
                Order::Say(text) => {
                    let errors = self.sinks.last_mut().expect("there is always a sink");
                    errors.announce(&format!("{NAME}: {text}"));
                }
                Order::Finish(last_words) => self.last_words = last_words,
            }
        }
        Ok(())
    }

    fn open(&mut self, Source { seat, pipes }: Source) -> io::Result<()> {
        let error_sink = if self.style.merge { 0 } else { self.sinks.len() - 1 };
        for (pipe, sink) in pipes.into_iter().zip([0, error_sink]) {
            self.last_id += 1;
            self.poller.add(&pipe, self.last_id)?;
            let label = seat.map(|seat| self.style.label_for(seat)).unwrap_or_default();
            let (pipe, is_of_host) = (pipe.into(), seat.is_none());
            self.of_hosts += usize::from(is_of_host);
            let stream =
                Stream { pipe, is_of_host, sink, label, partial: Vec::new(), prompt_at: None };
            self.streams.insert(self.last_id, stream);
        }
        Ok(())
    }

    fn read(&mut self, id: StreamId, chunk: &mut [u8]) {
        let alone = self.streams.len() <= 2;
        let Some(stream) = self.streams.get_mut(&id) else { return };
        let sink = &mut self.sinks[stream.sink];
        let count = stream.pipe.read(chunk).unwrap_or(0);
        if count == 0 || sink.is_exhausted() {
            return self.close(id);
        }
        let bytes = &chunk[..count];
        let whole = match bytes.iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => newline + 1,
            None if sink.open == Some(id) || stream.partial.len() >= LONGEST_LINE => count,
            None => 0,
        };
        if whole > 0 {
            stream.show(id, &bytes[..whole], sink);
        }
        stream.partial.extend_from_slice(&bytes[whole..]);
        if !alone && count.is_multiple_of(STDIO_BLOCK) {
            stream.prompt_at = None;
        } else if whole < count && stream.prompt_at.is_none() {
            let time = Instant::now() + PROMPT_DELAY;
            stream.prompt_at = Some(time);
            self.prompts.push_back((time, id));
        }
    }

    fn read_if_ready(&mut self, id: StreamId, chunk: &mut [u8]) -> io::Result<()> {
        if let Some(stream) = self.streams.get(&id)
            && wait_readable([stream.pipe.as_fd()], Some(Instant::now()))?.is_some()
        {
            self.read(id, chunk);
        }
        Ok(())
    }

    /// We may have been held up ourselves, so the rest of a line gets a last chance to be read.
    fn show_overdue(&mut self, chunk: &mut [u8]) -> io::Result<()> {
        let now = Instant::now();
        while let Some((time, id)) = self.prompts.pop_front_if(|(time, _)| *time <= now) {
            let is_due = |stream: &Stream| stream.prompt_at == Some(time);
            if self.streams.get(&id).is_some_and(is_due) {
                self.read_if_ready(id, chunk)?;
            }
            if let Some(stream) = self.streams.get_mut(&id).filter(|stream| is_due(stream)) {
                stream.show(id, &[], &mut self.sinks[stream.sink]);
            }
        }
        for sink in 0..self.sinks.len() {
            let is_due =
                |copier: &Self| copier.sinks[sink].deadline.is_some_and(|time| time <= now);
            if let Some(id) = self.sinks[sink].open.filter(|_| is_due(self)) {
                self.read_if_ready(id, chunk)?;
            }
            if is_due(self) {
                self.sinks[sink].release();
            }
        }
        Ok(())
    }

    fn close(&mut self, id: StreamId) {
        if let Some(mut stream) = self.streams.remove(&id) {
            self.poller.remove(&stream.pipe);
            self.of_hosts -= usize::from(stream.is_of_host);
            let sink = &mut self.sinks[stream.sink];
            if !stream.partial.is_empty() {
                stream.show(id, &[], sink);
            }
            sink.put(id, &[], &[]);
        }
    }
}

impl Stream {
    /// Shows the start of a line that was kept back, and `more` after it.
    fn show(&mut self, id: StreamId, more: &[u8], sink: &mut Sink<impl Write>) {
        self.prompt_at = None;
        if self.partial.is_empty() {
            return sink.put(id, &self.label, more);
        }
        self.partial.extend_from_slice(more);
        sink.put(id, &self.label, &std::mem::take(&mut self.partial));
    }
}

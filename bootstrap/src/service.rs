//! A door with a thread that answers it.

use std::io;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread::JoinHandle;

use crate::{Door, Key, Link, door};

/// Answers every holder of a key, whatever the application is doing, until it is dropped.
#[derive(Debug)]
pub(crate) struct Service {
    stop: UnixStream,
    thread: Option<JoinHandle<()>>,
}

impl Service {
    /// `answer` must not wait for the caller. Its failure is that caller's problem alone.
    pub(crate) fn start(
        key: Key,
        answer: impl Fn(Link) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        let mut doors = [Door::open(key)?];
        let (stop, stopped) = UnixStream::pair()?;
        // If the door fails it closes, which gives callers an error and not a hang.
        let serve = move || {
            while let Ok(Some(link)) = door::admit(&mut doors, stopped.as_fd()) {
                let _ = answer(link);
            }
        };
        let thread = os::thread::spawn_without_signals("oxmpi-service", serve)?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let (Ok(()), Some(thread)) = (self.stop.shutdown(Shutdown::Both), self.thread.take()) {
            let _ = thread.join();
        }
    }
}

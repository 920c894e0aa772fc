//! The ranks' standard output and error.

mod copier;
mod sink;

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use bootstrap::protocol::Seat;
use serde::{Deserialize, Serialize};

use super::options::Rejection;
use copier::Copier;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Style {
    /// What goes before each line, with `%r` for the rank.
    pub label: Option<String>,
    pub merge: bool,
}

impl Style {
    pub fn choose(&mut self, list: &str) -> Result<(), Rejection> {
        for choice in list.to_lowercase().split(',') {
            match choice {
                "tag" | "rank" => self.label = Some("[%r] ".into()),
                "merge" | "merge-stderr-to-stdout" => self.merge = true,
                _ => return Err(format!("{choice:?} is neither tag nor merge")),
            }
        }
        Ok(())
    }

    fn label_for(&self, Seat { job, rank }: Seat) -> Vec<u8> {
        let name = if job == 0 { rank.to_string() } else { format!("{job}.{rank}") };
        self.label.as_deref().unwrap_or_default().replace("%r", &name).into()
    }
}

/// The standard output and error of a rank, or of all ranks of another host.
pub struct Source {
    /// A host has none. Its agent has put the labels on, and closes its streams when all is said.
    pub seat: Option<Seat>,
    pub pipes: [OwnedFd; 2],
}

enum Order {
    Copy(Vec<Source>),
    /// A message of our own, to be printed now.
    Say(String),
    /// There will be no more sources. The texts are to be our last messages.
    Finish(Vec<String>),
}

/// An agent's handle on the thread. It is readable once the thread has finished.
pub struct Output {
    orders: Option<Sender<Order>>,
    bell: UnixStream,
    thread: Option<JoinHandle<bool>>,
}

impl Output {
    pub fn start(style: Style) -> io::Result<Self> {
        let ((orders, inbox), (bell, their_bell)) = (channel(), UnixStream::pair()?);
        bell.set_nonblocking(true)?;
        let copier = Copier::new(style, inbox, their_bell)?;
        let thread = std::thread::Builder::new().spawn(|| copier.run())?;
        Ok(Self { orders: Some(orders), bell, thread: Some(thread) })
    }

    pub fn add(&mut self, sources: Vec<Source>) {
        self.order_now(Order::Copy(sources));
    }

    pub fn say(&mut self, text: String) {
        self.order_now(Order::Say(text));
    }

    fn order_now(&mut self, order: Order) {
        self.order(order);
        // If the bell is full, it is ringing already.
        let _ = self.bell.write(&[0]);
    }

    pub fn is_finishing(&self) -> bool {
        self.orders.is_none()
    }

    /// Has the rest copied, and then our last messages printed.
    pub fn finish(&mut self, last_words: Vec<String>) -> io::Result<()> {
        self.order(Order::Finish(last_words));
        self.orders.take().map_or(Ok(()), |_| self.bell.shutdown(Shutdown::Write))
    }

    fn order(&self, order: Order) {
        // If the thread has failed, its end of the bell says so.
        let _ = self.orders.as_ref().map(|orders| orders.send(order));
    }

    /// Whether nothing was lost, except to a reader that left.
    pub fn was_all_written(&mut self) -> bool {
        self.thread.take().is_some_and(|thread| thread.join().unwrap_or(false))
    }
}

impl AsFd for Output {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}

//! A thread that acts for a `clone(CLONE_VM)` child.
//!
//! Such a child shares our memory, but has only a copy of the descriptors that were open when it
//! began. TCP opens more at any time, and in the child their numbers mean nothing.

use std::io;
use std::sync::mpsc::{Sender, channel};

type Errand = Box<dyn FnOnce() + Send>;

pub(crate) struct Deputy(Sender<Errand>);

impl Deputy {
    /// Starts the thread, which sleeps until there is an errand.
    pub(crate) fn start() -> io::Result<Self> {
        let (errands, inbox) = channel::<Errand>();
        let serve = move || inbox.into_iter().for_each(|errand| errand());
        os::thread::spawn_attendant("oxmpi-deputy", serve)?;
        Ok(Self(errands))
    }

    /// Runs `work` on the thread, and waits for it.
    pub(crate) fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let (report, outcome) = channel();
        let errand = move || report.send(work()).expect("the caller waits");
        self.0.send(Box::new(errand)).expect("the thread lasts as long as its channel");
        outcome.recv().expect("a panic ends the job")
    }
}

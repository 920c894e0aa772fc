//! The thread that carries out a file's nonblocking accesses.

use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::task::{self, Wake, Waker};

use pml::{Context, Pml, RequestId};

use crate::runner::status_of;
use crate::{Error, Kind, Result, lock};

/// The thread starts on first need, and ends once this and all its jobs are gone.
#[derive(Default)]
pub(crate) struct Worker {
    queue: Mutex<Option<Sender<Arc<Job>>>>,
    /// The engine's lock orders what is done to it.
    unfinished: Arc<AtomicUsize>,
}

struct Job {
    /// There is none once it has ended.
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    queue: Sender<Arc<Job>>,
}

impl Wake for Job {
    fn wake(self: Arc<Self>) {
        self.queue.send(self.clone()).expect("the worker runs for as long as it has a job");
    }
}

impl Job {
    fn poll(self: Arc<Self>) {
        let waker = Waker::from(self.clone());
        let mut context = task::Context::from_waker(&waker);
        lock(&self.future).take_if(|future| future.as_mut().poll(&mut context).is_ready());
    }
}

impl Worker {
    fn queue(&self) -> Result<Sender<Arc<Job>>> {
        let mut queue = lock(&self.queue);
        if let Some(queue) = &*queue {
            return Ok(queue.clone());
        }
        let (sender, jobs) = mpsc::channel();
        os::thread::spawn_without_signals("oxmpi-io", || jobs.into_iter().for_each(Job::poll))
            .map_err(|cause| {
                Error::new(Kind::Io, format_args!("cannot start a thread: {cause}"))
            })?;
        Ok(queue.insert(sender).clone())
    }

    /// Starts an access, and gives the request that ends with it.
    pub fn start(
        &self,
        pml: &'static Pml,
        context: Context,
        access: impl Future<Output = Result<usize>> + Send + 'static,
    ) -> Result<RequestId> {
        let (queue, unfinished) = (self.queue()?, self.unfinished.clone());
        let request = {
            let mut engine = pml.lock();
            unfinished.fetch_add(1, Relaxed);
            engine.start_manual(context)
        };
        let future = async move {
            let status = status_of(access.await);
            let mut engine = pml.lock();
            unfinished.fetch_sub(1, Relaxed);
            engine.complete(request, status);
        };
        Arc::new(Job { future: Mutex::new(Some(Box::pin(future))), queue }).wake();
        Ok(request)
    }

    /// Waits until every access has ended, even one whose request was freed.
    pub fn drain(&self, pml: &Pml) {
        pml.wait_until(|_| (self.unfinished.load(Relaxed) == 0).then_some(()));
    }
}

//! How an access waits: by blocking its caller, or by leaving the worker thread free meanwhile.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};

use pml::{Context, Engine, Pml, RequestId, Status, Step, Task};

use crate::{Result, lock};

/// Runs the tasks that an access awaits.
#[derive(Clone, Copy)]
pub(crate) struct Runner {
    pub pml: &'static Pml,
    /// On the worker thread, the context that tasks are spawned in.
    background: Option<Context>,
}

/// Runs a future that awaits only through a [blocking](Runner::blocking) runner.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("a blocking runner never leaves a future pending"),
    }
}

/// The status of a request that moved so many bytes, or failed.
pub(crate) fn status_of(outcome: Result<usize>) -> Status {
    match outcome {
        Ok(bytes) => Status { bytes, ..Status::default() },
        Err(error) => Status { error: Some(Arc::new(error)), ..Status::default() },
    }
}

impl Runner {
    pub fn blocking(pml: &'static Pml) -> Self {
        Self { pml, background: None }
    }

    pub fn background(pml: &'static Pml, context: Context) -> Self {
        Self { pml, background: Some(context) }
    }

    /// Runs a task to its end, and gives the bytes in its status.
    pub async fn run(self, mut task: impl Task + 'static) -> Result<usize> {
        let status = match self.background {
            None => self.pml.run(&mut task),
            Some(context) => {
                let waker = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
                let ending = Arc::new(Mutex::new(None));
                self.detach(context, Watched { task, ending: ending.clone(), waker });
                poll_fn(|_| lock(&ending).take().map_or(Poll::Pending, Poll::Ready)).await
            }
        };
        status.error.map_or(Ok(status.bytes), |failure| Err(failure.into()))
    }

    fn detach(self, context: Context, task: impl Task + 'static) {
        let mut engine = self.pml.lock();
        let request = engine.spawn(context, Box::new(task));
        engine.release(request);
    }

    /// Waits for a send or a receive whose room is known to suffice, and gives the bytes received.
    pub async fn finish(self, request: RequestId) -> usize {
        self.run(Finish(request)).await.expect("an access's messages fit their buffers")
    }

    /// Runs user code on a thread of the program's, with no lock held.
    pub async fn call_out(self, code: impl FnMut() -> Result<()> + Send + 'static) -> Result<()> {
        self.run(CallOut { code, outcome: None }).await.map(drop)
    }
}

/// A task that wakes a future when it ends.
struct Watched<T> {
    task: T,
    ending: Arc<Mutex<Option<Status>>>,
    waker: Waker,
}

impl<T: Task> Task for Watched<T> {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        let status = match self.task.advance(engine) {
            Step::Done(status) => status,
            step => return step,
        };
        *lock(&self.ending) = Some(status);
        self.waker.wake_by_ref();
        Step::Done(Status::default())
    }

    fn call_out(&mut self) {
        self.task.call_out();
    }
}

/// A task that ends with a request.
pub(crate) struct Finish(pub RequestId);

impl Task for Finish {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        engine.take(self.0).map_or(Step::Await(self.0), Step::Done)
    }
}

struct CallOut<F> {
    code: F,
    outcome: Option<Result<()>>,
}

impl<F: FnMut() -> Result<()> + Send> Task for CallOut<F> {
    fn advance(&mut self, _: &mut Engine) -> Step {
        self.outcome
            .take()
            .map_or(Step::CallOut, |outcome| Step::Done(status_of(outcome.map(|()| 0))))
    }

    fn call_out(&mut self) {
        self.outcome = Some((self.code)());
    }
}

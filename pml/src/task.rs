//! Work that the layers above leave with the engine.

use crate::{Engine, Envelope, RequestId, Status};

/// A resumable operation, such as a collective. Whichever thread makes progress advances it.
pub trait Task: Send {
    /// Goes as far as it can without waiting. It may be called before what it awaits is done.
    fn advance(&mut self, engine: &mut Engine) -> Step;

    /// Runs user code after [`Step::CallOut`], on an application thread with no lock held.
    fn call_out(&mut self) {}

    /// Cancels those of its requests that it can do without. It is then advanced as usual.
    fn cancel(&mut self, _engine: &mut Engine) {}
}

/// Why a task has stopped.
#[derive(Debug)]
pub enum Step {
    /// It needs this request to be done. It takes the request itself.
    Await(RequestId),
    /// It needs [`Task::call_out`] to be run.
    CallOut,
    /// It has ended.
    Done(Status),
}

/// Serves the active messages of one context.
pub trait Handler: Send {
    /// Acts on one message. It runs under the engine's lock, perhaps on the helper thread.
    fn handle(&mut self, engine: &mut Engine, envelope: Envelope, bytes: &[u8]);
}

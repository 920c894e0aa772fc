//! Requests from start to end, and the tasks that wait on them.

use datatype::Cursor;

use super::Engine;
use crate::request::{Claimant, Stage};
use crate::{Context, Pattern, RequestId, Status, Step, Task};

impl Engine {
    #[inline(always)]
    pub(super) fn begin(&mut self, pattern: Pattern, stage: Stage, buffer: Cursor) -> RequestId {
        self.duties += 1;
        self.requests.add(pattern, stage, buffer)
    }

    /// Completes a request whose status is filled in.
    pub(super) fn finish(&mut self, id: RequestId) {
        let request = &mut self.requests[id];
        (request.buffer, request.reduction) = (Cursor::empty(), None);
        self.news = true;
        self.mark_done(id);
    }

    /// The part of [`Engine::finish`] that a request with a plain buffer needs.
    #[inline(always)]
    pub(super) fn mark_done(&mut self, id: RequestId) {
        self.duties -= 1;
        let request = &mut self.requests[id];
        request.stage = Stage::Done;
        if !matches!(request.claimant, Claimant::Owner) {
            self.tell_watcher(id);
        }
    }

    #[inline(never)]
    fn tell_watcher(&mut self, id: RequestId) {
        match self.requests[id].claimant {
            Claimant::Owner => {}
            Claimant::Task(task) => self.ready.push_back(task),
            Claimant::Nobody => drop(self.requests.remove(id)),
        }
    }

    pub(super) fn finish_cancelled(&mut self, id: RequestId) {
        self.requests[id].status.cancelled = true;
        self.finish(id);
    }

    /// Starts a request that only [`Engine::complete`] ends.
    pub fn start_manual(&mut self, context: Context) -> RequestId {
        self.begin(Pattern::any(context), Stage::Elsewhere, Cursor::empty())
    }

    /// Ends a request from [`Engine::start_manual`].
    pub fn complete(&mut self, id: RequestId, status: Status) {
        self.requests[id].status = status;
        self.finish(id);
    }

    /// Whether `id` names a request that has been neither taken nor released.
    #[inline(always)]
    pub fn is_live(&self, id: RequestId) -> bool {
        self.requests.get(id).is_some_and(|request| !matches!(request.claimant, Claimant::Nobody))
    }

    /// Whether the request has ended.
    #[inline(always)]
    pub fn is_done(&self, id: RequestId) -> bool {
        self.status(id).is_some()
    }

    /// How the request ended, if it has.
    #[inline(always)]
    pub fn status(&self, id: RequestId) -> Option<&Status> {
        let request = self.requests.get(id)?;
        matches!(request.stage, Stage::Done).then_some(&request.status)
    }

    /// Frees the request if it has ended, and says how.
    #[inline(always)]
    pub fn take(&mut self, id: RequestId) -> Option<Status> {
        if self.is_done(id) { Some(self.requests.remove(id)) } else { None }
    }

    /// Like [`Engine::take`], but only for a request that was neither cancelled nor failed.
    #[inline(always)]
    pub fn take_success(&mut self, id: RequestId) -> Option<Status> {
        self.requests.remove_success(id)
    }

    /// Gives up the request. The operation goes on.
    pub fn release(&mut self, id: RequestId) {
        if self.take(id).is_none() {
            self.requests[id].claimant = Claimant::Nobody;
        }
    }

    /// Tries to stop a receive that is unmatched, or a send that waits for its match. The request
    /// ends either way, and its status says which.
    pub fn cancel(&mut self, id: RequestId) {
        let request = &self.requests[id];
        match request.stage {
            Stage::Posted => {
                self.posted.remove(request.pattern, id);
                self.finish_cancelled(id);
            }
            Stage::Offered { to, .. } => self.withdraw(to, id),
            Stage::Elsewhere if request.task.is_some() => {
                let mut task = self.take_task(id);
                task.cancel(self);
                self.requests[id].task = Some(task);
            }
            _ => {}
        }
    }

    /// The context that the request was made in. [`RequestId::DONE`] has none.
    pub fn context_of(&self, id: RequestId) -> Option<Context> {
        let request = self.requests.get(id).filter(|_| id != RequestId::DONE)?;
        Some(request.pattern.context())
    }

    /// The contexts of all requests and claimed messages, with repeats.
    pub fn contexts_in_use(&self) -> impl Iterator<Item = Context> {
        let claimed = self.claimed.iter().map(|(_, (envelope, _))| envelope.context);
        self.requests.contexts().chain(claimed)
    }

    /// How many places [`Engine::contexts_in_use`] looks at: the most requests there have been.
    pub fn request_slots(&self) -> usize {
        self.requests.slots()
    }

    /// Whether any request or claimed message of `context` has yet to end. It looks at all of them.
    pub fn is_busy_in(&self, context: Context) -> bool {
        self.requests.any_unfinished_in(context)
            || self.claimed.iter().any(|(_, (envelope, _))| envelope.context == context)
    }

    /// Starts a task, whose request is done when it is.
    pub fn spawn(&mut self, context: Context, task: Box<dyn Task>) -> RequestId {
        let id = self.start_manual(context);
        self.resume(id, task);
        id
    }

    /// Advances a task that is out of its request, and puts it back unless it ends.
    pub(crate) fn resume(&mut self, id: RequestId, mut task: Box<dyn Task>) {
        match task.advance(self) {
            Step::Done(status) => return self.complete(id, status),
            Step::Await(awaited) if self.is_done(awaited) => self.ready.push_back(id),
            Step::Await(awaited) => self.requests[awaited].claimant = Claimant::Task(id),
            Step::CallOut => self.call_outs.push_back(id),
        }
        self.news = true;
        self.requests[id].task = Some(task);
    }

    /// Advances the tasks that were ready on entry.
    pub(super) fn run_ready_tasks(&mut self) {
        let progressing = std::mem::replace(&mut self.progressing, true);
        for _ in 0..self.ready.len() {
            let Some(id) = self.ready.pop_front() else { break };
            let task = self.take_task(id);
            self.resume(id, task);
        }
        self.progressing = progressing;
    }

    /// A task that needs user code run. Pass it to [`Engine::resume`] afterwards.
    #[inline(always)]
    pub(crate) fn next_call_out(&mut self) -> Option<(RequestId, Box<dyn Task>)> {
        let id = self.call_outs.pop_front()?;
        Some((id, self.take_task(id)))
    }

    fn take_task(&mut self, id: RequestId) -> Box<dyn Task> {
        self.requests[id].task.take().expect("a task is woken once for each rest")
    }
}

//! One run of a checked send, receive or both.

use bootstrap::protocol::Gravity;
use datatype::{Cursor, Datatype};
use pml::{Context, EAGER_LIMIT, Engine, Envelope, Mode, RequestId, Route, Status, Step, Task};

use super::call::{Call, Form};
use super::docket::{self, Docket};
use super::holds::{self, Hold};
use super::signature::Signature;
use super::{Site, report};
use crate::bsend::{self, Packed};
use crate::status::NULL_SOURCE;
use crate::{Comm, Result, SendMode, p2p};

/// It ends with the receive's status. A half that it lacks is [`RequestId::DONE`].
pub struct Flight {
    call: Call<'static>,
    context: Context,
    send: RequestId,
    hold: Option<Hold>,
    receive: RequestId,
    /// That of the receive, until its message has been inspected.
    expected: Option<Datatype>,
    /// What is being sent, when the receive overwrites the original.
    copy: Option<Packed>,
}

impl Flight {
    #[inline]
    pub fn new(call: Call<'static>, context: Context) -> Self {
        let (send, receive) = (RequestId::DONE, RequestId::DONE);
        Self { call, context, send, hold: None, receive, expected: None, copy: None }
    }

    /// Gives a cursor on a copy of `data`, which the flight keeps.
    pub fn copy(&mut self, data: Cursor) -> Result<Cursor> {
        // SAFETY: it is only sent, and the flight lasts until its send has completed.
        Ok(unsafe { self.copy.insert(Packed::of(data)?).cursor() })
    }

    #[inline]
    pub fn send(
        &mut self,
        comm: &Comm,
        route: Route,
        (data, datatype): (Cursor, &Datatype),
        mode: SendMode,
    ) -> Result<()> {
        let len = data.remaining();
        let Some(unbuffered) = p2p::unbuffered(mode) else {
            return docket::write(self.call, (datatype, len), None, |it| {
                bsend::send(comm, route, data, Some(it))
            });
        };
        let mut engine = comm.pml().lock();
        let may_be_buffered = mode == SendMode::Standard && len <= EAGER_LIMIT;
        let receipt = may_be_buffered.then(|| holds::next_tag(&mut engine)).flatten();
        docket::write(self.call, (datatype, len), receipt, |it| engine.send_docket(route, it));
        // A longer one asks for no receipt, so it must not be buffered, as it may be on a network.
        let mode = if len > EAGER_LIMIT { Mode::Synchronous } else { unbuffered };
        self.send = engine.isend(route, data, mode);
        self.hold = receipt.map(|tag| Hold::begin(&mut engine, route, tag));
        Ok(())
    }

    #[inline]
    pub fn receive(&mut self, request: RequestId, expected: Datatype) {
        (self.receive, self.expected) = (request, Some(expected));
    }

    fn inspect(&self, engine: &mut Engine, docket: Docket, expected: &Datatype) {
        if !docket.plainly_suits(expected) {
            self.compare(&docket, engine.status(self.receive).expect("it is done"), expected);
        }
        if let Some(tag) = docket.receipt() {
            holds::send_receipt(engine, docket.sender(), tag);
        }
    }

    #[inline(never)]
    fn compare(&self, docket: &Docket, status: &Status, expected: &Datatype) {
        let (sent, taken) = (docket.signature(), Signature::of(expected, status.bytes));
        // The call itself reports a message that is too long.
        if status.error.is_none() && !taken.agrees_with(&sent) {
            let envelope =
                Envelope { context: self.context, source: status.source, tag: status.tag };
            let (message, call) = (docket.describe(envelope), self.call);
            let site = if call.1 == Form::Blocking { Site::Here } else { Site::Unknown };
            let text = format!("type signatures differ: {message}, but {call} takes {taken}");
            report(Gravity::Mistake, site, [sent, taken].map(|it| it.first_type()), text);
        }
    }
}

impl Task for Flight {
    /// The receive comes first, because the peer's send may wait for our receipt.
    #[inline]
    fn advance(&mut self, engine: &mut Engine) -> Step {
        if !engine.is_done(self.receive) {
            return Step::Await(self.receive);
        }
        if let Some(expected) = self.expected.take()
            && let Some(docket) = engine.take_docket(self.receive)
        {
            self.inspect(engine, Docket::parse(&docket), &expected);
        }
        if !engine.is_done(self.send) {
            return Step::Await(self.send);
        }
        if let Some(hold) = self.hold.as_ref().filter(|hold| !hold.end(engine)) {
            return Step::Await(hold.receipt);
        }
        let is_cancelled = engine.take(self.send).is_some_and(|sent| sent.cancelled);
        let mut status = engine.take(self.receive).expect("it is done");
        status.cancelled |= is_cancelled;
        Step::Done(status)
    }

    /// Once a message has matched the receive, the send goes ahead too, so that nothing is lost.
    fn cancel(&mut self, engine: &mut Engine) {
        engine.cancel(self.receive);
        let is_empty =
            |it: &Status| it.cancelled || [NULL_SOURCE, pml::NO_SOURCE].contains(&it.source);
        if engine.status(self.receive).is_some_and(is_empty) {
            engine.cancel(self.send);
        }
        self.hold.iter().for_each(|hold| engine.cancel(hold.receipt));
    }
}

//! The sending side.

use std::ops::Range;
use std::sync::Mutex;

use datatype::Cursor;
use pml::{Context, Engine, Mode, RequestId, Step, Task};

use super::{DATA_TAG, Direction, HEADER_TAG, Header, Partitions, next_context, with};
use crate::dynamic::ties::Lease;
use crate::request::Operation;
use crate::{Comm, Dest, Info, Object, Request, Result, Tag, fail, lock};

struct Sender {
    comm: Lease,
    /// The receiver and the context; `None` for `MPI_PROC_NULL`.
    peer: Option<(u32, Context)>,
    partitions: Partitions,
    /// Present from the start until every partition is ready. Locked under the engine lock.
    round: Mutex<Option<Round>>,
}

/// One start's sends. As a task, it completes the request when they have all completed.
struct Round {
    request: RequestId,
    ready: Vec<bool>,
    unready: usize,
    /// By first partition. They never move, as sends read them.
    headers: Vec<Header>,
    sends: Vec<RequestId>,
}

impl Task for Round {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        while let Some(&send) = self.sends.last() {
            if engine.take(send).is_none() {
                return Step::Await(send);
            }
            self.sends.pop();
        }
        engine.complete(self.request, pml::Status::default());
        Step::Done(pml::Status::default())
    }
}

impl Operation for Sender {
    fn is_persistent(&self) -> bool {
        true
    }

    fn start(&self) -> Result<RequestId> {
        let count = self.partitions.count;
        let mut engine = self.comm.pml().lock();
        let request = engine.start_manual(self.comm.channel().context());
        let (ready, headers) = (vec![false; count], vec![0; count.max(1)]);
        *lock(&self.round) =
            Some(Round { request, ready, unready: count, headers, sends: Vec::new() });
        if count == 0 {
            self.release(&mut engine, 0..0)?;
        }
        Ok(request)
    }

    fn cancel(&self, _: &dyn Fn() -> Option<RequestId>) -> Result<()> {
        fail!(Request, "a partitioned send cannot be cancelled")
    }

    fn free(&self) -> Result<()> {
        let mut engine = self.comm.pml().lock();
        if let Some(round) = lock(&self.round).take() {
            self.see_out(&mut engine, round);
        }
        Ok(())
    }
}

impl Sender {
    /// Marks adjacent partitions ready and sends them.
    fn release(&self, engine: &mut Engine, parts: Range<usize>) -> Result<()> {
        let mut slot = lock(&self.round);
        let Some(round) = &mut *slot else {
            return fail!(Request, "the request is not started, or all its partitions are ready");
        };
        if let Some(again) = parts.clone().find(|&part| round.ready[part]) {
            return fail!(Arg, "partition {again} is already ready");
        }
        round.ready[parts.clone()].fill(true);
        round.unready -= parts.len();

        if let Some((dest, context)) = self.peer {
            let Partitions { whole, elements, bytes, .. } = &self.partitions;
            // SAFETY: there is a header for each partition, written once, and the round outlives
            // the send that reads it.
            let header = unsafe {
                let header = round.headers.as_mut_ptr().add(parts.start);
                header.write(
                    ((parts.start * bytes) as Header) << 1 | Header::from(round.unready == 0),
                );
                Cursor::bytes(header.cast(), size_of::<Header>())
            };
            let data = whole.part(parts.start * elements, parts.len() * elements);
            for (tag, cursor) in [(HEADER_TAG, header), (DATA_TAG, data)] {
                let route = self.comm.channel().route_in(context, dest, tag);
                round.sends.push(engine.isend(route, cursor, Mode::Standard));
            }
        }
        if let Some(round) = slot.take_if(|round| round.unready == 0) {
            self.see_out(engine, round);
        }
        Ok(())
    }

    fn see_out(&self, engine: &mut Engine, round: Round) {
        let task = engine.spawn(self.comm.channel().context(), Box::new(round));
        engine.release(task);
    }
}

/// `MPI_Psend_init`.
pub fn psend_init(
    partitions: Partitions,
    dest: Dest,
    tag: Tag,
    comm: &Comm,
    _info: Option<&Info>,
) -> Result<Request> {
    let peer = match dest {
        Dest::Rank(dest) => Some((dest, next_context(comm, Direction::To(dest), tag))),
        Dest::Null => None,
    };
    let sender = Sender { comm: Lease::of(comm), peer, partitions, round: Mutex::new(None) };
    Ok(Request::rich(Some(comm), sender, None))
}

/// `MPI_Pready`.
pub fn pready(partition: i32, request: Request) -> Result<()> {
    pready_range(partition, partition, request)
}

/// `MPI_Pready_range`.
pub fn pready_range(low: i32, high: i32, request: Request) -> Result<()> {
    with(request, "send", |rich, sender: &Sender| {
        let parts = sender.partitions.checked(low)?..sender.partitions.checked(high)? + 1;
        if low > high {
            return fail!(Arg, "the range of partitions {low} to {high} runs backwards");
        }
        // Another thread may complete and free the request as soon as the last partition leaves.
        let _held = rich.hold();
        sender.release(&mut sender.comm.pml().lock(), parts)
    })
}

/// `MPI_Pready_list`.
pub fn pready_list(partitions: &[i32], request: Request) -> Result<()> {
    with(request, "send", |_, sender: &Sender| {
        partitions.iter().try_for_each(|&partition| sender.partitions.checked(partition).map(drop))
    })?;
    partitions
        .chunk_by(|&a, &b| a + 1 == b)
        .try_for_each(|run| pready_range(run[0], run[run.len() - 1], request))
}

//! The ranks of a file during one collective call, and the ways in which they talk.

use coll::Buffer;
use datatype::{Builtin, Cursor, Datatype, Operation, Predefined};
use pml::{Channel, Pattern, RequestId};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::error::fail;
use crate::runner::Runner;
use crate::{Error, Result};

/// What can be sent as it is.
pub(crate) trait Plain: FromBytes + IntoBytes + Immutable + Copy {}

impl<T: FromBytes + IntoBytes + Immutable + Copy> Plain for T {}

/// Every member makes the same calls in the same order, apart from sends and receives.
pub(crate) struct Team {
    pub runner: Runner,
    channel: Channel,
}

/// The first `count` values of a slice.
fn buffer<T: Plain>(values: &mut [T], count: usize) -> Buffer<'static> {
    Buffer::bytes(values.as_mut_ptr().cast(), count * size_of::<T>())
}

impl Team {
    /// A team with a context of its own, so that it can work while later ones do.
    pub fn new(runner: Runner, file: &Channel) -> Self {
        Self { runner, channel: file.duplicate() }
    }

    pub fn rank(&self) -> u32 {
        self.channel.rank()
    }

    pub fn size(&self) -> u32 {
        self.channel.size()
    }

    /// Every rank's value.
    pub async fn allgather<T: Plain>(&self, own: T) -> Result<Vec<T>> {
        let mut all = vec![own; self.size() as usize];
        // SAFETY: there is a value for each rank, and they outlive the schedule.
        let schedule = unsafe { coll::allgather(&self.channel, None, buffer(&mut all, 1)) };
        self.runner.run(schedule).await.map(|_| all)
    }

    /// Sends each rank its entry, and gives what each sent here.
    pub async fn alltoall<T: Plain>(&self, mut entries: Vec<T>) -> Result<Vec<T>> {
        assert_eq!(entries.len(), self.size() as usize);
        let mut all = entries.clone();
        // SAFETY: both have a value for each rank, and outlive the schedule.
        let schedule = unsafe {
            coll::alltoall(&self.channel, Some(buffer(&mut entries, 1)), buffer(&mut all, 1))
        };
        self.runner.run(schedule).await.map(|_| all)
    }

    async fn bcast<T: Plain>(&self, values: &mut [T], root: u32) -> Result<()> {
        let count = values.len();
        // SAFETY: the values outlive the schedule.
        let schedule =
            unsafe { coll::bcast(&self.channel, buffer(values, count), coll::Root::Rank(root)) };
        self.runner.run(schedule).await.map(drop)
    }

    async fn maxima<const N: usize>(&self, mut values: [u64; N]) -> Result<[u64; N]> {
        let schedule = {
            let datatype = Datatype::predefined(Predefined::Uint64);
            let values = Buffer { count: N, datatype, ..buffer(&mut values, N) };
            // SAFETY: the values outlive the schedule, and the operation suits them.
            unsafe {
                coll::allreduce(&self.channel, None, values, &Operation::Builtin(Builtin::Max))
            }
        };
        self.runner.run(schedule).await?;
        Ok(values)
    }

    /// Waits for all ranks, and gives the largest of their values in each place. If any has failed,
    /// all fail: each with its own error, or else with that of the lowest such rank.
    async fn combine(&self, own: Result<[u64; 2]>) -> Result<[u64; 2]> {
        let [first, second] = *own.as_ref().unwrap_or(&[0; 2]);
        let alarm = if own.is_err() { self.size() - self.rank() } else { 0 };
        let [alarm, first, second] = self.maxima([alarm.into(), first, second]).await?;
        if alarm == 0 {
            return Ok([first, second]);
        }
        let culprit = self.size() - alarm as u32;
        let mut report = postcard::to_stdvec(&own).expect("plain data always serialises");
        let mut len = [report.len()];
        self.bcast(&mut len, culprit).await?;
        report.resize(len[0], 0);
        self.bcast(&mut report, culprit).await?;
        let theirs: Result<[u64; 2]> = postcard::from_bytes(&report).expect("a rank sent it");
        own.and(theirs.map_err(|Error { kind, text }| {
            Error::new(kind, format_args!("rank {culprit}: {text}"))
        }))
    }

    /// Waits for all ranks, and fails on all if it has on any.
    pub async fn agree<T>(&self, own: Result<T>) -> Result<T> {
        self.combine(own.as_ref().map(|_| [0; 2]).map_err(Error::clone)).await.and(own)
    }

    /// Like [`Team::agree`], and fails too unless all give the same value for the argument `name`.
    pub async fn agree_on(&self, name: &str, own: Result<u64>) -> Result<u64> {
        match self.combine(own.map(|value| [value, !value])).await? {
            [most, inverse_of_least] if most == !inverse_of_least => Ok(most),
            _ => fail!(NotSame, "the ranks give different values for {name}"),
        }
    }

    /// Has rank 0 act, and gives all ranks its outcome.
    pub async fn delegate(&self, action: impl FnOnce() -> Result<u64>) -> Result<u64> {
        let own = if self.rank() == 0 { action() } else { Ok(0) };
        Ok(self.combine(own.map(|value| [value, 0])).await?[0])
    }

    pub fn send(&self, to: u32, tag: i32, data: Cursor) -> RequestId {
        self.runner.pml.lock().isend(self.channel.route(to, tag), data, pml::Mode::Standard)
    }

    pub fn receive(&self, from: u32, tag: i32, room: Cursor) -> RequestId {
        self.runner
            .pml
            .lock()
            .irecv(Pattern::new(self.channel.context(), Some(from), Some(tag)), room)
    }
}

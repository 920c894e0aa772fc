//! Two-phase access: ranks exchange their pieces with aggregators, round by round.
//!
//! A round covers adjacent windows of the file, one for each aggregator. Each rank therefore
//! consumes its data in order, and a round can start wherever the lowest unserved byte lies, so
//! that large holes cost nothing.

use datatype::Cursor;
use pml::RequestId;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::aggregator::{Aggregator, BYTES, PIECES};
use super::pieces::{self, Run, Summary};
use crate::data::{lend, split_off};
use crate::independent::Transfer;
use crate::team::Team;
use crate::view::Spans;
use crate::{Data, Direction, Result};

/// Stands for the next offset of a rank that has no more data.
const FINISHED: u64 = u64::MAX;

/// How the file is dealt out among the aggregators.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The lowest offset that any rank touches.
    pub start: u64,
    /// The length of a window. Each starts at a multiple of it, as blocks and stripes do.
    pub window: u64,
    pub aggregators: u32,
    pub ranks: u32,
}

impl Layout {
    /// Each aggregator's rank and the start of its window, in a round that begins with `offset`.
    fn windows(self, offset: u64) -> impl Iterator<Item = (u32, u64)> {
        let (first, aggregators) = (offset / self.window, u64::from(self.aggregators));
        (first..first + aggregators).map(move |index| {
            let rank = index % aggregators * u64::from(self.ranks) / aggregators;
            (rank as u32, index * self.window)
        })
    }
}

/// What each rank tells each other in a round.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Notice {
    /// Its pieces in the other's window.
    summary: Summary,
    /// The offset of its first byte after this round.
    next: u64,
}

/// This rank's pieces in one aggregator's window.
struct Share {
    aggregator: u32,
    summary: Summary,
    runs: Vec<Run>,
}

/// The side of a two-phase access that touches the program's buffer.
struct Client<'a> {
    team: &'a Team,
    direction: Direction,
    spans: Spans,
    data: Data,
    /// Those of this round, in the order of the file.
    shares: Vec<Share>,
    /// For each share, the transfers of its list and of its bytes.
    requests: Vec<[RequestId; 2]>,
    /// After a failure it has no more data, but still takes part in the rounds.
    outcome: Result<()>,
}

pub(super) async fn run(team: &Team, transfer: Transfer, layout: Layout) -> Result<usize> {
    let Transfer { storage, direction, region, data, .. } = transfer;
    let own_window = |offset| Some(layout.windows(offset).find(|it| it.0 == team.rank())?.1);
    let len = own_window(0).map_or(0, |_| layout.window as usize);
    let mut aggregator = team.agree(Aggregator::new(team, &storage, direction, len)).await?;
    let (spans, shares, requests) = (region.spans, Vec::new(), Vec::new());
    let mut client = Client { team, direction, spans, data, shares, requests, outcome: Ok(()) };

    let mut offset = layout.start;
    while offset != FINISHED {
        let memory = client.prepare(layout, offset).await;
        let notices = team.alltoall(client.notices()).await?;
        client.post(memory);
        if let Some(window) = own_window(offset) {
            aggregator.serve(window, notices.iter().map(|notice| notice.summary)).await;
        }
        client.finish().await;
        offset = notices.iter().map(|notice| notice.next).min().unwrap_or(FINISHED);
    }
    client.outcome.and(aggregator.outcome).map(|()| client.data.moved())
}

impl Client<'_> {
    /// Finds the shares of the round that begins with `offset`, and gives the memory for them.
    async fn prepare(&mut self, layout: Layout, offset: u64) -> Cursor {
        for (aggregator, start) in layout.windows(offset) {
            let (summary, runs) = pieces::take(&mut self.spans, start..start + layout.window);
            if summary.bytes > 0 {
                self.shares.push(Share { aggregator, summary, runs });
            }
        }
        let len = self.shares.iter().map(|share| share.summary.bytes as usize).sum();
        let memory = match self.direction {
            Direction::Read => self.data.room(len),
            Direction::Write => self.data.outgoing(len, self.team.runner).await,
        };
        memory.unwrap_or_else(|error| {
            self.shares.clear();
            self.stop(Err(error));
            Cursor::empty()
        })
    }

    fn stop(&mut self, outcome: Result<()>) {
        self.spans = Spans::default();
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
    }

    fn notices(&mut self) -> Vec<Notice> {
        let next = self.spans.peek().map_or(FINISHED, |span| span.start);
        let mut notices =
            vec![Notice { summary: Summary::default(), next }; self.team.size() as usize];
        for share in &self.shares {
            notices[share.aggregator as usize].summary = share.summary;
        }
        notices
    }

    /// Starts all its transfers, so that no aggregator waits for it while it serves as one itself.
    fn post(&mut self, mut memory: Cursor) {
        for Share { aggregator, summary, runs } in &mut self.shares {
            // SAFETY: the share is kept until its transfers have ended.
            let list = self.team.send(*aggregator, PIECES, unsafe { lend(runs.as_mut_bytes()) });
            let part = split_off(&mut memory, summary.bytes as usize);
            let bytes = match self.direction {
                Direction::Read => self.team.receive(*aggregator, BYTES, part),
                Direction::Write => self.team.send(*aggregator, BYTES, part),
            };
            self.requests.push([list, bytes]);
        }
    }

    async fn finish(&mut self) {
        let (mut arrived, mut at_end) = (0, false);
        for (share, [list, bytes]) in self.shares.drain(..).zip(self.requests.drain(..)) {
            self.team.runner.finish(list).await;
            let len = self.team.runner.finish(bytes).await;
            if !at_end {
                arrived += len;
                at_end = len < share.summary.bytes as usize;
            }
        }
        if self.direction == Direction::Read && self.outcome.is_ok() {
            let outcome = self.data.arrived(arrived, self.team.runner).await;
            if at_end || outcome.is_err() {
                self.stop(outcome);
            }
        }
    }
}

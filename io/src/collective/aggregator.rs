//! The side of a two-phase access that touches the file.
//!
//! An aggregator serves the ranks one after another, so its memory does not grow with their number.

use std::ops::Range;

use zerocopy::IntoBytes;

use super::pieces::{Run, Summary};
use crate::data::lend;
use crate::storage::Storage;
use crate::team::Team;
use crate::{Direction, Result, grow};

/// The tag of a rank's list of pieces.
pub(super) const PIECES: i32 = 0;
/// The tag of their bytes.
pub(super) const BYTES: i32 = 1;

pub(super) struct Aggregator<'a> {
    team: &'a Team,
    storage: &'a Storage,
    direction: Direction,
    /// A copy of the part of the file in hand.
    window: Vec<u8>,
    /// For a write, 1 for each byte of the window that some rank has given.
    given: Vec<u8>,
    /// The pieces of the rank in hand, and their bytes end to end.
    runs: Vec<Run>,
    packed: Vec<u8>,
    /// After a failure it leaves the file alone, but still answers the ranks.
    pub outcome: Result<()>,
}

impl<'a> Aggregator<'a> {
    /// An aggregator for windows of `len` bytes.
    pub fn new(
        team: &'a Team,
        storage: &'a Storage,
        direction: Direction,
        len: usize,
    ) -> Result<Self> {
        let [mut window, mut given, mut packed] = Default::default();
        grow(&mut window, len)?;
        grow(&mut packed, len)?;
        grow(&mut given, if direction == Direction::Write { len } else { 0 })?;
        Ok(Self {
            team,
            storage,
            direction,
            window,
            given,
            runs: Vec::new(),
            packed,
            outcome: Ok(()),
        })
    }

    /// Serves every rank that has pieces in the window at `offset`.
    pub async fn serve(&mut self, offset: u64, summaries: impl Iterator<Item = Summary>) {
        let mut clients: Vec<_> = (0..).zip(summaries).filter(|(_, it)| it.bytes > 0).collect();
        let start = clients.iter().map(|(_, it)| it.start as usize).min();
        let end = clients.iter().map(|(_, it)| it.end as usize).max();
        let (Some(start), Some(end)) = (start, end) else { return };
        // Aggregators start with different ranks, so that they do not all wait for the same one.
        let earlier = clients.partition_point(|&(rank, _)| rank < self.team.rank());
        clients.rotate_left(earlier);
        match self.direction {
            Direction::Read => self.read(offset, start..end, clients).await,
            Direction::Write => self.write(offset, start..end, clients).await,
        }
    }

    async fn receive_pieces(&mut self, rank: u32, summary: Summary) {
        self.runs.resize(summary.runs as usize, Run::default());
        // SAFETY: the list is left alone until the receive has ended.
        let request = self.team.receive(rank, PIECES, unsafe { lend(self.runs.as_mut_bytes()) });
        self.team.runner.finish(request).await;
    }

    async fn write(&mut self, offset: u64, hull: Range<usize>, clients: Vec<(u32, Summary)>) {
        self.given[hull.clone()].fill(0);
        for (rank, summary) in clients {
            // SAFETY: the bytes are left alone until the receive has ended.
            let request = self.team.receive(rank, BYTES, unsafe { lend(&mut self.packed) });
            self.receive_pieces(rank, summary).await;
            self.team.runner.finish(request).await;
            let mut packed = &self.packed[..];
            for piece in self.runs.iter().flat_map(|run| run.pieces()) {
                let bytes = packed.split_off(..piece.len()).expect("the pieces fit the window");
                self.window[piece.clone()].copy_from_slice(bytes);
                self.given[piece].fill(1);
            }
        }
        if self.outcome.is_ok() {
            self.outcome = marked(&self.given, hull).try_for_each(|span| {
                self.storage.write(offset + span.start as u64, &self.window[span])
            });
        }
    }

    /// An answer that is shorter than its pieces says that the file ends there.
    async fn read(&mut self, offset: u64, hull: Range<usize>, clients: Vec<(u32, Summary)>) {
        let mut end = hull.start;
        if self.outcome.is_ok() {
            let read = self.storage.read(offset + hull.start as u64, &mut self.window[hull]);
            self.outcome = read.map(|len| end += len);
        }
        for (rank, summary) in clients {
            self.receive_pieces(rank, summary).await;
            let mut len = 0;
            for piece in self.runs.iter().flat_map(|run| run.pieces()) {
                let bytes = &self.window[piece.start.min(end)..piece.end.min(end)];
                self.packed[len..][..bytes.len()].copy_from_slice(bytes);
                len += bytes.len();
            }
            // SAFETY: the bytes are left alone until the send has ended.
            let request = self.team.send(rank, BYTES, unsafe { lend(&mut self.packed[..len]) });
            self.team.runner.finish(request).await;
        }
    }
}

/// The longest ranges of ones within a part of `marks`.
fn marked(marks: &[u8], mut within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = within.start + memchr::memchr(1, &marks[within.clone()])?;
        let end =
            memchr::memchr(0, &marks[start..within.end]).map_or(within.end, |len| start + len);
        within.start = end;
        Some(start..end)
    })
}

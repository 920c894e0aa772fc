//! An access that all ranks make together.
//!
//! They first learn what part of the file each will touch. If those parts interleave finely, the
//! data passes through aggregators, which make large requests. Otherwise each rank goes alone.

mod aggregator;
mod pieces;
mod two_phase;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use self::two_phase::Layout;
use crate::independent::Transfer;
use crate::team::Team;
use crate::{Hints, Result};

/// Spans of this length are large requests already, and an exchange would only add two copies.
const COARSE: u64 = 256 << 10;

/// Windows are made no smaller than this just to give each aggregator one.
const LEAST_WINDOW: u64 = 64 << 10;

/// What a rank tells the others before an access.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Intent {
    start: u64,
    end: u64,
    buffer_size: u32,
    aggregators: u16,
    /// Whether it has many short spans.
    is_fine: u8,
    /// Whether it cannot take part in an exchange.
    goes_alone: u8,
}

impl Intent {
    fn of(transfer: &Transfer, hints: Hints) -> Self {
        let region = &transfer.region;
        Self {
            start: region.hull.start,
            end: region.hull.end,
            buffer_size: hints.buffer_size,
            aggregators: hints.aggregators.try_into().unwrap_or(u16::MAX),
            is_fine: region.grain.is_some_and(|grain| grain < COARSE).into(),
            goes_alone: (transfer.atomic || !region.ascending || !hints.collective_buffering)
                .into(),
        }
    }
}

/// How to exchange the data, if that pays. All ranks get the same answer.
fn choose(mut intents: Vec<Intent>) -> Option<Layout> {
    let (ranks, Intent { buffer_size, aggregators, .. }) = (intents.len() as u32, intents[0]);
    if intents.iter().any(|it| it.goes_alone != 0) || intents.iter().all(|it| it.is_fine == 0) {
        return None;
    }
    intents.retain(|intent| intent.start < intent.end);
    intents.sort_unstable_by_key(|intent| intent.start);
    intents.windows(2).find(|two| two[1].start < two[0].end)?;
    let (start, end) = (intents[0].start, intents.iter().map(|intent| intent.end).max()?);
    let share = (end - start).div_ceil(aggregators.into()).next_multiple_of(LEAST_WINDOW);
    Some(Layout {
        start,
        window: share.min(buffer_size.into()),
        aggregators: aggregators.into(),
        ranks,
    })
}

/// Carries out this rank's part, unless its arguments were at fault. A failure on one rank
/// is a failure on all.
pub(crate) async fn run(team: Team, transfer: Result<Transfer>, hints: Hints) -> Result<usize> {
    if team.size() == 1 {
        return transfer?.run_alone(team.runner).await;
    }
    let refusal = Intent { goes_alone: 1, ..Intent::default() };
    let intent = transfer.as_ref().map_or(refusal, |transfer| Intent::of(transfer, hints));
    let outcome = match (choose(team.allgather(intent).await?), transfer) {
        (Some(layout), Ok(transfer)) => two_phase::run(&team, transfer, layout).await,
        (None, Ok(transfer)) => transfer.run_alone(team.runner).await,
        (_, Err(error)) => Err(error),
    };
    team.agree(outcome).await
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intents(ranges: &[(u64, u64)], is_fine: u8) -> Vec<Intent> {
        let intent = |&(start, end)| Intent {
            start,
            end,
            buffer_size: 1 << 20,
            aggregators: 2,
            is_fine,
            goes_alone: 0,
        };
        ranges.iter().map(intent).collect()
    }

    #[test]
    fn only_fine_and_interleaved_parts_are_exchanged() {
        assert!(choose(intents(&[(50, 90), (0, 0), (10, 50)], 1)).is_none());
        assert!(choose(intents(&[(50, 90), (10, 51)], 0)).is_none());
        let small = choose(intents(&[(50, 90), (0, 0), (10, 51)], 1)).unwrap();
        assert_eq!((small.start, small.window), (10, LEAST_WINDOW));
        assert_eq!(choose(intents(&[(0, 1 << 40), (8, 99)], 1)).unwrap().window, 1 << 20);
    }
}

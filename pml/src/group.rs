//! Ordered sets of processes.

use std::sync::{Arc, OnceLock};

use bootstrap::{JobId, ProcessId};
use rustc_hash::FxHashMap;

use crate::context::scramble;

/// An ordered set of processes. A regular one takes constant space, and any is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group(Members);

/// Each group has exactly one form, so that comparing forms compares groups.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Members {
    /// The stride wraps, so that ranks can also descend. It is 1 with fewer than two members.
    Strided {
        first: ProcessId,
        stride: u32,
        size: u32,
    },
    Listed(Arc<List>),
}

#[derive(Debug)]
struct List {
    processes: Box<[ProcessId]>,
    crowded: bool,
    ranks: OnceLock<FxHashMap<ProcessId, u32>>,
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.processes == other.processes
    }
}

impl Eq for List {}

impl Group {
    /// All ranks of a job, in order.
    pub fn job(job: JobId, size: u32) -> Self {
        let job = if size == 0 { JobId(0) } else { job };
        Self(Members::Strided { first: ProcessId { job, rank: 0 }, stride: 1, size })
    }

    /// The group with no members.
    pub fn empty() -> Self {
        Self::job(JobId(0), 0)
    }

    /// The group of one process.
    pub fn single(process: ProcessId) -> Self {
        Self(Members::Strided { first: process, stride: 1, size: 1 })
    }

    /// The number of members.
    #[inline]
    pub fn size(&self) -> u32 {
        match &self.0 {
            Members::Strided { size, .. } => *size,
            Members::Listed(list) => list.processes.len() as u32,
        }
    }

    /// The member that has `rank`, which must be less than the size.
    #[inline]
    pub fn process(&self, rank: u32) -> ProcessId {
        debug_assert!(rank < self.size());
        match &self.0 {
            Members::Strided { first, stride, .. } => {
                ProcessId { rank: first.rank.wrapping_add(rank.wrapping_mul(*stride)), ..*first }
            }
            Members::Listed(list) => list.processes[rank as usize],
        }
    }

    /// The rank of `process`, if it is a member.
    pub fn rank_of(&self, process: ProcessId) -> Option<u32> {
        match &self.0 {
            Members::Strided { first, stride, size } => {
                let distance = i64::from(process.rank) - i64::from(first.rank);
                let stride = i64::from(stride.cast_signed());
                let rank = u32::try_from(distance / stride).ok()?;
                (process.job == first.job && distance % stride == 0 && rank < *size).then_some(rank)
            }
            Members::Listed(list) => {
                let ranks = list.ranks.get_or_init(|| self.iter().zip(0..).collect());
                ranks.get(&process).copied()
            }
        }
    }

    /// The members, by rank.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ProcessId> + DoubleEndedIterator + Clone {
        (0..self.size()).map(|rank| self.process(rank))
    }

    /// A hash of the members and their order, the same in every process.
    pub fn fingerprint(&self) -> u64 {
        self.iter().fold(0, |hash, it| scramble(scramble(hash ^ it.job.0) ^ u64::from(it.rank)))
    }

    /// Whether a member belongs to a job with more ranks than CPUs.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        match &self.0 {
            Members::Strided { first, .. } => first.job.is_crowded(),
            Members::Listed(list) => list.crowded,
        }
    }
}

impl FromIterator<ProcessId> for Group {
    /// The processes must be distinct.
    fn from_iter<I: IntoIterator<Item = ProcessId>>(processes: I) -> Self {
        let processes: Box<[ProcessId]> = processes.into_iter().collect();
        let (first, second) = match *processes {
            [] => return Self::empty(),
            [only] => return Self::single(only),
            [first, second, ..] => (first, second),
        };
        let stride = second.rank.wrapping_sub(first.rank);
        let regular = Self(Members::Strided { first, stride, size: processes.len() as u32 });
        if stride != 0 && regular.iter().eq(processes.iter().copied()) {
            return regular;
        }
        let crowded = processes.iter().any(|process| process.job.is_crowded());
        Self(Members::Listed(Arc::new(List { processes, crowded, ranks: OnceLock::new() })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn process((job, rank): (u64, u32)) -> ProcessId {
        ProcessId { job: JobId(job), rank }
    }

    #[test]
    fn every_form_agrees_with_its_list() {
        let lists: [(&[_], bool); 7] = [
            (&[], true),
            (&[(2, 5)], true),
            (&[(2, 1), (2, 4), (2, 7)], true),
            (&[(2, 8), (2, 6), (2, 4), (2, 2)], true),
            (&[(2, 0), (2, 1), (2, 3)], false),
            (&[(2, 0), (4, 0)], false),
            (&[(2, 0), (4, 1), (2, 2)], false),
        ];
        for (list, regular) in lists {
            let group: Group = list.iter().copied().map(process).collect();
            assert_eq!(matches!(group.0, Members::Strided { .. }), regular);
            assert!(group.iter().eq(list.iter().copied().map(process)));
            for candidate in (0..12).flat_map(|rank| [(2, rank), (4, rank)]) {
                let rank = list.iter().position(|&member| member == candidate);
                assert_eq!(group.rank_of(process(candidate)), rank.map(|rank| rank as u32));
            }
        }
    }

    #[test]
    fn equal_members_make_equal_groups() {
        for size in 0..4 {
            let listed: Group = (0..size).map(|rank| process((6, rank))).collect();
            assert_eq!(listed, Group::job(JobId(6), size));
        }
    }
}

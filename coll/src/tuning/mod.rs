//! The table that picks an algorithm, and the setting that overrides it.
//!
//! A choice rests only on what every member knows to be the same: packed bytes, the number of
//! ranks, whether the operation commutes, whether the ranks outnumber their CPUs, and how they lie
//! on hosts. Only between posts and messages does a broadcast's root choose for all.
//!
//! A value that was measured says how. The others are estimates from the costs in
//! `docs/collectives.md`.

mod force;
mod rule;

use std::ops::RangeInclusive;

pub use force::{UnknownAlgorithm, algorithms, force};
pub(crate) use rule::Medium;
pub(crate) use rule::Table;
use rule::{Rule, pick, unforced};

use crate::tree::Shape;

/// Large data moves in pieces of this size, so that a piece is still in cache when it is sent on.
pub(crate) const SEGMENT_BYTES: usize = kib(256);
/// How many peers a rank exchanges with at a time in an all-to-all.
pub(crate) const WINDOW: usize = 32;
/// The same when ranks outnumber CPUs, where each wait costs a context switch.
pub(crate) const CROWDED_WINDOW: usize = 256;

/// Up to this size, the blocks that a group gathers to a root in the other group, or gets from one,
/// travel together.
pub(crate) const RELAYED_BLOCK_BYTES: usize = kib(1);

/// How much a rank writes to shared memory between two meetings, so that it stays in its
/// second-level cache. Between two Zen 3 cores, reductions of 1 to 16 MiB were no slower with this
/// than with half of it.
pub(crate) const TURN_BYTES: usize = kib(128);
/// The same when ranks outnumber CPUs, where each meeting costs a context switch.
pub(crate) const CROWDED_TURN_BYTES: usize = kib(256);
/// The vectors of which two ranks each reduce the whole, in one turn. Between two Zen 4 cores that
/// was 1.5 times as fast as shares at 4 KiB, level at 64 KiB and slower beyond. At 2 KiB it took
/// less time than a meeting that carried 512 bytes.
pub(crate) const PAIRED_BYTES: RangeInclusive<usize> = 512..=kib(32);
/// From this length, a block in a heap is copied from where it lies, though that takes another
/// meeting.
pub(crate) const SHORTEST_LENT_BLOCK: usize = kib(16);
/// When the members together receive this much, it has left their caches, and one copy is quicker
/// than two however far apart they are.
pub(crate) const UNCACHED_LOAN_BYTES: usize = 8 << 20;
/// A member whose two buffers come to this much writes what it copies out of heaps past the caches.
/// That was 1.5 times as fast between two Zen 3 cores that each received 16 MiB, and for an all-to-all
/// of 4 MiB blocks on Zen 5. An allgather of those, at 12 MiB, was a tenth slower for it.
pub(crate) const STREAMED_BYTES: usize = 16 << 20;
/// The same for the receive buffer alone, when ranks share CPUs. Among 8 on two Zen 3 cores it was
/// up to 1.4 times as fast from here, and no faster below.
pub(crate) const CROWDED_STREAMED_BYTES: usize = 4 << 20;
/// The most ranks whose lines one rank polls in a step of a meeting: about as many as a CPU fetches
/// at once.
pub(crate) const WIDEST_TIER: usize = 8;

const ALWAYS_IN_MEMORY: &[Rule<Medium>] = &[pick(Medium::Memory)];

const fn kib(count: usize) -> usize {
    count << 10
}

#[derive(Clone, Copy)]
pub(crate) enum Barrier {
    Dissemination,
    Tree(Shape),
}

pub(crate) const BARRIER: Table<Barrier> = Table::new(
    "barrier",
    unforced!(),
    &[
        ("dissemination", Barrier::Dissemination),
        ("binomial", Barrier::Tree(Shape::Binomial)),
        ("flat", Barrier::Tree(Shape::Flat)),
    ],
    &[
        pick(Barrier::Dissemination).up_to_ranks(2),
        pick(Barrier::Tree(Shape::Flat)).if_crowded(),
        pick(Barrier::Dissemination),
    ],
)
.with_media(ALWAYS_IN_MEMORY);

#[derive(Clone, Copy)]
pub(crate) enum Bcast {
    Tree(Shape),
    ScatterAllgather,
}

/// By the bytes of the message.
pub(crate) const BCAST: Table<Bcast> = Table::new(
    "bcast",
    unforced!(),
    &[
        ("binomial", Bcast::Tree(Shape::Binomial)),
        ("flat", Bcast::Tree(Shape::Flat)),
        ("scatter_allgather", Bcast::ScatterAllgather),
    ],
    &[
        pick(Bcast::Tree(Shape::Flat)).if_crowded().up_to(kib(64)),
        pick(Bcast::Tree(Shape::Binomial)).if_crowded(),
        pick(Bcast::Tree(Shape::Binomial)).up_to_ranks(4),
        pick(Bcast::Tree(Shape::Binomial)).up_to(kib(64)),
        pick(Bcast::ScatterAllgather),
    ],
)
.with_media(&[
    // Between two cores of Zen 3 or 5, posts were at least as quick as messages up to here.
    pick(Medium::Bulletin).up_to(kib(32)),
    pick(Medium::Messages).up_to_ranks(2),
    pick(Medium::Memory),
]);

const SHAPES: &[(&str, Shape)] = &[("binomial", Shape::Binomial), ("flat", Shape::Flat)];
const SHAPE_RULES: &[Rule<Shape>] = &[
    pick(Shape::Flat).if_crowded(),
    pick(Shape::Flat).up_to_ranks(8),
    pick(Shape::Binomial).up_to(kib(1)),
    pick(Shape::Flat),
];

/// By the bytes of one block.
pub(crate) const GATHER: Table<Shape> = Table::new("gather", unforced!(), SHAPES, SHAPE_RULES);
/// By the bytes of one block.
pub(crate) const SCATTER: Table<Shape> = Table::new("scatter", unforced!(), SHAPES, SHAPE_RULES);

#[derive(Clone, Copy)]
pub(crate) enum Allgather {
    Bruck,
    Ring,
    Flat,
    Pairwise,
}

/// By the bytes of all blocks together.
pub(crate) const ALLGATHER: Table<Allgather> = Table::new(
    "allgather",
    unforced!(),
    &[
        ("bruck", Allgather::Bruck),
        ("ring", Allgather::Ring),
        ("flat", Allgather::Flat),
        ("pairwise", Allgather::Pairwise),
    ],
    &[
        pick(Allgather::Pairwise).up_to_ranks(3),
        pick(Allgather::Flat).if_crowded().up_to_per_rank(kib(4)),
        pick(Allgather::Pairwise).if_crowded(),
        pick(Allgather::Bruck).up_to_per_rank(kib(16)),
        pick(Allgather::Ring),
    ],
)
.with_media(ALWAYS_IN_MEMORY);

#[derive(Clone, Copy)]
pub(crate) enum Alltoall {
    Bruck,
    Pairwise,
}

/// By the bytes of one block.
pub(crate) const ALLTOALL: Table<Alltoall> = Table::new(
    "alltoall",
    unforced!(),
    &[("bruck", Alltoall::Bruck), ("pairwise", Alltoall::Pairwise)],
    &[
        pick(Alltoall::Pairwise).up_to_ranks(16),
        pick(Alltoall::Pairwise).if_crowded().up_to_ranks(64),
        pick(Alltoall::Bruck).up_to(256),
        pick(Alltoall::Pairwise),
    ],
)
.with_media(ALWAYS_IN_MEMORY);

#[derive(Clone, Copy)]
pub(crate) enum Reduce {
    Tree(Shape),
    Halving,
}

/// By the bytes of the vector.
pub(crate) const REDUCE: Table<Reduce> = Table::new(
    "reduce",
    unforced!(),
    &[
        ("binomial", Reduce::Tree(Shape::Binomial)),
        ("flat", Reduce::Tree(Shape::Flat)),
        ("halving", Reduce::Halving),
    ],
    &[
        pick(Reduce::Tree(Shape::Flat)).if_crowded().up_to(kib(64)),
        pick(Reduce::Tree(Shape::Binomial)).if_crowded(),
        pick(Reduce::Tree(Shape::Binomial)).up_to_ranks(4),
        pick(Reduce::Tree(Shape::Binomial)).up_to(kib(32)),
        pick(Reduce::Tree(Shape::Binomial)).up_to_per_rank(kib(1)),
        pick(Reduce::Halving),
    ],
)
// A short message lets its sender go on at once, where a meeting would hold it.
.with_media(&[
    pick(Medium::Messages).up_to_ranks(2),
    pick(Medium::Messages).up_to(kib(4)),
    // IMB's `Reduce` at 4, 8 and 16 ranks on two Zen 5 cores: messages take 0.55 to 0.75 of the
    // time. At twice these lengths, 8 and 16 ranks mostly lose by them.
    pick(Medium::Messages).if_crowded().up_to_ranks(8).up_to(kib(16)),
    pick(Medium::Messages).if_crowded().up_to_ranks(16).up_to(kib(8)),
    pick(Medium::Memory),
]);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Allreduce {
    Doubling,
    HalvingDoubling,
    /// It needs an operation that commutes.
    Ring,
    Tree(Shape),
}

/// By the bytes of the vector.
pub(crate) const ALLREDUCE: Table<Allreduce> = Table::new(
    "allreduce",
    unforced!(),
    &[
        ("doubling", Allreduce::Doubling),
        ("halving_doubling", Allreduce::HalvingDoubling),
        ("ring", Allreduce::Ring),
        ("binomial", Allreduce::Tree(Shape::Binomial)),
        ("flat", Allreduce::Tree(Shape::Flat)),
    ],
    &[
        pick(Allreduce::Doubling).up_to_ranks(2).up_to(kib(16)),
        pick(Allreduce::Tree(Shape::Flat)).if_crowded().up_to(kib(64)),
        pick(Allreduce::Doubling).up_to(kib(4)),
        pick(Allreduce::HalvingDoubling).up_to_per_rank(kib(16)),
        pick(Allreduce::Ring).unless_power_of_two(),
        pick(Allreduce::HalvingDoubling),
    ],
)
.with_media(ALWAYS_IN_MEMORY);

#[derive(Clone, Copy)]
pub(crate) enum ReduceScatter {
    Pairwise,
    Halving,
    Tree(Shape),
}

/// By the bytes of all blocks together.
pub(crate) const REDUCE_SCATTER: Table<ReduceScatter> = Table::new(
    "reduce_scatter",
    unforced!(),
    &[
        ("pairwise", ReduceScatter::Pairwise),
        ("halving", ReduceScatter::Halving),
        ("binomial", ReduceScatter::Tree(Shape::Binomial)),
        ("flat", ReduceScatter::Tree(Shape::Flat)),
    ],
    &[
        pick(ReduceScatter::Pairwise).up_to_ranks(3),
        pick(ReduceScatter::Tree(Shape::Flat)).if_crowded().up_to(kib(64)),
        pick(ReduceScatter::Halving).up_to_per_rank(kib(8)),
        pick(ReduceScatter::Pairwise),
    ],
)
.with_media(ALWAYS_IN_MEMORY);

#[derive(Clone, Copy)]
pub(crate) enum Scan {
    Doubling,
    Chain,
}

/// By the bytes of the vector. A chain pays once there are enough segments to keep every rank busy.
pub(crate) const SCAN: Table<Scan> = Table::new(
    "scan",
    unforced!(),
    &[("doubling", Scan::Doubling), ("chain", Scan::Chain)],
    &[
        pick(Scan::Chain).up_to_ranks(3),
        pick(Scan::Chain).if_crowded(),
        pick(Scan::Doubling).up_to_per_rank(SEGMENT_BYTES / 4),
        pick(Scan::Chain),
    ],
);

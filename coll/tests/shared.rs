//! The forms in shared memory, with threads for ranks on a real segment.

use std::os::fd::AsFd;
use std::sync::{Barrier, Once};
use std::thread::scope;

use datatype::{Builtin, Datatype, Operation, Predefined};
use oxmpi_coll::{Buffer, Call, Error, Root, Rooted, Venue};
use pml::{Channel, Context, Desks, Failure, Group, JobId, Pml, ProcessId};
use transport::Transport;

const SUM: Operation = Operation::Builtin(Builtin::Sum);
/// Either side of a line, a note, a turn and what a pair reduces whole, in words.
const COUNTS: [usize; 13] =
    [1, 6, 7, 63, 64, 128, 129, 1001, 4096, 4097, 16 << 10, (32 << 10) + 1, 70_001];

struct Member<'a> {
    pml: &'a Pml,
    channel: Channel,
    venue: Venue,
}

impl Member<'_> {
    fn try_run(&self, call: Call) -> Result<(), Failure> {
        // SAFETY: every test keeps its vectors until after the call.
        unsafe { call.run(self.pml, &self.channel, &self.venue, &SUM) }
    }

    /// Returns whether it sent no message.
    fn is_silent(&self, call: Call) -> bool {
        let frames = || self.pml.lock().counters().frames_sent;
        let before = frames();
        self.try_run(call).unwrap();
        frames() == before
    }

    fn run(&self, call: Call) {
        assert!(self.is_silent(call));
    }

    /// A new channel whose members have met once.
    fn duplicate(&self) -> Self {
        let copy =
            Self { pml: self.pml, channel: self.channel.duplicate(), venue: Venue::default() };
        copy.try_run(Call::Barrier).unwrap();
        copy
    }
}

/// Runs `body` on every rank of a job with CPUs to spare, and then of a crowded one.
fn run(size: u32, body: impl Fn(&Member, u32) + Sync) {
    static SETTINGS: Once = Once::new();
    SETTINGS.call_once(|| {
        oxmpi_coll::force("bcast=shared,reduce=shared,alltoall=shared").unwrap();
        os::jitter::start(1, 0);
    });
    for job in [JobId::new(1, false), JobId::new(1, true)] {
        let (segment, finished) = (os::Segment::sparse().unwrap(), Barrier::new(size as usize));
        let rank = |rank| {
            let me = ProcessId { job, rank };
            let pml = &Pml::new(Transport::shared_memory(me, size, segment.as_fd()).unwrap());
            let channel = Channel::intra(Context::root(job), Group::job(job, size), rank);
            // A failure would leave the others waiting for ever.
            let body = || body(&Member { pml, channel, venue: Venue::default() }.duplicate(), rank);
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err() {
                std::process::abort();
            }
            finished.wait();
            pml.shut_down();
        };
        scope(|threads| (0..size).for_each(|it| drop(threads.spawn(move || rank(it)))));
    }
}

/// Calls `body` with the size, the rank and a count. At 19 ranks there are tiers.
fn on_every_size(body: impl Fn(&Member, u32, u32, usize) + Sync) {
    for size in [2, 3, 5, 19] {
        let counts = COUNTS.iter().filter(|&&count| count * size as usize <= 360_000);
        run(size, |member, me| counts.clone().for_each(|&count| body(member, size, me, count)));
    }
}

/// Words that tell who made them, for whom, and where they stand.
fn words(from: u32, to: u32, count: usize) -> impl Iterator<Item = u64> {
    (0..count as u64).map(move |at| (at + 1) * (u64::from(from) + 1) + (u64::from(to) << 40))
}

fn sums(size: u32, to: u32, count: usize) -> Vec<u64> {
    let add = |sums: Vec<u64>, from| words(from, to, count).zip(sums).map(|(a, b)| a + b).collect();
    (0..size).fold(vec![0; count], add)
}

/// The first `count` of `words`.
fn buffer(words: &mut [u64], count: usize) -> Buffer<'static> {
    let datatype = Datatype::predefined(Predefined::Uint64);
    Buffer { base: words.as_mut_ptr().cast(), count, datatype }
}

#[test]
fn data_moves_whole_and_no_further() {
    on_every_size(|member, size, me, count| {
        let guarded = |words: &mut dyn Iterator<Item = u64>| Vec::from_iter(words.chain([7]));
        for root in [0, size - 1] {
            let mut data = guarded(&mut words(me, 0, count));
            member.run(Call::Bcast(buffer(&mut data, count), Root::Rank(root)));
            assert_eq!(data, guarded(&mut words(root, 0, count)));
        }
        for in_place in [false, true] {
            let own = || guarded(&mut (0..size).flat_map(|to| words(me, to, count)));
            let (mut send, mut recv) = (own(), own());
            let send = (!in_place).then(|| buffer(&mut send, count));
            member.run(Call::Alltoall(send, buffer(&mut recv, count)));
            assert_eq!(recv, guarded(&mut (0..size).flat_map(|from| words(from, me, count))));
            recv = own();
            member.run(Call::Allgather(send, buffer(&mut recv, count)));
            let block = |from| words(from, if in_place { from } else { 0 }, count);
            assert_eq!(recv, guarded(&mut (0..size).flat_map(block)));
        }
    });
}

#[test]
fn reductions_reach_just_those_who_ask() {
    on_every_size(|member, size, me, count| {
        let own = Vec::from_iter((0..size).flat_map(|to| words(me, to, count)));
        for in_place in [false, true] {
            let send = (!in_place).then_some(own.as_ptr().cast());
            let check = |call: &dyn Fn(Buffer<'static>) -> Call<'static>, wanted: &[u64]| {
                let mut recv = if in_place { own.clone() } else { vec![7; count + 1] };
                let rest = recv[count..].to_vec();
                member.run(call(buffer(&mut recv, count)));
                assert_eq!(recv, [wanted, &rest].concat());
            };
            check(&|recv| Call::Allreduce(send, recv), &sums(size, 0, count));
            check(&|recv| Call::ReduceScatter(send, recv), &sums(size, me, count));
            let (root, mut input) = (size / 2, own.clone());
            let data = buffer(&mut input, count);
            if me == root {
                let own = (!in_place).then_some(data);
                check(&|all| Call::Reduce(Rooted::Root { own, all }), &sums(size, 0, count));
            } else {
                member.run(Call::Reduce(Rooted::Member { own: data, root }));
            }
            assert_eq!(input, own);
        }
    });
}

#[test]
fn all_hear_of_a_disagreement_and_can_go_on() {
    for size in [2, 19] {
        run(size, |member, me| {
            for (odd_one, count) in [(0, 1), (size - 1, 5000), (1, 2)] {
                let mut data = vec![1; 5001];
                let call = match me == odd_one {
                    true if count == 5000 => Call::Barrier,
                    is_odd => Call::Allreduce(None, buffer(&mut data, count + usize::from(is_odd))),
                };
                let failure = member.try_run(call).unwrap_err();
                assert!(matches!(failure.downcast_ref(), Some(Error::Disagreement { .. })));
                data.fill(1);
                member.run(Call::Allreduce(None, buffer(&mut data, 5001)));
                assert_eq!(data, [u64::from(size); 5001]);
            }
        });
    }
}

#[test]
fn channels_beyond_the_desks_use_messages_and_desks_are_used_again() {
    run(3, |member, me| {
        let count_off = |member: &Member| {
            let mut data = [u64::from(me)];
            let is_silent = member.is_silent(Call::Allreduce(None, buffer(&mut data, 1)));
            assert_eq!(data, [3]);
            is_silent
        };
        let live: Vec<_> = (0..Desks::PER_RANK).map(|_| member.duplicate()).collect();
        let silent = live.iter().map(count_off).filter(|&is_silent| is_silent);
        // The member's own has one.
        assert_eq!(silent.count() as u32, Desks::PER_RANK - 1);
        // So there is one desk to spare, which slower ranks have often yet to leave.
        live[0].venue.leave();
        assert!((0..200).all(|_| count_off(&member.duplicate())));
    });
}

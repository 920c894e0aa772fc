//! Arguments that disagree, bad settings, and schedules that run more than once.

use std::sync::{Arc, Mutex};

use datatype::{Datatype, Predefined};
use oxmpi_coll as coll;
use oxmpi_coll::{Buffer, Root, Rooted, Schedule};
use pml::{Engine, Step, Task, Truncated};

use crate::memory::{Arithmetic, DENSE, LAYOUTS, Memory, words};
use crate::world::{World, each_algorithm, forcing, then};

#[test]
fn every_rank_learns_that_a_broadcast_had_another_length() {
    let _turn = forcing("");
    let mut world = World::new(8);
    for (sent, room) in [(1, 10), (10, 1)] {
        let buffers: Vec<_> =
            (0..8).map(|rank| Memory::blank(DENSE, if rank == 0 { sent } else { room })).collect();
        // SAFETY: `buffers` outlives the run.
        let bcast = |(channel, data): (_, &Memory)| unsafe {
            coll::bcast(channel, data.all(), Root::Rank(0))
        };
        let outcomes = world.outcomes(world.channels.iter().zip(&buffers).map(bcast).collect());
        assert!(outcomes[0].is_none() && outcomes[1..].iter().all(Option::is_some));
        assert_eq!(outcomes[1].as_ref().unwrap().is::<Truncated>(), sent > room);
    }
}

#[test]
fn a_truncated_gather_is_reported_at_the_root_and_holds_nobody_up() {
    let _turn = forcing("");
    let mut world = World::new(3);
    for too_long in 0..3 {
        let (source, all) = (Memory::new(DENSE, &words(0, 0, 20_000)), Memory::blank(DENSE, 6));
        let gather = |channel: &pml::Channel| {
            let own = source.part(0, if channel.rank() == too_long { 20_000 } else { 2 });
            let root = Rooted::Root { own: Some(own), all: all.part(0, 2) };
            // SAFETY: the buffers outlive the run.
            unsafe {
                coll::gather(
                    channel,
                    if channel.rank() == 0 { root } else { Rooted::Member { own, root: 0 } },
                )
            }
        };
        let outcomes = world.outcomes(world.channels.iter().map(gather).collect());
        assert!(
            outcomes[0].as_ref().unwrap().is::<Truncated>()
                && outcomes[1..].iter().all(Option::is_none)
        );
        assert_eq!(all.read(), words(0, 0, 2).repeat(3));
    }
}

#[test]
fn a_positive_count_of_an_empty_type_matches_a_zero_count() {
    let empty = Datatype::predefined(Predefined::Int).contiguous(0).unwrap();
    let nothing = [
        Buffer { base: std::ptr::null_mut(), count: 3, datatype: &empty },
        Buffer::bytes(std::ptr::null_mut(), 0),
    ];
    for [send, recv] in [nothing, [nothing[1], nothing[0]]] {
        World::new(3).run(|_, channel| {
            // SAFETY: there is no data.
            then(unsafe { coll::alltoallv(channel, Some(&|_| send), &|_| recv) }, || ())
        });
    }
}

#[test]
fn a_temporary_that_cannot_be_had_is_an_error() {
    let _turn = forcing("");
    let sparse = Datatype::predefined(Predefined::Uint64).resized(0, 1 << 60).unwrap();
    let data = Buffer { base: std::ptr::null_mut(), count: 4, datatype: &sparse };
    let mut world = World::new(2);
    // SAFETY: a schedule without its temporaries touches no buffer.
    let sum = |channel| unsafe {
        coll::allreduce(channel, None, data, &Arithmetic::Sum.operation(DENSE))
    };
    for outcome in world.outcomes(world.channels.iter().map(sum).collect()) {
        assert!(matches!(outcome.unwrap().downcast_ref(), Some(coll::Error::OutOfMemory)));
    }
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Schedule>>);

impl Task for Shared {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        self.0.lock().unwrap().advance(engine)
    }

    fn call_out(&mut self) {
        self.0.lock().unwrap().call_out();
    }
}

#[test]
fn a_schedule_runs_again_on_new_data() {
    each_algorithm("allreduce", 5000, |world, count| {
        let (size, layout) = (world.size(), LAYOUTS[1]);
        let buffers: Vec<_> = (0..size).map(|_| Memory::blank(layout, count)).collect();
        let shared = |(channel, data): (_, &Memory)| {
            // SAFETY: `buffers` outlives the runs.
            let schedule = unsafe {
                coll::allreduce(channel, None, data.all(), &Arithmetic::Compose.operation(layout))
            };
            Shared(Arc::new(Mutex::new(schedule)))
        };
        let schedules: Vec<_> = world.channels.iter().zip(&buffers).map(shared).collect();
        for first in 0..3 {
            (first..).zip(&buffers).for_each(|(key, data)| data.write(0, &words(key, 0, count)));
            assert!(world.outcomes(schedules.clone()).iter().all(Option::is_none));
            let expected = Arithmetic::Compose.oracle(first..first + size, count);
            assert!(buffers.iter().all(|data| data.read() == expected));
        }
    });
}

#[test]
fn a_wrong_name_in_the_setting_is_answered_with_the_right_ones() {
    let _turn = forcing("");
    let message = |list| coll::force(list).unwrap_err().to_string();
    assert_eq!(
        message("bcast=flat,scan=ring"),
        "\"scan=ring\" names no algorithm; the choices are doubling, chain"
    );
    assert!(
        message("bcst=flat")
            .starts_with("\"bcst=flat\" names no collective; the choices are barrier, bcast")
    );
}

//! Broadcasts that the root posts in shared memory.

mod common;

use std::sync::Barrier;

use common::{Member, buffer, words};
use oxmpi_coll::{Call, Error, Root};
use pml::Truncated;

fn run(size: u32, body: impl Fn(&Member, u32) + Sync) {
    common::run("bcast=bulletin", size, body);
}

/// The `turn` tells its data from that of earlier broadcasts.
fn broadcast(member: &Member, me: u32, root: u32, turn: u32, count: usize) {
    let mut data = Vec::from_iter(words(me, turn, count).chain([7]));
    member.run(Call::Bcast(buffer(&mut data, count), Root::Rank(root)));
    assert!(words(root, turn, count).chain([7]).eq(data));
}

#[test]
fn data_arrives_whole_lap_after_lap_from_any_root() {
    // Either side of a post, what comes with its stamp, a slot and each piece, and over a lap.
    let counts = [1, 4, 5, 64, 65, 256, 257, 512, 513, 1024, 1025, 2048, 40_001];
    for size in [2, 3, 19] {
        run(size, |member, me| {
            for (turn, &count) in (0..120).zip(counts.iter().cycle()) {
                broadcast(member, me, turn / 7 % size, turn, count);
            }
            (0..500).for_each(|turn| broadcast(member, me, 1, turn, 1));
        });
    }
}

#[test]
fn a_trial_of_stores_spares_the_posts_that_a_slow_reader_has_yet_to_read() {
    run(3, |member, me| {
        // A channel's first trials come soon, and later ones seldom.
        for root in [0, 1].repeat(8) {
            let copy = member.duplicate();
            for turn in 0..80 {
                if me == 2 {
                    std::thread::yield_now();
                    (0..4).for_each(|_| os::jitter::point());
                }
                broadcast(&copy, me, root, turn, 4000);
            }
        }
    });
}

#[test]
fn a_root_does_not_wait_for_the_others() {
    let has_posted = Barrier::new(3);
    run(3, |member, me| {
        let all = || (0..20).for_each(|turn| broadcast(member, me, 2, turn, 300));
        (me == 2).then(all);
        has_posted.wait();
        (me != 2).then(all);
    });
}

#[test]
fn posts_left_in_a_desk_mean_nothing_to_its_next_channel() {
    run(3, |member, me| {
        for turn in 0..100 {
            let copy = member.duplicate();
            (0..5).for_each(|root| broadcast(&copy, me, (turn + root) % 3, turn, 1));
        }
    });
}

#[test]
fn a_reader_that_expects_another_length_or_root_hears_so_and_can_go_on() {
    run(3, |member, me| {
        for (room, root) in [(1, 0), (2000, 0), (1000, 2)] {
            let (count, root) = if me == 1 { (room, root) } else { (1000, 0) };
            let mut data = vec![u64::from(me); count + 1];
            let outcome = member.try_run(Call::Bcast(buffer(&mut data, count), Root::Rank(root)));
            assert_eq!((outcome.is_err(), data[count]), (me == 1, me.into()));
            outcome.unwrap_or_else(|failure| match room {
                1 => assert!(failure.is::<Truncated>()),
                2000 => assert!(matches!(failure.downcast_ref(), Some(Error::Short { .. }))),
                _ => assert!(matches!(failure.downcast_ref(), Some(Error::Disagreement { .. }))),
            });
            broadcast(member, me, 1, 0, 3);
        }
    });
}

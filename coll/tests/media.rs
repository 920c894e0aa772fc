//! What carries a blocking collective when no algorithm is forced.

mod common;

use common::{buffer, words};
use oxmpi_coll::{Call, Root};

#[test]
fn a_pair_posts_short_broadcasts_and_sends_long_ones() {
    let longest_post = 4096;
    common::run("", 2, |member, me| {
        for count in [1, longest_post, longest_post + 1, longest_post - 1] {
            // Each root's run is longer than a lap of the posts.
            for turn in 0..120 {
                let (root, mut data) = (turn / 60, Vec::from_iter(words(me, turn, count)));
                let call = Call::Bcast(buffer(&mut data, count), Root::Rank(root));
                let is_silent = member.is_silent(call);
                assert!(me != root || is_silent == (count <= longest_post));
                assert!(words(root, turn, count).eq(data));
            }
            // The last messages may leave only in the first of these.
            member.try_run(Call::Barrier).unwrap();
            member.run(Call::Barrier);
        }
    });
}

//! Damaged copies of valid input, for testing parsers.
//!
//! A run is short and always the same, unless `FUZZ_SECONDS` gives it a length. Then the seed is
//! new, or `FUZZ_SEED`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const QUICK_CASES: u64 = 3000;
const MOST_KEPT: usize = 1000;
const LONGEST_KEPT: usize = 1000;

/// What tends to lie at the edge of a number or a text.
const ODDITIES: [&[u8]; 12] = [
    b"0",
    b"-1",
    b"65536",
    b"2147483647",
    b"4294967296",
    b"18446744073709551615",
    b"\r\n",
    "\u{130}".as_bytes(),
    "\u{feff}".as_bytes(),
    b"\xff\xfe",
    &[0; 8],
    &[0xff; 8],
];

/// Gives `parse` damaged copies of `samples`. It checks what it likes, and says whether it accepted
/// the input. Accepted inputs are damaged further.
///
/// # Panics
/// If `parse` does, refuses a sample, or refuses no damaged one.
pub fn fuzz(samples: &[impl AsRef<[u8]>], mut parse: impl FnMut(&[u8]) -> bool) {
    let number = |name| Some(std::env::var(name).ok()?.parse::<u64>().expect(name));
    let end = number("FUZZ_SECONDS").map(|it| Instant::now() + Duration::from_secs(it));
    let seed = number("FUZZ_SEED").unwrap_or_else(|| end.map_or(1, |_| fastrand::u64(..)));
    let mut accepts = |input: &[u8]| {
        catch_unwind(AssertUnwindSafe(|| parse(input)))
            .unwrap_or_else(|_| panic!("with FUZZ_SEED={seed}, on \"{}\"", input.escape_ascii()))
    };
    let mut kept: Vec<_> = samples.iter().map(|sample| sample.as_ref().to_vec()).collect();
    kept.iter().for_each(|it| assert!(accepts(it), "refused \"{}\"", it.escape_ascii()));
    let (random, mut cases, mut accepted) = (&mut Rng::with_seed(seed), 0, 0);
    while end.map_or(cases < QUICK_CASES, |end| Instant::now() < end) {
        let among = if random.bool() { samples.len() } else { kept.len() };
        let mut input = kept[random.usize(..among)].clone();
        for _ in 0..random.usize(1..4) {
            let other = &kept[random.usize(..kept.len())];
            damage(&mut input, other, random);
        }
        cases += 1;
        if accepts(&input) {
            accepted += 1;
            if kept.len() == MOST_KEPT {
                kept.swap_remove(random.usize(samples.len()..MOST_KEPT));
            }
            kept.extend((input.len() <= LONGEST_KEPT).then_some(input));
        }
    }
    println!("{cases} inputs, of which {accepted} were accepted");
    assert!(accepted < cases);
}

fn damage(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let mut part = |len: usize| {
        let start = random.usize(..=len);
        start..len.min(start + random.usize(..12))
    };
    let (own, theirs) = (part(input.len()), &other[part(other.len())]);
    let place = if random.bool() { own.clone() } else { own.start..own.start };
    match random.u8(..8) {
        0 => input.truncate(own.start),
        1 => drop(input.drain(own)),
        2 | 3 => drop(input.splice(place, theirs.iter().copied())),
        4 => drop(input.splice(place, ODDITIES[random.usize(..ODDITIES.len())].iter().copied())),
        5 => input.insert(own.start, random.u8(..)),
        _ => input[own].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
    }
}

//! Waiting, waking and the helper thread, with threads for ranks on a real segment. A failure here
//! is a wait that never ends.

mod common;

use std::os::fd::AsFd;
use std::process::id;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::Duration;

use common::{cursor, pattern};
use datatype::{Builtin, Cursor, Kernel, Predefined};
use oxmpi_pml::Reduction;
use oxmpi_pml::{Channel, Context, EAGER_LIMIT, Group, JobId, Mode, Pattern, Pml, ProcessId};
use transport::Transport;

/// Runs `body` on every rank of a job with CPUs to spare, and then of a crowded one.
fn run(size: u32, body: impl Fn(&Pml, &Channel) + Sync) {
    for job in [JobId::new(1, false), JobId::new(1, true)] {
        let (segment, body) = (&os::Segment::sparse().unwrap(), &body);
        let finished = &Barrier::new(size as usize);
        scope(|ranks| {
            for rank in 0..size {
                ranks.spawn(move || {
                    let me = ProcessId { job, rank };
                    let pml =
                        Pml::new(Transport::shared_memory(me, size, segment.as_fd()).unwrap());
                    body(&pml, &Channel::intra(Context::root(job), Group::job(job, size), rank));
                    finished.wait();
                    pml.shut_down();
                });
            }
        });
    }
}

fn receive(pml: &Pml, world: &Channel, source: u32, tag: i32, len: usize) -> Vec<u8> {
    let mut buffer = vec![0; len];
    pml.recv(Pattern::new(world.context(), Some(source), Some(tag)), cursor(&mut buffer));
    buffer
}

#[test]
fn a_long_message_moves_while_either_side_is_outside_the_library() {
    const LEN: usize = 4 << 20;
    let arrived = Barrier::new(2);
    for absent in 0..2 {
        run(2, |pml, world| {
            let mut bytes = if world.rank() == 0 { pattern(1, LEN) } else { vec![0; LEN] };
            let request = match world.rank() {
                0 => pml.lock().isend(world.route(1, 0), cursor(&mut bytes), Mode::Standard),
                _ => pml.lock().irecv(Pattern::any(world.context()), cursor(&mut bytes)),
            };
            if world.rank() == absent {
                arrived.wait();
                pml.wait(request);
            } else {
                pml.wait(request);
                arrived.wait();
            }
            assert!(bytes == pattern(1, LEN));
        });
    }
}

#[test]
fn eager_sends_that_overflow_the_ring_complete_and_arrive_with_one_side_away_at_a_time() {
    const MESSAGES: usize = 40;
    let turn = Barrier::new(2);
    run(2, |pml, world| {
        for number in (0..MESSAGES).filter(|_| world.rank() == 0) {
            pml.send(world.route(1, 0), cursor(&mut pattern(number, EAGER_LIMIT)), Mode::Standard);
        }
        turn.wait();
        for number in (0..MESSAGES).filter(|_| world.rank() == 1) {
            assert!(receive(pml, world, 0, 0, EAGER_LIMIT) == pattern(number, EAGER_LIMIT));
        }
        turn.wait();
    });
}

#[test]
fn many_threads_that_fall_asleep_each_get_their_message() {
    run(2, |pml, world| {
        let peer = 1 - world.rank();
        scope(|threads| {
            for tag in 0..4 {
                threads.spawn(move || {
                    for round in 0..60 {
                        let mut bytes = pattern(round, 100_000 * (round % 2));
                        if (round as u32 + world.rank()).is_multiple_of(2) {
                            // Long enough, now and then, for the receiver to fall asleep.
                            sleep(Duration::from_millis((round as u64 + tag as u64) % 5));
                            pml.send(world.route(peer, tag), cursor(&mut bytes), Mode::Standard);
                        } else {
                            assert!(receive(pml, world, peer, tag, bytes.len()) == bytes);
                        }
                    }
                });
            }
        });
    });
}

#[test]
fn a_sleeping_thread_wakes_when_another_completes_its_request() {
    run(1, |pml, world| {
        let request = pml.lock().start_manual(world.context());
        scope(|threads| {
            let waiter = threads.spawn(|| pml.wait(request));
            sleep(Duration::from_millis(150));
            pml.lock().complete(request, oxmpi_pml::Status { tag: 9, ..Default::default() });
            assert_eq!(waiter.join().unwrap().tag, 9);
        });
    });
}

#[test]
fn a_crowd_pulls_where_the_kernel_allows_and_reduces_the_same() {
    const LARGE: u32 = 18;
    const LONG: usize = 1_100_000;
    for (size, len) in [2, LARGE].into_iter().flat_map(|size| [(size, 32 << 10), (size, LONG)]) {
        run(size, |pml, world| {
            let (me, peer) = (world.rank() as usize, world.rank() ^ 1);
            let (mut sent, mut copied, mut reduced) =
                (pattern(me, len), vec![0; len], vec![0; len]);
            let kernel = Kernel::find(Builtin::Bxor, Predefined::Uint8).unwrap();
            let (own, out) = (sent.as_ptr(), reduced.as_mut_ptr());
            let reduction = Reduction { kernel, own, out, len, incoming_is_left: true };
            let from_peer = Pattern::any(world.context());
            let mut engine = pml.lock();
            let requests = [
                engine.irecv(from_peer, cursor(&mut copied)),
                // SAFETY: both buffers outlive the request.
                unsafe { engine.irecv_reduce(from_peer, reduction) },
                engine.isend(world.route(peer, 0), cursor(&mut sent), Mode::Patient),
                engine.isend(world.route(peer, 0), cursor(&mut sent), Mode::Patient),
            ];
            drop(engine);
            assert!(requests.into_iter().all(|request| pml.wait(request).error.is_none()));
            assert!(copied == pattern(me ^ 1, len));
            assert!(sent.iter().zip(&copied).map(|(own, other)| own ^ other).eq(reduced));
            if world.is_crowded() && (size == LARGE || len == LONG) {
                // SAFETY: `copied` has room for a byte.
                let probe = unsafe { os::remote::read(id(), own.addr(), copied.as_mut_ptr(), 1) };
                let pulled = pml.lock().counters().pulled_bytes;
                assert_eq!(pulled, if probe.is_ok() { 2 * len as u64 } else { 0 });
            }
        });
    }
}

#[test]
fn pieces_that_lie_ready_in_a_lane_go_to_their_own_receives_and_no_further() {
    const KIB: usize = 1 << 10;
    let lengths = [8, 16, 32, 48, 64, 96, 512, 544, 3000].map(|kib| kib * KIB);
    let lengths = lengths.map(|len| [len - 8, len, len + 8]).concat();
    let (step, frames_sent) = (Barrier::new(2), [0, 0].map(AtomicU64::new));
    run(2, |pml, world| {
        let (me, peer) = (world.rank() as usize, world.rank() ^ 1);
        let from_peer = Pattern::any(world.context());
        // The first messages earn a lane and a lead, and later ones go on trays that are used again.
        for (turn, &len) in lengths.iter().rev().chain(&lengths).chain(&lengths).enumerate() {
            let [mut first, mut second] = [turn, turn + 1].map(|seed| pattern(seed, len));
            // Only the first of the two messages can have a lead.
            let reduces_first = turn % 4 < 2;
            if turn % 2 == me {
                step.wait();
                let send = |bytes: &mut [u8]| {
                    pml.lock().isend(world.route(peer, 0), cursor(bytes), Mode::Standard)
                };
                let sends = match reduces_first {
                    true => [send(&mut second), send(&mut first)],
                    false => [send(&mut first), send(&mut second)],
                };
                step.wait();
                assert!(sends.into_iter().all(|send| pml.wait(send).error.is_none()));
                continue;
            }
            let room = if turn % 3 == 0 { len / 3 } else { len };
            let (mut copied, mut reduced) = (vec![0; len + 1], vec![0; len]);
            let kernel = Kernel::find(Builtin::Bxor, Predefined::Uint64).unwrap();
            let (own, out) = (first.as_ptr(), reduced.as_mut_ptr());
            let reduction = Reduction { kernel, own, out, len, incoming_is_left: true };
            // SAFETY: both buffers outlive the request.
            let start_reduction = || unsafe { pml.lock().irecv_reduce(from_peer, reduction) };
            let early = reduces_first.then(start_reduction);
            let copy = pml.lock().irecv(from_peer, cursor(&mut copied[..room]));
            let reduce = early.unwrap_or_else(start_reduction);
            step.wait();
            step.wait();
            let [copy, reduce] = [copy, reduce].map(|request| pml.wait(request));
            assert_eq!((copy.bytes, copy.error.is_some(), reduce.bytes), (room, room < len, len));
            assert!(copied[..room] == first[..room], "{len} bytes");
            assert!(copied[room..].iter().all(|&byte| byte == 0));
            assert!(first.iter().zip(&second).map(|(own, other)| own ^ other).eq(reduced));
        }
        // The diagnosis of a hang rests on these counts. Credit may still be on its way.
        step.wait();
        frames_sent[me].store(pml.lock().counters().frames_sent, Relaxed);
        step.wait();
        pml.catch_up();
        assert_eq!(pml.lock().counters().frames_consumed, frames_sent[me ^ 1].load(Relaxed));
        step.wait();
    });
}

#[test]
fn a_test_returns_from_a_flood_after_as_many_frames_however_many_a_step_takes_in() {
    for len in [8, EAGER_LIMIT] {
        let (step, is_over) = (Barrier::new(2), AtomicBool::new(false));
        run(2, |pml, world| {
            let (mut bytes, from_peer) = (vec![0; len], Pattern::any(world.context()));
            // The first messages earn a lane.
            for _ in 0..50 {
                match world.rank() {
                    0 => pml.send(world.route(1, 0), cursor(&mut bytes), Mode::Standard),
                    _ => _ = pml.recv(from_peer, cursor(&mut bytes)),
                }
                step.wait();
            }
            if world.rank() == 0 {
                loop {
                    step.wait();
                    if is_over.swap(false, Relaxed) {
                        return;
                    }
                    // It takes in its credit.
                    pml.catch_up();
                    pml.send(world.route(1, 0), cursor(&mut bytes), Mode::Standard);
                    step.wait();
                }
            }
            let (before, mut receives) = (pml.lock().counters().frames_consumed, Vec::new());
            pml.test(|engine| {
                if receives.last().is_none_or(|&receive| engine.is_done(receive)) {
                    receives.push(engine.irecv(from_peer, cursor(&mut bytes)));
                    step.wait();
                    step.wait();
                }
                None::<()>
            });
            let frames = pml.lock().counters().frames_consumed - before;
            is_over.store(true, Relaxed);
            step.wait();
            assert!(receives.into_iter().all(|receive| pml.wait(receive).bytes == len));
            assert!((1024..1024 + 8).contains(&frames), "{frames} frames of {len} bytes");
        });
    }
}

#[test]
fn a_message_too_long_for_the_cache_fills_an_unaligned_buffer_and_no_more() {
    const LEN: usize = (17 << 20) + 5;
    for room in [LEN - 70, LEN, LEN + 70] {
        run(2, |pml, world| {
            let mut sent = pattern(1, LEN);
            if world.rank() == 0 {
                return pml.send(world.route(1, 0), cursor(&mut sent), Mode::Standard);
            }
            let (mut buffer, kept) = (vec![0; 3 + LEN + 100], room.min(LEN));
            let status = pml.recv(Pattern::any(world.context()), cursor(&mut buffer[3..][..room]));
            assert_eq!((status.bytes, status.error.is_some()), (kept, room < LEN));
            assert!(buffer[3..][..kept] == sent[..kept]);
            assert!(buffer[..3].iter().chain(&buffer[3 + kept..]).all(|&byte| byte == 0));
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_message_from_a_heap_takes_one_copy_whether_or_not_its_sender_helps() {
    // So long that no timing decides the way: the first in any job, and the others in a crowd.
    const LENGTHS: [usize; 3] = [(8 << 20) + 5, (2 << 20) + 5, 256 << 10];
    let arrived = Barrier::new(2);
    let cases =
        |len| [(len, len, false), (len, len, true), (len, len - 70, false), (len, len + 70, false)];
    for (len, room, is_sender_away) in LENGTHS.into_iter().flat_map(cases) {
        run(2, |pml, world| {
            if len < LENGTHS[0] && !world.is_crowded() {
                return;
            }
            let block = pml.heap().allocate(3 + len + 100).unwrap();
            // SAFETY: a new block is that many zeros, and this test's alone.
            let buffer = unsafe { std::slice::from_raw_parts_mut(block, 3 + len + 100) };
            let (sent, kept) = (pattern(1, len), room.min(len));
            if world.rank() == 0 {
                buffer[1..][..len].copy_from_slice(&sent);
                let data = cursor(&mut buffer[1..][..len]);
                let send = pml.lock().isend(world.route(1, 0), data, Mode::Standard);
                is_sender_away.then(|| arrived.wait());
                pml.wait(send);
                buffer.fill(0);
                let counters = pml.lock().counters();
                return assert!(counters.frames_sent <= 2 && counters.pulled_bytes == len as u64);
            }
            let status = pml.recv(Pattern::any(world.context()), cursor(&mut buffer[3..][..room]));
            let is_whole = buffer[3..][..kept] == sent[..kept];
            is_sender_away.then(|| arrived.wait());
            assert!(is_whole);
            assert_eq!((status.bytes, status.error.is_some()), (kept, room < len));
            assert!(buffer[..3].iter().chain(&buffer[3 + kept..]).all(|&byte| byte == 0));
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_message_from_a_heap_has_no_lead_even_if_its_receiver_is_known_to_wait() {
    const LEN: usize = 8 << 20;
    let posted = Barrier::new(2);
    run(2, |pml, world| {
        let send_awaited = |bytes: &mut [u8]| {
            let start = || pml.lock().irecv(Pattern::any(world.context()), cursor(bytes));
            let receive = (world.rank() == 1).then(start);
            posted.wait();
            match receive {
                Some(receive) => assert_eq!(pml.wait(receive).bytes, bytes.len()),
                None => pml.send(world.route(1, 0), cursor(bytes), Mode::Standard),
            }
        };
        (0..20).for_each(|_| send_awaited(&mut vec![0; 2 * EAGER_LIMIT]));
        let before = pml.lock().counters().frames_sent;
        let block = pml.heap().allocate(LEN).unwrap();
        // SAFETY: a new block is that many zeros, and this test's alone.
        send_awaited(unsafe { std::slice::from_raw_parts_mut(block, LEN) });
        let frames = pml.lock().counters().frames_sent - before;
        assert!(world.rank() == 1 || frames <= 2, "{frames} frames");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn an_empty_offer_from_a_heap_completes_its_receive_once() {
    run(2, |pml, world| {
        if world.rank() == 0 {
            // With credit to spare, it would not be offered.
            for _ in 0..253 {
                pml.send(world.route(1, 1), cursor(&mut vec![0; 64 << 10]), Mode::Standard);
            }
            // SAFETY: the cursor has no bytes.
            let nothing = unsafe { Cursor::bytes(pml.heap().allocate(1 << 20).unwrap(), 0) };
            return pml.send(world.route(1, 0), nothing, Mode::Synchronous);
        }
        let last = Pattern::new(world.context(), None, Some(0));
        assert_eq!(pml.recv(last, Cursor::empty()).bytes, 0);
    });
}

//! One body of tests for every transport, with ranks as threads.

use std::os::fd::AsFd;
use std::sync::Arc;

use bootstrap::network::Network;
use bootstrap::settings;
use bootstrap::switchboard::Site;
use bootstrap::{JobId, Key, Machine, Placement, ProcessId, Switchboard};
use os::tcp::Reach;

use crate::{Drowse, FRAME_LIMIT, Link, Parcel, Room, Transport};

const FRAMES: u64 = 600;

/// How ranks lie on hosts, and what they are told to use.
type Setup = ([u32; 4], Option<settings::Transport>);

/// Runs each test of the body on one setup.
macro_rules! conforms {
    ($name:ident, $setup:expr $(, $more:ident)*) => {
        conforms!(@ $name, $setup, all_send_at_once, frames_need_no_further_call, a_peer_that_does_not_poll_keeps_little, a_closed_peer_holds_nobody_up $(, $more)*);
    };
    (@ $name:ident, $setup:expr, $($test:ident),*) => {
        mod $name {
            $(#[test]
            fn $test() {
                super::$test($setup);
            })*
        }
    };
}

conforms!(shm, ([0; 4], None));
conforms!(tcp, ([0; 4], Some(bootstrap::settings::Transport::Tcp)), parcels_arrive_beside_frames);
conforms!(ofi, ([0; 4], Some(bootstrap::settings::Transport::Ofi)), parcels_arrive_beside_frames);
conforms!(shm_and_tcp, ([0, 1, 0, 2], None), parcels_arrive_beside_frames);

fn process(rank: u32) -> ProcessId {
    ProcessId { job: JobId::new(1, true), rank }
}

/// Each host has a segment and a switchboard of its own.
fn job((host_of, transport): Setup) -> Option<(Vec<Switchboard>, Vec<Transport>)> {
    let open = |host: u32| {
        let mut site = Site { machine: Machine(host.into()), ..Site::here(Key::random().unwrap()) };
        let board = Switchboard::open(site.key, true).unwrap();
        site.open(Reach::Loopback).unwrap();
        (board, (site, os::Segment::sparse().unwrap()))
    };
    let (boards, (sites, segments)): (_, (_, Vec<_>)) = (0..=host_of[3]).map(open).collect();
    let network =
        Arc::new(Network { sites, placement: Placement::new(&host_of), transport, family: 0 });
    let join = |(rank, host): (u32, u32)| {
        Transport::join(process(rank), &network, segments[host as usize].as_fd(), |why| {
            panic!("{why}")
        })
    };
    match (0..).zip(host_of).map(join).collect() {
        Ok(transports) => Some((boards, transports)),
        Err(error) if error.to_string().contains("cannot open shared object") => {
            eprintln!("skipped: {error}");
            None
        }
        Err(error) => panic!("{error}"),
    }
}

/// Repeats `step` until it is done, sleeping with no time limit whenever it gives `None`.
fn drive(transport: &mut Transport, mut step: impl FnMut(&mut Transport) -> Option<bool>) {
    let porch = transport.host().unwrap().porch().clone();
    let bell = porch.application_bell();
    loop {
        bell.arm(Drowse::Light);
        porch.watch_network();
        let outcome = step(transport);
        if outcome.is_none() {
            bell.sleep(Drowse::Light, None);
        }
        bell.disarm();
        if outcome == Some(true) {
            return;
        }
    }
}

fn bytes(from: u32, number: u64) -> Vec<u8> {
    let len = [0, 1, 33, 4097, FRAME_LIMIT - 1, FRAME_LIMIT][number as usize % 6];
    vec![(number as u8).wrapping_add(from as u8); len]
}

fn try_send(transport: &mut Transport, link: &mut Link, to: u32, number: u64) -> bool {
    let bytes = bytes(transport.identity().0.rank, number);
    // SAFETY: the transport gives room for that many bytes.
    let fill = |room: Room| unsafe { room.start.copy_from(bytes.as_ptr(), bytes.len()) };
    transport.try_send(process(to), link, [number, 7, !number], bytes.len(), fill)
}

/// Returns whether there was a frame to [`receive`].
fn try_receive(transport: &mut Transport, received: &mut [Vec<u64>]) -> bool {
    transport.poll().then(|| receive(transport, received)).is_some()
}

/// Checks the frame that has been found, and notes its number among those of its sender.
fn receive(transport: &mut Transport, received: &mut [Vec<u64>]) {
    let frame = transport.frame();
    let number = frame.label[0];
    assert_eq!(frame.label, [number, 7, !number]);
    // SAFETY: they stay valid until `release`.
    let seen = unsafe { std::slice::from_raw_parts(frame.data, frame.len) };
    assert!(seen == bytes(frame.from.rank, number));
    received[frame.from.rank as usize].push(number);
    transport.release();
}

fn is_each_once(numbers: &[u64]) -> bool {
    let mut numbers = numbers.to_vec();
    numbers.sort_unstable();
    numbers.iter().copied().eq(0..numbers.len() as u64)
}

fn on_each(transports: &mut [Transport], body: impl Fn(&mut Transport) + Sync) {
    std::thread::scope(|scope| transports.iter_mut().for_each(|it| drop(scope.spawn(|| body(it)))));
    transports.iter_mut().for_each(Transport::close);
}

fn all_send_at_once(setup: Setup) {
    let Some((_boards, mut transports)) = job(setup) else { return };
    on_each(&mut transports, |transport| {
        let (mut links, mut received) =
            ([(); 4].map(|()| (Link::default(), 0)), vec![Vec::new(); 4]);
        drive(transport, |transport| {
            let mut busy = try_receive(transport, &mut received);
            for (to, (link, sent)) in (0..).zip(&mut links) {
                if *sent < FRAMES && try_send(transport, link, to, *sent) {
                    (*sent, busy) = (*sent + 1, true);
                }
            }
            let done = received.iter().all(|numbers| numbers.len() as u64 == FRAMES)
                && links.iter().all(|(_, sent)| *sent == FRAMES);
            (busy || done).then_some(done)
        });
        assert!(received.iter().all(|numbers| is_each_once(numbers)));
    });
}

fn frames_need_no_further_call(setup: Setup) {
    let Some((_boards, mut transports)) = job(setup) else { return };
    let mut link = Link::default();
    let sent = (0..FRAMES).take_while(|&number| try_send(&mut transports[0], &mut link, 1, number));
    let (sent, mut received) = (sent.count(), [Vec::new()]);
    drive(&mut transports[1], |it| {
        try_receive(it, &mut received).then(|| received[0].len() == sent)
    });
    assert!(is_each_once(&received[0]));
    transports.iter_mut().for_each(Transport::close);
}

fn a_peer_that_does_not_poll_keeps_little(setup: Setup) {
    /// Frames of over 30 MB, which is more than the kernel keeps for a socket.
    const TOO_MANY: u64 = 5 * FRAMES;
    let Some((_boards, mut transports)) = job(setup) else { return };
    let (mut link, mut sent, mut refusals) = (Link::default(), 0, 0);
    while sent < TOO_MANY && refusals < 200 {
        if try_send(&mut transports[0], &mut link, 1, sent) {
            (sent, refusals) = (sent + 1, 0);
        } else {
            refusals += 1;
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    assert!(sent < TOO_MANY);
    transports.iter_mut().for_each(Transport::close);
}

fn a_closed_peer_holds_nobody_up(setup: Setup) {
    let Some((_boards, mut transports)) = job(setup) else { return };
    transports[1].close();
    let (mut link, mut sent) = (Link::default(), 0);
    drive(&mut transports[0], |transport| {
        try_send(transport, &mut link, 1, sent).then(|| {
            sent += 1;
            sent == 10 * FRAMES
        })
    });
    drive(&mut transports[0], |transport| (!transport.has_unsent()).then_some(true));
    transports.iter_mut().for_each(Transport::close);
}

fn parcels_arrive_beside_frames(setup: Setup) {
    const LENGTHS: [usize; 4] = [1, FRAME_LIMIT + 1, (1 << 20) + 1, 9 << 20];
    const REPORT: u64 = 8;
    let Some((_boards, mut transports)) = job(setup) else { return };
    let contents =
        |rank: u32, len: usize| Vec::from_iter((0..len).map(|at| (at % 251) as u8 ^ rank as u8));
    let all_expect = std::sync::Barrier::new(2);
    on_each(&mut transports[..2], |transport| {
        let me = transport.identity().0.rank;
        let (mut outgoing, mut incoming) =
            (LENGTHS.map(|len| contents(me, len)), LENGTHS.map(|len| vec![0; len]));
        let parcel = |(ticket, bytes): (u32, &mut Vec<u8>)| Parcel {
            peer: process(1 - me),
            ticket,
            data: bytes.as_mut_ptr(),
            len: bytes.len(),
            label: [0, REPORT, 0],
        };
        // SAFETY: the buffers are left alone until all their bytes have been reported.
        unsafe {
            (0..).zip(&mut incoming).map(parcel).for_each(|it| transport.expect(it));
            all_expect.wait();
            (0..).zip(&mut outgoing).map(parcel).for_each(|it| transport.dispatch(it));
        }
        let (mut missing, mut link) = (2 * LENGTHS.iter().sum::<usize>(), Link::default());
        let (mut sent, mut received) = (0, vec![Vec::new(); 2]);
        drive(transport, |transport| {
            let mut busy = sent < FRAMES && try_send(transport, &mut link, 1 - me, sent);
            sent += u64::from(busy);
            if transport.poll() {
                busy = true;
                if let [moved, REPORT, _] = transport.frame().label {
                    missing -= moved as usize;
                    transport.release();
                } else {
                    receive(transport, &mut received);
                }
            }
            let done = missing == 0 && sent == FRAMES && received.concat().len() as u64 == FRAMES;
            (busy || done).then_some(done)
        });
        assert!(
            incoming == LENGTHS.map(|len| contents(1 - me, len))
                && is_each_once(&received.concat())
        );
    });
}

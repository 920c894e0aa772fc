//! Ranks as threads, on loopback.

use std::os::fd::AsFd;

use bootstrap::network::{Network, Site};
use bootstrap::{JobId, Key, ProcessId, Switchboard};
use os::tcp::Reach;

use crate::{Drowse, FRAME_LIMIT, Link, Transport};

const FRAMES: u64 = 600;

fn process(rank: u32) -> ProcessId {
    ProcessId { job: JobId::new(1, true), rank }
}

/// Each host has a segment and a switchboard of its own.
fn job(host_of: &[u32]) -> (Vec<Switchboard>, Vec<Transport>) {
    let (key, hosts) = (Key::random().unwrap(), 0..=*host_of.iter().max().unwrap());
    let segments: Vec<_> = hosts.clone().map(|_| os::Segment::sparse().unwrap()).collect();
    let boards: Vec<_> =
        hosts.map(|host| Switchboard::open(key, host, Reach::Loopback).unwrap()).collect();
    let site = |board: &Switchboard| Site { name: "h".into(), addresses: board.addresses().into() };
    let hosts = boards.iter().map(site).collect();
    let network = Network { key, hosts, host_of: host_of.into(), tcp_only: false };
    let transport = |(rank, &host): (u32, &u32)| {
        let segment = segments[host as usize].as_fd();
        Transport::networked(process(rank), segment, network.clone(), |why| panic!("{why}"))
            .unwrap()
    };
    (boards, (0..).zip(host_of).map(transport).collect())
}

/// Repeats `step` until it is done, sleeping with no time limit whenever it gives `None`.
fn drive(transport: &mut Transport, mut step: impl FnMut(&mut Transport) -> Option<bool>) {
    let porch = transport.host().unwrap().porch();
    let bell = porch.application_bell();
    loop {
        bell.arm(Drowse::Light);
        porch.watch_sockets();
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
    let fill = |frame: *mut u8| unsafe { frame.copy_from(bytes.as_ptr(), bytes.len()) };
    transport.try_send(process(to), link, [number, 7, !number], bytes.len(), fill)
}

/// Checks a frame against how many have come from each rank. Returns whether there was one.
fn try_receive(transport: &mut Transport, received: &mut [u64]) -> bool {
    if !transport.poll() {
        return false;
    }
    let frame = transport.frame();
    let number = &mut received[frame.from.rank as usize];
    assert_eq!(frame.label, [*number, 7, !*number]);
    // SAFETY: they stay valid until `release`.
    let seen = unsafe { std::slice::from_raw_parts(frame.data, frame.len) };
    assert!(seen == bytes(frame.from.rank, *number));
    *number += 1;
    transport.release();
    true
}

#[test]
fn ranks_that_all_dial_at_once_get_every_frame_whole_from_sockets_and_shared_memory() {
    const HOST_OF: [u32; 4] = [0, 0, 1, 2];
    let (_boards, mut transports) = job(&HOST_OF);
    let exchange = |transport: &mut Transport| {
        let mut links = HOST_OF.map(|_| (Link::default(), 0));
        let mut received = HOST_OF.map(|_| 0);
        drive(transport, |transport| {
            let mut busy = try_receive(transport, &mut received);
            for (to, (link, sent)) in (0..).zip(&mut links) {
                if *sent < FRAMES && try_send(transport, link, to, *sent) {
                    (*sent, busy) = (*sent + 1, true);
                }
            }
            let done = received == [FRAMES; 4] && links.iter().all(|(_, sent)| *sent == FRAMES);
            (busy || done).then_some(done)
        });
    };
    std::thread::scope(|scope| {
        transports.iter_mut().for_each(|transport| drop(scope.spawn(|| exchange(transport))));
    });
    transports.iter_mut().for_each(Transport::close);
}

#[test]
fn frames_that_were_taken_arrive_with_no_further_call_by_their_sender() {
    let (_boards, mut transports) = job(&[0, 1]);
    let mut link = Link::default();
    let sent = (0..).take_while(|&number| try_send(&mut transports[0], &mut link, 1, number));
    let (sent, mut received) = (sent.count() as u64, [0]);
    drive(&mut transports[1], |it| try_receive(it, &mut received).then(|| received == [sent]));
    transports.iter_mut().for_each(Transport::close);
}

#[test]
fn a_peer_that_has_closed_holds_no_sender_up() {
    let (_boards, mut transports) = job(&[0, 1]);
    transports[1].close();
    let (mut link, mut sent) = (Link::default(), 0);
    drive(&mut transports[0], |transport| {
        try_send(transport, &mut link, 1, sent).then(|| {
            sent += 1;
            sent == 10 * FRAMES
        })
    });
    assert!(!transports[0].has_unsent());
    transports[0].close();
}

//! Calls between ranks, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;

use os::tcp::Reach;
use oxmpi_bootstrap::switchboard::{Line, Site};
use oxmpi_bootstrap::{JobId, Key, ProcessId, Switchboard};

const JOB: JobId = JobId(4);

fn rank(rank: u32) -> ProcessId {
    ProcessId { job: JOB, rank }
}

fn host() -> (Switchboard, Site) {
    let mut site = Site::here(Key::random().unwrap());
    let board = Switchboard::open(site.key, true).unwrap();
    site.open(Reach::Loopback).unwrap();
    (board, site)
}

fn next_call(line: &mut Line) -> (u32, String) {
    os::poller::wait_readable([line.as_fd()], None).unwrap();
    let (from, mut stream) = line.try_answer().unwrap().unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    (from.rank, text)
}

#[test]
fn a_call_waits_for_a_rank_that_joins_late() {
    let (_board, mut site) = host();
    site.connect(rank(0), rank(1)).unwrap().write_all(b"early").unwrap();
    assert_eq!(next_call(&mut site.listen(rank(1), Vec::new()).unwrap()), (0, "early".into()));
}

#[test]
fn strangers_neither_get_in_nor_hold_others_up() {
    let (_board, mut site) = host();
    let mut line = site.listen(rank(1), Vec::new()).unwrap();
    let stranger = || TcpStream::connect(site.addresses[0]).unwrap();
    let (_silent, mut garbled) = (stranger(), stranger());
    garbled.write_all(&[7; 48]).unwrap();
    let mut challenge = Vec::new();
    assert_eq!(garbled.read_to_end(&mut challenge).unwrap(), 16);
    site.connect(rank(0), rank(1)).unwrap().write_all(b"member").unwrap();
    assert_eq!(next_call(&mut line), (0, "member".into()));
}

#[test]
fn addresses_that_are_silent_or_lead_to_another_host_are_passed_over() {
    let ((_board, mut site), (_other_board, other)) = (host(), host());
    let (silent, right) = (TcpListener::bind("127.0.0.1:0").unwrap(), site.addresses.clone());
    site.addresses.splice(..0, [silent.local_addr().unwrap(), other.addresses[0]]);
    site.connect(rank(0), rank(1)).unwrap();
    assert_eq!(site.addresses, right);
}

#[test]
fn a_failure_names_every_address() {
    let hosts = [host(), host()];
    let addresses = hosts.each_ref().map(|(_, site)| site.addresses[0]);
    let mut site = Site { addresses: addresses.into(), ..Site::here(Key::random().unwrap()) };
    let error = site.connect(rank(0), rank(1)).unwrap_err().to_string();
    assert!(addresses.iter().all(|address| error.contains(&format!("{address}: "))), "{error}");
}

#[test]
fn a_job_can_be_fetched_and_watched_until_it_ends() {
    let (board, mut site) = host();
    for ends_well in [false, true] {
        let tenancy = board.lodge(JOB, os::Segment::sparse().unwrap());
        let watch = site.watch(site.machine, JOB).unwrap();
        site.fetch(JOB).unwrap();
        ends_well.then(|| tenancy.take_leave());
        drop(tenancy);
        assert_eq!((watch.wait(), site.fetch(JOB).is_ok()), (ends_well, false));
    }
}

#[test]
fn a_rank_that_does_not_answer_holds_up_no_other() {
    const CALLS: u32 = 400;
    let (_board, mut site) = host();
    let mut lines = [0, 1].map(|to| site.listen(rank(to), Vec::new()).unwrap());
    (0..CALLS).for_each(|from| drop(site.connect(rank(from), rank(0)).unwrap()));
    site.connect(rank(7), rank(1)).unwrap();
    assert_eq!(next_call(&mut lines[1]).0, 7);
    assert_eq!((0..CALLS).map(|_| next_call(&mut lines[0]).0).sum::<u32>(), (0..CALLS).sum());
}

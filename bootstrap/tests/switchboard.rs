//! Calls between ranks, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;

use os::tcp::Reach;
use oxmpi_bootstrap::network::{Line, Network, Site};
use oxmpi_bootstrap::{JobId, Key, ProcessId, Switchboard};

fn rank(rank: u32) -> ProcessId {
    ProcessId { job: JobId(2), rank }
}

/// Two hosts with a rank each.
fn two_hosts() -> ([Switchboard; 2], Network) {
    let key = Key::random().unwrap();
    let boards = [0, 1].map(|host| Switchboard::open(key, host, Reach::Loopback).unwrap());
    let site = |board: &Switchboard| Site { name: "h".into(), addresses: board.addresses().into() };
    let hosts = boards.iter().map(site).collect();
    (boards, Network { key, hosts, host_of: vec![0, 1], tcp_only: false })
}

fn next_call(line: &mut Line) -> (u32, String) {
    os::poller::wait_readable([line.as_fd()], None).unwrap();
    let (from, mut stream) = line.try_answer().unwrap().unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    (from, text)
}

#[test]
fn a_call_waits_for_a_rank_that_joins_late() {
    let (_boards, mut network) = two_hosts();
    network.connect(rank(0), 1).unwrap().write_all(b"early").unwrap();
    assert_eq!(next_call(&mut network.listen(rank(1)).unwrap()), (0, "early".into()));
}

#[test]
fn strangers_neither_get_in_nor_hold_others_up() {
    let (boards, mut network) = two_hosts();
    let mut line = network.listen(rank(1)).unwrap();
    let stranger = || TcpStream::connect(boards[1].addresses()[0]).unwrap();
    let (_silent, mut garbled) = (stranger(), stranger());
    garbled.write_all(&[7; 48]).unwrap();
    let mut challenge = Vec::new();
    assert_eq!(garbled.read_to_end(&mut challenge).unwrap(), 16);
    network.connect(rank(0), 1).unwrap().write_all(b"member").unwrap();
    assert_eq!(next_call(&mut line), (0, "member".into()));
}

#[test]
fn addresses_that_are_silent_or_lead_to_another_host_are_passed_over() {
    let (boards, mut network) = two_hosts();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let misleading = [silent.local_addr().unwrap(), boards[0].addresses()[0]];
    network.hosts[1].addresses.splice(..0, misleading);
    network.connect(rank(0), 1).unwrap();
    assert_eq!(network.hosts[1].addresses, boards[1].addresses());
}

#[test]
fn a_failure_names_every_address() {
    let (boards, mut network) = two_hosts();
    let addresses = boards.each_ref().map(|board| board.addresses()[0]);
    (network.key, network.hosts[1].addresses) = (Key::random().unwrap(), addresses.into());
    let error = network.connect(rank(0), 1).unwrap_err().to_string();
    assert!(addresses.iter().all(|address| error.contains(&format!("{address}: "))), "{error}");
}

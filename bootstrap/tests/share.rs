//! Alone in its process, because it counts the process's descriptors.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;

use oxmpi_bootstrap::{Ticket, fetch, share};

#[test]
fn a_ticket_works_until_its_offer_is_dropped_and_nothing_leaks() {
    let descriptors = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    let before = descriptors();
    for round in 0..100 {
        let memory = File::from(os::Segment::sparse().unwrap());
        memory.write_all_at(&[round], 0).unwrap();
        let offer = share(memory).unwrap();
        let ticket = Ticket::from_bytes(offer.ticket().to_bytes());
        for _ in 0..3 {
            let mut byte = [0];
            File::from(fetch(&ticket).unwrap()).read_exact_at(&mut byte, 0).unwrap();
            assert_eq!(byte, [round]);
        }
        drop(offer);
        assert_eq!(fetch(&ticket).unwrap_err().kind(), ErrorKind::ConnectionRefused);
    }
    assert_eq!(descriptors(), before);
}

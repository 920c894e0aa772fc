//! One body of tests for both kinds of set.

use std::io::Write;
use std::os::unix::net::UnixStream;

use super::{Poller, Readiness, Set, list};

const KINDS: [fn() -> Poller; 2] =
    [|| Poller::new().unwrap(), || Poller(Set::List(list::List::new().unwrap()))];

/// A socket with a byte to read, and its other end.
fn readable() -> (UnixStream, UnixStream) {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    theirs.write_all(&[0]).unwrap();
    (ours, theirs)
}

#[test]
fn ready_members_take_turns_until_they_are_removed() {
    for new in KINDS {
        let (set, sockets, idle) = (new(), [readable(), readable()], UnixStream::pair().unwrap());
        set.add(&idle.0, 9).unwrap();
        (0..).zip(&sockets).for_each(|(token, (fd, _))| set.add(fd, token).unwrap());
        assert_eq!([(); 4].map(|()| set.try_next().unwrap().unwrap()), [0, 1, 0, 1]);
        sockets.iter().for_each(|(fd, _)| set.remove(fd));
        assert_eq!(set.try_next().unwrap(), None);
    }
}

#[test]
fn a_member_that_is_reported_once_can_be_armed_again() {
    for new in KINDS {
        let (set, (fd, _other)) = (new(), UnixStream::pair().unwrap());
        for token in [3, 4] {
            set.report_once(&fd, token, Readiness::Writable).unwrap();
            assert_eq!([(); 2].map(|()| set.try_next().unwrap()), [Some(token), None]);
        }
    }
}

#[test]
fn a_wait_sees_what_another_thread_adds_to_a_nested_set() {
    for new in KINDS {
        let (outer, inner, (fd, _other)) = (new(), new(), readable());
        outer.nest(&inner, 1).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| inner.add(&fd, 2).unwrap());
            assert_eq!(outer.next(None).unwrap(), Some(1));
        });
        assert_eq!(inner.try_next().unwrap(), Some(2));
        outer.unnest(&inner);
        assert_eq!(outer.try_next().unwrap(), None);
    }
}

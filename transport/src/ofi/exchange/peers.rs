//! Finds each peer's address, and tells a slow peer from one that has left.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use zerocopy::FromBytes;

use super::{Exchange, Peer, WINDOW};

/// After this long with no completion, the switchboard is asked whether the peer has left.
const OVERDUE: Duration = Duration::from_millis(200);
/// How long a peer that has not left may take to do so after an operation has failed.
const GRACE: Duration = Duration::from_secs(2);

impl Exchange {
    pub(super) fn locate(&mut self, rank: u32) {
        if !std::mem::replace(&mut self.peers.entry(rank).or_default().is_being_located, true) {
            self.locator.send(rank).expect("the locator outlasts its channel");
        }
    }

    /// Takes the switchboard's answer: the peer's name, which is empty until it has joined, or none
    /// if it has left.
    pub(in crate::ofi) fn located(&mut self, rank: u32, answer: io::Result<Option<Vec<u8>>>) {
        let mut peer = self.peers.remove(&rank).unwrap_or_default();
        (peer.is_being_located, peer.quiet_since) = (false, None);
        let is_known = peer.whereabouts.is_some() || peer.has_spoken;
        peer.unanswered_since =
            answer.is_err().then(|| peer.unanswered_since.unwrap_or_else(Instant::now));
        let has_gone = |error: &io::Error| {
            use ErrorKind::{ConnectionRefused, ConnectionReset, UnexpectedEof};
            matches!(error.kind(), ConnectionRefused | ConnectionReset | UnexpectedEof)
        };
        match (answer, &peer.failure) {
            (Ok(Some(_)), Some((since, error))) if since.elapsed() > GRACE => {
                self.fail_with(rank, error)
            }
            (Ok(Some(name)), _) if peer.whereabouts.is_some() || name.is_empty() => {}
            (Ok(Some(name)), _) => {
                let (password, name) =
                    u64::read_from_prefix(&name).expect("the job has one transport");
                let address =
                    self.fabric.add_peer(name).unwrap_or_else(|error| self.fail_with(rank, &error));
                peer.whereabouts = Some((address, password));
            }
            (Err(error), _) if !is_known => self.fail_with(rank, &error),
            (Err(error), _) if !has_gone(&error) => {
                if peer.unanswered_since.is_some_and(|since| since.elapsed() > GRACE) {
                    self.fail_with(rank, &error);
                }
            }
            // Its switchboard may have gone with it. If it did not mean to go, its launcher ends
            // the job.
            _ => {
                self.unfinished -= peer.waiting.len() + peer.in_flight;
                peer = Peer { has_left: true, ..Peer::default() };
                self.stuck.remove(&rank);
                let lost: Vec<_> =
                    self.dispatched.extract_if(|_, (it, _)| it.peer.rank == rank).collect();
                lost.into_iter().for_each(|(_, (parcel, _))| self.report(parcel));
            }
        }
        self.peers.insert(rank, peer);
    }

    /// Asks after the peers that have long been silent, which may never complete what was sent
    /// them.
    pub(in crate::ofi) fn review(&mut self, now: Instant) {
        let is_overdue = |peer: &mut Peer| {
            let is_owing = peer.in_flight > 0
                || !peer.waiting.is_empty()
                || peer.kept >= WINDOW
                || peer.failure.is_some();
            is_owing && now - *peer.quiet_since.get_or_insert(now) > OVERDUE
        };
        let overdue =
            self.peers.iter_mut().filter_map(|(&rank, it)| is_overdue(it).then_some(rank));
        overdue.collect::<Vec<_>>().into_iter().for_each(|rank| self.locate(rank));
    }
}

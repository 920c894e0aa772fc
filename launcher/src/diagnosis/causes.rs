//! The usual mistakes behind a hang. Each is told once, of the first rank that shows it.

use bootstrap::protocol::Seat;
use bootstrap::stall::{Role, Stall, Transfer};

use super::Scene;
use super::scene::{State, comm_name, group, name_ranks, tag_name};
use super::symbols::Call;

impl Scene {
    pub(super) fn causes(&self) -> Vec<String> {
        let of_one_rank = [Self::near_miss, Self::peer_has_left, Self::sends_first];
        let found = of_one_rank.into_iter().filter_map(|cause| {
            self.blocked().find_map(|(seat, calls, stall)| cause(self, seat, calls, stall))
        });
        found.chain(self.different_collectives()).collect()
    }

    /// A message that would match but for its tag, or but for its communicator.
    fn near_miss(&self, seat: Seat, _: &[Call], stall: &Stall) -> Option<String> {
        let wanted = stall.pending.iter().filter(|it| it.role != Role::Send && is_plain(it));
        let mut pairs =
            wanted.flat_map(|wanted| stall.unmatched.iter().map(move |it| (wanted, it)));
        pairs.find_map(|(wanted, came)| {
            let same_peer = wanted.peer.is_none() || wanted.peer == came.peer;
            let same_tag = wanted.tag.is_none() || wanted.tag == came.tag;
            let (waits, sent) = match (same_peer, same_tag, context(wanted) == context(came)) {
                (true, false, true) => (format!("for {}", tag_name(wanted)), tag_name(came)),
                (true, true, false) => {
                    (format!("on {}", comm_name(wanted)), format!("on {}", comm_name(came)))
                }
                _ => return None,
            };
            let (receiver, sender) = (name_ranks([seat]), self.peer_name(came));
            Some(format!("{receiver} waits {waits}, but {sender} sent {sent}"))
        })
    }

    fn peer_has_left(&self, seat: Seat, calls: &[Call], stall: &Stall) -> Option<String> {
        let is_finalizing = |calls: &[Call]| calls.iter().any(|call| call.name == "MPI_Finalize");
        if is_finalizing(calls) {
            return None;
        }
        stall.pending.iter().find_map(|transfer| {
            let fate = match &self.peer(transfer)?.1 {
                State::Exited => "has exited",
                State::Blocked(calls, _) if is_finalizing(calls) => "is already in MPI_Finalize",
                _ => return None,
            };
            let (waiter, peer) = (name_ranks([seat]), self.peer_name(transfer));
            Some(format!("{waiter} waits for {peer}, which {fate}"))
        })
    }

    /// A send to a rank that is itself sending, and has no receive posted.
    fn sends_first(&self, seat: Seat, _: &[Call], stall: &Stall) -> Option<String> {
        let only_sends = |stall: &Stall| {
            let mut pending = stall.pending.iter();
            !stall.pending.is_empty() && pending.all(|it| it.role == Role::Send && is_plain(it))
        };
        let send = stall.pending.first().filter(|_| only_sends(stall))?;
        let (peer, State::Blocked(_, theirs)) = self.peer(send)? else { return None };
        let senders = name_ranks([seat, *peer]);
        only_sends(theirs)
            .then(|| format!("no receive is posted in {senders}, and a send may wait for one"))
    }

    fn different_collectives(&self) -> Option<String> {
        let inside = self.blocked().filter_map(|(seat, calls, stall)| {
            // With other threads or operations under way, there is no telling which is the call's.
            let ([call], [step, rest @ ..]) = (calls, &stall.pending[..]) else { return None };
            let is_own = step.is_collective
                && !call.name.starts_with("MPI_Wait")
                && rest.iter().all(|other| other.is_collective && context(other) == context(step));
            is_own.then(|| (context(step), (step, call.name.trim_end_matches("_c"), seat)))
        });
        group(inside).into_iter().find_map(|(_, members)| {
            let calls = group(members.iter().map(|&(_, call, seat)| (call, seat)));
            let name = |(call, seats)| format!("{call} in {}", name_ranks(seats));
            let calls: Vec<_> = calls.into_iter().map(name).collect();
            let comm = comm_name(members[0].0);
            (calls.len() > 1)
                .then(|| format!("the collectives on {comm} differ: {}", calls.join("; ")))
        })
    }
}

/// Whether the program itself asked for the transfer.
fn is_plain(transfer: &Transfer) -> bool {
    transfer.comm.is_some() && !transfer.is_collective
}

fn context(transfer: &Transfer) -> Option<u64> {
    transfer.comm.as_ref().map(|comm| comm.context)
}

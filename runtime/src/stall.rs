//! Puts what a blocked process waits for in MPI's terms, for its launcher's report.

use bootstrap::stall::{Communicator, Doubt, Role, Stall, Transfer};
use pml::{Channel, Outstanding, Pattern, ProcessId, Route};

use crate::dynamic::{jobs, ports};
use crate::{Comm, check, comm, grequest};

pub(crate) fn explain(Outstanding { pending, unmatched }: Outstanding, stall: &mut Stall) {
    let held = check::holds::routes();
    stall.holds_sends = !held.is_empty();
    let held = held.into_iter().map(|Route { to, envelope }| {
        (Role::Send, Pattern::new(envelope.context, None, Some(envelope.tag)), Some(to))
    });
    let pending = pending.into_iter().filter(|(_, pattern, _)| !check::holds::is_receipt(*pattern));
    stall
        .pending
        .extend(pending.chain(held).map(|(role, pattern, to)| transfer(role, pattern, to)));
    stall.pending.extend(comm::registry::filter_map(meeting));
    let arrived = unmatched.into_iter().map(|envelope| {
        let pattern = Pattern::new(envelope.context, Some(envelope.source), Some(envelope.tag));
        transfer(Role::Receive, pattern, None)
    });
    stall
        .unmatched
        .extend(arrived.filter(|message| message.comm.is_some() && !message.is_collective));
    stall.doubts.extend(ports::any_open().then_some(Doubt::Port));
    stall.doubts.extend(grequest::any_pending().then_some(Doubt::GeneralisedRequest));
    stall.acquaintances = jobs::met();
}

fn describe(comm: &Comm) -> Communicator {
    let channel = comm.channel();
    Communicator { context: channel.context().bits(), name: comm.name.get(), size: channel.size() }
}

/// The wait of a collective in shared memory, which has no request.
fn meeting(comm: &Comm) -> Option<Transfer> {
    let peer = Some(comm.channel().group().process(comm.venue.absentee()?));
    Some(Transfer {
        role: Role::Receive,
        peer,
        tag: None,
        comm: Some(describe(comm)),
        is_collective: true,
    })
}

fn transfer(role: Role, pattern: Pattern, to: Option<ProcessId>) -> Transfer {
    let context = pattern.context();
    let bare = Transfer { role, peer: to, tag: pattern.tag(), comm: None, is_collective: false };
    let uses = |it: &&Channel| it.context() == context || it.has_lately_derived(context);
    let found = comm::registry::find_map(context, |comm| {
        let whole = comm.channel();
        let part = [whole].into_iter().chain(whole.local()).find(uses)?;
        let source = pattern.source().filter(|&rank| rank < part.peer_count());
        Some(Transfer {
            peer: to.or(source.map(|rank| part.peers().process(rank))),
            comm: Some(describe(comm)),
            is_collective: context != whole.context(),
            ..bare
        })
    });
    found.unwrap_or(bare)
}

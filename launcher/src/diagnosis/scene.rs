//! What all ranks are doing at one moment.

use std::collections::{BTreeMap, HashMap, HashSet};

use bootstrap::protocol::Seat;
use bootstrap::stall::{Doubt, Role, Stall, Transfer};
use bootstrap::{JobId, ProcessId};

use super::symbols::{Call, Symbols};
use super::{Glimpse, Member, Presence};

pub struct Scene {
    pub(super) ranks: Vec<(Seat, State)>,
    /// Where each process is in `ranks`.
    places: HashMap<ProcessId, usize>,
}

pub(super) enum State {
    /// Not blocked, in words that follow "rank 0: ".
    Free(&'static str),
    Exited,
    Blocked(Vec<Call>, Box<Stall>),
}

impl Scene {
    /// `own_jobs` are all that this launcher has started.
    pub fn read(members: &[Member], own_jobs: &HashSet<JobId>) -> Self {
        let (mut symbols, is_quiet) = (Symbols::default(), is_network_quiet(members));
        let mut state = |presence: &Presence| match presence {
            Presence::Outside => State::Free("running outside MPI"),
            Presence::Exited => State::Exited,
            Presence::Joined { glimpse: Some(Glimpse { stall, .. }), .. } => {
                let doubts = doubts(stall, own_jobs, is_quiet).collect();
                blocked(Stall { doubts, ..(**stall).clone() }, &mut symbols)
            }
            Presence::Joined { finalized: true, .. } => {
                State::Free("running, and finished with MPI")
            }
            Presence::Joined { .. } => State::Free("running"),
        };
        let places = members.iter().zip(0..).filter_map(|(it, place)| Some((it.process?, place)));
        Self {
            ranks: members.iter().map(|member| (member.seat, state(&member.presence))).collect(),
            places: places.collect(),
        }
    }

    /// Whether any blocked rank might go on by itself. This is much cheaper than [`Scene::read`].
    pub fn has_doubts(members: &[Member], own_jobs: &HashSet<JobId>) -> bool {
        let is_quiet = is_network_quiet(members);
        let mut glimpses = members.iter().filter_map(Member::glimpse);
        glimpses.any(|glimpse| doubts(&glimpse.stall, own_jobs, is_quiet).next().is_some())
    }

    /// Whether `--check` holds any send that would otherwise have completed.
    pub fn holds_sends(&self) -> bool {
        self.blocked().any(|(_, _, stall)| stall.holds_sends)
    }

    /// Whether any rank is blocked in a collective of the program's.
    pub fn is_any_in_collective(&self) -> bool {
        self.blocked().any(|(_, _, stall)| stall.pending.iter().any(|it| it.is_collective))
    }

    pub(super) fn blocked(&self) -> impl Iterator<Item = (Seat, &[Call], &Stall)> {
        self.ranks.iter().filter_map(|(seat, state)| match state {
            State::Blocked(calls, stall) => Some((*seat, &calls[..], &**stall)),
            _ => None,
        })
    }

    /// The other end of a transfer, if it is one rank of ours.
    pub(super) fn peer(&self, transfer: &Transfer) -> Option<&(Seat, State)> {
        Some(&self.ranks[*self.places.get(&transfer.peer?)?])
    }

    /// The other end of a transfer, in words.
    pub(super) fn peer_name(&self, transfer: &Transfer) -> String {
        match (self.peer(transfer), transfer.peer) {
            (Some((seat, _)), _) => name_ranks([*seat]),
            (None, Some(process)) => format!("rank {} of another job", process.rank),
            (None, None) => "any rank".into(),
        }
    }
}

fn blocked(mut stall: Stall, symbols: &mut Symbols) -> State {
    let mut calls: Vec<_> = stall.stacks.iter().map(|stack| symbols.call(stack)).collect();
    calls.sort();
    // The last probe that found nothing may be long past.
    let is_probing = calls.iter().any(|call| ["MPI_Probe", "MPI_Mprobe"].contains(&&*call.name));
    stall.pending.retain(|transfer| is_probing || transfer.role != Role::Probe);
    State::Blocked(calls, Box::new(stall))
}

fn doubts(stall: &Stall, own_jobs: &HashSet<JobId>, is_quiet: bool) -> impl Iterator<Item = Doubt> {
    let knows_strangers = stall.acquaintances.iter().any(|job| !own_jobs.contains(job));
    let own = stall.doubts.iter().copied().filter(move |&it| !(is_quiet && it == Doubt::Network));
    own.chain(knows_strangers.then_some(Doubt::Stranger))
}

/// Whether every frame that was sent has been received, going by the counts of all that could have
/// sent or received one.
fn is_network_quiet(members: &[Member]) -> bool {
    let present: HashSet<_> =
        members.iter().filter_map(|member| Some(member.process?.job)).collect();
    let balance = members.iter().try_fold(0_u64, |balance, member| {
        let Stall { traffic, acquaintances, .. } = &*member.glimpse()?.stall;
        let balance =
            balance.wrapping_add(traffic.frames_sent).wrapping_sub(traffic.frames_received);
        acquaintances.iter().all(|job| present.contains(job)).then_some(balance)
    });
    balance == Some(0)
}

/// As in `ranks 0-3, 7 and rank 0 of spawned job 1`.
pub fn name_ranks(seats: impl IntoIterator<Item = Seat>) -> String {
    /// The most runs of ranks that are named for one job.
    const RUNS: usize = 8;
    let mut jobs = BTreeMap::<u32, Vec<u32>>::new();
    seats.into_iter().for_each(|seat| jobs.entry(seat.job).or_default().push(seat.rank));
    let name = |(job, mut ranks): (u32, Vec<u32>)| {
        ranks.sort_unstable();
        ranks.dedup();
        let runs = ranks.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let mut runs: Vec<_> = runs.collect();
        if runs.len() > RUNS {
            runs.truncate(RUNS);
            runs.push(format!("... ({} in all)", ranks.len()));
        }
        let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
        let owner = if job == 0 { String::new() } else { format!(" of spawned job {job}") };
        format!("{noun} {}{owner}", runs.join(", "))
    };
    jobs.into_iter().map(name).collect::<Vec<_>>().join(" and ")
}

/// Gathers the values that have the same key, keeping the order in which keys first appear.
pub(super) fn group<K: Ord + Clone, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<(K, Vec<V>)>::new());
    for (key, value) in pairs {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(value);
    }
    groups
}

pub(super) fn tag_name(transfer: &Transfer) -> String {
    transfer.tag.map_or("any tag".into(), |tag| format!("tag {tag}"))
}

pub(super) fn comm_name(transfer: &Transfer) -> String {
    match &transfer.comm {
        Some(comm) if comm.name.starts_with("MPI_COMM_") => comm.name.escape_debug().to_string(),
        Some(comm) if comm.name.is_empty() => format!("an unnamed communicator of {}", comm.size),
        Some(comm) => format!("{:?}", comm.name),
        None => "no communicator".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_named_in_runs_and_by_job() {
        let seats = [(0, 7), (1, 0), (0, 0), (0, 2), (0, 1), (0, 7)];
        let name = name_ranks(seats.map(|(job, rank)| Seat { job, rank }));
        assert_eq!(name, "ranks 0-2, 7 and rank 0 of spawned job 1");
        let even = name_ranks((0..500).map(|half| Seat { job: 0, rank: 2 * half }));
        assert_eq!(even, "ranks 0, 2, 4, 6, 8, 10, 12, 14, ... (500 in all)");
    }
}

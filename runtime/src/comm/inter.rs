//! Joining two groups into an intercommunicator, and merging one.

use pml::{Channel, Context, ProcessId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::construct::{agree_by_name, with_info};
use super::{Heritage, whisper};
use crate::context::{Purpose, named};
use crate::{Class, Comm, Errhandler, Error, Group, Id, Info, Instance, Result, Tag, fail};

/// What one leader tells the other.
#[derive(Serialize, Deserialize)]
struct Card {
    /// The leader's half of the new context.
    context: u64,
    members: Vec<ProcessId>,
}

/// What a leader tells its group: both cards, its own first, or the class and text of its failure.
type Report = Result<[Card; 2], (u8, String)>;

impl Comm {
    /// `MPI_Intercomm_create`. Only the local leader's `peer` and `remote_leader` count.
    pub fn intercomm_create(
        &self,
        local_leader: i32,
        peer: Option<&Comm>,
        remote_leader: i32,
        tag: i32,
    ) -> Result<Id<Comm>> {
        self.require_intra()?;
        let leader = self.peer(local_leader).map_err(|error| error.within("local_leader"))?;
        let channel = bridge(self.instance, &self.channel, leader, |card| {
            let Some(peer) = peer else { return fail!(Comm, "peer_comm: not a communicator") };
            let remote = peer.peer(remote_leader).map_err(|error| error.within("remote_leader"))?;
            if self.channel.group().rank_of(peer.channel.peers().process(remote)).is_some() {
                return fail!(Rank, "remote_leader: rank {remote} is in the local group");
            }
            let context = Purpose::Leaders.of(peer.channel.context());
            let context = context.derive(Tag::new(tag)?.get() as u64);
            whisper::exchange(self.pml(), &peer.channel, context, remote, card)
        })?;
        Ok(self.child(channel).into_handle())
    }

    /// `MPI_Intercomm_create_from_groups`. Only the local leader's `remote` group counts.
    pub fn intercomm_create_from_groups(
        local: &Group,
        local_leader: i32,
        remote: &Group,
        remote_leader: i32,
        tag: &str,
        info: Option<&Info>,
        handler: &Errhandler,
    ) -> Result<Option<Id<Comm>>> {
        let Some(rank) = local.rank()? else { return Ok(None) };
        if remote.members().size() == 0 {
            return Ok(None);
        }
        let heritage = Heritage::of_group(local, handler)?;
        let instance = heritage.instance;
        let leader = local.checked(local_leader.into()).map_err(|e| e.within("local_leader"))?;
        let side = agree_by_name(instance, local.members(), rank, tag)?;
        let channel = bridge(instance, &side, leader, |card| {
            let other =
                remote.checked(remote_leader.into()).map_err(|e| e.within("remote_leader"))?;
            let (me, other) = (instance.process(), remote.members().process(other));
            if local.members().rank_of(other).is_some() {
                return fail!(Rank, "remote_leader: rank {remote_leader} is in the local group");
            }
            let leaders: pml::Group = [me.min(other), me.max(other)].into_iter().collect();
            let context = named(Purpose::Leaders.of(Context::root(me.min(other).job)), tag);
            let context = context.derive(leaders.fingerprint());
            let pair = Channel::intra(context, leaders, (me > other).into());
            whisper::exchange(instance.pml(), &pair, context, (me < other).into(), card)
        })?;
        with_info(heritage.create(channel), info).map(Some)
    }

    /// `MPI_Intercomm_merge`.
    pub fn merge(&self, high: bool) -> Result<Id<Comm>> {
        self.require_inter()?;
        let theirs = coll::plain::allgather(self.pml(), &self.channel, &[high.into()])?[0] != 0;
        let (local, remote) = (self.channel.group(), self.channel.peers());
        let (first, second, rank) = if (high, local.process(0)) < (theirs, remote.process(0)) {
            (local, remote, self.channel.rank())
        } else {
            (remote, local, remote.size() + self.channel.rank())
        };
        let members = first.iter().chain(second.iter()).collect();
        Ok(self.child(Channel::intra(self.channel.next_context(), members, rank)).into_handle())
    }
}

/// Joins the group of `side` to another that makes the same call.
///
/// On the leader, `exchange` sends bytes to the other leader and returns the bytes that it sent.
/// If that fails, the whole group fails with it.
pub(crate) fn bridge(
    instance: &Instance,
    side: &Channel,
    leader: u32,
    mut exchange: impl FnMut(&[u8]) -> Result<Vec<u8>>,
) -> Result<Channel> {
    let mut report = Vec::new();
    if side.rank() == leader {
        let own = Card {
            context: instance.mint_context().bits(),
            members: side.group().iter().collect(),
        };
        let theirs = exchange(&encode(&own)).and_then(|bytes| decode(&bytes));
        let outcome: Report = theirs
            .map(|theirs| [own, theirs])
            .map_err(|error| (error.class() as u8, error.to_string()));
        report = encode(&outcome);
    }
    coll::plain::bcast_vec(instance.pml(), side, &mut report, leader)?;
    let [own, theirs] = decode::<Report>(&report)?
        .map_err(|(class, text)| Error::new(Class::ALL[usize::from(class)], text))?;

    if theirs.members.iter().any(|&process| side.group().rank_of(process).is_some()) {
        return fail!(Comm, "the local and remote groups overlap");
    }
    reach(instance, &theirs)?;
    let context = Context::from_bits(own.context.min(theirs.context));
    let remote = theirs.members.into_iter().collect();
    Ok(Channel::inter(context, side.group().clone(), side.rank(), remote))
}

/// Makes sure that this process can send to every process on a card.
fn reach(instance: &Instance, card: &Card) -> Result<()> {
    let mut engine = instance.pml().lock();
    let mut is_stranger = |job| job != instance.process().job && !engine.is_attached(job);
    match card.members.iter().find(|process| is_stranger(process.job)) {
        Some(stranger) => {
            fail!(Other, "job {:x} of the remote group is out of reach", stranger.job.0)
        }
        None => Ok(()),
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serialises")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::new(Class::Other, cause).within("a leader's message is garbled"))
}

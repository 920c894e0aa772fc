//! Joining two groups into an intercommunicator, and merging one.

use datatype::Builtin;
use pml::{Channel, Context, ProcessId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::construct::{agree_by_name, with_info};
use super::{Heritage, whisper};
use crate::context::{Purpose, named};
use crate::dynamic::jobs;
use crate::{Class, Comm, Errhandler, Error, Group, Id, Info, Instance, Result, Tag, fail};

/// What one leader tells the other.
#[derive(Serialize, Deserialize)]
struct Card {
    /// The leader's half of the new context.
    context: u64,
    members: Vec<ProcessId>,
    jobs: Vec<jobs::Address>,
}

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
/// It is called up to three times. If it fails, the whole group fails with it.
pub(crate) fn bridge(
    instance: &'static Instance,
    side: &Channel,
    leader: u32,
    mut exchange: impl FnMut(&[u8]) -> Result<Vec<u8>>,
) -> Result<Channel> {
    let [own, theirs] = by_leader(instance, side, leader, || {
        let mut own = Card {
            context: instance.mint_context().bits(),
            members: side.group().iter().collect(),
            jobs: jobs::addresses(instance, side.group())?,
        };
        let mut theirs: Card = decode(&exchange(&encode(&own))?)?;
        if let Some(reach) = jobs::distance(&own.jobs, &theirs.jobs) {
            let opened = jobs::open(instance, &mut own.jobs, reach);
            let answer = exchange(&encode(&opened.is_ok().then_some(&own.jobs)));
            let unheard = || Error::new(Class::Other, "the remote group cannot listen for TCP");
            theirs.jobs = decode::<Option<_>>(&opened.and(answer)?)?.ok_or_else(unheard)?;
        }
        Ok([own, theirs])
    })?;
    if theirs.members.iter().any(|&process| side.group().rank_of(process).is_some()) {
        return fail!(Comm, "the local and remote groups overlap");
    }
    if !jobs::are_same(&own.jobs, &theirs.jobs) {
        // Nobody may send, or exit, until everyone on both sides can reach the other.
        let attached = jobs::attach(instance, &own.jobs, &theirs.jobs);
        let mut failures = [attached.is_err().into()];
        coll::plain::allreduce(instance.pml(), side, &mut failures, Builtin::Sum)?;
        let all = by_leader(instance, side, leader, || {
            Ok(failures[0] + decode::<u64>(&exchange(&encode(&failures[0]))?)?)
        });
        attached?;
        if let failures @ 1.. = all? {
            return fail!(Other, "{failures} processes could not reach the other group");
        }
    }
    let context = Context::from_bits(own.context.min(theirs.context));
    let remote = theirs.members.into_iter().collect();
    Ok(Channel::inter(context, side.group().clone(), side.rank(), remote))
}

/// Gives every member what `work` gives on the leader, be it a value or a failure.
fn by_leader<T: Serialize + DeserializeOwned>(
    instance: &Instance,
    side: &Channel,
    leader: u32,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let mut report = Vec::new();
    if side.rank() == leader {
        report = encode(&work().map_err(|error| (error.class() as u8, error.to_string())));
    }
    coll::plain::bcast_vec(instance.pml(), side, &mut report, leader)?;
    decode::<Result<T, (u8, String)>>(&report)?
        .map_err(|(class, text)| Error::new(Class::ALL[usize::from(class)], text))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serialises")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::new(Class::Other, cause).within("a leader's message is garbled"))
}

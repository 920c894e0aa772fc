//! Communicators made from a communicator or a group.

use pml::{Channel, Context};

use super::{Heritage, registry, whisper};
use crate::context::{Purpose, named};
use crate::errhandler::HandlerSlot;
use crate::topology::hardware;
use crate::{
    Comm, Errhandler, Group, Held, Id, Info, Instance, Kind, Request, Result, SplitType, Tag, fail,
    group,
};

/// The colour that travels for `MPI_UNDEFINED`.
const NO_COLOUR: u32 = u32::MAX;

impl Comm {
    /// `MPI_Comm_dup`. It sends no message.
    pub fn dup(&self) -> Result<Id<Comm>> {
        self.dup_with_info(None)
    }

    /// `MPI_Comm_dup_with_info`.
    pub fn dup_with_info(&self, info: Option<&Info>) -> Result<Id<Comm>> {
        let copy = self.child(self.channel.duplicate());
        if let Some(topology) = self.topology.get() {
            copy.topology.get_or_init(|| topology.clone());
        }
        if let Err(error) = self.attributes.copy_to(self.id.get(), &copy.attributes) {
            // The first failure is the one to report.
            let _ = copy.delete_attributes();
            registry::retire(self.pml(), copy.channel.context());
            return Err(error);
        }
        with_info(copy, info)
    }

    /// `MPI_Comm_idup`.
    pub fn idup(&self) -> Result<(Id<Comm>, Request)> {
        self.idup_with_info(None)
    }

    /// `MPI_Comm_idup_with_info`. It completes at once.
    pub fn idup_with_info(&self, info: Option<&Info>) -> Result<(Id<Comm>, Request)> {
        Ok((self.dup_with_info(info)?, Request::done()))
    }

    /// `MPI_Comm_create`.
    pub fn create(&self, group: &Group) -> Result<Option<Id<Comm>>> {
        let (members, rank) = (group.members(), group.rank()?);
        if self.channel.is_inter() {
            // A bad group still takes part, so that the other side does not wait for ever.
            let valid = self.require_subset(group);
            let colour = rank.filter(|_| valid.is_ok()).map(|_| 0);
            let channel = self.split_channel(colour, rank.unwrap_or(0).cast_signed())?;
            return valid.map(|()| self.adopt(channel));
        }
        let context = self.channel.next_context().derive(members.fingerprint());
        self.require_subset(group)?;
        Ok(self.adopt(rank.map(|rank| Channel::intra(context, members.clone(), rank))))
    }

    /// `MPI_Comm_create_group`.
    pub fn create_group(&self, group: &Group, tag: Tag) -> Result<Option<Id<Comm>>> {
        self.require_intra()?;
        self.require_subset(group)?;
        let Some(rank) = group.rank()? else { return Ok(None) };
        let meeting = Purpose::Agreement.of(self.channel.context()).derive(tag.get() as u64);
        Ok(self.adopt(Some(whisper::agree(self.instance, meeting, group.members(), rank)?)))
    }

    /// `MPI_Comm_create_from_group`.
    pub fn create_from_group(
        group: &Group,
        tag: &str,
        info: Option<&Info>,
        handler: &Errhandler,
    ) -> Result<Option<Id<Comm>>> {
        let Some(rank) = group.rank()? else { return Ok(None) };
        let heritage = Heritage::of_group(group, handler)?;
        let channel = agree_by_name(heritage.instance, group.members(), rank, tag)?;
        with_info(heritage.create(channel), info).map(Some)
    }

    /// `MPI_Comm_split`. No colour is `MPI_UNDEFINED`.
    pub fn split(&self, colour: Option<i32>, key: i32) -> Result<Option<Id<Comm>>> {
        // A bad colour still takes part, so that the others do not wait for ever.
        let channel = self.split_channel(colour.and_then(|colour| colour.try_into().ok()), key)?;
        match colour {
            Some(colour @ ..0) => fail!(Arg, "the color {colour} is negative"),
            _ => Ok(self.adopt(channel)),
        }
    }

    /// `MPI_Comm_split_type`. No type is `MPI_UNDEFINED`.
    pub fn split_type(
        &self,
        by: Option<SplitType>,
        key: i32,
        info: Option<&Info>,
    ) -> Result<Option<Id<Comm>>> {
        let (Some(all), Some(by)) = (self.split_channel(by.map(|_| 0), key)?, by) else {
            return Ok(None);
        };
        let part = hardware::narrow(self, all, by, info)?;
        part.map(|channel| with_info(self.child(channel), info)).transpose()
    }

    /// The channel of those who give this colour, in the order of their keys.
    pub fn split_channel(&self, colour: Option<u32>, key: i32) -> Result<Option<Channel>> {
        let own = [colour.unwrap_or(NO_COLOUR).to_le_bytes(), key.to_le_bytes()];
        let gather = |channel| coll::plain::allgather(self.pml(), channel, own.as_flattened());
        let peers = gather(&self.channel)?;
        let locals = self.channel.local().map(gather).transpose()?;
        let context = self.channel.next_context();

        let Some(colour) = colour else { return Ok(None) };
        let context = context.derive(colour.into());
        let peers = of_colour(self.channel.peers(), &peers, colour);
        let rank_in = |group: &pml::Group| {
            group.rank_of(self.instance.process()).expect("this process has its own colour")
        };
        Ok(match locals {
            None => Some(Channel::intra(context, peers.clone(), rank_in(&peers))),
            Some(_) if peers.size() == 0 => None,
            Some(locals) => {
                let locals = of_colour(self.channel.group(), &locals, colour);
                Some(Channel::inter(context, locals.clone(), rank_in(&locals), peers))
            }
        })
    }

    fn adopt(&self, channel: Option<Channel>) -> Option<Id<Comm>> {
        channel.map(|channel| self.child(channel).into_handle())
    }

    fn require_subset(&self, group: &Group) -> Result<()> {
        if !group::is_subset(group.members(), self.channel.group()) {
            return fail!(Group, "the group has processes that are not in the communicator");
        }
        Ok(())
    }
}

impl Heritage {
    pub(super) fn of_group(group: &Group, handler: &Errhandler) -> Result<Self> {
        let handler = HandlerSlot::with(Kind::Comm, handler)?;
        Ok(Self { instance: Instance::get()?, handler, session: group.session.clone() })
    }
}

pub(super) fn with_info(comm: Held<Comm>, info: Option<&Info>) -> Result<Id<Comm>> {
    comm.set_info(info)?;
    Ok(comm.into_handle())
}

/// A fresh channel over a group whose members share nothing but a string tag.
pub(super) fn agree_by_name(
    instance: &Instance,
    group: &pml::Group,
    rank: u32,
    tag: &str,
) -> Result<Channel> {
    let meeting = named(Purpose::Agreement.of(Context::root(group.process(0).job)), tag);
    whisper::agree(instance, meeting, group, rank)
}

/// The members with this colour, by key and then by rank. `choices` has each one's colour and key.
fn of_colour(group: &pml::Group, choices: &[u8], colour: u32) -> pml::Group {
    let choices = choices.as_chunks::<4>().0.as_chunks::<2>().0;
    let mut chosen: Vec<_> = (choices.iter().zip(0..))
        .filter(|([theirs, _], _)| u32::from_le_bytes(*theirs) == colour)
        .map(|([_, key], rank)| (i32::from_le_bytes(*key), rank))
        .collect();
    chosen.sort_unstable();
    chosen.into_iter().map(|(_, rank)| group.process(rank)).collect()
}

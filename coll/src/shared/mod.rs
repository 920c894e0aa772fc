//! Blocking collectives among ranks of one job and host, with no messages.
//!
//! The members of a channel form a *huddle*, to which each brings one of its [`Desks`]. Most
//! collectives are made of one step: write to the desks, *meet*, read. A meeting is a barrier that
//! can also reduce a short vector.
//!
//! | File | Its job |
//! |---|---|
//! | `desk` | What lies in a desk's head, and when the desk can serve another huddle |
//! | `tiers` | Who waits for whom when every rank has a CPU |
//! | `meeting` | The barrier |
//! | `note`, `terms` | What a rank says in it, and what all must agree on |
//! | `turn` | Where data lies between two meetings |
//! | `loans` | Doing without turns, when buffers are in heaps |
//! | `movement`, `reduction` | The collectives |
//! | `bulletin` | Short broadcasts, which need no meeting |

mod board;
mod bulletin;
mod desk;
mod loans;
mod meeting;
mod movement;
mod note;
mod reduction;
mod terms;
mod tiers;
mod turn;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use pml::{Channel, Desks, Nearness, Pml};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use self::bulletin::Bulletin;
use self::desk::{Head, Lease};
pub(crate) use self::reduction::Operands;
use self::tiers::{Location, Tiers};

/// Where the members of one channel meet, once they have first wanted to.
#[derive(Default)]
pub struct Venue(OnceLock<Option<Box<Huddle>>>);

impl Venue {
    /// The first call is collective. All members get a huddle or none, and keep to that, so that a
    /// reduction gives the same bits each time.
    #[inline(always)]
    pub(crate) fn huddle(&self, pml: &Pml, channel: &Channel) -> Option<&Huddle> {
        self.0.get_or_init(|| Huddle::form(pml, channel)).as_deref()
    }

    /// The huddle that an earlier collective has formed. All members get the same answer.
    #[inline(always)]
    pub(crate) fn standing_huddle(&self) -> Option<&Huddle> {
        self.0.get()?.as_deref()
    }

    /// Gives back this rank's desk, after its last collective here.
    pub fn leave(&self) {
        self.0.get().into_iter().flatten().for_each(|huddle| huddle.leave());
    }

    /// If this rank is held up in a collective here, a rank that has not come to it.
    pub fn absentee(&self) -> Option<u32> {
        let huddle = self.standing_huddle()?;
        huddle.bulletin.absentee().or_else(|| huddle.absentee())
    }
}

pub(crate) struct Huddle {
    /// By rank.
    desks: Desks,
    me: u32,
    size: u32,
    /// There are none if ranks take turns on CPUs.
    tiers: Option<Tiers>,
    /// The numbers of the latest meeting and the latest turn. MPI has the caller order the
    /// collectives on a channel.
    meeting: AtomicU64,
    turn: AtomicU64,
    bulletin: Bulletin,
    lease: Mutex<Option<Lease>>,
    /// Of the member that is furthest by rank.
    nearness: Mutex<Nearness>,
}

/// What a member tells the others at first.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes)]
#[repr(C)]
struct Entry {
    /// Tells an entry from the data of a rank that has called another collective.
    context: u64,
    /// The number of its desk, if it is less than [`Pml::desks_per_rank`].
    desk: u64,
    last_stamp: u64,
    departures: u64,
    location: Location,
}

impl Huddle {
    #[cold]
    fn form(pml: &Pml, channel: &Channel) -> Option<Box<Self>> {
        let (group, size) = (channel.group(), channel.size());
        let job = group.process(channel.rank()).job;
        let is_possible = !channel.is_inter()
            && (2..=turn::MOST_RANKS).contains(&size)
            && channel.hosts().is_none()
            && !channel.shuns_memory()
            && group.iter().all(|member| member.job == job);
        // By the second attempt, every member has left the huddles that it was to leave before this
        // one.
        (0..if is_possible { 2 } else { 0 }).find_map(|_| Self::gather(pml, channel))
    }

    fn gather(pml: &Pml, channel: &Channel) -> Option<Box<Self>> {
        let (group, me, size) = (channel.group(), channel.rank(), channel.size());
        let claim = desk::claim(pml, group.process(me).rank);
        let (last_stamp, departures) = claim.as_ref().map_or((0, 0), desk::Claim::history);
        let needs_tiers = !channel.is_crowded();
        let own = Entry {
            context: channel.context().bits(),
            desk: claim.as_ref().map_or(u32::MAX, desk::Claim::number).into(),
            last_stamp,
            departures,
            location: if needs_tiers { Location::own(size) } else { Location::default() },
        };
        let bytes = crate::plain::allgather(pml, channel, own.as_bytes()).ok()?;
        let read = |bytes| Entry::read_from_bytes(bytes).ok();
        let has_desk =
            |it: &Entry| it.context == own.context && it.desk < pml.desks_per_rank().into();
        let entries = bytes.chunks(size_of::<Entry>()).map(|bytes| read(bytes).filter(has_desk));
        let entries: Vec<_> = entries.collect::<Option<_>>()?;
        let desks = || group.iter().zip(&entries).map(|(member, it)| (member.rank, it.desk as u32));
        let locations: Vec<_> = entries.iter().map(|entry| entry.location).collect();
        // So no stamp that is left in a desk can be taken for one of ours.
        let last_stamp = entries.iter().map(|entry| entry.last_stamp).max()?;
        Some(Box::new(Self {
            desks: pml.desks(desks()),
            me,
            size,
            tiers: needs_tiers.then(|| Tiers::new(&locations, me)),
            meeting: last_stamp.into(),
            bulletin: Bulletin::after(last_stamp),
            turn: AtomicU64::new(0),
            nearness: Mutex::default(),
            lease: Some(claim?.lease(desks().next()?, entries[0].departures + u64::from(size)))
                .into(),
        }))
    }

    #[inline(always)]
    fn head(&self, rank: u32) -> &Head {
        Head::of(&self.desks, rank)
    }

    fn leave(&self) {
        if let Some(lease) = os::lock(&self.lease).take() {
            let last_stamp = self.meeting.load(Relaxed).max(self.bulletin.latest.load(Relaxed));
            lease.end(last_stamp, self.head(0));
        }
    }

    /// Every other rank, starting from the next, so that all do not turn to the same one at once.
    #[inline(always)]
    fn others(&self) -> impl Iterator<Item = u32> + use<> {
        (self.me + 1..self.size).chain(0..self.me)
    }
}

impl Drop for Huddle {
    fn drop(&mut self) {
        self.leave();
    }
}

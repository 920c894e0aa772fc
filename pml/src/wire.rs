//! The whole vocabulary that engines exchange.
//!
//! ```text
//! eager        Eager, More…  ─────►            completes at once, if the sender has credit
//!                            ◄─────  Credit    after enough eager bytes were received
//! registered   Registered    ─────►            a short synchronous send, with credit to spare
//!                            ◄─────  Taken     when a receive matches
//! rendezvous   Offer         ─────►
//!                            ◄─────  Accept    when a receive matches
//!              Data…         ─────►
//!                      or    ◄─────  Pulled    if the receiver has read the sender's memory
//!                      or    ═════►            a parcel, which each end hears of by Moved
//! split        Offer         ─────►            of bytes in the sender's heap
//!                            ◄─────  Invite    and the receiver starts to copy
//!                            ◄─────  Pulled    when no piece is left
//!              Copied        ─────►            if the sender took any
//! push         Offer         ═════►            with its parcel, which is lost unless it is awaited
//!                            ◄─────  Accept    and if it was lost, the rest as above
//! cancel       Withdraw      ─────►
//!                            ◄─────  Withdrawn unless a receive has matched
//! checked      Docket        ─────►            goes with the next message
//! ```
//!
//! Every frame from one process to another carries the next sequence number, and is acted on in
//! that order.

use transport::{FRAME_LIMIT, Label, Serial, Spot};
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use crate::{Context, Envelope};

/// The longest standard send that completes before it is matched, given credit.
pub const EAGER_LIMIT: usize = 64 << 10;

/// The same for scattered data over a network. It cannot go as a parcel, so an offer saves no copy
/// if the receive is posted, and its round trip is small only beside a message longer than this.
pub(crate) const SCATTERED_EAGER_LIMIT: usize = 1 << 20;

/// The longest active message.
pub const NOTICE_LIMIT: usize = 16 << 10;

/// A shorter message is not worth a system call and a round trip, to save a copy.
pub(crate) const SHORTEST_PULL: usize = 32 << 10;

/// The same among a few crowded ranks, where two copies of less than this stay in the caches.
/// Among 8 ranks on two Zen 3 cores, they exchanged 256 KiB 1.4 times as fast as the kernel's one.
pub(crate) const SHORTEST_CROWDED_PULL: usize = 1 << 20;

/// A longer one would keep the receiver from all other progress for too long.
pub(crate) const LONGEST_PULL: usize = 16 << 20;

/// The same for a copy out of a heap, which is some times quicker.
pub(crate) const LONGEST_DIRECT: usize = 4 * LONGEST_PULL;

/// From this length, crowded ranks copy out of a heap however far away its bytes seem. Among 8 on
/// two Zen 3 cores, an all-to-all of 256 or 512 KiB was then 1.6 times as fast.
pub(crate) const SHORTEST_CROWDED_DIRECT: usize = 256 << 10;

/// From this length, two ranks that copy half each finish sooner than one that copies all.
pub(crate) const SHORTEST_SPLIT: usize = 128 << 10;

/// The same when the sender may have to be woken for it.
pub(crate) const SHORTEST_CROWDED_SPLIT: usize = 512 << 10;

/// A message this long would not stay in its receiver's share of the cache, and is written past it.
/// Between two Zen 4 cores that was up to 1.4 times as fast, and at 2 MiB as much slower.
pub(crate) const SHORTEST_UNCACHED: usize = 8 << 20;

/// The same when ranks share CPUs, and so have less cache each. Among 8 on two Zen 3 cores, a gather
/// of 4 MiB each was 1.5 times as fast, and one of 1 MiB 1.3 times as slow.
pub(crate) const SHORTEST_CROWDED_UNCACHED: usize = 2 << 20;

/// That holds only if the ranks copy this much between two of a peer's messages. A ping-pong of
/// 2 MiB among otherwise idle ranks on Zen 5 was half as fast past the caches.
pub(crate) const CROWDED_CACHE_TURNOVER: u64 = 12 << 20;

/// The same goes for a frame that this many bytes are to follow, of its own message or others. Between
/// two Zen 5 cores, 64 messages of 256 KiB came 1.8 times as fast as through the cache, and one of
/// 16 MiB 1.1 times as fast as with no tail.
pub(crate) const CACHED_TAIL: usize = 4 << 20;

/// The most bytes that follow an offer unasked. Stopping to read the acceptance takes as long as
/// writing 16 KiB, which is little beside this.
pub(crate) const LONGEST_LEAD: usize = 512 << 10;

/// Over a network, a shorter message costs less to copy than to move as a parcel.
pub(crate) const SHORTEST_PARCEL: usize = FRAME_LIMIT;

/// A round trip is little beside a longer parcel, and sending it in vain would cost much.
pub(crate) const LONGEST_PUSH: usize = 1 << 20;

/// A longer synchronous message is offered, so that in a flow one way its copies overlap with the
/// next handshake. Between two Zen 3 cores that share no cache, 4 KiB took 1.4 times as long
/// registered.
pub(crate) const LONGEST_REGISTERED: usize = 1 << 10;

/// Messages up to this length are one frame.
pub(crate) const SMALLEST_PIECE: usize = 8 << 10;

/// For an eager message or a lead on trays, whose receiver idles while the first piece is written.
/// Between two Zen 5 cores, 64 KiB took 8% longer in pieces of twice this, and 256 KiB 8% longer in
/// pieces of half.
pub(crate) const LARGEST_EARLY_PIECE: usize = FRAME_LIMIT / 2;

/// The most bytes in each frame of a message of `len` bytes. There are at least two, so that the
/// receiver copies out while the sender copies in, and it is whole cache lines, so that no element
/// of a reduction is split. Between two Zen 4 cores, an exchange of 32 KiB took 1.5 times as long
/// in eight.
pub(crate) fn piece_len(len: usize) -> usize {
    len.div_ceil(2).next_multiple_of(64).clamp(SMALLEST_PIECE, FRAME_LIMIT)
}

/// What an eager message of `len` bytes takes from its sender's credit: about what it costs to
/// keep.
#[inline]
pub(crate) fn eager_cost(len: usize) -> usize {
    len + 128
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes)]
#[repr(u8)]
pub(crate) enum Kind {
    /// The start of a message. The detail is its whole length.
    Eager,
    /// The next piece of the sender's latest eager message.
    More,
    /// Returns the detail's worth of credit.
    Credit,
    /// A whole message, whose send in the detail ends only with `Taken`. It takes credit.
    Registered,
    /// A receive has matched the registered message of the send in the detail.
    Taken,
    /// A message whose bytes stay with the send in the detail. It carries an [`Offer`].
    Offer,
    /// Asks the send in the detail for its bytes. It carries an [`Acceptance`].
    Accept,
    /// The bytes of the send in the detail have been read where they were.
    Pulled,
    /// The send in the detail may copy some of its bytes itself. It carries an [`Invitation`].
    Invite,
    /// The sender has copied the pieces that it took for the receive in the detail.
    Copied,
    /// The next piece for the receive in the detail.
    Data,
    /// The next piece of the message that the sender has just offered.
    Lead,
    /// Takes back the offer or the registered message of the send in the detail.
    Withdraw,
    /// The send in the detail will never be matched.
    Withdrawn,
    /// An active message for the handler of its context.
    Notice,
    /// What the sender has to say about its next message.
    Docket,
    /// From our own transport, and so with no sequence number: it has moved bytes of the request in
    /// the detail. Their number is in the place of the context.
    Moved,
}

#[derive(Clone, Copy, TryFromBytes, Immutable, IntoBytes)]
#[repr(C, packed)]
pub(crate) struct Offer {
    pub(crate) len: usize,
    /// Where the bytes are in the sender, or zero if they are scattered.
    pub(crate) address: usize,
    /// Where they are in its heap.
    pub(crate) spot: Spot,
    /// Whether they follow as a parcel.
    pub(crate) is_pushed: bool,
    /// Whether the sender has anything else under way.
    pub(crate) is_sender_busy: bool,
}

#[derive(Clone, Copy, TryFromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(crate) struct Acceptance {
    pub(crate) receive: u32,
    /// Whether the receiver has found that it may not read the sender's memory.
    pub(crate) cannot_pull: bool,
    /// Whether a push or a lead had, or would have had, a place to go.
    pub(crate) was_awaited: bool,
    pub(crate) delivery: Delivery,
}

#[derive(Clone, Copy, TryFromBytes, Immutable, IntoBytes)]
#[repr(C, packed)]
pub(crate) struct Invitation {
    /// The receive's buffer.
    pub(crate) target: Spot,
    pub(crate) copy: Serial,
    pub(crate) receive: u32,
    pub(crate) is_uncached: bool,
}

/// How a receiver expects the bytes of an offer.
#[derive(Clone, Copy, PartialEq, TryFromBytes, Immutable, IntoBytes)]
#[repr(u16)]
pub(crate) enum Delivery {
    Frames,
    Parcel,
    /// In the parcel that came with the offer.
    Pushed,
}

/// Counts frames from one process to another, modulo 2²⁴.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sequence(u32);

impl Sequence {
    /// The count is kept above the byte that the kind has in a label.
    const STEP: u32 = 1 << 8;

    #[inline]
    pub(crate) fn advance(&mut self) {
        self.0 = self.0.wrapping_add(Self::STEP);
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub(crate) kind: Kind,
    /// Meaningful in `Eager`, `Registered`, `Offer`, `Notice` and `Docket`.
    pub(crate) envelope: Envelope,
    pub(crate) detail: u32,
}

impl Header {
    /// The header of a frame that is not matched.
    #[inline]
    pub(crate) fn control(kind: Kind, detail: u32) -> Self {
        Self { kind, envelope: Envelope::default(), detail }
    }

    /// The header of the next piece of the same message.
    #[inline(always)]
    pub(crate) fn sequel(self) -> Self {
        if self.kind == Kind::Eager { Self::control(Kind::More, 0) } else { self }
    }

    #[inline(always)]
    pub(crate) fn label(self, sequence: Sequence) -> Label {
        let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let Envelope { context, source, tag } = self.envelope;
        [
            context.bits(),
            join(source, tag.cast_unsigned()),
            join(sequence.0 | self.kind as u32, self.detail),
        ]
    }

    /// The envelope of a frame, if it is a whole eager message of `len` bytes and has `sequence`.
    #[inline(always)]
    pub(crate) fn parse_whole(label: Label, len: usize, sequence: Sequence) -> Option<Envelope> {
        let expected = Self::control(Kind::Eager, len as u32).label(sequence);
        (label[2] == expected[2]).then(|| Self::envelope(label))
    }

    #[inline(always)]
    fn envelope([context, address, _]: Label) -> Envelope {
        let context = Context::from_bits(context);
        Envelope { context, source: address as u32, tag: (address >> 32) as i32 }
    }

    pub(crate) fn parse(label: Label) -> (Self, Sequence) {
        let (envelope, control) = (Self::envelope(label), label[2]);
        let Ok(kind) = Kind::try_read_from_bytes(&[control as u8]) else {
            panic!("a peer sent a frame of an unknown kind: is it another version of oxmpi?")
        };
        let header = Self { kind, envelope, detail: (control >> 32) as u32 };
        (header, Sequence(control as u32 & !(Sequence::STEP - 1)))
    }
}

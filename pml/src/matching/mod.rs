//! Pairing messages with receives, oldest first.
//!
//! There is one queue of posted receives and one of unexpected messages, for all contexts. Each
//! keeps its newest entries in a plain list. A search that gets deep into the list moves the whole
//! list into hash chains, so every entry is hashed at most once, and a queue that is consumed in
//! order never is.

mod chains;
mod posted;
mod unexpected;

pub(crate) use posted::Posted;
pub(crate) use unexpected::{Place, Unexpected};

use crate::{Context, NO_SOURCE, NO_TAG};

/// How far a search walks a list.
const SCAN_LIMIT: usize = 12;

/// What a message is matched by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Envelope {
    /// The space that the message is in.
    pub context: Context,
    /// The sender's rank in its own group.
    pub source: u32,
    /// Not negative.
    pub tag: i32,
}

/// The envelopes that a receive accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pattern(Envelope);

/// Which of a pattern's two fields are wild: an index into arrays of [`SHAPES`].
type Shape = usize;

const SHAPES: usize = 4;
const WILD_SOURCE: Shape = 1;
const WILD_TAG: Shape = 2;

impl Pattern {
    /// `None` accepts any source, or any tag.
    #[inline]
    pub fn new(context: Context, source: Option<u32>, tag: Option<i32>) -> Self {
        Self(Envelope { context, source: source.unwrap_or(NO_SOURCE), tag: tag.unwrap_or(NO_TAG) })
    }

    /// Accepts every message in `context`.
    #[inline]
    pub fn any(context: Context) -> Self {
        Self::new(context, None, None)
    }

    /// The context that it listens in.
    #[inline]
    pub fn context(self) -> Context {
        self.0.context
    }

    /// The same source and tag in another context.
    #[must_use]
    pub fn in_context(self, context: Context) -> Self {
        Self(Envelope { context, ..self.0 })
    }

    /// The source that it accepts, unless any will do.
    pub fn source(self) -> Option<u32> {
        Some(self.0.source).filter(|&source| source != NO_SOURCE)
    }

    /// The tag that it accepts, unless any will do.
    pub fn tag(self) -> Option<i32> {
        Some(self.0.tag).filter(|&tag| tag != NO_TAG)
    }

    /// Whether a message with `envelope` matches.
    #[inline(always)]
    pub fn accepts(self, envelope: Envelope) -> bool {
        let Envelope { context, source, tag } = self.0;
        context == envelope.context
            && (source == envelope.source || source == NO_SOURCE)
            && (tag == envelope.tag || tag == NO_TAG)
    }

    fn shape(self) -> Shape {
        usize::from(self.0.source == NO_SOURCE) * WILD_SOURCE
            + usize::from(self.0.tag == NO_TAG) * WILD_TAG
    }

    /// The one pattern of `shape` that accepts `envelope`.
    fn accepting(Envelope { context, source, tag }: Envelope, shape: Shape) -> Self {
        let source = (shape & WILD_SOURCE == 0).then_some(source);
        Self::new(context, source, (shape & WILD_TAG == 0).then_some(tag))
    }
}

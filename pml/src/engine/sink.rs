//! Where received bytes go.

use datatype::Kernel;

use crate::request::{Request, Stage};

/// A receive that combines the message with local data as it arrives, sparing a copy.
#[derive(Clone, Copy)]
pub struct Reduction {
    /// The operation. Its stride must divide 64.
    pub kernel: Kernel,
    /// The local operand.
    pub own: *const u8,
    /// The result, which may be in the place of `own`.
    pub out: *mut u8,
    /// The length of each, in bytes.
    pub len: usize,
    /// Whether the message is the left operand.
    pub incoming_is_left: bool,
}

// SAFETY: whoever starts the receive hands both buffers over until it is done.
unsafe impl Send for Reduction {}

impl Request {
    /// How many more bytes a receive can take.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.reduction.as_ref().map_or(self.buffer.remaining(), |reduction| reduction.len)
    }

    /// How many bytes of a receive's message have yet to come, now that a piece is here.
    #[inline(always)]
    pub(super) fn missing(&self) -> usize {
        let Stage::Receiving { missing } = self.stage else {
            panic!("a piece arrived for a receive that expects none")
        };
        missing
    }

    /// Takes the next bytes of the message, and drops those that do not fit.
    #[inline(always)]
    pub(super) fn put(&mut self, bytes: &[u8]) {
        let len = bytes.len().min(self.room());
        match &mut self.reduction {
            // SAFETY: `len` is within both the bytes and the cursor.
            None => unsafe { self.buffer.unpack(bytes.as_ptr(), len) },
            Some(reduction) => reduction.combine(&bytes[..len]),
        }
    }

    /// The same for a piece of an accepted message, which may not be worth caching.
    pub(super) fn put_piece(&mut self, bytes: &[u8], is_uncached: bool) {
        match self.buffer.span() {
            Some((to, room)) if is_uncached && bytes.len() <= room => {
                // SAFETY: the cursor vouches for that much room, which is not where a frame lies.
                unsafe { os::bytes::stream(bytes.as_ptr(), to, bytes.len()) };
                self.buffer.skip(bytes.len());
            }
            _ => self.put(bytes),
        }
    }
}

impl Reduction {
    fn combine(&mut self, incoming: &[u8]) {
        let (len, incoming) = (incoming.len(), incoming.as_ptr());
        let (left, right) =
            if self.incoming_is_left { (incoming, self.own) } else { (self.own, incoming) };
        // SAFETY: `len` is within what remains of both buffers, by `irecv_reduce`'s contract.
        unsafe { self.kernel.apply(left, right, self.out, len / self.kernel.stride()) };
        self.own = self.own.wrapping_add(len);
        self.out = self.out.wrapping_add(len);
        self.len -= len;
    }
}

//! When the kernel is lent a parcel's bytes instead of copying them.
//!
//! That spares the sender a copy, but its buffer is not free until the receiver has read the piece
//! and its receipt has come back.

use std::net::TcpStream;
use std::sync::Mutex;

use os::lending::Conduit;

use crate::{Parcel, lock};

/// Over loopback between two Zen 3 cores, a stream of these was 1.25 times as fast lent as copied.
const SHORTEST_LOAN: usize = 256 << 10;

/// A pushed parcel mostly travels alone, so that nothing hides the wait for its receipt. In a
/// ping-pong, half of this was quicker to copy and twice this to lend.
const SHORTEST_PUSHED_LOAN: usize = 512 << 10;

/// Copying this much into a socket takes several microseconds, so a round trip for the receipt
/// costs less than is saved.
const BYTES_PER_MICROSECOND: u128 = 16 << 10;

/// A process has one conduit, since the pages of pipes are rationed.
#[derive(Default)]
pub(super) struct Lender(Mutex<Stock>);

#[derive(Default)]
enum Stock {
    #[default]
    Unopened,
    Free(Conduit),
    /// A piece has it, or there is none to be had.
    Out,
}

impl Lender {
    /// The conduit for a piece of `len` bytes with `ticket`, if it is free and would pay.
    pub(super) fn borrow(&self, stream: &TcpStream, ticket: u32, len: usize) -> Option<Conduit> {
        let shortest = if ticket == Parcel::PUSHED { SHORTEST_PUSHED_LOAN } else { SHORTEST_LOAN };
        if len < shortest
            || (len as u128) < os::tcp::round_trip(stream)?.as_micros() * BYTES_PER_MICROSECOND
        {
            return None;
        }
        match std::mem::replace(&mut *lock(&self.0), Stock::Out) {
            Stock::Unopened => Conduit::open(),
            Stock::Free(conduit) => Some(conduit),
            Stock::Out => None,
        }
    }

    /// Takes back the conduit of a piece that has been written whole.
    pub(super) fn restore(&self, conduit: Conduit) {
        *lock(&self.0) = Stock::Free(conduit);
    }

    /// Takes back one that may still hold bytes.
    pub(super) fn scrap(&self, conduit: Conduit) {
        drop(conduit);
        *lock(&self.0) = Stock::Unopened;
    }
}

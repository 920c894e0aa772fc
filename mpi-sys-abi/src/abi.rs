//! What tells one binary interface from another.

use crate::handle::{Handle, Word};
use crate::numbering;
use crate::status::{Layout, MpichStatus, StandardStatus};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// A binary interface: its [`Constants`], two layouts, and how handles name objects.
///
/// By default a handle is a number that fits in 32 bits. An ABI whose handles are addresses
/// replaces [`Abi::decode`] and [`Abi::encode`].
pub trait Abi: Constants + Sized + 'static {
    /// Every handle but `MPI_File`, which is pointer-sized in all ABIs.
    type Handle: Word;
    /// `MPI_Status`.
    type Status: Layout;

    /// The id of the object that a handle names, unless it is null or of another family.
    #[inline(always)]
    fn decode<H: Handle>(bits: u64) -> Option<u32> {
        numbering::decode::<Self, H>(bits)
    }

    /// The handle of the object with an id, or the null handle.
    #[inline(always)]
    fn encode<H: Handle>(id: Option<u32>) -> u64 {
        numbering::encode::<Self, H>(id)
    }
}

/// A handle as C passes it.
pub type Raw<A> = <A as Abi>::Handle;
/// A status as C lays it out.
pub type RawStatus<A> = <A as Abi>::Status;

impl Abi for Mpich {
    type Handle = i32;
    type Status = MpichStatus;
}

impl Abi for Standard {
    type Handle = usize;
    type Status = StandardStatus;
}

//! What tells one binary interface from another.

use crate::handle::{Handle, Word};
use crate::status::{Layout, MpichStatus, OpenmpiStatus, StandardStatus};
use crate::{addresses, numbering};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// A binary interface: its [`Constants`], two layouts, and how handles name objects.
///
/// Every object has a 32-bit number, which is its Fortran handle. By default that is its C handle
/// too. An ABI whose handles are addresses replaces [`Abi::number`] and [`Abi::handle`].
pub trait Abi: Constants + Sized + 'static {
    /// Every handle but `MPI_File`, which is pointer-sized in all ABIs.
    type Handle: Word;
    /// `MPI_Status`.
    type Status: Layout;

    /// The bytes that programs keep for an info key and its terminator.
    const INFO_KEY_ROOM: i32 = Self::MAX_INFO_KEY + 1;

    /// Whether its programs may make the mistakes in [`runtime::leniency`].
    const IS_LENIENT: bool = false;

    /// The number that a handle stands for. For a wild handle, it is no object's.
    #[inline(always)]
    fn number<H: Handle>(bits: u64) -> u64 {
        bits
    }

    /// The inverse of [`Abi::number`].
    #[inline(always)]
    fn handle<H: Handle>(number: u64) -> u64 {
        number
    }

    /// The id of the object that a handle names, unless it is null or of another family.
    #[inline(always)]
    fn decode<H: Handle>(bits: u64) -> Option<u32> {
        numbering::decode::<Self, H>(Self::number::<H>(bits))
    }

    /// The handle of the object with an id, or the null handle.
    #[inline(always)]
    fn encode<H: Handle>(id: Option<u32>) -> u64 {
        Self::handle::<H>(numbering::encode::<Self, H>(id))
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

impl Abi for Openmpi {
    type Handle = usize;
    type Status = OpenmpiStatus;

    const INFO_KEY_ROOM: i32 = Self::MAX_INFO_KEY;
    const IS_LENIENT: bool = true;

    #[inline(always)]
    fn number<H: Handle>(bits: u64) -> u64 {
        addresses::number(H::FAMILY, bits)
    }

    #[inline(always)]
    fn handle<H: Handle>(number: u64) -> u64 {
        addresses::handle(H::FAMILY, number)
    }
}

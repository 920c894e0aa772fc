//! Integers that stand for one of a few choices.

use std::ffi::c_int;

use runtime::file::Whence;
use runtime::types::{Combiner, DistributionKind, Order, TypeClass};
use runtime::window::LockKind;
use runtime::{Comparison, SplitType, ThreadLevel, fail};

use super::{Sink, output};
use crate::Abi;
use crate::fault::Checked;

/// An enumeration of the runtime that C passes as an `int`. `choice!` implements it.
pub trait Choice: Sized {
    /// The kind of an input.
    fn from_constant<A: Abi>(raw: c_int) -> Checked<Self>;

    /// The ABI's number for it.
    fn constant<A: Abi>(self) -> c_int;

    /// The kind of an output.
    unsafe fn constant_out<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<Self>> {
        // SAFETY: the crate's contract.
        unsafe { output(raw, Self::constant::<A>) }
    }
}

/// Pairs constants with variants. Any other number is an error of the given class.
macro_rules! choice {
    ($type:ty, $class:ident, { $($constant:ident => $variant:ident),* $(,)? }) => {
        impl Choice for $type {
            fn from_constant<A: Abi>(raw: c_int) -> Checked<Self> {
                $(if raw == A::$constant {
                    return Ok(Self::$variant);
                })*
                let names = [$(concat!("MPI_", stringify!($constant))),*];
                fail!($class, "{raw} is none of {}", names.join(", "))?
            }

            fn constant<A: Abi>(self) -> c_int {
                match self {
                    $(Self::$variant => A::$constant,)*
                }
            }
        }
    };
}
pub(super) use choice;

choice!(ThreadLevel, Arg, {
    THREAD_SINGLE => Single,
    THREAD_FUNNELED => Funneled,
    THREAD_SERIALIZED => Serialized,
    THREAD_MULTIPLE => Multiple,
});

choice!(Comparison, Arg, {
    IDENT => Ident,
    CONGRUENT => Congruent,
    SIMILAR => Similar,
    UNEQUAL => Unequal,
});

choice!(SplitType, Arg, {
    COMM_TYPE_SHARED => Shared,
    COMM_TYPE_HW_GUIDED => HwGuided,
    COMM_TYPE_HW_UNGUIDED => HwUnguided,
    COMM_TYPE_RESOURCE_GUIDED => ResourceGuided,
});

choice!(LockKind, Locktype, {
    LOCK_SHARED => Shared,
    LOCK_EXCLUSIVE => Exclusive,
});

choice!(Whence, Arg, {
    SEEK_SET => Start,
    SEEK_CUR => Current,
    SEEK_END => End,
});

choice!(Order, Arg, {
    ORDER_C => C,
    ORDER_FORTRAN => Fortran,
});

choice!(DistributionKind, Arg, {
    DISTRIBUTE_BLOCK => Block,
    DISTRIBUTE_CYCLIC => Cyclic,
    DISTRIBUTE_NONE => None,
});

choice!(TypeClass, Arg, {
    TYPECLASS_INTEGER => Integer,
    TYPECLASS_REAL => Real,
    TYPECLASS_COMPLEX => Complex,
});

choice!(Combiner, Arg, {
    COMBINER_NAMED => Named,
    COMBINER_DUP => Dup,
    COMBINER_CONTIGUOUS => Contiguous,
    COMBINER_VECTOR => Vector,
    COMBINER_HVECTOR => Hvector,
    COMBINER_INDEXED => Indexed,
    COMBINER_HINDEXED => Hindexed,
    COMBINER_INDEXED_BLOCK => IndexedBlock,
    COMBINER_HINDEXED_BLOCK => HindexedBlock,
    COMBINER_STRUCT => Struct,
    COMBINER_SUBARRAY => Subarray,
    COMBINER_DARRAY => Darray,
    COMBINER_F90_REAL => F90Real,
    COMBINER_F90_COMPLEX => F90Complex,
    COMBINER_F90_INTEGER => F90Integer,
    COMBINER_RESIZED => Resized,
});

/// What to split a communicator by, or `MPI_UNDEFINED`.
pub fn split_type<A: Abi>(raw: c_int) -> Checked<Option<SplitType>> {
    (raw != A::UNDEFINED).then(|| SplitType::from_constant::<A>(raw)).transpose()
}

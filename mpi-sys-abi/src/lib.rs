//! What the generated C entry points are made of.
//!
//! An entry point turns its parameters into checked values with the functions of [`kind`], calls
//! the runtime, stores the results, and hands any failure to [`call`]. All of it is generic over an
//! [`Abi`]. `README.md` says how to add a function or a kind.
//!
//! # Safety
//! Every `unsafe fn` here has one contract, MPI's: a pointer that is neither null nor one of the
//! ABI's sentinels is valid for what the standard says the call does with it, and a callback has
//! the type that the standard gives it.

// The contract above is not repeated on each function.
#![allow(clippy::missing_safety_doc)]

mod abi;
pub mod addresses;
pub mod call;
mod code;
mod fault;
pub mod fortran;
mod handle;
pub mod kind;
mod numbering;
mod status;

pub use abi::{Abi, Constants, Mpich, Openmpi, Raw, RawStatus, Standard};

/// What a row of the table can name.
pub mod prelude {
    pub use std::ffi::{c_char, c_int, c_void};

    pub use runtime::file::{Direction, Position, Scope};
    pub use runtime::request::Requests;
    pub use runtime::{Type as Datatype, *};

    pub use crate::fault::{Checked, Fault};
    pub use crate::handle::{Handle, ObjectHandle, Word};
    pub use crate::kind::callback_types::*;
    pub use crate::kind::{Choice, Sink};
    pub use crate::status::Layout;
    pub use crate::{Abi, Constants, Raw, RawStatus, call, kind};
}

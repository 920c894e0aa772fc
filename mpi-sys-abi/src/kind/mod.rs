//! The kinds of argument. Each is declared in a chapter of the table, and has a function here.
//!
//! The function takes the kind's C parameters and then its context. It checks them, and returns a
//! value for the runtime or a [`Sink`] for a result. It takes the ABI even if it needs none, so
//! that the generator can call all alike.

#![allow(clippy::extra_unused_type_parameters)]

mod attribute;
mod choice;
mod collective;
mod completion;
mod datatype;
mod dynamic;
mod environment;
mod errors;
mod file;
mod grequest;
mod group;
mod number;
mod p2p;
mod place;
mod status;
mod string;
mod tool;
mod topology;
mod window;

pub use self::datatype::*;
pub use self::window::*;
pub use attribute::*;
pub use choice::*;
pub use collective::*;
pub use completion::*;
pub use dynamic::*;
pub use environment::*;
pub use errors::*;
pub use file::*;
pub use grequest::*;
pub use group::*;
pub use number::*;
pub use p2p::*;
pub use place::*;
pub use status::*;
pub use string::*;
pub use tool::*;
pub use topology::*;

/// The C types of callbacks, for `types.txt`.
pub mod callback_types {
    pub use super::tool::{EventDroppedFn, EventFn, EventFreeFn};
    pub use super::{
        CancelFn, ConversionFn, CopyFn, DeleteFn, ExtentFn, FreeFn, HandlerFn, QueryFn, UserFn,
    };
}

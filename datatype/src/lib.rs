//! Type maps, a resumable pack cursor and reduction kernels.
//!
//! A [`Datatype`] is compiled as it is built into two programs of merged blocks and strided loops:
//! its layout, which says where the bytes lie, and its signature, which says what they mean.
//! A [`Cursor`] runs the layout. Element counting and external32 read the signature.
//! Both programs grow with the description of a type, never with its number of elements.

mod arrangement;
mod array;
mod bounds;
mod construct;
mod cursor;
mod datatype;
mod elements;
mod encoding;
mod error;
mod external32;
mod predefined;
mod program;
mod reduce;
mod signature;
mod strided;
mod walk;
mod wide;

pub use arrangement::{Arrangement, Sequence};
pub use array::{DarrayDimension, Distribution, Order, SubarrayDimension};
pub use cursor::Cursor;
pub use datatype::Datatype;
pub use elements::Elements;
pub use error::{Error, Result};
pub use predefined::{Predefined, TypeClass};
pub use program::MAX_DEPTH;
pub use reduce::{Builtin, Kernel, Operation, UserFunction, UserOperation};

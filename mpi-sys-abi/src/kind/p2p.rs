//! The arguments of point-to-point calls. These are on the fast path.

use std::ffi::{c_int, c_void};

use runtime::bsend::Space;
use runtime::partitioned::Partitions;
use runtime::types::Predefined;
use runtime::{Buffer, Class, Comm, Dest, Id, Message, Result, Source, Status, Tag, Type, fail};

use super::{Integer, Place, Sink, StatusOut, if_found};
use crate::fault::{Blame, Checked, Fault};
use crate::handle::{Handle, ObjectHandle};
use crate::{Abi, Raw, RawStatus};

/// `void *` or `const void *`.
pub trait Pointer: Copy {
    /// As the runtime takes it.
    fn bytes(self) -> *mut u8;

    /// Whether it is this sentinel of the ABI.
    #[inline(always)]
    fn is(self, sentinel: isize) -> bool {
        self.bytes().addr().cast_signed() == sentinel
    }
}

impl Pointer for *const c_void {
    #[inline(always)]
    fn bytes(self) -> *mut u8 {
        self.cast_mut().cast()
    }
}

impl Pointer for *mut c_void {
    #[inline(always)]
    fn bytes(self) -> *mut u8 {
        self.cast()
    }
}

/// A buffer, a count and a datatype, checked in line.
#[inline(always)]
pub unsafe fn message_data<A: Abi>(
    buf: impl Pointer,
    count: impl Integer,
    datatype: Raw<A>,
) -> Checked<Buffer<'static>> {
    let ty = match Type::from_handle::<A>(datatype).part(2) {
        // MPICH lets an empty message go without a type, and programs built for it do so.
        Err(_) if count.widen() == 0 && Type::is_null::<A>(datatype) => {
            Type::named(Predefined::Byte)
        }
        ty => ty?,
    };
    // SAFETY: the crate's contract.
    unsafe { typed_data::<A>(buf, count, ty) }
}

/// The same when the datatype has been looked up.
#[inline(always)]
pub unsafe fn typed_data<A: Abi>(
    buf: impl Pointer,
    count: impl Integer,
    ty: &'static Type,
) -> Checked<Buffer<'static>> {
    if buf.is(A::IN_PLACE) && count.widen() != 0 {
        fail!(Buffer, "MPI_IN_PLACE is not allowed here")?;
    }
    // SAFETY: the crate's contract.
    unsafe { Buffer::new(buf.bytes(), count.widen(), ty) }.map_err(blame_data)
}

/// The same out of line, for calls where a few nanoseconds matter less than the code's size.
#[inline(never)]
pub unsafe fn data<A: Abi>(
    buf: impl Pointer,
    count: impl Integer,
    datatype: Raw<A>,
) -> Checked<Buffer<'static>> {
    // SAFETY: the crate's contract.
    unsafe { message_data::<A>(buf, count, datatype) }
}

/// A buffer, a number of partitions, and the count and datatype of each.
pub unsafe fn parts<A: Abi>(
    buf: impl Pointer,
    partitions: c_int,
    count: impl Integer,
    datatype: Raw<A>,
) -> Checked<Partitions> {
    let ty = Type::from_handle::<A>(datatype).part(3)?;
    let count = runtime::count(count.widen()).part(2)?;
    // SAFETY: the crate's contract.
    unsafe { Partitions::new(buf.bytes(), partitions, count, ty) }.map_err(|error| {
        let position = match error.class() {
            Class::Arg => 1,
            Class::Count => 2,
            Class::Type => 3,
            _ => 0,
        };
        Fault::from(error).in_argument(position)
    })
}

/// Tells from its class which of a buffer, a count and a datatype an error is about.
#[cold]
pub fn blame_data(error: runtime::Error) -> Fault {
    let position = match error.class() {
        Class::Count => 1,
        Class::Type => 2,
        _ => 0,
    };
    Fault::from(error).in_argument(position)
}

/// The rank to send to.
#[inline(always)]
pub fn dest<A: Abi>(raw: c_int, comm: &Comm) -> Checked<Dest> {
    Ok(if raw == A::PROC_NULL { Dest::Null } else { Dest::Rank(comm.peer(raw)?) })
}

/// The rank to receive from.
#[inline(always)]
pub fn source<A: Abi>(raw: c_int, comm: &Comm) -> Checked<Source> {
    Ok(match raw {
        any if any == A::ANY_SOURCE => Source::Any,
        null if null == A::PROC_NULL => Source::Null,
        rank => Source::Rank(comm.peer(rank)?),
    })
}

/// The tag to send with.
#[inline(always)]
pub fn tag<A: Abi>(raw: c_int) -> Checked<Tag> {
    Ok(Tag::new(raw)?)
}

/// The tag to receive, or `MPI_ANY_TAG`.
#[inline(always)]
pub fn wanted_tag<A: Abi>(raw: c_int) -> Checked<Option<Tag>> {
    Ok(if raw == A::ANY_TAG { None } else { Some(Tag::new(raw)?) })
}

/// Where a matched message and its status are returned.
pub unsafe fn matched<A: Abi>(
    message: *mut Raw<A>,
    status: *mut RawStatus<A>,
) -> Checked<impl Sink<(Id<Message>, Status)>> {
    // SAFETY: the crate's contract.
    let (message, status) =
        unsafe { (Message::new_handle::<A>(message)?, StatusOut::<A>::new(status).part(1)?) };
    Ok(move |(id, found): (Id<Message>, Status)| {
        status.set(found);
        message.put(id)
    })
}

/// The same, after a flag that says whether there was one.
pub unsafe fn maybe_matched<A: Abi>(
    flag: *mut c_int,
    message: *mut Raw<A>,
    status: *mut RawStatus<A>,
) -> Checked<impl Sink<Option<(Id<Message>, Status)>>> {
    // SAFETY: the crate's contract.
    unsafe { Ok(if_found(matched::<A>(message, status).part(1)?, flag)?) }
}

/// Memory for buffered sends, or `MPI_BUFFER_AUTOMATIC`.
pub unsafe fn send_space<A: Abi>(buffer: *mut c_void, size: impl Integer) -> Checked<Space> {
    if buffer.is(A::BUFFER_AUTOMATIC) {
        return Ok(Space::Automatic);
    }
    // SAFETY: the crate's contract.
    let space: Result<_> = unsafe { Space::user(buffer.bytes(), size.widen()) };
    space.part(u8::from(size.widen() < 0))
}

/// Where the memory for buffered sends is given back.
pub unsafe fn detached_space<A: Abi>(
    buffer_addr: *mut *mut c_void,
    size: *mut impl Integer,
) -> Checked<impl Sink<Space>> {
    // SAFETY: the crate's contract.
    let (address, size) =
        unsafe { (Place::new(buffer_addr)?, super::optional_out::<A>(size).part(1)?) };
    Ok(move |space| {
        let (base, bytes) = match space {
            Space::Automatic => (A::BUFFER_AUTOMATIC as *mut c_void, 0),
            Space::User(region) => (region.base().cast(), region.size()),
        };
        address.set(base);
        size.put(Some(bytes))
    })
}

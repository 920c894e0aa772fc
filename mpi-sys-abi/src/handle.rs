//! Handles, and the kinds that every family of them has.

use runtime::{
    Class, Comm, Errhandler, Error, File, Group, Id, Info, Keyval, Message, Object, Op, Raises,
    Request, Session, Type, Win,
};

use crate::Abi;
use crate::fault::Checked;
use crate::kind::{Place, Sink, sink};

/// The C representation of a handle.
pub trait Word: Copy + Send + Sync + 'static {
    /// Its bits, extended with zeros.
    fn bits(self) -> u64;
    /// The handle with these bits.
    fn from_bits(bits: u64) -> Self;
}

impl Word for i32 {
    #[inline]
    fn bits(self) -> u64 {
        self.cast_unsigned().into()
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        bits as i32
    }
}

impl Word for usize {
    #[inline]
    fn bits(self) -> u64 {
        self as u64
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        bits as usize
    }
}

macro_rules! families {
    ($($family:ident: $constants:ident,)*) => {
        /// A type of handle.
        #[derive(Clone, Copy)]
        pub enum Family {
            $(#[doc = concat!("Has `", stringify!($constants), "`.")] $family,)*
        }

        impl Family {
            /// Every type of handle.
            pub const ALL: &[Family] = &[$(Family::$family),*];

            /// Its constants in an ABI.
            pub const fn constants<A: Abi>(self) -> &'static [(&'static str, i64)] {
                match self {
                    $(Family::$family => A::$constants,)*
                }
            }
        }
    };
}

families! {
    Comm: COMM_HANDLES,
    Datatype: DATATYPE_HANDLES,
    Errhandler: ERRHANDLER_HANDLES,
    File: FILE_HANDLES,
    Group: GROUP_HANDLES,
    Info: INFO_HANDLES,
    Key: KEY_HANDLES,
    Message: MESSAGE_HANDLES,
    Op: OP_HANDLES,
    Session: SESSION_HANDLES,
    Win: WIN_HANDLES,
    Request: REQUEST_HANDLES,
}

/// A type of the runtime that programs name by handles.
pub trait Handle: Sized + 'static {
    /// Which handles those are.
    const FAMILY: Family;
    /// The C name of the null handle.
    const NULL: &'static str;
    /// The C names and the ids of the predefined objects.
    const PREDEFINED: &'static [(&'static str, u32)];

    /// Who hears of an error when a call has no valid handle of this type, if not `MPI_COMM_SELF`.
    fn default_handler() -> Option<&'static dyn Raises> {
        None
    }

    /// The handle for an id, or the null handle.
    #[inline(always)]
    fn raw<A: Abi, W: Word>(id: Option<u32>) -> W {
        W::from_bits(A::encode::<Self>(id))
    }

    /// The integer that stands for a handle in Fortran and in `MPI_Comm_toint` and its kin.
    fn to_int<A: Abi>(raw: impl Word) -> i32 {
        A::number::<Self>(raw.bits()) as i32
    }

    /// The inverse of [`Handle::to_int`].
    fn from_int<A: Abi, W: Word>(int: i32) -> W {
        W::from_bits(A::handle::<Self>(int.bits()))
    }

    /// Whether a handle is the null one.
    #[inline(always)]
    fn is_null<A: Abi>(raw: impl Word) -> bool {
        raw.bits() == A::encode::<Self>(None)
    }
}

/// The names and ids of an enumeration whose discriminants are ids.
macro_rules! named {
    ($enumeration:ty) => {
        &{
            let mut pairs = [("", 0); <$enumeration>::ALL.len()];
            let mut i = 0;
            while i < pairs.len() {
                pairs[i] = (<$enumeration>::ALL[i].name(), <$enumeration>::ALL[i] as u32);
                i += 1;
            }
            pairs
        }
    };
}

macro_rules! handle {
    ($type:ty, $family:ident, $null:literal, [$($name:literal = $id:ident),*]) => {
        handle!($type, $family, $null, &[$(($name, <$type>::$id.get())),*]);
    };
    ($type:ty, $family:ident, $null:literal, $predefined:expr) => {
        impl Handle for $type {
            const FAMILY: Family = Family::$family;
            const NULL: &'static str = $null;
            const PREDEFINED: &'static [(&'static str, u32)] = $predefined;
        }
    };
}

impl Handle for File {
    const FAMILY: Family = Family::File;
    const NULL: &'static str = "MPI_FILE_NULL";
    const PREDEFINED: &'static [(&'static str, u32)] = &[];

    fn default_handler() -> Option<&'static dyn Raises> {
        Some(runtime::file::default_handler())
    }
}

handle!(Comm, Comm, "MPI_COMM_NULL", ["MPI_COMM_WORLD" = WORLD, "MPI_COMM_SELF" = SELF]);
handle!(Group, Group, "MPI_GROUP_NULL", ["MPI_GROUP_EMPTY" = EMPTY]);
handle!(Info, Info, "MPI_INFO_NULL", ["MPI_INFO_ENV" = ENV]);
handle!(Message, Message, "MPI_MESSAGE_NULL", ["MPI_MESSAGE_NO_PROC" = NO_PROC]);
handle!(Op, Op, "MPI_OP_NULL", named!(runtime::op::Builtin));
handle!(Request, Request, "MPI_REQUEST_NULL", []);
handle!(Session, Session, "MPI_SESSION_NULL", []);
handle!(Win, Win, "MPI_WIN_NULL", []);
handle!(Type, Datatype, "MPI_DATATYPE_NULL", named!(runtime::types::Predefined));
handle!(
    Errhandler,
    Errhandler,
    "MPI_ERRHANDLER_NULL",
    ["MPI_ERRORS_ARE_FATAL" = FATAL, "MPI_ERRORS_ABORT" = ABORT, "MPI_ERRORS_RETURN" = RETURN]
);
handle!(
    Keyval,
    Key,
    "MPI_KEYVAL_INVALID",
    [
        "MPI_TAG_UB" = TAG_UB,
        "MPI_HOST" = HOST,
        "MPI_IO" = IO,
        "MPI_WTIME_IS_GLOBAL" = WTIME_IS_GLOBAL,
        "MPI_APPNUM" = APPNUM,
        "MPI_UNIVERSE_SIZE" = UNIVERSE_SIZE,
        "MPI_LASTUSEDCODE" = LASTUSEDCODE,
        "MPI_WIN_BASE" = WIN_BASE,
        "MPI_WIN_SIZE" = WIN_SIZE,
        "MPI_WIN_DISP_UNIT" = WIN_DISP_UNIT,
        "MPI_WIN_CREATE_FLAVOR" = WIN_CREATE_FLAVOR,
        "MPI_WIN_MODEL" = WIN_MODEL
    ]
);

/// The kinds for the handle of an object in one of the runtime's tables.
pub trait ObjectHandle: Handle + Object {
    /// The object that a handle names.
    #[inline(always)]
    fn from_handle<A: Abi>(raw: impl Word) -> Checked<&'static Self> {
        match A::decode::<Self>(raw.bits()) {
            Some(id) => Ok(Self::lookup(id).map_err(|error| with_value(error, raw.bits()))?),
            None => Err(no_object::<A, Self>(raw.bits(), Self::INVALID, Self::NAME).into()),
        }
    }

    /// The same, where the null handle is allowed.
    fn from_optional<A: Abi>(raw: impl Word) -> Checked<Option<&'static Self>> {
        if Self::is_null::<A>(raw) { Ok(None) } else { Self::from_handle::<A>(raw).map(Some) }
    }

    /// What `get` calls an object. The null handle has the name of its constant.
    fn name_of(object: Option<&Self>, get: fn(&Self) -> Result<String, Error>) -> Checked<String> {
        Ok(object.map_or_else(|| Ok(Self::NULL.to_owned()), get)?)
    }

    /// A handle that the call may not need, so that a bad one is no error yet.
    #[inline(always)]
    fn if_valid<A: Abi>(raw: impl Word) -> Checked<Option<&'static Self>> {
        Ok(A::decode::<Self>(raw.bits()).and_then(Self::find))
    }

    /// A handle that the call changes nothing in, although C passes its address.
    unsafe fn from_pointer<A: Abi>(raw: *mut impl Word) -> Checked<&'static Self> {
        // SAFETY: the crate's contract.
        Self::from_handle::<A>(unsafe { Place::new(raw)? }.get())
    }

    /// Where a handle is returned. It is null if the call fails.
    unsafe fn new_handle<A: Abi>(raw: *mut impl Word) -> Checked<NewHandle<impl Fn(Option<u32>)>> {
        // SAFETY: the crate's contract.
        let place = unsafe { Place::new(raw)? };
        let store = move |id| place.set(Self::raw::<A, _>(id));
        store(None);
        Ok(NewHandle(store))
    }

    /// A handle that the call uses up, and so sets to null.
    unsafe fn spent_handle<A: Abi>(raw: *mut impl Word) -> Checked<(&'static Self, impl FnOnce())> {
        // SAFETY: the crate's contract.
        let place = unsafe { Place::new(raw)? };
        Ok((Self::from_handle::<A>(place.get())?, move || place.set(Self::raw::<A, _>(None))))
    }

    /// An array of handles.
    unsafe fn from_array<A: Abi>(raw: *const impl Word, len: usize) -> Checked<Vec<&'static Self>> {
        let element =
            |(index, &raw)| Self::from_handle::<A>(raw).map_err(|fault| fault.in_element(index));
        // SAFETY: the crate's contract.
        unsafe { crate::kind::array(raw, len)? }.iter().enumerate().map(element).collect()
    }

    /// Where at most `room` handles are returned.
    unsafe fn new_handles<A: Abi>(
        raw: *mut impl Word,
        room: usize,
    ) -> Checked<impl Sink<Vec<Id<Self>>>> {
        // SAFETY: the crate's contract.
        let places = unsafe { crate::kind::array_mut(raw, room)? };
        Ok(sink(move |ids: Vec<Id<Self>>| {
            for (place, id) in places.iter_mut().zip(ids) {
                *place = Self::raw::<A, _>(Some(id.get()));
            }
        }))
    }
}

impl<T: Handle + Object> ObjectHandle for T {}

/// Takes an id, or an optional one.
pub struct NewHandle<F>(F);

impl<T, F: Fn(Option<u32>)> Sink<Id<T>> for NewHandle<F> {
    fn put(self, id: Id<T>) -> Checked<()> {
        self.put(Some(id))
    }
}

impl<T, F: Fn(Option<u32>)> Sink<Option<Id<T>>> for NewHandle<F> {
    fn put(self, id: Option<Id<T>>) -> Checked<()> {
        self.0(id.map(Id::get));
        Ok(())
    }
}

#[cold]
fn with_value(error: Error, bits: u64) -> Error {
    error.within(format_args!("handle {bits:#x}"))
}

/// The error for a handle that is null or of another family.
#[cold]
pub fn no_object<A: Abi, H: Handle>(bits: u64, class: Class, name: &str) -> Error {
    if bits == A::encode::<H>(None) {
        Error::new(class, format_args!("{} is not allowed here", H::NULL))
    } else {
        Error::new(class, format_args!("{bits:#x} is not the handle of any {name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mpich, Openmpi, Standard, addresses};

    fn check<A: Abi, H: Handle>() {
        for &(name, value) in H::FAMILY.constants::<A>() {
            let bits = H::from_int::<A, usize>(value as i32).bits();
            let id = A::decode::<H>(bits);
            assert_eq!(id.is_none(), name == H::NULL, "{name}");
            assert_eq!(A::encode::<H>(id), bits, "{name}");
            assert_eq!(A::decode::<H>(bits ^ 0x1_0000), None, "{name} with one bit changed");
        }
        for id in [200, 256, (1 << 26) - 1] {
            let bits = A::encode::<H>(Some(id));
            let int = H::to_int::<A>(bits as usize);
            assert_eq!(A::decode::<H>(H::from_int::<A, usize>(int).bits()), Some(id));
        }
        assert_eq!(A::decode::<H>(0xdead), None);
    }

    fn check_every_family<A: Abi>() {
        check::<A, Comm>();
        check::<A, Errhandler>();
        check::<A, File>();
        check::<A, Group>();
        check::<A, Info>();
        check::<A, Keyval>();
        check::<A, Message>();
        check::<A, Op>();
        check::<A, Request>();
        check::<A, Session>();
        check::<A, Type>();
        check::<A, Win>();
        assert_eq!(A::decode::<Comm>(A::encode::<Group>(Some(5))), None);
    }

    #[test]
    fn every_constant_names_one_object_and_nothing_else_does() {
        check_every_family::<Mpich>();
        check_every_family::<Standard>();
    }

    #[test]
    fn so_does_every_address_wherever_the_loader_put_it() {
        for &family in Family::ALL {
            let numbers = family.constants::<Openmpi>().iter().map(|constant| constant.1);
            for number in numbers.filter_map(|number| u8::try_from(number).ok()) {
                let image = [0x40_0000, 0x7f00_0000_0000][usize::from(number % 2)];
                let offset = (family as usize) << 20 | usize::from(number) << 9;
                addresses::register(family, number, image + offset);
            }
        }
        check_every_family::<Openmpi>();
        assert_eq!(Openmpi::decode::<Comm>(0), None);
        assert_eq!(Openmpi::decode::<Type>(0), None);
    }
}

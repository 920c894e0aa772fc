//! Strings, and the keys and values of info objects.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int};

use runtime::text::{from_bytes, to_bytes};
use runtime::{Class, Error, Result};

use super::{Place, Sink, array_mut, length, sink};
use crate::Abi;
use crate::fault::{Blame, Checked};

/// Text from the caller. It need not be UTF-8: see [`runtime::text`].
pub type Text = Cow<'static, str>;

/// A string of at most `limit` bytes. Anything else is an error of this class.
pub unsafe fn limited_string<A: Abi>(
    raw: *const c_char,
    limit: c_int,
    class: Class,
) -> Checked<Text> {
    if raw.is_null() {
        return Err(Error::new(class, "the string is a null pointer").into());
    }
    // SAFETY: the crate's contract.
    let string = unsafe { CStr::from_ptr(raw) };
    let len = string.count_bytes();
    if len > limit as usize {
        let text = format_args!("the string has {len} characters, and the limit is {limit}");
        return Err(Error::new(class, text).into());
    }
    Ok(from_bytes(string.to_bytes()))
}

/// A string of any length.
pub unsafe fn string<A: Abi>(raw: *const c_char) -> Checked<Text> {
    // SAFETY: the crate's contract.
    unsafe { limited_string::<A>(raw, c_int::MAX, Class::Arg) }
}

/// The key of an info object.
pub unsafe fn info_key<A: Abi>(raw: *const c_char) -> Checked<Text> {
    // SAFETY: the crate's contract.
    let key = unsafe { limited_string::<A>(raw, A::MAX_INFO_KEY, Class::InfoKey)? };
    if key.is_empty() {
        Err(Error::new(Class::InfoKey, "the key is empty").into())
    } else {
        Ok(key)
    }
}

/// The caller's room for a string and its terminator.
pub struct Room(&'static mut [c_char]);

impl Room {
    /// Room for `size` bytes. If that is none, the pointer may be null.
    pub unsafe fn new(raw: *mut c_char, size: usize) -> Result<Self> {
        // SAFETY: the crate's contract.
        Ok(Self(unsafe { array_mut(raw, size)? }))
    }

    /// Stores as much of the text as fits, and returns the length of that.
    pub fn fill(self, text: &str) -> c_int {
        let Some(most) = self.0.len().checked_sub(1) else { return 0 };
        let bytes = to_bytes(text);
        let kept = &bytes[..bytes.len().min(most)];
        for (place, byte) in self.0.iter_mut().zip(kept.iter().copied().chain([0])) {
            *place = byte as c_char;
        }
        kept.len() as c_int
    }
}

/// Where a string is returned, in `size` bytes.
pub unsafe fn string_out<A: Abi>(raw: *mut c_char, size: c_int) -> Checked<impl Sink<String>> {
    // SAFETY: the crate's contract.
    let room = unsafe { Room::new(raw, size as usize)? };
    Ok(sink(|text: String| _ = room.fill(&text)))
}

/// Where a string, in `size` bytes, and its length are returned.
pub unsafe fn counted_string<A: Abi>(
    raw: *mut c_char,
    resultlen: *mut c_int,
    size: c_int,
) -> Checked<impl Sink<String>> {
    // SAFETY: the crate's contract.
    let (room, len) = unsafe { (Room::new(raw, size as usize)?, Place::new(resultlen).part(1)?) };
    Ok(sink(move |text: String| len.set(room.fill(&text))))
}

/// Where a string is returned, with a size that says how much room there is and then how much the
/// whole string needs.
pub unsafe fn sized_string<A: Abi>(
    size: *mut c_int,
    raw: *mut c_char,
) -> Checked<impl Sink<String>> {
    // SAFETY: the crate's contract.
    let size = unsafe { Place::new(size)? };
    // SAFETY: the crate's contract.
    let room = unsafe { Room::new(raw, length::<A>(size.get())?).part(1)? };
    Ok(sink(move |text: String| {
        room.fill(&text);
        size.set(to_bytes(&text).len() as c_int + 1);
    }))
}

/// Adds a flag that says whether there was a result for `inner`.
pub unsafe fn if_found<T>(inner: impl Sink<T>, flag: *mut c_int) -> Result<impl Sink<Option<T>>> {
    // SAFETY: the crate's contract.
    let flag = unsafe { Place::new(flag)? };
    Ok(move |found: Option<T>| {
        flag.set(found.is_some().into());
        found.map_or(Ok(()), |value| inner.put(value))
    })
}

/// The outputs of `MPI_Info_get_string`.
pub unsafe fn found_string<A: Abi>(
    buflen: *mut c_int,
    value: *mut c_char,
    flag: *mut c_int,
) -> Checked<impl Sink<Option<String>>> {
    // SAFETY: the crate's contract.
    unsafe { if_found(sized_string::<A>(buflen, value)?, flag).part(2) }
}

/// The outputs of `MPI_Info_get`, whose length leaves out the terminator.
pub unsafe fn found_value<A: Abi>(
    valuelen: c_int,
    value: *mut c_char,
    flag: *mut c_int,
) -> Checked<impl Sink<Option<String>>> {
    length::<A>(valuelen)?;
    // SAFETY: the crate's contract.
    unsafe { if_found(string_out::<A>(value, valuelen.saturating_add(1)).part(1)?, flag).part(2) }
}

/// The outputs of `MPI_Info_get_valuelen`.
pub unsafe fn found_length<A: Abi>(
    valuelen: *mut c_int,
    flag: *mut c_int,
) -> Checked<impl Sink<Option<String>>> {
    let measure = |text: String| to_bytes(&text).len() as c_int;
    // SAFETY: the crate's contract.
    unsafe { if_found(super::output(valuelen, measure)?, flag).part(1) }
}

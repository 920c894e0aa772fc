//! Strings, which Fortran pads with blanks and passes with a hidden length.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::slice;

use crate::generated::{MAX_LIBRARY_VERSION_STRING, MAX_PORT_NAME, sentinel};
use crate::{Address, lend, read, write};

/// gfortran before version 8 passes 32 bits of length, and no string is longer than that.
fn true_length(hidden: usize) -> usize {
    hidden as u32 as usize
}

/// A string for C to read.
pub struct Text(Vec<u8>);

impl Text {
    /// The string without its padding.
    pub unsafe fn name(address: Address, len: usize) -> Self {
        // SAFETY: the crate's contract.
        let at = |index| unsafe { read::<u8>(address.byte_add(index)) };
        let end =
            (0..true_length(len)).rfind(|&index| at(index) != b' ').map_or(0, |last| last + 1);
        Self((0..end).map(at).chain([0]).collect())
    }

    /// The string without blanks at either end.
    pub unsafe fn word(address: Address, len: usize) -> Self {
        // SAFETY: the crate's contract.
        let Self(bytes) = unsafe { Self::name(address, len) };
        Self(bytes.into_iter().skip_while(|&byte| byte == b' ').collect())
    }

    pub fn address(&mut self) -> Address {
        self.0.as_mut_ptr().cast()
    }
}

/// Room for C to return a string in.
pub struct Room {
    fortran: Address,
    len: usize,
    bytes: Vec<u8>,
    /// The size of the room, in the calls that take one. C counts the terminator.
    size: c_int,
}

impl Room {
    pub fn new(fortran: Address, len: usize) -> Self {
        let len = true_length(len);
        // No function assumes more room than this without being told its size.
        let most = len.max(MAX_LIBRARY_VERSION_STRING.max(MAX_PORT_NAME) as usize);
        Self { fortran, len, bytes: vec![b' '; most + 1], size: 0 }
    }

    /// Whether C has returned a string, as its terminator shows.
    fn is_set(&self) -> bool {
        self.bytes.contains(&0)
    }

    pub fn address(&mut self) -> Address {
        self.bytes.as_mut_ptr().cast()
    }

    /// The number of characters that the caller asks for, but no more than its string holds.
    pub unsafe fn limit(&self, wanted: Address) -> c_int {
        // SAFETY: the crate's contract.
        unsafe { read::<c_int>(wanted) }.min(self.len as c_int)
    }

    /// C's form of a size that says how much room there is, and then how much the string needs.
    pub unsafe fn size(&mut self, wanted: Address) -> Address {
        // SAFETY: the crate's contract.
        let limit = unsafe { self.limit(wanted) };
        self.size = limit + c_int::from(limit > 0);
        lend(&mut self.size)
    }

    /// Gives the caller the length of the string, if C has found one.
    pub unsafe fn store_size(&self, size: Address) {
        // SAFETY: the crate's contract.
        unsafe {
            if self.is_set() || (read::<c_int>(size) == 0 && self.size > 0) {
                write(size, self.size - 1);
            }
        }
    }

    /// Gives the caller the string, if C has returned one.
    pub unsafe fn store(&self) {
        if self.is_set() && self.len > 0 {
            // SAFETY: the crate's contract.
            let room = unsafe { slice::from_raw_parts_mut(self.fortran.cast::<u8>(), self.len) };
            let mut text = self.bytes.iter().take_while(|&&byte| byte != 0);
            room.fill_with(|| *text.next().unwrap_or(&b' '));
        }
    }
}

/// A list for C that ends in a null pointer, and what its entries point to.
pub struct List<T> {
    pointers: Vec<Address>,
    _entries: Vec<T>,
}

impl<T> List<T> {
    fn new(entries: impl Iterator<Item = T>, address: fn(&mut T) -> Address) -> Self {
        let mut entries: Vec<_> = entries.collect();
        let pointers = entries.iter_mut().map(address).chain([null_mut()]).collect();
        Self { pointers, _entries: entries }
    }

    /// An empty list is C's `MPI_ARGV_NULL` or `MPI_ARGVS_NULL`.
    pub fn address(&mut self) -> Address {
        if self.pointers.len() == 1 { null_mut() } else { self.pointers.as_mut_ptr().cast() }
    }
}

/// An array of `count` strings.
pub unsafe fn words(array: Address, len: usize, count: usize) -> List<Text> {
    // SAFETY: the crate's contract.
    let word = |index| unsafe { Text::word(array.byte_add(index * true_length(len)), len) };
    List::new((0..count).map(word), Text::address)
}

/// A program's arguments: every `step`th string up to the first blank one. Step 0 reads none.
pub unsafe fn arguments(array: Address, len: usize, step: usize) -> List<Text> {
    let most = if step == 0 || sentinel::arguments(array).is_null() { 0 } else { usize::MAX };
    // SAFETY: the crate's contract.
    let word = |index| unsafe { Text::word(array.byte_add(index * step * true_length(len)), len) };
    List::new((0..most).map(word).take_while(|word| word.0 != [0]), Text::address)
}

/// The arguments of `count` programs, which have a row each.
pub unsafe fn argument_table(table: Address, len: usize, count: usize) -> List<List<Text>> {
    let rows = if sentinel::arguments(table).is_null() { 0 } else { count };
    // SAFETY: the crate's contract.
    let row = |index| unsafe { arguments(table.byte_add(index * true_length(len)), len, count) };
    List::new((0..rows).map(row), List::address)
}

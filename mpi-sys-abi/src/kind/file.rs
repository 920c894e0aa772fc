//! Files: names, access modes, displacements and the callbacks of data representations.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::with_exposed_provenance_mut;

use runtime::file::{Callbacks, Converter, Displacement, Mode};
use runtime::{File, Id, Result, Type, fail};

use super::{Integer, Sink, output, required};
use crate::fault::{Blame, Checked};
use crate::handle::Handle;
use crate::{Abi, Raw};

/// `MPI_Datarep_conversion_function` and its large-count twin.
pub type ConversionFn<A, N> =
    unsafe extern "C-unwind" fn(*mut u8, Raw<A>, N, *mut u8, i64, *mut c_void) -> c_int;

/// `MPI_Datarep_extent_function`.
pub type ExtentFn<A> = unsafe extern "C-unwind" fn(Raw<A>, *mut isize, *mut c_void) -> c_int;

/// A file's name, byte for byte.
pub unsafe fn filename<'a, A: Abi>(raw: *const c_char) -> Checked<&'a Path> {
    if raw.is_null() {
        fail!(Arg, "the string is a null pointer")?;
    }
    // SAFETY: the crate's contract.
    match unsafe { CStr::from_ptr(raw) }.to_bytes() {
        [] => fail!(BadFile, "the name is empty")?,
        bytes => Ok(Path::new(OsStr::from_bytes(bytes))),
    }
}

fn mode_flags<A: Abi>() -> [(c_int, Mode); 9] {
    [
        (A::MODE_RDONLY, Mode::RDONLY),
        (A::MODE_WRONLY, Mode::WRONLY),
        (A::MODE_RDWR, Mode::RDWR),
        (A::MODE_CREATE, Mode::CREATE),
        (A::MODE_EXCL, Mode::EXCL),
        (A::MODE_DELETE_ON_CLOSE, Mode::DELETE_ON_CLOSE),
        (A::MODE_UNIQUE_OPEN, Mode::UNIQUE_OPEN),
        (A::MODE_SEQUENTIAL, Mode::SEQUENTIAL),
        (A::MODE_APPEND, Mode::APPEND),
    ]
}

fn mode_number<A: Abi>(mode: Mode) -> c_int {
    mode_flags::<A>().into_iter().filter(|&(_, flag)| mode.has(flag)).map(|(bit, _)| bit).sum()
}

/// An access mode. The runtime checks that its flags go together.
pub fn amode<A: Abi>(raw: c_int) -> Checked<Mode> {
    let given = mode_flags::<A>().into_iter().filter(|(bit, _)| raw & bit != 0);
    let mode = given.fold(Mode::default(), |mode, (_, flag)| mode.with(flag));
    match raw ^ mode_number::<A>(mode) {
        0 => Ok(mode),
        unknown => fail!(Amode, "the bits {unknown:#x} are no file mode")?,
    }
}

/// Where an access mode is returned.
pub unsafe fn amode_out<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<Mode>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, mode_number::<A>) }
}

/// Where a view starts.
pub fn view_start<A: Abi>(raw: i64) -> Checked<Displacement> {
    let is_current = raw == A::DISPLACEMENT_CURRENT;
    Ok(if is_current { Displacement::Current } else { Displacement::Bytes(raw) })
}

/// Closes a file, and sets its handle to null whether or not that succeeds.
pub fn close_file((file, forget): (&File, impl FnOnce())) -> Result<()> {
    forget();
    file.close()
}

fn returned<A: Abi>(code: c_int) -> Result<(), c_int> {
    if code == A::SUCCESS { Ok(()) } else { Err(code) }
}

fn handle<A: Abi>(ty: Id<Type>) -> Raw<A> {
    Type::raw::<A, _>(Some(ty.get()))
}

fn converter<A: Abi, N: Integer>(function: ConversionFn<A, N>, state: usize) -> Converter {
    Box::new(move |user, ty, count, file, position| {
        let count = N::narrow(count).expect("the runtime passes counts that fit an int");
        let (ty, state) = (handle::<A>(ty), with_exposed_provenance_mut(state));
        // SAFETY: the crate's contract.
        returned::<A>(unsafe { function(user, ty, count, file, position as i64, state) })
    })
}

/// The three functions of a representation, and their state.
pub unsafe fn datarep_callbacks<A: Abi>(
    read: Option<ConversionFn<A, impl Integer>>,
    write: Option<ConversionFn<A, impl Integer>>,
    extent: Option<ExtentFn<A>>,
    extra_state: *mut c_void,
) -> Checked<Callbacks> {
    let (function, state) = (required(extent).part(2)?, extra_state.expose_provenance());
    let extent = Box::new(move |ty| {
        let mut extent = 0;
        // SAFETY: the crate's contract.
        returned::<A>(unsafe {
            function(handle::<A>(ty), &mut extent, with_exposed_provenance_mut(state))
        })?;
        Ok((extent != A::UNDEFINED as isize).then_some(extent))
    });
    let read = read.map(|function| converter::<A, _>(function, state));
    let write = write.map(|function| converter::<A, _>(function, state));
    Ok(Callbacks { read, write, extent })
}

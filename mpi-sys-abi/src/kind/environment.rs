//! The arguments of calls about the process and the ABI.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use runtime::types::Predefined;
use runtime::{Hints, Id, Info, Result, fail};

use super::{array, array_mut, length, string};
use crate::Abi;
use crate::fault::{Blame, Checked};

/// The arguments of `main`. A null `argv` stands for none.
pub unsafe fn command_line<A: Abi>(
    argc: c_int,
    argv: *const *const c_char,
) -> Checked<Vec<String>> {
    let len = if argv.is_null() { 0 } else { length::<A>(argc)? };
    // SAFETY: the crate's contract.
    let argument = |&raw| unsafe { string::<A>(raw).map(String::from).part(1) };
    // SAFETY: the crate's contract.
    unsafe { array(argv, len)? }.iter().map(argument).collect()
}

/// Passes on the outcome of a call that starts MPI, once the runtime knows what this ABI lets pass.
pub fn started<A: Abi, T>(outcome: Result<T>) -> Result<T> {
    if A::IS_LENIENT {
        runtime::leniency::grant();
    }
    outcome
}

/// What `MPI_Abi_get_info` returns.
pub fn abi_info() -> Id<Info> {
    Info::from_hints(sizes(&[Predefined::Aint, Predefined::Count, Predefined::Offset]))
}

/// Whether a Fortran binding has agreed to our sizes of Fortran's types.
static FORTRAN_IS_KNOWN: AtomicBool = AtomicBool::new(false);

/// Our own binding, which is built for those sizes, has been loaded.
pub fn fortran_loaded() {
    FORTRAN_IS_KNOWN.store(true, Relaxed);
}

/// What `MPI_Abi_get_fortran_info` returns: nothing in a process that has no Fortran binding.
pub fn fortran_info() -> Option<Id<Info>> {
    FORTRAN_IS_KNOWN.load(Relaxed).then(|| Info::from_hints(fortran_types()))
}

/// Another binding describes its compiler. Only the first counts, and our sizes cannot change.
pub fn set_fortran_info(theirs: &Info) -> Result<()> {
    let (ours, theirs) = (fortran_types(), theirs.hints());
    for (key, size) in ours.iter().filter(|(key, _)| key.ends_with("_size")) {
        if let Some(other) = theirs.get(key).filter(|&other| other != size) {
            return fail!(Abi, "{key} is {other}, and only {size} is supported");
        }
    }
    if FORTRAN_IS_KNOWN.swap(true, Relaxed) {
        return fail!(Abi, "Fortran's types are already set");
    }
    Ok(())
}

/// They are those of gfortran's defaults.
fn fortran_types() -> Hints {
    use Predefined::{DoubleComplex, DoublePrecision, Integer, Logical, Real};
    let mut hints = sizes(&[Logical, Integer, Real, DoublePrecision]);
    let has_size_in_name = |ty: Predefined| {
        let stem = ty.name().trim_end_matches(char::is_numeric);
        stem != ty.name()
            && ["MPI_LOGICAL", "MPI_INTEGER", "MPI_REAL", "MPI_COMPLEX"].contains(&stem)
    };
    for ty in Predefined::ALL.into_iter().filter(|&ty| ty == DoubleComplex || has_size_in_name(ty))
    {
        hints.set(&format!("{}_supported", ty.name().to_lowercase()), true);
    }
    hints
}

fn sizes(types: &[Predefined]) -> Hints {
    let mut hints = Hints::default();
    for ty in types {
        hints.set(&format!("{}_size", ty.name().to_lowercase()), ty.size());
    }
    hints
}

/// Only the first values of `.TRUE.` and `.FALSE.` count, and the library starts with 1 and 0.
pub fn refuse_fortran_booleans() -> Result<()> {
    fail!(Abi, "Fortran's booleans are already set")
}

/// The caller's room for `.TRUE.` and `.FALSE.`.
pub struct Booleans([&'static mut [u8]; 2]);

impl Booleans {
    /// Stores 1 and 0, and says that they are known.
    pub fn fill(self) -> bool {
        for (room, value) in self.0.into_iter().zip([1, 0]) {
            room.fill(0);
            room[if cfg!(target_endian = "big") { room.len() - 1 } else { 0 }] = value;
        }
        true
    }
}

/// The size of a `LOGICAL`, and room for two of them.
pub unsafe fn fortran_booleans<A: Abi>(
    size: c_int,
    truth: *mut c_void,
    falsehood: *mut c_void,
) -> Checked<Booleans> {
    if ![1, 2, 4, 8, 16].contains(&size) {
        fail!(Arg, "a LOGICAL has 1, 2, 4, 8 or 16 bytes, not {size}")?;
    }
    // SAFETY: the crate's contract.
    let room = |raw: *mut c_void| unsafe { array_mut(raw.cast(), size as usize) };
    Ok(Booleans([room(truth).part(1)?, room(falsehood).part(2)?]))
}

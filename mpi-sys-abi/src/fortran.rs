//! What the Fortran library cannot do from outside: attributes, and callbacks that take handles.
//!
//! It calls the same entry points as C does, so that tools see every call. For the length of such a
//! call it [`mark`]s the address that it passes, of an integer or of a procedure, as Fortran's.

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, MutexGuard};

use runtime::{Copier, Deleter, Id, Keyval, Stored, Value};

use crate::handle::Handle;
use crate::{Abi, code};

/// The integers in which Fortran holds an attribute.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    /// Default ones, in the calls of MPI-1.
    Int,
    /// Address-sized ones.
    Aint,
}

fn marks() -> MutexGuard<'static, Vec<(usize, Width)>> {
    static MARKS: Mutex<Vec<(usize, Width)>> = Mutex::new(Vec::new());
    runtime::lock(&MARKS)
}

/// Marks `address` as Fortran's, with integers of `bytes` bytes. Zero takes one mark off again.
pub fn mark(address: usize, bytes: usize) {
    let mut marks = marks();
    if bytes != 0 {
        marks.push((address, if bytes == size_of::<c_int>() { Width::Int } else { Width::Aint }));
    } else if let Some(at) = marks.iter().position(|mark| mark.0 == address) {
        marks.swap_remove(at);
    }
}

/// Whether an address is Fortran's, and if so, with which integers.
pub(crate) fn marked(address: usize) -> Option<Width> {
    marks().iter().find(|mark| mark.0 == address).map(|mark| mark.1)
}

/// The Fortran handle of the object with an id, or the null handle.
pub(crate) fn handle<A: Abi, H: Handle>(id: Option<u32>) -> c_int {
    H::to_int::<A>(H::raw::<A, usize>(id))
}

/// Calls the Fortran subroutine at `address`, with every argument by reference.
macro_rules! call {
    ($address:expr, $($argument:expr),*) => {
        std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($crate::fortran::call!(@ $argument)),*)>(
            $address,
        )($(std::ptr::from_mut($argument).cast()),*)
    };
    (@ $argument:expr) => { *mut std::ffi::c_void };
}
pub(crate) use call;

/// Room for an integer of either width.
#[repr(C)]
union Integer {
    int: c_int,
    aint: isize,
}

impl Width {
    fn integer(self, value: isize) -> Integer {
        match self {
            Width::Int => Integer { int: value as c_int },
            Width::Aint => Integer { aint: value },
        }
    }

    /// The attribute that Fortran has put at `address`.
    pub(crate) unsafe fn read(self, address: *const c_void) -> Value {
        // SAFETY: the crate's contract.
        unsafe {
            match self {
                Width::Int => Value::Int(address.cast::<c_int>().read()),
                Width::Aint => Value::Aint(address.cast::<isize>().read()),
            }
        }
    }

    /// The callbacks of a key that Fortran creates, for handles of type `H`.
    pub(crate) unsafe fn callbacks<A: Abi, H: Handle>(
        self,
        copy: usize,
        delete: usize,
        state: isize,
    ) -> (Copier, Deleter) {
        let inputs = move |id, key: Id<Keyval>, value: &Stored| {
            let key = Keyval::raw::<A, c_int>(Some(key.get()));
            (handle::<A, H>(Some(id)), key, self.integer(value.for_fortran()), self.integer(state))
        };
        let copier = Copier::Call(Box::new(move |id, key, value: Stored| {
            let (mut object, mut key, mut old, mut state) = inputs(id, key, &value);
            let (mut new, mut flag, mut error) = (self.integer(0), 0 as c_int, A::SUCCESS);
            // SAFETY: the crate's contract, and `new` holds an integer of this width.
            let new = unsafe {
                call!(
                    copy,
                    &mut object,
                    &mut key,
                    &mut state,
                    &mut old,
                    &mut new,
                    &mut flag,
                    &mut error
                );
                self.read((&raw const new).cast())
            };
            code::returned::<A>(error, "attribute's copy")?;
            // A pointer from C that comes back unchanged is still a pointer.
            let pointer = value.for_c();
            let unchanged = new == Value::Aint(pointer.cast_signed());
            Ok((flag != 0).then_some(if unchanged { Value::Address(pointer) } else { new }))
        }));
        let deleter = Box::new(move |id, key, value: Stored| {
            let (mut object, mut key, mut value, mut state) = inputs(id, key, &value);
            let mut error = A::SUCCESS;
            // SAFETY: the crate's contract.
            unsafe { call!(delete, &mut object, &mut key, &mut value, &mut state, &mut error) };
            code::returned::<A>(error, "attribute's delete")
        });
        (copier, deleter)
    }
}

/// Exports the two functions that a C library offers to its Fortran companion alone.
#[macro_export]
macro_rules! export_fortran_hooks {
    () => {
        #[unsafe(no_mangle)]
        extern "C" fn oxmpi_fortran_mark(address: usize, bytes: usize) {
            $crate::fortran::mark(address, bytes);
        }

        #[unsafe(no_mangle)]
        extern "C" fn oxmpi_fortran_loaded() {
            $crate::kind::fortran_loaded();
        }
    };
}

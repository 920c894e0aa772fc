//! Error codes and error handlers.

use std::ffi::c_int;

use runtime::errhandler::NO_OBJECT;
use runtime::{Code, Errhandler, Error, Id, Kind, Result, codes};

use super::{Sink, output, required};
use crate::fault::Checked;
use crate::handle::{Handle, Word};
use crate::{Abi, code, fortran};

/// `MPI_Comm_errhandler_function` and its kin, for a handle of type `W`.
pub type HandlerFn<W> = unsafe extern "C-unwind" fn(*mut W, *mut c_int, ...);

/// An error code or class.
pub fn error_code<A: Abi>(raw: c_int) -> Checked<Code> {
    Ok(code::code::<A>(raw))
}

/// An error code, with the text that it was returned with.
pub fn raised_error<A: Abi>(raw: c_int) -> Checked<Error> {
    Ok(code::error::<A>(raw))
}

/// Where an error code or class is returned.
pub unsafe fn code_out<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<Code>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, code::number::<A>) }
}

/// What `MPI_Error_string` says: the meaning of the class, and then the error's own text.
pub fn describe(error: &Error) -> Result<String> {
    let meaning = codes::string(error.code())?;
    Ok(if error.text().is_empty() { meaning } else { format!("{meaning}: {error}") })
}

/// Creates an error handler that calls `function` with handles of type `H`.
pub unsafe fn user_handler<A: Abi, H: Handle>(
    kind: Kind,
    function: Option<HandlerFn<impl Word>>,
) -> Result<Id<Errhandler>> {
    let function = required(function)?;
    let from_fortran = fortran::marked(function as usize).is_some();
    let handler = move |id, error: &Error| {
        let id = (id != NO_OBJECT).then_some(id);
        let given = code::with_text::<A>(error);
        let mut left = given;
        // SAFETY: the crate's contract.
        unsafe {
            if from_fortran {
                fortran::call!(function as usize, &mut fortran::handle::<A, H>(id), &mut left);
            } else {
                function(&mut H::raw::<A, _>(id), &mut left);
            }
        }
        (left != given).then(|| code::error::<A>(left))
    };
    Errhandler::new(kind, Box::new(handler))
}

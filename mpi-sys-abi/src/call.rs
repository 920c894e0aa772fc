//! How every entry point starts, and how one fails.

use std::ffi::c_int;

use runtime::errhandler::{self, Raises};
use runtime::{Entry, Instance, Result};

use crate::fault::Fault;
use crate::handle::{ObjectHandle, Word};
use crate::{Abi, code};

/// Refuses a call outside MPI's lifetime, unless that is allowed at `anytime`.
#[inline(always)]
pub fn enter(anytime: bool) -> Result<()> {
    if anytime || Entry::is_in_use() {
        return Ok(());
    }
    std::hint::cold_path();
    Instance::get().map(drop)
}

/// Reports the failure of a call that names no object with an error handler.
///
/// `signature` names the call and its parameters, as in `MPI_Wait(request, status)`.
#[cold]
#[inline(never)]
pub fn fail<A: Abi>(fault: Fault, signature: &str) -> c_int {
    raise::<A>(None, fault, signature)
}

/// Reports a failure to the handler of `owner`, if that handle is valid.
#[cold]
#[inline(never)]
pub fn fail_on<A: Abi, T: ObjectHandle + Raises>(
    owner: Option<impl Word>,
    fault: Fault,
    signature: &str,
) -> c_int {
    let owner = owner.and_then(|raw| T::from_handle::<A>(raw).ok());
    raise::<A>(
        owner.map(|owner| owner as &dyn Raises).or_else(T::default_handler),
        fault,
        signature,
    )
}

/// What a call of the tool interface returns. It has one code for all bad arguments of MPI's kinds.
#[cold]
pub fn tool_code<A: Abi>(fault: Fault) -> c_int {
    let is_its_own = fault.error.class().name().starts_with("MPI_T_");
    if is_its_own { code::number::<A>(fault.error.code()) } else { A::T_ERR_INVALID }
}

fn raise<A: Abi>(owner: Option<&dyn Raises>, fault: Fault, signature: &str) -> c_int {
    let mut names = signature.split(['(', ',', ')']).map(str::trim);
    let call = names.next().unwrap_or_default();
    let error = match fault.parameter.and_then(|position| names.nth(position.into())) {
        Some(parameter) => fault.error.within(parameter),
        None => fault.error,
    };
    code::with_text::<A>(&errhandler::raise(owner, call, error))
}

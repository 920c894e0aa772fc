//! Attributes, and the callbacks of their keys.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering};

use runtime::window::Flavor;
use runtime::{Attribute, Code, Copier, Deleter, Id, Keyval, Kind, Result, Stored, Value};

use super::{Sink, if_found, output, source_number};
use crate::fault::{Blame, Checked};
use crate::handle::Handle;
use crate::{Abi, Raw, code, fortran};

/// `MPI_Comm_copy_attr_function` and its kin.
pub type CopyFn<A> =
    unsafe extern "C-unwind" fn(Raw<A>, c_int, usize, usize, *mut usize, *mut c_int) -> c_int;
/// `MPI_Comm_delete_attr_function` and its kin.
pub type DeleteFn<A> = unsafe extern "C-unwind" fn(Raw<A>, c_int, usize, usize) -> c_int;

/// Creates a key whose callbacks take handles of type `H`.
pub unsafe fn new_key<A: Abi, H: Handle>(
    kind: Kind,
    copy: Option<CopyFn<A>>,
    delete: Option<DeleteFn<A>>,
    extra_state: *mut c_void,
) -> Result<Id<Keyval>> {
    let state = extra_state.expose_provenance();
    if let (Some(copy), Some(delete)) = (copy, delete)
        && let Some(width) = fortran::marked(copy as usize)
    {
        // SAFETY: the crate's contract.
        let (copier, deleter) =
            unsafe { width.callbacks::<A, H>(copy as usize, delete as usize, state.cast_signed()) };
        return Keyval::new(kind, copier, Some(deleter));
    }
    let handles =
        |id, key: Id<Keyval>| (H::raw::<A, _>(Some(id)), Keyval::raw::<A, _>(Some(key.get())));
    let copier = match copy {
        None => Copier::Never,
        Some(copy) if Some(copy as usize as isize) == A::DUP_FN => Copier::Same,
        Some(copy) => Copier::Call(Box::new(move |id, key, value: Stored| {
            let (object, key) = handles(id, key);
            let (mut new, mut flag) = (0, 0);
            // SAFETY: the crate's contract.
            let returned = unsafe { copy(object, key, state, value.for_c(), &mut new, &mut flag) };
            code::returned::<A>(returned, "attribute's copy")?;
            Ok((flag != 0).then_some(Value::Address(new)))
        })),
    };
    let deleter = delete.map(|delete| -> Deleter {
        Box::new(move |id, key, value: Stored| {
            let (object, key) = handles(id, key);
            // SAFETY: the crate's contract.
            let returned = unsafe { delete(object, key, value.for_c(), state) };
            code::returned::<A>(returned, "attribute's delete")
        })
    });
    Keyval::new(kind, copier, deleter)
}

/// The value to give an attribute.
pub unsafe fn attribute<A: Abi>(raw: *mut c_void) -> Checked<Value> {
    Ok(match fortran::marked(raw.addr()) {
        // SAFETY: the crate's contract.
        Some(width) => unsafe { width.read(raw) },
        None => Value::Address(raw.expose_provenance()),
    })
}

/// Where an attribute's value, and whether it has one, are returned.
pub unsafe fn found_attribute<A: Abi>(
    value: *mut *mut c_void,
    flag: *mut c_int,
) -> Checked<impl Sink<Option<Attribute>>> {
    let from_fortran = fortran::marked(value.addr()).is_some();
    let convert = if from_fortran { attribute_for_fortran::<A> } else { attribute_for_c::<A> };
    // SAFETY: the crate's contract.
    unsafe { if_found(output(value, convert)?, flag).part(1) }
}

/// Fortran sees the integer itself where C sees its address.
fn attribute_for_fortran<A: Abi>(attribute: Attribute) -> *mut c_void {
    let number = match attribute {
        Attribute::Stored(stored) => stored.for_fortran(),
        // SAFETY: every other attribute is the address of a static `int`.
        _ => unsafe { attribute_for_c::<A>(attribute).cast::<c_int>().read() as isize },
    };
    number as *mut c_void
}

/// Some predefined attributes are pointers to numbers that only the ABI knows.
fn attribute_for_c<A: Abi>(attribute: Attribute) -> *mut c_void {
    static ANY_OR_NULL: [AtomicI32; 2] = [const { AtomicI32::new(0) }; 2];
    static LAST_USED_CODE: AtomicI32 = AtomicI32::new(0);
    let constant = |number: &'static c_int| std::ptr::from_ref(number).cast_mut().cast();
    let (cell, number) = match attribute {
        Attribute::Stored(stored) => return stored.for_c() as *mut c_void,
        Attribute::Flavor(Flavor::Create) => return constant(&A::WIN_FLAVOR_CREATE),
        Attribute::Flavor(Flavor::Allocate) => return constant(&A::WIN_FLAVOR_ALLOCATE),
        Attribute::Flavor(Flavor::Dynamic) => return constant(&A::WIN_FLAVOR_DYNAMIC),
        Attribute::Flavor(Flavor::Shared) => return constant(&A::WIN_FLAVOR_SHARED),
        Attribute::UnifiedModel => return constant(&A::WIN_UNIFIED),
        Attribute::Rank(rank) => {
            (&ANY_OR_NULL[usize::from(rank == runtime::Source::Null)], source_number::<A>(rank))
        }
        Attribute::LastUsedCode(Code::Success) => (&LAST_USED_CODE, A::ERR_LASTCODE),
        Attribute::LastUsedCode(code) => (&LAST_USED_CODE, code::number::<A>(code)),
    };
    cell.store(number, Ordering::Relaxed);
    cell.as_ptr().cast()
}

//! A status's bytes, counted in items or in basic elements. `None` is `MPI_UNDEFINED`.

use crate::{Result, Status, Type, fail};

/// `MPI_Get_count`.
#[inline]
pub fn get_count(status: &Status, ty: &Type) -> Result<Option<usize>> {
    let size = ty.datatype().size();
    Ok(status.bytes.is_multiple_of(size).then(|| status.bytes / size.max(1)))
}

/// `MPI_Get_elements`.
pub fn get_elements(status: &Status, ty: &Type) -> Result<Option<usize>> {
    Ok(ty.datatype().elements_in(status.bytes))
}

/// The bytes that `MPI_Status_set_elements` puts in a status.
pub fn bytes_of_elements(ty: &Type, count: i64) -> Result<usize> {
    match ty.datatype().bytes_of(crate::count(count)?) {
        Some(bytes) if isize::try_from(bytes).is_ok() => Ok(bytes),
        _ => fail!(Count, "no message of the datatype has {count} elements"),
    }
}

//! The predefined callbacks of attribute keys, which are functions in this ABI.

use std::ffi::c_int;

use mpi_sys_abi::Constants;

use crate::A;

macro_rules! callbacks {
    ($($dup:ident, $null_copy:ident, $null_delete:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $dup(
            _object: usize,
            _keyval: c_int,
            _extra_state: usize,
            value: usize,
            copy: &mut usize,
            flag: &mut c_int,
        ) -> c_int {
            (*copy, *flag) = (value, 1);
            A::SUCCESS
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $null_copy(
            _object: usize,
            _keyval: c_int,
            _extra_state: usize,
            _value: usize,
            _copy: *mut usize,
            flag: &mut c_int,
        ) -> c_int {
            *flag = 0;
            A::SUCCESS
        }

        #[unsafe(no_mangle)]
        extern "C" fn $null_delete(_object: usize, _keyval: c_int, _value: usize, _state: usize) -> c_int {
            A::SUCCESS
        }
    )*};
}

callbacks! {
    OMPI_C_MPI_DUP_FN, OMPI_C_MPI_NULL_COPY_FN, OMPI_C_MPI_NULL_DELETE_FN;
    OMPI_C_MPI_COMM_DUP_FN, OMPI_C_MPI_COMM_NULL_COPY_FN, OMPI_C_MPI_COMM_NULL_DELETE_FN;
    OMPI_C_MPI_TYPE_DUP_FN, OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_TYPE_NULL_DELETE_FN;
    OMPI_C_MPI_WIN_DUP_FN, OMPI_C_MPI_WIN_NULL_COPY_FN, OMPI_C_MPI_WIN_NULL_DELETE_FN;
}

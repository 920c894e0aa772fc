//! `libmpi.so.40`: oxmpi behind the ABI of Open MPI 4.1 and 5.0.

mod callbacks;
mod cxx;

use mpi_sys_abi::Openmpi as A;
use mpi_sys_abi::addresses::{Family, register};

/// A predefined object. Only its address matters, but the loader checks its size against the copy
/// that a program has made room for.
#[repr(C, align(32))]
struct Object<const BYTES: usize>([u8; BYTES]);

macro_rules! object {
    ($symbol:ident, $bytes:literal) => {
        #[unsafe(no_mangle)]
        static mut $symbol: Object<$bytes> = Object([0; $bytes]);
    };
}

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

// Open MPI's headers can name these, so a program may import them. A call refuses them.
object!(ompi_mpi_c_short_float_complex, 512);
object!(ompi_mpi_cxx_sfltcplex, 512);
object!(ompi_mpi_ldblcplex, 512);
object!(ompi_mpi_errors_throw_exceptions, 1024);

/// The loader calls this after it has moved the objects, and before any code that needs us.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = register_objects;

mpi_sys_abi::export_fortran_hooks!();

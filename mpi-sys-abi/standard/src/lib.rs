//! `libmpi_abi.so.1`: oxmpi behind the standard ABI.

use mpi_sys_abi::Standard as A;

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

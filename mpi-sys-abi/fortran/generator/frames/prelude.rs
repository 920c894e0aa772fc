use std::ffi::c_int;
use std::ptr::null_mut;

use crate::callback::{self, Bundle, Mark};
use crate::handle::{self, Handles, Object};
#[cfg(descriptors)]
use crate::section::{self, Buffer, staging::Use, staging::Watch};
use crate::text::{self, Room, Text};
use crate::{Address, lend, number, procedure, read, report, write};

/// C's form of every handle but a file's.
pub type Handle = <Comm as Object>::C;

unsafe extern "C-unwind" {
    fn PMPI_Comm_call_errhandler(comm: Handle, code: c_int) -> c_int;
    fn PMPI_File_call_errhandler(file: usize, code: c_int) -> c_int;
    fn PMPI_Win_call_errhandler(win: Handle, code: c_int) -> c_int;
}


//! Where a thread is in its program, in a form that another process can look up.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

const DEEPEST: usize = 64;

/// The calls that this thread is in, innermost first: each one's file, and its address there.
///
/// It reads no symbols, because `dladdr` would wait for any thread that is in `dlopen`.
pub fn calls() -> Vec<(PathBuf, u64)> {
    let mut returns = [std::ptr::null_mut(); DEEPEST];
    // SAFETY: the array has room for as many addresses as we allow.
    let depth = unsafe { libc::backtrace(returns.as_mut_ptr(), DEEPEST as c_int) };
    // The byte before a return address belongs to the call.
    let addresses = returns[..depth as usize].iter().map(|it| (it.addr() as u64).wrapping_sub(1));
    let mut calls: Vec<Call> = addresses.map(|address| (None, address)).collect();
    // SAFETY: `locate` gets the type that it expects, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(locate), (&raw mut calls).cast()) };
    calls.into_iter().filter_map(|(file, address)| Some((file?, address))).collect()
}

/// The address is in memory until the file is known.
type Call = (Option<PathBuf>, u64);

/// Fills in the calls that lie in one loaded file.
unsafe extern "C" fn locate(file: *mut libc::dl_phdr_info, _: usize, calls: *mut c_void) -> c_int {
    // SAFETY: the loader describes a file that stays loaded meanwhile, and `calls` passed its list.
    let (base, name, segments, calls) = unsafe {
        let file = &*file;
        let segments = std::slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
        (file.dlpi_addr, CStr::from_ptr(file.dlpi_name), segments, &mut *calls.cast::<Vec<Call>>())
    };
    for (path, address) in calls.iter_mut().filter(|(path, _)| path.is_none()) {
        let own = address.wrapping_sub(base);
        let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
        if loaded.any(|segment| own.wrapping_sub(segment.p_vaddr) < segment.p_memsz) {
            *address = own;
            *path = Some(match name.to_bytes() {
                [] => std::env::current_exe().unwrap_or_default(),
                name => std::path::absolute(OsStr::from_bytes(name)).unwrap_or_default(),
            });
        }
    }
    0
}

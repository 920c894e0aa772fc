//! A module for `LD_AUDIT` that makes glibc's loader take our libraries in place of another MPI's.
//!
//! `LD_LIBRARY_PATH` is not enough: `DT_RPATH` outranks it, and `dlopen` of a full path ignores it.
//! The module sits in a namespace of its own, so programs see none of its symbols. It is loaded
//! into every process of a job, and so it brings no second libc: `xtask` builds it freestanding.
//!
//! The loader calls it under its own lock. `rtld-audit(7)` describes the calls.

#![cfg_attr(panic = "abort", no_std)]
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

#[cfg(panic = "abort")]
mod freestanding;
mod names;
mod process;
mod static_tls;
mod system;
mod text;

use core::ffi::{CStr, c_char, c_long, c_uint};

use static_tls::LinkMap;
use text::Text;

/// How the module's entry in `LD_AUDIT` ends.
const OWN_FILE: &[u8] = b"oxmpi/loader.so";
const MOST_LINKS: usize = 8;
const LA_ACT_CONSISTENT: c_uint = 0;
/// The loader's own status for a program that it cannot load.
const CANNOT_LOAD: usize = 127;

/// The prefix's `lib/`. It is a copy, as a program may overwrite its environment.
static mut LIB: Text = Text::EMPTY;

/// The first call. Version 0 has the loader drop the module.
#[unsafe(no_mangle)]
extern "C" fn la_version(_newest: c_uint) -> c_uint {
    let mut modules = process::variable(b"LD_AUDIT=").unwrap_or_default().split(|&c| c == b':');
    let lib = modules.find_map(|module| Text::join(&[module.strip_suffix(OWN_FILE)?]));
    let Some(lib) = lib else { return 0 };
    // SAFETY: nothing reads it before this call returns.
    unsafe { LIB = lib };
    1
}

/// Sees each name that is asked for, and each file that is then tried for it.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(name: *const c_char, _: *mut usize, _: c_uint) -> *const c_char {
    static mut ANSWER: Text = Text::EMPTY;
    // SAFETY: the loader passes a string.
    let Some(ours) = replacement(unsafe { CStr::from_ptr(name) }.to_bytes()) else { return name };
    let answer = &raw mut ANSWER;
    // SAFETY: the loader's lock orders the calls, and it has copied an answer before the next one
    // that names another file.
    unsafe {
        answer.write(ours);
        (*answer).as_ptr()
    }
}

/// Sees each object once it is mapped, before any of its code runs.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objopen(map: &LinkMap, _namespace: c_long, _: *mut usize) -> c_uint {
    // SAFETY: every object has a name, if only an empty one.
    let path = unsafe { CStr::from_ptr(map.name) }.to_bytes();
    if names::is_mpi(path) && replacement(path).is_none() {
        system::write_error(&[
            b"oxmpi: this program loads ",
            path,
            b", another MPI library, which oxmpi cannot replace. Rebuild the program with oxmpi's \
              mpicc, or start it with that library's own launcher.\n",
        ]);
        system::exit(CANNOT_LOAD);
    }
    // SAFETY: the object is mapped.
    unsafe { static_tls::make_room_for(map) };
    // We ask to see no bindings, so calls go at full speed.
    0
}

#[unsafe(no_mangle)]
extern "C" fn la_activity(_: *mut usize, activity: c_uint) {
    if activity == LA_ACT_CONSISTENT {
        static_tls::program_starts();
    }
}

/// Our library for a name or path. A path with no version, such as `libmpi.so`, may link to one.
fn replacement(wanted: &[u8]) -> Option<Text> {
    if !names::file(wanted).starts_with(b"libmpi") {
        return None;
    }
    let mut path = Text::join(&[wanted])?;
    for _ in 0..MOST_LINKS {
        if let Some(soname) = names::soname(path.bytes()) {
            let lib = &raw const LIB;
            // SAFETY: only `la_version` writes it.
            let lib = unsafe { (*lib).bytes() };
            let files = [&b""[..], b"oxmpi/"].into_iter();
            return files
                .filter_map(|folder| Text::join(&[lib, folder, soname]))
                .find(system::exists);
        }
        let folder = Some(names::folder(path.bytes())).filter(|folder| !folder.is_empty())?;
        let target = system::read_link(&path)?;
        let is_absolute = target.bytes().starts_with(b"/");
        path = if is_absolute { target } else { Text::join(&[folder, target.bytes()])? };
    }
    None
}

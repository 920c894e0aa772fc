//! What the compiler expects of libc. Volatile accesses keep these from becoming calls to
//! themselves.

use crate::{CANNOT_LOAD, system};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    system::write_error(&[b"oxmpi: internal error in loader.so\n"]);
    system::exit(CANNOT_LOAD)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
    // SAFETY: the contract of `memcpy`.
    (0..len).for_each(|at| unsafe { to.add(at).write_volatile(from.add(at).read()) });
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memset(to: *mut u8, byte: i32, len: usize) -> *mut u8 {
    // SAFETY: the contract of `memset`.
    (0..len).for_each(|at| unsafe { to.add(at).write_volatile(byte as u8) });
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: the contract of `bcmp`.
    (0..len).any(|at| unsafe { a.add(at).read_volatile() != b.add(at).read() }).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strlen(text: *const u8) -> usize {
    // SAFETY: the contract of `strlen`.
    (0..).take_while(|&at| unsafe { text.add(at).read_volatile() } != 0).count()
}

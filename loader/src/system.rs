//! The few system calls that the module makes.

use core::arch::asm;
use core::ffi::c_char;

use crate::text::Text;

const AT_FDCWD: usize = -100_isize as usize;
const STDERR: usize = 2;

const fn number(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") { x86_64 } else { aarch64 }
}

const WRITE: usize = number(1, 64);
const MINCORE: usize = number(27, 232);
const EXECVE: usize = number(59, 221);
const EXIT_GROUP: usize = number(231, 94);
const READLINKAT: usize = number(267, 78);
const FACCESSAT: usize = number(269, 48);

/// The result, unless the call fails. The arguments must be what it takes.
unsafe fn call(number: usize, [a, b, c, d]: [usize; 4]) -> Option<usize> {
    let result: isize;
    // SAFETY: this is the kernel's calling convention, and the caller vouches for the arguments.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("syscall", inlateout("rax") number => result, in("rdi") a, in("rsi") b, in("rdx") c,
            in("r10") d, lateout("rcx") _, lateout("r11") _, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") number, inlateout("x0") a => result, in("x1") b, in("x2") c,
            in("x3") d, options(nostack));
    }
    result.try_into().ok()
}

pub fn exists(path: &Text) -> bool {
    // SAFETY: the path is a C string.
    unsafe { call(FACCESSAT, [AT_FDCWD, path.as_ptr() as usize, 0, 0]) }.is_some()
}

/// Whether a mapped page starts at `address`.
pub fn is_mapped(address: usize) -> bool {
    let mut state = 0_u8;
    // SAFETY: the call writes a byte for the one page.
    unsafe { call(MINCORE, [address, 1, &raw mut state as usize, 0]) }.is_some()
}

pub fn read_link(path: &Text) -> Option<Text> {
    // SAFETY: the path is a C string, and the room has that length.
    Text::filled_by(|room| unsafe {
        call(READLINKAT, [AT_FDCWD, path.as_ptr() as usize, room.as_mut_ptr() as usize, room.len()])
    })
}

pub fn write_error(parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: the part has that length.
        unsafe { call(WRITE, [STDERR, part.as_ptr() as usize, part.len(), 0]) };
    }
}

/// Returns only if it fails. Each list must hold C strings and end with a null pointer.
pub unsafe fn execute(path: &Text, arguments: *const *const c_char, variables: &[*const c_char]) {
    let (path, variables) = (path.as_ptr() as usize, variables.as_ptr() as usize);
    // SAFETY: the caller vouches for the lists.
    unsafe { call(EXECVE, [path, arguments as usize, variables, 0]) };
}

pub fn exit(status: usize) -> ! {
    loop {
        // SAFETY: it takes a number.
        unsafe { call(EXIT_GROUP, [status, 0, 0, 0]) };
    }
}

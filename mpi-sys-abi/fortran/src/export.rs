//! How procedures and data get the names that programs ask for.

use std::ffi::c_int;

use crate::Address;
use crate::generated::sentinel;

#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp {}"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b {}"
    };
}

/// Exports a function under each of these names, as a jump that leaves its arguments in place.
macro_rules! export {
    ($function:path: $($name:literal)*) => {$(
        const _: () = {
            #[unsafe(naked)]
            #[unsafe(export_name = $name)]
            extern "C" fn alias() {
                std::arch::naked_asm!(jump!(), sym $function)
            }
        };
    )*};
}

/// Exports a block of sentinels. A program may define it too, and then the program's is the one.
macro_rules! block {
    ($variable:ident: $name:literal, $bytes:literal) => {
        #[unsafe(export_name = $name)]
        #[unsafe(link_section = concat!(".oxmpi.", $name))]
        static mut $variable: [u8; $bytes] = [0; $bytes];

        // The linker warns unless the block is as aligned as the program's, and of the same size.
        const _: () = {
            #[used]
            #[unsafe(link_section = concat!(".oxmpi.", $name))]
            static mut ALIGNMENT: $crate::export::Aligned = $crate::export::Aligned;
        };
    };
}

/// Exports what gfortran's programs import when they use a derived type polymorphically.
macro_rules! derived_type {
    ($table:literal, $initial:literal, $copy:literal, $hash:literal, $integers:literal) => {
        const _: () = {
            #[unsafe(export_name = $initial)]
            static mut INITIAL: [c_int; $integers] = [0; $integers];

            #[unsafe(export_name = $table)]
            static mut TABLE: $crate::export::TypeTable = $crate::export::TypeTable {
                hash: $hash,
                size: size_of::<[c_int; $integers]>(),
                parent: 0,
                initial: (&raw mut INITIAL).cast(),
                copy: $crate::procedure::copy::<$integers>,
                finalisers: [0; 2],
            };

    export!($crate::procedure::copy::<$integers>: $copy);
        };
    };
}

/// Takes no room, and aligns its section as gfortran aligns a common block for any CPU.
#[repr(align(64))]
pub struct Aligned;

/// gfortran's description of a derived type.
#[repr(C)]
pub struct TypeTable {
    pub hash: c_int,
    pub size: usize,
    pub parent: usize,
    pub initial: Address,
    pub copy: unsafe extern "C" fn(Address, Address),
    pub finalisers: [usize; 2],
}

/// Runs when the library is loaded.
#[used]
#[unsafe(link_section = ".init_array")]
static LOAD: extern "C" fn() = tell_c_about_sentinels;

/// Sets the variables by which C knows Fortran's `MPI_STATUS_IGNORE` and `MPI_STATUSES_IGNORE`.
extern "C" fn tell_c_about_sentinels() {
    unsafe extern "C" {
        static mut MPI_F_STATUS_IGNORE: Address;
        static mut MPI_F_STATUSES_IGNORE: Address;
        static mut MPI_F08_STATUS_IGNORE: Address;
        static mut MPI_F08_STATUSES_IGNORE: Address;
    }
    let [one, many] = sentinel::ignored_statuses();
    let [one_f08, many_f08] = sentinel::ignored_f08_statuses();
    // SAFETY: nothing has a use for these variables until Fortran code can call.
    unsafe {
        (MPI_F_STATUS_IGNORE, MPI_F_STATUSES_IGNORE) = (one, many);
        (MPI_F08_STATUS_IGNORE, MPI_F08_STATUSES_IGNORE) = (one_f08, many_f08);
    }
}

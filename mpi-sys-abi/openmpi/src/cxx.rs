//! What Open MPI 4.1's `mpi.h` makes every C++ file import, even one that only calls C functions.
//!
//! Only a user of the `MPI::` classes can reach these, and it is told that they are not provided.

macro_rules! refused {
    ($($symbol:ident: $name:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol() {
            refuse($name);
        }
    )*};
}

refused! {
    _ZN3MPI4CommC2Ev: "MPI::Comm",
    _ZN3MPI3Win4FreeEv: "MPI::Win::Free",
    _ZN3MPI8Datatype4FreeEv: "MPI::Datatype::Free",
    ompi_mpi_cxx_op_intercept: "MPI::Op",
    ompi_op_set_cxx_callback: "MPI::Op::Init",
}

fn refuse(name: &str) -> ! {
    eprintln!("oxmpi: {name}: the C++ classes left the standard in MPI 3.0; use the C functions");
    std::process::exit(1)
}

//! mpiexec, the compiler wrappers and the oxmpi tool.

mod diagnosis;
mod failure;
mod fortran;
pub mod mpiexec;
mod needs;
mod prefix;
mod profile;
mod spelling;
pub mod tool;
pub mod wrapper;

const VERSION: &str = env!("CARGO_PKG_VERSION");

//! Generates the entry points of this library.

fn main() -> anyhow::Result<()> {
    mpi_fortran_generator::build_library(&mpi_fortran_generator::OPEN_MPI)
}

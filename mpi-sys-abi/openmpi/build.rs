//! Generates the entry points of this library.

fn main() -> anyhow::Result<()> {
    mpi_api_table::build_library("openmpi")
}

//! Generates each ABI's constants.

fn main() -> anyhow::Result<()> {
    mpi_api_table::build_constants()
}

//! Starts MPI jobs. Also installed as `mpirun`.

fn main() -> std::process::ExitCode {
    oxmpi_launcher::mpiexec::main()
}

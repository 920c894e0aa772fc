//! Describes the installation, and runs commands on its libraries.

fn main() -> std::process::ExitCode {
    oxmpi_launcher::tool::main()
}

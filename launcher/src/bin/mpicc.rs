//! Every compiler wrapper: it goes by the name that it is called by.

fn main() -> std::process::ExitCode {
    oxmpi_launcher::wrapper::main()
}

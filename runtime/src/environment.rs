//! Timers, names and versions. None of it needs MPI to be initialised.

use crate::{Hints, Result, errhandler, memory};

/// `MPI_Wtime`.
#[inline]
pub fn wtime() -> f64 {
    os::clock::now()
}

/// `MPI_Wtick`.
pub fn wtick() -> f64 {
    os::clock::tick()
}

/// `MPI_Get_processor_name`: the kernel's name for the host.
pub fn processor_name() -> Result<String> {
    Ok(os::host::name())
}

/// `MPI_Get_library_version`.
pub fn library_version() -> Result<String> {
    Ok(concat!("oxmpi ", env!("CARGO_PKG_VERSION"), " (MPI 5.0)").to_owned())
}

/// How the process was started, as `MPI_INFO_ENV` tells it. With no `arguments`, the real ones.
pub(crate) fn describe(arguments: &[String]) -> Hints {
    let real: Vec<_> = std::env::args_os().map(crate::text::from_os).collect();
    let arguments = if arguments.is_empty() { &real } else { arguments };
    let mut hints = Hints::default();
    if let [command, rest @ ..] = arguments {
        hints.set("command", command);
        if !rest.is_empty() {
            hints.set("argv", rest.join(" "));
        }
    }
    // The answer may not change with initialisation, so it comes from what the launcher set.
    hints.set("maxprocs", std::env::var("PMI_SIZE").as_deref().unwrap_or("1"));
    hints.set("host", os::host::name());
    hints.set("arch", std::env::consts::ARCH);
    if let Ok(folder) = std::env::current_dir() {
        hints.set("wdir", crate::text::from_os(folder));
    }
    hints.set(errhandler::INITIAL_KEY, errhandler::initial_choice());
    memory::report_kinds(&mut hints, None);
    hints
}

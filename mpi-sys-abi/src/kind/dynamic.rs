//! The arguments of spawning and connecting.
//!
//! Most count on the root alone, and a mistake there must fail the call on every rank. So these
//! kinds give closures, which the runtime calls on the root once the others are listening.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use runtime::dynamic::ports::Target;
use runtime::dynamic::spawn::{Command, Spawned};
use runtime::{Class, Comm, Hints, Info, Result, fail};

use super::{Sink, array, array_mut, limited_string};
use crate::fault::Checked;
use crate::handle::ObjectHandle;
use crate::{Abi, Raw};

type Strings = *const *const c_char;

/// The program of `MPI_Comm_spawn`.
pub unsafe fn command<A: Abi>(
    program: *const c_char,
    argv: Strings,
    maxprocs: c_int,
    info: Raw<A>,
) -> Checked<impl FnOnce() -> Result<Vec<Command>>> {
    // SAFETY: the crate's contract, which holds for these arguments on the root.
    Ok(move || Ok(vec![unsafe { read_command::<A>(program, argv, maxprocs, info)? }]))
}

/// The programs of `MPI_Comm_spawn_multiple`.
pub unsafe fn commands<A: Abi>(
    count: c_int,
    programs: Strings,
    argvs: *const Strings,
    maxprocs: *const c_int,
    infos: *const Raw<A>,
) -> Checked<impl FnOnce() -> Result<Vec<Command>>> {
    Ok(move || {
        let Ok(count @ 1..) = usize::try_from(count) else {
            return fail!(Arg, "count: {count} is not positive");
        };
        // SAFETY: the crate's contract, which holds for these arguments on the root.
        unsafe {
            let programs = array(programs, count).map_err(|e| e.within("array_of_commands"))?;
            let maxprocs = array(maxprocs, count).map_err(|e| e.within("array_of_maxprocs"))?;
            let infos = array(infos, count).map_err(|e| e.within("array_of_info"))?;
            let read = |index: usize| {
                let argv = if argvs.is_null() { std::ptr::null() } else { *argvs.add(index) };
                read_command::<A>(programs[index], argv, maxprocs[index], infos[index])
                    .map_err(|error| error.within(format_args!("element {index}")))
            };
            (0..count).map(read).collect()
        }
    })
}

unsafe fn read_command<A: Abi>(
    program: *const c_char,
    argv: Strings,
    maxprocs: c_int,
    info: Raw<A>,
) -> Result<Command> {
    let bytes = |text: *const c_char| {
        // SAFETY: the crate's contract.
        let text = unsafe { text.as_ref().map(|start| CStr::from_ptr(start)) };
        text.map(|text| OsString::from(OsStr::from_bytes(text.to_bytes())))
    };
    let Some(program) = bytes(program) else {
        return fail!(Arg, "command: the string is a null pointer");
    };
    let mut arguments = Vec::new();
    if !argv.is_null() {
        // SAFETY: the crate's contract: the list ends in a null pointer.
        arguments.extend((0..).map_while(|index| bytes(unsafe { *argv.add(index) })));
    }
    Ok(Command { program, arguments, maxprocs, hints: read_hints::<A>(info)? })
}

fn read_hints<A: Abi>(info: Raw<A>) -> Result<Hints> {
    Info::from_optional::<A>(info).map(Hints::of).map_err(|fault| fault.error.within("info"))
}

/// The outputs of a spawn. The codes are set on failure too, unless they are ignored.
pub unsafe fn spawned<A: Abi>(
    intercomm: *mut Raw<A>,
    codes: *mut c_int,
) -> Checked<impl Sink<Result<Spawned>>> {
    // SAFETY: the crate's contract.
    let handle = unsafe { Comm::new_handle::<A>(intercomm)? };
    Ok(move |outcome: Result<Spawned>| {
        let Spawned { intercomm, started } = outcome?;
        if !codes.is_null() {
            // SAFETY: the crate's contract: there is a code for each process asked for.
            let codes = unsafe { array_mut(codes, started.len())? };
            for (code, started) in codes.iter_mut().zip(started) {
                *code = if started { A::SUCCESS } else { A::ERR_SPAWN };
            }
        }
        handle.put(intercomm?)
    })
}

/// The port and info of `MPI_Comm_accept` and `MPI_Comm_connect`.
pub unsafe fn port_target<A: Abi>(
    port: *const c_char,
    info: Raw<A>,
) -> Checked<impl FnOnce() -> Result<Target>> {
    Ok(move || {
        // SAFETY: the crate's contract, which holds for this argument on the root.
        let port = unsafe { limited_string::<A>(port, A::MAX_PORT_NAME - 1, Class::Port) };
        let port = port.map_err(|fault| fault.error.within("port_name"))?.into_owned();
        Ok(Target { port, hints: read_hints::<A>(info)? })
    })
}

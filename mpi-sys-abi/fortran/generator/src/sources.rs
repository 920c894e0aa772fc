//! Writes `mpif.h` and the sources of the modules, by filling in the files in `frames/`.

use anyhow::Result;
use mpi_api_table::Api;

use crate::binding::{self, Binding, Form};
use crate::constants;
use crate::family::{HANDLES, MPICH, OWN_SIZEOF};
use crate::interface::{self, Style};

/// Datatypes whose Fortran type a compiler's flag may widen: what they are then, and the constant
/// that is 1 if it is widened and 0 if not. Fortran 95 has no conditional for constants.
const PROMOTIONS: &[(&str, &str, &str)] = &[
    ("MPI_REAL", "MPI_REAL8", "R8"),
    ("MPI_COMPLEX", "MPI_COMPLEX16", "R8"),
    ("MPI_2REAL", "MPI_2DOUBLE_PRECISION", "R8"),
    ("MPI_DOUBLE_PRECISION", "MPI_REAL16", "D16"),
    ("MPI_DOUBLE_COMPLEX", "MPI_COMPLEX32", "D16"),
    ("MPI_2DOUBLE_PRECISION", "MPI_DATATYPE_NULL", "D16"),
];

/// Each file's name under `include`, and its text.
pub fn sources(api: &Api) -> Result<Vec<(&'static str, String)>> {
    let mut bindings = binding::all(api, &MPICH)?;
    bindings.retain(|binding| !binding.function.extension);
    let ordinary = || bindings.iter().filter(|binding| binding.twin_of().is_none());
    let twin = |of: &Binding| ordinary().find(|b| Some(&b.function.name[..]) == of.twin_of());
    let f08 = |buffers: bool, style| -> String {
        let wanted = |b: &&Binding| !b.function.legacy && b.has(Form::Buffer) == buffers;
        bindings.iter().filter(wanted).map(|b| interface::for_mpi_f08(b, twin(b), style)).collect()
    };
    let callbacks = |legacy: bool, line: fn(&str, &str) -> String| -> String {
        let has_interface = |ty: &str| ty.contains("_attr_") || ty.contains("Datarep");
        let wanted = constants::callbacks(api).filter(|(_, ty)| legacy || has_interface(ty));
        wanted.map(|(name, ty)| line(name, ty)).collect()
    };
    let fill = [
        ("@CONSTANTS@", integer_constants(api)),
        ("@INTEGER_HANDLES@", handles(api, |_, name, value| parameter("INTEGER", name, value))),
        ("@TYPED_HANDLES@", handles(api, typed_handle)),
        ("@EXTERNALS@", callbacks(true, |name, _| format!("      EXTERNAL {name}\n"))),
        ("@CALLBACKS@", callbacks(false, |name, ty| format!("procedure({ty}) :: {name}\n"))),
        ("@FUNCTIONS@", ordinary().map(function).collect()),
        ("@HANDLE_TYPES@", HANDLES.iter().map(|ty| handle_type(ty)).collect()),
        ("@SIZEOF@", OWN_SIZEOF.types.iter().map(|(ty, _)| sizeof(ty)).collect()),
        ("@INTERFACES@", ordinary().map(interface::for_mpi).collect()),
        ("@WITHOUT_BUFFERS@", f08(false, Style::F08)),
        ("@WITH_ADDRESSES@", f08(true, Style::F08)),
        ("@WITH_DESCRIPTORS@", f08(true, Style::F08Sections)),
    ];
    let frames = [
        ("mpif.h", include_str!("../frames/mpif.h")),
        ("mpi_f08_types.F90", include_str!("../frames/mpi_f08_types.F90")),
        ("mpi.F90", include_str!("../frames/mpi.F90")),
        ("mpi_f08.F90", include_str!("../frames/mpi_f08.F90")),
    ];
    let filled = |frame: &str| {
        let frame = frame.replace("@SENTINELS@", include_str!("../frames/sentinels.h").trim_end());
        fill.iter().fold(frame, |text, (gap, with)| text.replace(gap, with.trim_end()))
    };
    Ok(frames.map(|(name, frame)| (name, filled(frame))).into())
}

/// A constant, in a form that is both fixed and free.
fn parameter(ty: &str, name: &str, value: &str) -> String {
    format!("      {ty} {name}\n      PARAMETER ({name}={value})\n")
}

fn integer_constants(api: &Api) -> String {
    let integers = constants::integers(api, &MPICH).into_iter();
    let integers = integers.map(|(name, value)| parameter("INTEGER", &name, &value.to_string()));
    let offset = |(name, value): (_, i64)| parameter("INTEGER(KIND=8)", name, &value.to_string());
    let offsets = constants::offsets(api, &MPICH).into_iter().map(offset);
    [include_str!("../frames/kinds.h").to_owned()]
        .into_iter()
        .chain(integers)
        .chain(offsets)
        .collect()
}

/// Every predefined handle, as `declare` writes it given its type, name and value.
fn handles(api: &Api, declare: impl Fn(&str, &str, &str) -> String) -> String {
    let mut text = String::new();
    for ty in HANDLES {
        let handles = constants::handles_of(api, &MPICH, ty);
        for &(name, value) in &handles {
            let promotion = PROMOTIONS.iter().find(|promotion| promotion.0 == name);
            let promoted = promotion.and_then(|(_, wider, widened)| {
                let wider = handles.iter().find(|handle| handle.0 == *wider)?.1;
                Some(format!("{value}{:+}*MPIX_{widened}", wider - value))
            });
            text += &declare(ty, name, &promoted.unwrap_or(value.to_string()));
        }
    }
    text
}

fn typed_handle(ty: &str, name: &str, value: &str) -> String {
    format!("type(MPI_{ty}), parameter :: {name} = MPI_{ty}({value})\n")
}

/// What `mpif.h` says of a function that is no subroutine.
fn function(binding: &Binding) -> String {
    let name = &binding.function.name;
    let declare = |ty| format!("      {ty} {name}, P{name}\n      EXTERNAL {name}, P{name}\n");
    interface::returned(binding).map(declare).unwrap_or_default().to_uppercase()
}

fn handle_type(ty: &str) -> String {
    let comparison = |(operator, word)| {
        format!(
            "interface operator({operator})\n  elemental logical function MPI_{ty}_{word}(left, right)\n    \
             import\n    type(MPI_{ty}), intent(in) :: left, right\n  end function\nend interface\n"
        )
    };
    format!("type, bind(C) :: MPI_{ty}\n  integer(kind=c_int) :: MPI_VAL\nend type\n")
        + &[("==", "eq"), ("/=", "ne")].map(comparison).concat()
}

/// The specific procedure of `MPI_Sizeof` for a type whose name ends in its kind.
fn sizeof(name: &str) -> String {
    let ty = name.trim_end_matches(char::is_numeric);
    let kind = &name[ty.len()..];
    let text = format!(
        "  subroutine MPI_Sizeof_{name}(x, size, ierror)\n    {ty}(kind={kind}) :: x(..)\n    \
         integer, intent(out) :: size\n    integer, optional, intent(out) :: ierror\n  end subroutine\n"
    );
    match (ty, kind) {
        ("integer", "16") => format!("#ifdef __GFC_INT_16__\n{text}#endif\n"),
        (_, "10" | "16") => format!("#ifdef __GFC_REAL_{kind}__\n{text}#endif\n"),
        _ => text,
    }
}

//! The table's constants, for the Rust side and for Fortran.

use mpi_api_table::{Api, Section};

use crate::family::{Family, HANDLES};
use crate::join;

/// The names and C values of a section's constants, or for handles, their Fortran values.
fn numbers<'a>(section: &'a Section, family: &Family) -> impl Iterator<Item = (&'a str, i64)> {
    let column = family.column();
    section.constants.iter().filter_map(move |c| Some((&c.name[..], c.number(column)?)))
}

fn of_type<'a>(api: &'a Api, family: &Family, c_type: &str) -> Vec<(&'a str, i64)> {
    let sections = api.constants.sections.iter().filter(|section| section.c_type == c_type);
    sections.flat_map(|section| numbers(section, family)).collect()
}

fn keys<'a>(api: &'a Api, family: &Family) -> Vec<(&'a str, i64)> {
    let sections = api.constants.sections.iter();
    let keys = sections.filter(|section| section.list.as_deref() == Some("KEY_HANDLES"));
    let keys = keys.flat_map(|section| numbers(section, family));
    keys.filter(|(name, _)| *name != "MPI_KEYVAL_INVALID").collect()
}

/// The number of integers in a status.
pub fn status_size(api: &Api, family: &Family) -> i64 {
    let size =
        of_type(api, family, "int").into_iter().find(|(name, _)| *name == "MPI_F_STATUS_SIZE");
    size.expect("a family with Fortran has a Fortran status").1
}

/// The predefined handles of one type, and their Fortran values.
pub fn handles_of<'a>(api: &'a Api, family: &Family, ty: &str) -> Vec<(&'a str, i32)> {
    let handles = of_type(api, family, &format!("MPI_{ty}"));
    handles.into_iter().map(|(name, value)| (name, value as i32)).collect()
}

/// Every predefined handle.
pub fn handles<'a>(api: &'a Api, family: &Family) -> Vec<(&'a str, i32)> {
    HANDLES.iter().flat_map(|ty| handles_of(api, family, ty)).collect()
}

/// The predefined callbacks, and their C types.
pub fn callbacks(api: &Api) -> impl Iterator<Item = (&str, &str)> {
    let sections = api.constants.sections.iter().filter(|s| s.c_type.contains("_function"));
    sections.flat_map(|section| {
        let c_type = section.c_type.trim_end_matches([' ', '*']);
        section.constants.iter().map(move |constant| (&constant.name[..], c_type))
    })
}

/// The constants that are default integers in every style, with their Fortran values.
pub fn integers(api: &Api, family: &Family) -> Vec<(String, i64)> {
    let keys = keys(api, family);
    let translate = |(name, value): (&str, i64)| {
        Some(match name.strip_prefix("MPI_F_") {
            Some("STATUS_SIZE") => ("MPI_STATUS_SIZE".to_owned(), value),
            Some(field) => (format!("MPI_{field}"), value + 1),
            None if name.starts_with("MPI_T_") => return None,
            // C's limits on strings count the terminator.
            None if name.starts_with("MPI_MAX_") => (name.to_owned(), value - 1),
            None if keys.contains(&(name, value)) => (name.to_owned(), value + family.key_offset),
            None => (name.to_owned(), value),
        })
    };
    of_type(api, family, "int").into_iter().filter_map(translate).collect()
}

/// The constants that are file offsets.
pub fn offsets<'a>(api: &'a Api, family: &Family) -> Vec<(&'a str, i64)> {
    of_type(api, family, "MPI_Offset")
}

/// The constants, handle types and sentinels that the Rust side uses.
pub fn rust(api: &Api, family: &Family) -> String {
    let mut text = include_str!("../frames/prelude.rs").to_owned();
    let mut declare = |ty: &str, constants: Vec<(&str, i64)>| {
        for (name, value) in constants {
            let name = name.trim_start_matches("MPI_");
            text += &format!("pub const {name}: {ty} = {value}i64 as {ty};\n");
        }
    };
    declare("c_int", of_type(api, family, "int"));
    declare(
        "isize",
        [of_type(api, family, "void *"), of_type(api, family, "MPI_Status *")].concat(),
    );
    let nulls = handles(api, family).into_iter().filter(|(name, _)| name.ends_with("_NULL"));
    declare("c_int", nulls.map(|(name, value)| (name, value.into())).collect());

    let keys = join(keys(api, family).iter().map(|(_, value)| value.to_string()));
    text += &format!("pub const PREDEFINED_KEYS: &[c_int] = &[{keys}];\n");
    text += &format!("pub const KEY_OFFSET: c_int = {};\n", family.key_offset);
    for ty in HANDLES {
        let stem = if *ty == "Datatype" { "Type" } else { ty };
        let converters = format!(", PMPI_{stem}_f2c, PMPI_{stem}_c2f");
        let converters = if family.converted.contains(ty) { &converters[..] } else { "" };
        text += &format!("handle::object!({ty}{converters});\n");
    }
    text + &sentinels(api, family)
}

/// The blocks, and for each sort of argument a function that turns a sentinel into C's.
fn sentinels(api: &Api, family: &Family) -> String {
    let mut text = "pub mod sentinel {\nuse super::*;\n".to_owned();
    let mut places = Vec::new();
    for (index, (symbol, bytes, members)) in family.blocks.iter().enumerate() {
        text += &format!("block!(BLOCK_{index}: {symbol:?}, {bytes});\n");
        let place = |offset| format!("(&raw mut BLOCK_{index}).wrapping_byte_add({offset}).cast()");
        places.extend(members.iter().map(|(name, offset)| (format!("MPI_{name}"), place(offset))));
    }
    let sorts: [(_, &[_]); 4] = [
        ("buffer", &["void *"]),
        ("status", &["MPI_Status *"]),
        ("integers", &["int *"]),
        ("arguments", &["char **", "char ***"]),
    ];
    for (sort, c_types) in sorts {
        text += &format!("#[inline]\npub fn {sort}(address: Address) -> Address {{\n");
        for (name, value) in c_types.iter().flat_map(|c_type| of_type(api, family, c_type)) {
            for (_, place) in places.iter().filter(|(sentinel, _)| sentinel == name) {
                text += &format!("if address == {place} {{ return {value}isize as Address }}\n");
            }
        }
        text += "address\n}\n";
    }
    let places_of = |name| places.iter().filter(move |place| place.0 == name).map(|place| &place.1);
    let names = ["MPI_STATUS_IGNORE", "MPI_STATUSES_IGNORE"];
    let first = join(names.iter().filter_map(|&name| places_of(name).next().cloned()));
    let last = join(names.iter().filter_map(|&name| places_of(name).next_back().cloned()));
    text + &format!(
        "pub fn ignored_statuses() -> [Address; 2] {{ [{first}] }}\n\
         pub fn ignored_f08_statuses() -> [Address; 2] {{ [{last}] }}\n}}\n"
    )
}

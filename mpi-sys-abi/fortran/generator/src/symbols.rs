//! The names under which a library exports its procedures and data.

use mpi_api_table::Api;

use crate::binding::{Binding, Form};
use crate::family::{Family, HANDLES};
use crate::{constants, join};

/// The statement that exports a Rust function under these names.
pub fn export(function: &str, names: impl IntoIterator<Item = String>) -> String {
    let names: String = names.into_iter().map(|name| format!(" {name:?}")).collect();
    format!("export!({function}:{names});\n")
}

/// An external procedure's symbol under each convention that compilers have.
fn spellings(name: &str) -> [String; 4] {
    let lower = name.to_lowercase();
    [format!("{lower}_"), format!("{lower}__"), name.to_uppercase(), lower]
}

/// A function's symbols for `mpif.h` and `use mpi`, and its profiling symbols.
pub fn mpif(binding: &Binding) -> [Vec<String>; 2] {
    let name = &binding.function.name;
    let mut suffixes = if binding.twin_of().is_some() { vec![] } else { vec![""] };
    if binding.has(Form::BasePointer) && !suffixes.is_empty() {
        suffixes.push("_cptr");
    }
    ["", "P"]
        .map(|p| suffixes.iter().flat_map(|end| spellings(&format!("{p}{name}{end}"))).collect())
}

/// A function's symbols for `mpi_f08`, whose `scheme` is `f08` or `f08ts`, and its profiling
/// symbols.
pub fn f08(binding: &Binding, family: &Family, scheme: &str) -> [Vec<String>; 2] {
    if binding.function.legacy {
        return Default::default();
    }
    let name = binding.function.name.to_lowercase();
    let mut plain = vec![format!("{name}_{scheme}_")];
    let mut profiling = vec![format!("p{name}_{scheme}_")];
    if family.descriptors && (scheme == "f08ts" || !binding.has(Form::Buffer)) {
        // MPICH 4's name for a large-count procedure, and MPICH's `pmpir_` for `pmpi_`.
        let twin = binding.twin_of().map(str::to_lowercase);
        plain.extend(twin.map(|twin| format!("{twin}_{scheme}_large_")));
        profiling.extend(plain.iter().map(|name| format!("p{}", name.replacen('_', "r_", 1))));
    }
    if scheme == "f08ts" && binding.is_asynchronous() {
        // The labels of our own module, where these are `bind(C)`.
        plain.push(format!("{name}_{scheme}"));
        profiling.push(format!("p{name}_{scheme}"));
    }
    if family.descriptors && binding.has(Form::FixedStatus { integers: true }) {
        // MPICH converts statuses in the module that defines them.
        plain.push(format!("__mpi_f08_types_MOD_{name}"));
        profiling.push(format!("__mpi_f08_types_MOD_p{name}"));
    }
    [plain, profiling]
}

/// All that a library exports beside the table's functions.
pub fn support(api: &Api, family: &Family) -> String {
    let synchronisers = ["mpi", "pmpi", "pmpir"].iter().flat_map(|prefix| {
        let name = format!("{prefix}_f_sync_reg");
        spellings(&name)
            .into_iter()
            .chain(["f08_", "f08ts_", "f08ts"].map(|s| format!("{name}_{s}")))
    });
    export(
        "procedure::nothing",
        synchronisers.chain(family.starters.iter().map(|&name| name.into())),
    ) + &callbacks(api)
        + &sizeofs(family)
        + &derived_types(api, family)
}

fn callbacks(api: &Api) -> String {
    let mut text = String::new();
    let mut null_conversions = Vec::new();
    for (name, c_type) in constants::callbacks(api) {
        let in_module = format!("__mpi_f08_callbacks_MOD_{}", name.to_lowercase());
        let names = spellings(name).into_iter().chain([in_module]);
        let value = if c_type.contains("_attr_") { "isize" } else { "c_int" };
        let function = match c_type.to_lowercase() {
            ty if ty.contains("delete") => "procedure::delete_attribute".to_owned(),
            ty if ty.contains("copy") => {
                format!("procedure::copy_attribute::<{value}, {}>", name.contains("DUP"))
            }
            _ => {
                null_conversions.extend(names.clone());
                "procedure::nothing".to_owned()
            }
        };
        text += &export(&function, names);
    }
    // The loader gives each name one address in the whole process, which need not be the library's.
    let declare = |(index, name)| format!("#[link_name = {name:?}] fn null_{index}();\n");
    let declarations: String = null_conversions.iter().enumerate().map(declare).collect();
    let len = null_conversions.len();
    let addresses = join((0..len).map(|index| format!("null_{index} as Address")));
    text + &format!(
        "unsafe extern \"C\" {{\n{declarations}}}\n\
         pub fn null_conversions() -> [Address; {len}] {{ [{addresses}] }}\n"
    )
}

fn sizeofs(family: &Family) -> String {
    let mut text = String::new();
    for sizeof in family.sizeofs {
        for (ty, bytes) in sizeof.types {
            let names = sizeof.ranks.iter().map(|rank| format!("{}{ty}{rank}", sizeof.prefix));
            text += &export(&format!("procedure::sizeof::<{bytes}>"), names);
        }
    }
    text
}

/// The comparisons, type tables and constants that the vendors' modules define.
fn derived_types(api: &Api, family: &Family) -> String {
    let mut text = String::new();
    let handles = || HANDLES.iter().map(|handle| handle.to_lowercase());
    for patterns in family.comparisons {
        for (pattern, equal) in patterns.iter().zip([true, false]) {
            let names = handles().map(|handle| pattern.replace("{}", &handle));
            text += &export(&format!("procedure::compare::<{equal}>"), names);
        }
    }
    let status = ("status".to_owned(), constants::status_size(api, family));
    for (ty, integers) in handles().map(|handle| (handle, 1)).chain([status]) {
        for module in family.type_modules {
            let name = format!("{module}_Mpi_{ty}");
            let [table, initial, copy] =
                ["vtab", "def_init", "copy"].map(|part| format!("__{module}_MOD___{part}_{name}"));
            let hash = type_hash(&name);
            text +=
                &format!("derived_type!({table:?}, {initial:?}, {copy:?}, {hash}, {integers});\n");
        }
    }
    let with_synonyms = |(name, value)| {
        let synonyms = family.synonyms.iter().filter(move |pair| pair.0 == name);
        synonyms.map(|pair| pair.1).chain([name]).map(move |name| (name, value))
    };
    for (name, value) in constants::handles(api, family).into_iter().flat_map(with_synonyms) {
        for (index, pattern) in family.constants.iter().enumerate() {
            let symbol = pattern.replace("{}", &name.to_lowercase());
            text += &format!(
                "#[unsafe(export_name = {symbol:?})] static {name}_{index}_: c_int = {value};\n"
            );
        }
    }
    text
}

/// The number by which gfortran tells a type in `select type`: the sdbm hash of its full name.
fn type_hash(name: &str) -> u32 {
    let step = |hash: u32, byte| hash.wrapping_mul(65599).wrapping_add(u32::from(byte));
    name.bytes().fold(0, step) % 100_000_000
}

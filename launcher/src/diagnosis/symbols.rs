//! Finds the MPI call in a stack, and the line that made it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::path::Path;

use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian, SectionId};
use bootstrap::stall::Stack;
use object::elf::SHF_COMPRESSED;
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, ReadRef, SectionFlags};

/// Where a thread is blocked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// As in `MPI_Recv`.
    pub name: String,
    /// As in `at ring.c:12`, or as much of it as is known.
    pub site: Option<String>,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.site {
            Some(site) => write!(f, "in {} {site}", self.name),
            None => write!(f, "in {}", self.name),
        }
    }
}

/// Remembers what it has looked up, since most ranks are in the same few places.
#[derive(Default)]
pub struct Symbols {
    functions: HashMap<OsString, Vec<Function>>,
    sites: HashMap<(OsString, u64), String>,
}

struct Function {
    start: u64,
    size: u64,
    name: String,
}

impl Symbols {
    pub fn call(&mut self, stack: &Stack) -> Call {
        let mut frames = stack.iter();
        let Some(name) = frames.find_map(|(file, address)| self.mpi_function(file, *address))
        else {
            return Call { name: "an MPI call".into(), site: None };
        };
        // Language bindings and profiling wrappers stand between the program and the call.
        let caller = frames.find(|(file, address)| {
            !base_name(file).starts_with("libmpi") && self.mpi_function(file, *address).is_none()
        });
        Call { name, site: caller.map(|place| self.site(place)) }
    }

    fn function(&mut self, file: &OsStr, address: u64) -> Option<&str> {
        let all = self.functions.entry(file.into());
        let all = all.or_insert_with(|| functions(file).unwrap_or_default());
        let found = all.iter().find(|it| address.wrapping_sub(it.start) < it.size)?;
        Some(&found.name)
    }

    fn mpi_function(&mut self, file: &OsStr, address: u64) -> Option<String> {
        let name = self.function(file, address)?;
        let name = name.strip_prefix('P').unwrap_or(name);
        (name.starts_with("MPI_") || name.starts_with("MPIX_")).then(|| name.into())
    }

    fn site(&mut self, place: &(OsString, u64)) -> String {
        if let Some(known) = self.sites.get(place) {
            return known.clone();
        }
        let (file, address) = place;
        let site = line(file, *address).unwrap_or_else(|| match self.function(file, *address) {
            Some(function) => format!("from {} in {}", function.escape_debug(), base_name(file)),
            None => format!("from {}+{address:#x}", base_name(file)),
        });
        self.sites.insert(place.clone(), site.clone());
        site
    }
}

fn base_name(file: &OsStr) -> String {
    Path::new(file).file_name().unwrap_or_default().to_string_lossy().escape_debug().to_string()
}

fn functions(file: &OsStr) -> Option<Vec<Function>> {
    let data = ReadCache::new(File::open(file).ok()?);
    let elf: ElfFile64<object::Endianness, _> = ElfFile64::parse(&data).ok()?;
    let symbols = elf.dynamic_symbols().chain(elf.symbols());
    let functions = symbols.filter(|it| it.kind() == object::SymbolKind::Text).filter_map(|it| {
        Some(Function { start: it.address(), size: it.size(), name: it.name().ok()?.into() })
    });
    Some(functions.collect())
}

fn line(file: &OsStr, address: u64) -> Option<String> {
    let data = ReadCache::new(File::open(file).ok()?);
    let elf = ElfFile64::parse(&data).ok()?;
    let load = |id| Ok::<_, ()>(EndianSlice::new(section(&elf, id).unwrap_or(&[]), NativeEndian));
    let lines = addr2line::Context::from_dwarf(Dwarf::load(load).ok()?).ok()?;
    let place = lines.find_location(address).ok()??;
    Some(format!("at {}:{}", base_name(place.file?.as_ref()), place.line?))
}

fn section<'a, R: ReadRef<'a>>(
    elf: &ElfFile64<'a, object::Endianness, R>,
    id: SectionId,
) -> Option<&'a [u8]> {
    let section = elf.section_by_name(id.name())?;
    let SectionFlags::Elf { sh_flags } = section.flags() else { return None };
    (sh_flags & u64::from(SHF_COMPRESSED) == 0).then(|| section.data().ok())?
}

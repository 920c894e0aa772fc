//! The compiler wrappers: a compiler's command line, plus our header and library.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::failure::{Failure, Result, answer};
use crate::prefix::Prefix;
use crate::{VERSION, fortran};

struct Language {
    name: &'static str,
    /// The wrappers' names, without `_abi`.
    commands: &'static [&'static str],
    compiler: &'static str,
    /// The flags and the variables that choose another compiler, strongest first.
    flags: &'static [&'static str],
    variables: &'static [&'static str],
}

const FORTRAN: &str = "Fortran";

const LANGUAGES: &[Language] = &[
    Language {
        name: "C",
        commands: &["mpicc"],
        compiler: "cc",
        flags: &["-cc="],
        variables: &["OXMPI_CC", "MPICH_CC", "OMPI_CC"],
    },
    Language {
        name: "C++",
        commands: &["mpicxx", "mpic++", "mpiCC"],
        compiler: "c++",
        flags: &["-cxx="],
        variables: &["OXMPI_CXX", "MPICH_CXX", "OMPI_CXX"],
    },
    Language {
        name: FORTRAN,
        commands: &["mpifort", "mpif90", "mpif77"],
        compiler: "gfortran",
        flags: &["-fc=", "-f90=", "-f77="],
        variables: &["OXMPI_FC", "MPICH_FC", "MPICH_F90", "MPICH_F77", "OMPI_FC"],
    },
];

/// What a build system asks instead of compiling.
#[derive(Clone, Copy, PartialEq)]
enum Query {
    Command,
    CompileCommand,
    Compiler,
    CompileFlags,
    LinkFlags,
    IncludeFolders,
    LibraryFolders,
    Libraries,
    Version,
}

/// MPICH's spellings and Open MPI's. One dash is as good as two.
const QUERIES: &[(&[&str], Query)] = &[
    (&["show", "showme", "link-info", "link_info"], Query::Command),
    (&["compile-info", "compile_info"], Query::CompileCommand),
    (&["showme:command"], Query::Compiler),
    (&["showme:compile", "show-compile-info"], Query::CompileFlags),
    (&["showme:link", "show-link-info"], Query::LinkFlags),
    (&["showme:incdirs"], Query::IncludeFolders),
    (&["showme:libdirs"], Query::LibraryFolders),
    (&["showme:libs"], Query::Libraries),
    (&["showme:version"], Query::Version),
];

/// Flags after which the compiler does not link.
const NO_LINK: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"];

struct Wrapper {
    language: &'static Language,
    compiler: Vec<OsString>,
    prefix: Prefix,
    include: &'static str,
    libraries: &'static [&'static str],
    arguments: Vec<OsString>,
    query: Option<Query>,
}

/// Runs the wrapper that this program was called as.
pub fn main() -> ExitCode {
    let mut arguments = std::env::args_os();
    let called = PathBuf::from(arguments.next().unwrap_or_default());
    let name = called.file_name().unwrap_or_default().to_string_lossy();
    let outcome = Wrapper::new(&name, arguments).and_then(Wrapper::run);
    outcome.unwrap_or_else(|failure| failure.report(&name))
}

impl Wrapper {
    fn new(name: &str, mut arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        // Distributions tell their MPIs apart by a suffix, as in `mpicc.oxmpi`.
        let name = name.split('.').next().unwrap_or(name);
        let prefix = Prefix::find()?;
        let command = name.strip_suffix("_abi").unwrap_or(name);
        let language = (LANGUAGES.iter().find(|language| language.commands.contains(&command)))
            .ok_or_else(|| Failure::usage("no compiler wrapper has this name"))?;
        let (include, libraries): (_, &[_]) = match (language.name, command == name) {
            (FORTRAN, false) => return Err(Failure::usage("the standard ABI has no Fortran")),
            (FORTRAN, true) => ("include", &["mpifort", "mpi"]),
            (_, false) => ("include/mpi_abi", &["mpi_abi"]),
            (_, true) => ("include", &["mpi"]),
        };
        let chosen = language.variables.iter().filter_map(std::env::var_os);
        let chosen = chosen.map(|value| words(value.as_bytes())).find(|words| !words.is_empty());
        let mut wrapper = Self {
            language,
            compiler: chosen.unwrap_or_else(|| vec![language.compiler.into()]),
            prefix,
            include,
            libraries,
            arguments: Vec::new(),
            query: None,
        };
        arguments.try_for_each(|argument| wrapper.take(argument))?;
        Ok(wrapper)
    }

    fn take(&mut self, argument: OsString) -> Result<()> {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-')).unwrap_or_default();
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        let chooses =
            |&flag: &&'static str| Some((flag, argument.as_bytes().strip_prefix(flag.as_bytes())?));
        if let Some((_, query)) = QUERIES.iter().find(|(names, _)| names.contains(&flag)) {
            self.query = Some(*query);
        } else if flag.starts_with("showme:") {
            return Err(Failure::usage(format!("unknown query {argument:?}")));
        } else if let Some((flag, compiler)) = self.language.flags.iter().find_map(chooses) {
            self.compiler = words(compiler);
            if self.compiler.is_empty() {
                return Err(Failure::usage(format!("{flag} needs a compiler")));
            }
        } else {
            self.arguments.push(argument);
        }
        Ok(())
    }

    fn run(self) -> Result<ExitCode> {
        let links = !self.arguments.iter().any(|word| NO_LINK.iter().any(|flag| word == flag));
        let words = match self.query {
            None => return self.compile(links),
            Some(Query::Version) => {
                return answer(format!("oxmpi {VERSION} (Language: {})\n", self.language.name));
            }
            Some(Query::Command) => self.command(links)?,
            Some(Query::CompileCommand) => self.command(false)?,
            Some(Query::Compiler) => self.compiler,
            Some(Query::CompileFlags) => self.compile_flags()?,
            Some(Query::LinkFlags) => self.link_flags(),
            Some(Query::IncludeFolders) => vec![self.headers()?.0.into()],
            Some(Query::LibraryFolders) => vec![self.prefix.lib().into()],
            Some(Query::Libraries) => self.libraries.iter().map(OsString::from).collect(),
        };
        let mut line = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(&b' ');
        line.push(b'\n');
        answer(line)
    }

    /// Becomes the compiler, or says why not.
    fn compile(&self, links: bool) -> Result<ExitCode> {
        // With our library as its only input, `mpicc -v` would try to link a program.
        let command = self.command(links && self.arguments.iter().any(|word| word != "-v"))?;
        Err(Failure::cannot_run(&command[0], &Command::new(&command[0]).args(&command[1..]).exec()))
    }

    fn command(&self, links: bool) -> Result<Vec<OsString>> {
        let link_flags = if links { self.link_flags() } else { Vec::new() };
        Ok([&self.compiler[..], &self.compile_flags()?, &self.arguments, &link_flags].concat())
    }

    /// The folder of our headers or modules, and any other flags that they need.
    fn headers(&self) -> Result<(PathBuf, Vec<OsString>)> {
        if self.language.name == FORTRAN {
            return fortran::headers(self.prefix.root(), &self.compiler, &self.arguments);
        }
        Ok((self.prefix.root().join(self.include), Vec::new()))
    }

    fn compile_flags(&self) -> Result<Vec<OsString>> {
        let (folder, others) = self.headers()?;
        Ok([vec![joined("-I", &folder)], others].concat())
    }

    fn link_flags(&self) -> Vec<OsString> {
        let lib = self.prefix.lib();
        let mut flags = vec![joined("-L", &lib)];
        // `-Wl` would split the path at its commas.
        if lib.as_os_str().as_bytes().contains(&b',') {
            flags.extend(["-Xlinker", "-rpath", "-Xlinker"].map(OsString::from));
            flags.push(lib.into());
        } else {
            flags.push(joined("-Wl,-rpath,", &lib));
        }
        flags.extend(self.libraries.iter().map(|library| format!("-l{library}").into()));
        flags
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    OsString::from_vec([flag.as_bytes(), path.as_os_str().as_bytes()].concat())
}

/// A compiler may come with arguments, as in `ccache gcc`, unless its own path has spaces.
fn words(text: &[u8]) -> Vec<OsString> {
    let word = |bytes| OsStr::from_bytes(bytes).to_owned();
    if Path::new(&word(text)).is_file() {
        return vec![word(text)];
    }
    text.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty()).map(word).collect()
}

/// `word` as a shell would read it back. CMake understands only `-I"a b"`, so that form is used
/// wherever double quotes are safe.
fn quoted(word: &OsStr) -> Vec<u8> {
    let word = word.as_bytes();
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_./,:=+@%".contains(byte);
    if !word.is_empty() && word.iter().all(plain) {
        return word.into();
    }
    if word.iter().any(|byte| b"\"$`\\!".contains(byte)) {
        let pieces = word.split(|&byte| byte == b'\'').collect::<Vec<_>>();
        return [b"'", &pieces.join(&b"'\\''"[..])[..], b"'"].concat();
    }
    let flag = ["-I", "-L", "-Wl,"].iter().find(|flag| word.starts_with(flag.as_bytes()));
    let (flag, value) = word.split_at(flag.map_or(0, |flag| flag.len()));
    [flag, b"\"", value, b"\""].concat()
}

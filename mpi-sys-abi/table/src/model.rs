//! What the table says, once it is parsed and expanded.

/// The functions of one `.api` file.
#[derive(Debug)]
pub struct Chapter {
    /// The file's name without its extension.
    pub name: String,
    /// Its functions, in the file's order.
    pub functions: Vec<Function>,
}

/// One function of the C interface. Its `PMPI_` twin is implied.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The C name, such as `MPI_Send_c`.
    pub name: String,
    /// Its parameters, grouped by kind.
    pub arguments: Vec<Argument>,
    /// What it returns, if that is not an error code. Such a function cannot fail.
    pub returns: Option<Type>,
    /// The Rust expression that does the work.
    pub body: String,
    /// Whether it is a vendor's, with the prefix `MPIX_` and no large-count twin.
    pub extension: bool,
    /// The ABIs that have it. Empty means all.
    pub abis: Vec<String>,
    /// Whether it may be called before MPI is initialised and after it is finalised.
    pub anytime: bool,
    /// Whether it is of the tool interface, which only C has and whose errors go to no handler.
    pub tool: bool,
    /// The type of handle whose default error handler gets its errors, whatever its arguments.
    pub default_handler: Option<String>,
    /// Whether C declares further arguments, which are ignored.
    pub variadic: bool,
    /// Whether MPI-2 replaced it. `mpi_f08` lacks it, and its Fortran addresses are default
    /// integers.
    pub legacy: bool,
}

impl Function {
    /// The C parameters, in order.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.arguments.iter().flat_map(|argument| &argument.parameters)
    }

    /// Whether the library for `abi` exports it.
    pub fn is_in(&self, abi: &str) -> bool {
        self.abis.is_empty() || self.abis.iter().any(|name| name == abi)
    }
}

/// One use of a kind: neighbouring C parameters that become one checked Rust value.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The kind's name.
    pub kind: String,
    /// What its Rust function returns.
    pub role: Role,
    /// That function's path.
    pub converter: String,
    /// Rust expressions over other arguments, which the function takes after the C parameters.
    pub context: Vec<String>,
    /// The C parameters. There is at least one.
    pub parameters: Vec<Parameter>,
}

impl Argument {
    /// What the checked value is called: the name of the first parameter.
    pub fn name(&self) -> &str {
        &self.parameters[0].name
    }
}

/// What a kind's Rust function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// There is no function: the C value is used as it is.
    Raw,
    /// A value for the body.
    In,
    /// A sink for one of the body's results.
    Out,
    /// A sink for the body's whole `Result`, for outputs that are set on failure too.
    Outcome,
    /// A value for the body, and a closure that runs once the body has returned.
    Update,
}

impl Role {
    /// Whether the body gets a value from it.
    pub fn is_input(self) -> bool {
        !matches!(self, Role::Out | Role::Outcome)
    }
}

/// One C parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in the standard.
    pub name: String,
    /// Who writes it.
    pub direction: Direction,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// For an array, its length: the name of another parameter, or `*` if none gives it.
    pub length: Option<String>,
}

/// Who writes a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The caller.
    In,
    /// The library.
    Out,
    /// Both.
    InOut,
}

/// A row of `types.txt`.
#[derive(Clone, Debug)]
pub struct Type {
    /// Its name in the table.
    pub name: String,
    /// Its spelling in C.
    pub c: String,
    /// Its spelling in Rust, where `A` is the ABI.
    pub rust: String,
    /// How C passes it.
    pub passing: Passing,
    /// The type that takes its place in a large-count function.
    pub large: Option<String>,
    /// Whether it is the handle of an object that has an error handler.
    pub handles_errors: bool,
}

/// How C passes a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// By value, unless it is an output or an array.
    Value,
    /// Always by address.
    Address,
    /// Exactly as spelt, with `$` standing for the parameter's name.
    Verbatim,
}

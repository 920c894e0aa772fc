//! Which functions Fortran has, and what their parameters are there.

use anyhow::{Context, Result, bail};
use mpi_api_table::{Api, Argument, Direction, Function, Parameter, Type};

use crate::family::{Family, HANDLES};

/// A function that Fortran has.
pub struct Binding<'a> {
    pub function: &'a Function,
    /// One for each C parameter.
    pub dummies: Vec<Dummy<'a>>,
}

/// A parameter, as Fortran sees it.
pub struct Dummy<'a> {
    pub parameter: &'a Parameter,
    /// The use of a kind that it is part of.
    pub argument: &'a Argument,
    pub form: Form,
}

/// What a parameter is in Fortran.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Nothing: one of the arguments of `main`.
    Absent,
    Integer(Width),
    /// A default integer, where C has an address-sized one.
    ShortAddress,
    Logical,
    /// A position in an array.
    Index,
    Key,
    /// The value of an attribute.
    Attribute(Width),
    /// The extra state of callbacks.
    State(Width),
    Ranges,
    Handle,
    Status,
    /// A status that is an array of integers, or else a derived type, in every style.
    FixedStatus {
        integers: bool,
    },
    Buffer,
    /// The address of memory that MPI provides.
    BasePointer,
    /// The address of a detached buffer, which only `mpi_f08` returns.
    DetachedPointer,
    Text,
    /// An array of strings.
    Texts,
    /// An array of strings with a row for each program.
    TextTable,
    Procedure,
}

/// A kind of integer.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Default,
    Address,
    Offset,
    Count,
}

impl Width {
    fn of(ty: &Type) -> Option<Self> {
        Some(match ty.c.as_str() {
            "int" => Self::Default,
            "MPI_Aint" => Self::Address,
            "MPI_Offset" => Self::Offset,
            "MPI_Count" => Self::Count,
            _ => return None,
        })
    }

    pub fn rust(self) -> &'static str {
        match self {
            Self::Default => "c_int",
            Self::Address => "isize",
            Self::Offset | Self::Count => "i64",
        }
    }
}

/// The bindings of a family, in the table's order.
pub fn all<'a>(api: &'a Api, family: &Family) -> Result<Vec<Binding<'a>>> {
    let functions = api.chapters.iter().flat_map(|chapter| &chapter.functions);
    let bound = functions.filter(|function| function.is_in(family.name) && !is_c_only(function));
    bound.map(|function| Binding::new(function).context(function.name.clone())).collect()
}

/// The tool interface, and what converts handles and statuses for C.
fn is_c_only(function: &Function) -> bool {
    let has = |name: &str| function.parameters().any(|parameter| parameter.ty.name == name);
    let converts_handle = function.returns.as_ref().is_some_and(|returned| {
        HANDLES.iter().any(|handle| has(handle) || returned.name == *handle)
    });
    let converts_status = has("Status") && (has("FortranStatus") || has("F08Status"));
    function.tool || converts_handle || converts_status
}

impl<'a> Binding<'a> {
    fn new(function: &'a Function) -> Result<Self> {
        let mut dummies = Vec::new();
        for argument in &function.arguments {
            for parameter in &argument.parameters {
                let form = form(function, argument, parameter)?;
                dummies.push(Dummy { parameter, argument, form });
            }
        }
        Ok(Self { function, dummies })
    }

    /// The dummy arguments that Fortran has, apart from `ierror`.
    pub fn present(&self) -> impl Iterator<Item = &Dummy<'a>> {
        self.dummies.iter().filter(|dummy| dummy.form != Form::Absent)
    }

    pub fn has(&self, form: Form) -> bool {
        self.dummies.iter().any(|dummy| dummy.form == form)
    }

    pub fn has_ierror(&self) -> bool {
        self.function.returns.is_none() && !self.function.variadic
    }

    /// The first parameter of a type.
    pub fn find(&self, ty: &str) -> Option<&Dummy<'a>> {
        self.dummies.iter().find(|dummy| dummy.parameter.ty.name == ty)
    }

    /// For a large-count function, the name of the ordinary one.
    pub fn twin_of(&self) -> Option<&'a str> {
        self.function.name.strip_suffix("_c")
    }

    /// Whether the call may go on using its buffers after it returns.
    pub fn is_asynchronous(&self) -> bool {
        let kept = |dummy: &Dummy| dummy.form == Form::Buffer && dummy.is_only_address();
        let unfinished = self.find("File").is_some() && self.find("Status").is_none();
        unfinished
            || self.find("Request").or(self.find("Win")).is_some()
            || self.present().any(kept)
    }
}

impl Dummy<'_> {
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    pub fn is_array(&self) -> bool {
        self.parameter.length.is_some()
    }

    pub fn is_input(&self) -> bool {
        self.parameter.direction == Direction::In
    }

    pub fn is_kind(&self, kinds: &[&str]) -> bool {
        kinds.contains(&self.argument.kind.as_str())
    }

    /// For a buffer: whether the call wants only its place, or its first element.
    pub fn is_only_address(&self) -> bool {
        let kinds = ["Choice", "Pointer", "send_space", "filled_buffer", "item_for_op"];
        self.is_kind(&kinds) || self.argument.converter == "kind::item"
    }

    /// For a buffer: the count and datatype that describe all of it, and nothing else.
    pub fn description(&self) -> Option<(&Parameter, &Parameter)> {
        let converters = ["kind::data", "kind::message_data", "kind::data_for_op"];
        let [_, count, datatype] = &self.argument.parameters[..] else { return None };
        converters.contains(&self.argument.converter.as_str()).then_some((count, datatype))
    }
}

fn is_procedure(parameter: &Parameter) -> bool {
    parameter.ty.c.contains("_function")
}

fn form(function: &Function, argument: &Argument, parameter: &Parameter) -> Result<Form> {
    let attribute = if function.legacy { Width::Default } else { Width::Address };
    let takes_procedures = function.parameters().any(is_procedure);
    Ok(match parameter.ty.name.as_str() {
        "Argc" | "Argv" | "ArgvCell" => Form::Absent,
        "Aint" if function.legacy => Form::ShortAddress,
        "Logical" | "Truth" => Form::Logical,
        "Index" => Form::Index,
        "Key" => Form::Key,
        "Attribute" | "Pointer" if takes_procedures => Form::State(attribute),
        "Attribute" | "AttributeCell" => Form::Attribute(attribute),
        "Ranges" => Form::Ranges,
        "Status" => Form::Status,
        "FortranStatus" => Form::FixedStatus { integers: true },
        "F08Status" => Form::FixedStatus { integers: false },
        "Choice" | "Pointer" => Form::Buffer,
        "PointerCell" if argument.kind == "detached_space" => Form::DetachedPointer,
        "PointerCell" => Form::BasePointer,
        "String" => Form::Text,
        "Strings" => Form::Texts,
        "StringLists" => Form::TextTable,
        name if HANDLES.contains(&name) => Form::Handle,
        _ if is_procedure(parameter) => Form::Procedure,
        name => match Width::of(&parameter.ty) {
            Some(width) => Form::Integer(width),
            None => bail!("the type `{name}` has no Fortran form"),
        },
    })
}

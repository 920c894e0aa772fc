//! Writes the interfaces of the modules.

use mpi_api_table::Direction;

use crate::binding::{Binding, Dummy, Form, Width};

/// How a procedure takes its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `use mpi`.
    Integers,
    /// `use mpi`, with `type(c_ptr)` for a base pointer.
    IntegersAndPointer,
    /// `mpi_f08`, with the addresses of buffers.
    F08,
    /// `mpi_f08`, with descriptors of buffers.
    F08Sections,
}

impl Style {
    fn is_f08(self) -> bool {
        matches!(self, Style::F08 | Style::F08Sections)
    }

    /// What the standard adds to the name of a specific procedure.
    fn suffix(self) -> &'static str {
        match self {
            Style::Integers => "",
            Style::IntegersAndPointer => "_cptr",
            Style::F08 => "_f08",
            Style::F08Sections => "_f08ts",
        }
    }
}

/// The interfaces of `use mpi` for a function and its profiling twin.
pub fn for_mpi(binding: &Binding) -> String {
    let name = &binding.function.name;
    let block = |p| match body(binding, p, Style::Integers) {
        plain if binding.has(Form::BasePointer) => {
            let pointer = body(binding, p, Style::IntegersAndPointer);
            format!("interface {p}{name}\n{plain}{pointer}end interface\n")
        }
        plain => format!("interface\n{plain}end interface\n"),
    };
    block("") + &block("P")
}

/// The interfaces of `mpi_f08` for a function and its profiling twin.
///
/// A large-count function joins the generic of its `ordinary` twin if integers tell them apart. It
/// has its own if only callbacks do, and none if nothing does.
pub fn for_mpi_f08(binding: &Binding, ordinary: Option<&Binding>, style: Style) -> String {
    let narrow = |binding: &Binding| -> Vec<_> {
        binding.present().map(|dummy| dummy.form == Form::Integer(Width::Default)).collect()
    };
    let generic = match ordinary {
        Some(ordinary) if narrow(ordinary) != narrow(binding) => &ordinary.function.name,
        Some(_) if !binding.has(Form::Procedure) => return String::new(),
        _ => &binding.function.name,
    };
    let block = |p| format!("interface {p}{generic}\n{}end interface\n", body(binding, p, style));
    block("") + &block("P")
}

/// The type that a function returns.
pub fn returned(binding: &Binding) -> Option<&'static str> {
    Some(match binding.function.returns.as_ref()?.name.as_str() {
        // Not DOUBLE PRECISION, which a compiler's flag may widen.
        "Double" => "real(kind=8)",
        "Aint" => integer(Width::Address),
        _ => integer(Width::Default),
    })
}

fn body(binding: &Binding, prefix: &str, style: Style) -> String {
    let name = format!("{prefix}{}{}", binding.function.name, style.suffix());
    let mut names: Vec<_> = binding.present().map(Dummy::name).collect();
    let mut lines = vec!["import".to_owned()];
    lines.extend(binding.present().flat_map(|dummy| declaration(binding, dummy, style)));
    if binding.has_ierror() {
        names.push("ierror");
        let attributes = if style.is_f08() { ", optional, intent(out)" } else { "" };
        lines.push(format!("integer{attributes} :: ierror"));
    }
    lines.extend(returned(binding).map(|ty| format!("{ty} :: {name}")));
    let unit = if returned(binding).is_some() { "function" } else { "subroutine" };
    let names: Vec<_> = names.chunks(4).map(|chunk| chunk.join(", ")).collect();
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let bind = style == Style::F08Sections && binding.is_asynchronous();
    let bind = if bind { " NO_COPY" } else { "" };
    format!("  {unit} {name}({}){bind}\n{lines}  end {unit}\n", names.join(", &\n      "))
}

fn declaration(binding: &Binding, dummy: &Dummy, style: Style) -> Vec<String> {
    let (name, f08) = (dummy.name(), style.is_f08());
    let (ty, leading) = element(dummy, style);
    let trailing = (dummy.is_array() || dummy.form == Form::Texts).then_some("*");
    let shape = leading.iter().map(String::as_str).chain(trailing).collect::<Vec<_>>().join(", ");
    let shape = if shape.is_empty() { shape } else { format!("({shape})") };

    // An output that may be a sentinel or stay unset has no intent, which would make it undefined.
    let is_text_or_attribute = matches!(dummy.form, Form::Text | Form::Attribute(_));
    let may_stay = dummy.is_array() || is_text_or_attribute;
    let intent = match (dummy.form, dummy.parameter.direction) {
        _ if !f08 => "",
        (Form::Procedure, _) => "",
        (Form::Buffer, _) if dummy.is_only_address() => "",
        (_, Direction::In) => ", intent(in)",
        (Form::Buffer | Form::Status, _) => "",
        (_, Direction::InOut) => ", intent(inout)",
        _ if may_stay || dummy.argument.parameters.len() > 1 => "",
        _ => ", intent(out)",
    };
    let kept = f08 && dummy.form == Form::Buffer && binding.is_asynchronous();
    let asynchronous = if kept { ", asynchronous" } else { "" };
    let untyped = dummy.form == Form::Buffer || (dummy.form == Form::DetachedPointer && !f08);
    if untyped && style != Style::F08Sections {
        return vec![
            format!("!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}"),
            format!("!DEC$ ATTRIBUTES NO_ARG_CHECK :: {name}"),
            format!("!DIR$ IGNORE_TKR {name}"),
            format!("type(*){intent} :: {name}(*)"),
        ];
    }
    vec![format!("{ty}{intent}{asynchronous} :: {name}{shape}")]
}

/// The type of a dummy argument, and the dimensions that it has even as a single value.
fn element(dummy: &Dummy, style: Style) -> (String, Option<String>) {
    let f08 = style.is_f08();
    let ty = &dummy.parameter.ty;
    let (ty, dimensions) = match dummy.form {
        Form::Integer(width) | Form::Attribute(width) | Form::State(width) => (integer(width), ""),
        Form::Logical => ("logical", ""),
        Form::Ranges => ("integer", "3, *"),
        Form::Handle if f08 => return (format!("type({})", ty.c), None),
        Form::Status if f08 => ("type(MPI_Status)", ""),
        Form::FixedStatus { integers: false } => ("type(MPI_Status)", ""),
        Form::Status | Form::FixedStatus { .. } => ("integer", "MPI_STATUS_SIZE"),
        Form::Buffer => ("type(*)", ".."),
        Form::BasePointer if style == Style::Integers => (integer(Width::Address), ""),
        Form::BasePointer | Form::DetachedPointer => ("type(c_ptr)", ""),
        Form::Text | Form::Texts => ("character(len=*)", ""),
        Form::TextTable => {
            return ("character(len=*)".into(), Some(format!("{}, *", dummy.argument.name())));
        }
        Form::Procedure if f08 => {
            return (format!("procedure({})", ty.c.trim_end_matches([' ', '*'])), None);
        }
        Form::Procedure => ("external", ""),
        Form::Absent | Form::ShortAddress | Form::Index | Form::Key | Form::Handle => {
            ("integer", "")
        }
    };
    (ty.to_owned(), (!dimensions.is_empty()).then(|| dimensions.to_owned()))
}

fn integer(width: Width) -> &'static str {
    match width {
        Width::Default => "integer",
        Width::Address => "integer(kind=MPI_ADDRESS_KIND)",
        Width::Offset => "integer(kind=MPI_OFFSET_KIND)",
        Width::Count => "integer(kind=MPI_COUNT_KIND)",
    }
}

//! Writes the conversion of each form of parameter.

use mpi_api_table::{Direction, Parameter};

use crate::binding::{Binding, Dummy, Form};
use crate::join;

/// How one parameter gets to C and back.
#[derive(Default)]
pub struct Steps {
    pub before: String,
    pub passed: String,
    pub c_type: String,
    pub after: String,
}

impl Steps {
    fn value(c_type: &str, passed: String) -> Self {
        Self { passed, c_type: c_type.to_owned(), ..Self::default() }
    }

    fn address(passed: impl Into<String>) -> Self {
        Self::value("Address", passed.into())
    }

    /// Passes the address that a local variable, made by `constructor`, gives.
    fn local(name: &str, constructor: String) -> Self {
        Self::address(format!("{name}_.address()"))
            .before(format!("let mut {name}_ = {constructor}"))
    }

    fn before(mut self, statement: String) -> Self {
        self.before += &(statement + ";\n");
        self
    }

    fn after(mut self, statement: String) -> Self {
        self.after += &(statement + ";\n");
        self
    }
}

pub fn convert(binding: &Binding, dummy: &Dummy) -> Steps {
    let name = dummy.name();
    let by_value = dummy.is_input() && !dummy.is_array();
    let Parameter { ty, direction, length: declared_length, .. } = dummy.parameter;
    let output_text = |p: &&Parameter| p.ty.name == "String" && p.direction == Direction::Out;
    let room = dummy.argument.parameters.iter().find(output_text).map(|room| &room.name);
    match (dummy.form, room) {
        (Form::Absent, _) => Steps::value("usize", "0".into()),
        (Form::Integer(_), Some(room)) if by_value => {
            Steps::value("c_int", format!("{room}_.limit({name})"))
        }
        (Form::Integer(_), Some(room)) if *direction == Direction::InOut => {
            Steps::address(format!("{room}_.size({name})"))
                .after(format!("{room}_.store_size({name})"))
        }
        (Form::Integer(width), _) if by_value => {
            Steps::value(width.rust(), format!("read({name})"))
        }
        (Form::Integer(_), _) if ty.name == "Int" && declared_length.as_deref() == Some("*") => {
            Steps::address(format!("sentinel::integers({name})"))
        }
        (Form::Logical, _) if by_value => Steps::value("c_int", format!("read({name})")),
        (Form::Key, _) if by_value => Steps::value("c_int", format!("number::key(read({name}))")),
        (Form::ShortAddress, _) => short_address(binding, dummy),
        (Form::Index, _) => index(dummy),
        (Form::Handle, _) => handle(binding, dummy),
        (Form::Status, _) => Steps::address(format!("sentinel::status({name})")),
        (Form::Buffer, _) => Steps::address(format!("sentinel::buffer({name})")),
        (Form::Text | Form::Texts | Form::TextTable, _) => text(binding, dummy),
        (Form::Attribute(_) | Form::State(_) | Form::Procedure, _) => callback(binding, dummy),
        _ => Steps::address(name),
    }
}

/// An expression for the number of a parameter's elements.
pub fn length(binding: &Binding, dummy: &Dummy) -> String {
    let Some(length) = &dummy.parameter.length else { return "1".into() };
    let given = binding.dummies.iter().find(|other| other.name() == length);
    let buffer = dummy.argument.name();
    match given {
        Some(given) => {
            let ty = &given.parameter.ty.rust;
            at_root(binding, format!("number::length::<{ty}>({length})"))
        }
        None if dummy.is_kind(&["send_addressed", "recv_addressed"]) => {
            format!("handle::neighbours(comm, {})", dummy.is_kind(&["recv_addressed"]))
        }
        None => format!(
            "if sentinel::buffer({buffer}) == IN_PLACE as Address {{ 0 }} else {{ handle::peers(comm) }}"
        ),
    }
}

/// What describes the programs to spawn may be unset on any rank but the root.
fn at_root(binding: &Binding, length: String) -> String {
    if binding.has(Form::Texts) {
        return format!("if handle::is_root(root, comm) {{ {length} }} else {{ 0 }}");
    }
    length
}

fn handle(binding: &Binding, dummy: &Dummy) -> Steps {
    let (name, ty) = (dummy.name(), &dummy.parameter.ty.name);
    if dummy.is_input() && !dummy.is_array() {
        return Steps::value(&format!("<{ty} as Object>::C"), format!("{ty}::to_c(read({name}))"));
    }
    let constructor = if dummy.parameter.direction == Direction::Out { "output" } else { "input" };
    let len = length(binding, dummy);
    let steps = Steps::local(name, format!("Handles::<{ty}>::{constructor}({name}, || {len})"));
    if dummy.is_input() { steps } else { steps.after(format!("{name}_.store()")) }
}

/// The number of positions in an array is its kind's first parameter. A call that fails may set
/// neither, so they start as `MPI_UNDEFINED`.
fn index(dummy: &Dummy) -> Steps {
    let name = dummy.name();
    let (first, len) = match dummy.argument.name() {
        count if dummy.is_array() => (count, format!("number::length::<c_int>({count})")),
        _ => (name, "1".to_owned()),
    };
    Steps::address(name)
        .before(format!("write({first}, UNDEFINED)"))
        .after(format!("number::count_from_one({name}, {len})"))
}

fn short_address(binding: &Binding, dummy: &Dummy) -> Steps {
    let name = dummy.name();
    if dummy.is_array() {
        let len = length(binding, dummy);
        Steps::address(format!("{name}_.as_mut_ptr().cast()"))
            .before(format!("let mut {name}_ = number::widened({name}, {len})"))
    } else if dummy.is_input() {
        Steps::value("isize", format!("read::<c_int>({name}) as isize"))
    } else {
        Steps::address(format!("lend(&mut {name}_)"))
            .before(format!("let mut {name}_ = 0isize"))
            .after(format!("write({name}, {name}_ as c_int)"))
    }
}

fn text(binding: &Binding, dummy: &Dummy) -> Steps {
    let name = dummy.name();
    let string = format!("{name}, {name}_hidden");
    let programs =
        || at_root(binding, format!("number::length::<c_int>({})", dummy.argument.name()));
    let constructor = match dummy.form {
        Form::TextTable => format!("text::argument_table({string}, {})", programs()),
        Form::Texts if binding.has(Form::TextTable) => {
            format!("text::words({string}, {})", programs())
        }
        Form::Texts => format!("text::arguments({string}, {})", at_root(binding, "1".into())),
        _ if !dummy.is_input() => {
            return Steps::local(name, format!("Room::new({string})"))
                .after(format!("{name}_.store()"));
        }
        _ if dummy.is_kind(&["string", "limited_string"]) => format!("Text::name({string})"),
        _ => format!("Text::word({string})"),
    };
    Steps::local(name, constructor)
}

/// Procedures that share a kind with their state are bundled with it. Others are marked.
fn callback(binding: &Binding, dummy: &Dummy) -> Steps {
    let name = dummy.name();
    let siblings = &dummy.argument.parameters;
    let mark = |ty: &str, address: &str| {
        Steps::address(format!("{name}_mark.0"))
            .before(format!("let {name}_mark = Mark::new::<{ty}>({address})"))
    };
    match dummy.form {
        // The mark is on a copy, whose address no other thread can be passing.
        Form::Attribute(width) => {
            let (ty, mut steps) =
                (width.rust(), mark(width.rust(), &format!("lend(&mut {name}_)")));
            if dummy.is_input() {
                steps.before.insert_str(0, &format!("let mut {name}_: {ty} = read({name});\n"));
                return steps;
            }
            steps.before.insert_str(0, &format!("let mut {name}_ = 0isize;\n"));
            let found = format!("returned == SUCCESS && read::<c_int>({}) != 0", siblings[1].name);
            steps.after(format!("if {found} {{ write({name}, {name}_ as {ty}) }}"))
        }
        Form::State(width) if siblings.len() == 1 => {
            Steps::value("isize", format!("read::<{}>({name}) as isize", width.rust()))
        }
        Form::State(_) => {
            let procedures = siblings.iter().map(|p| p.name.clone()).filter(|other| other != name);
            Steps::address(format!("Bundle::leak([{}], {name})", join(procedures)))
        }
        _ if siblings.len() == 1 => {
            mark(if binding.function.legacy { "c_int" } else { "isize" }, name)
        }
        _ => {
            let at = siblings.iter().take_while(|parameter| parameter.name != name).count();
            let function = match dummy.parameter.ty.name.as_str() {
                "GrequestQuery" => format!("grequest_query::<{at}>"),
                "GrequestFree" => format!("grequest_free::<{at}>"),
                "GrequestCancel" => format!("grequest_cancel::<{at}>"),
                "FileExtent" => format!("file_extent::<{at}>"),
                "Conversion" => format!("conversion::<{at}, c_int>"),
                "LargeConversion" => format!("conversion::<{at}, i64>"),
                other => format!("no_function_for_{other}"),
            };
            Steps::address(format!(
                "callback::unless_null({name}, callback::{function} as Address)"
            ))
        }
    }
}

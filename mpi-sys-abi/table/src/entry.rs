//! Writes the Rust entry points.

use crate::model::{Argument, Chapter, Direction, Function, Parameter, Passing, Role};
use crate::parse::conversion_order;

/// Every entry point of one ABI. Each chapter is a module, so that they compile side by side.
pub fn entry_points(chapters: &[Chapter], abi: &str) -> String {
    let mut numbers = 0..;
    let module = |chapter: &Chapter| {
        let functions = chapter.functions.iter().filter(|function| function.is_in(abi));
        format!(
            "#[allow(unused, clippy::all, clippy::undocumented_unsafe_blocks)]\n\
             mod {} {{\nuse super::A;\nuse mpi_sys_abi::prelude::*;\n\n{}}}\n",
            chapter.name,
            functions.zip(&mut numbers).map(entry_point).collect::<String>(),
        )
    };
    chapters.iter().map(module).collect()
}

/// `MPI_x` has the body, as most calls go there. `PMPI_x` jumps to it, and is bound to it at link
/// time, so a tool that replaces `MPI_x` does not get its own call back.
fn entry_point((function, number): (&Function, usize)) -> String {
    let name = &function.name;
    let parameters = join(function.parameters().map(|p| format!("{}: {}", p.name, rust_type(p))));
    let names = join(function.parameters().map(|parameter| parameter.name.clone()));
    let (returns, body) = match &function.returns {
        Some(ty) => (&ty.rust[..], format!("    {}\n", function.body)),
        None => ("c_int", checked_body(function, number, &names)),
    };
    let signature = format!("{name}({parameters}) -> {returns}");
    format!(
        "#[unsafe(no_mangle)]\n#[inline(never)]\n\
         unsafe extern \"C-unwind\" fn {signature} {{ unsafe {{\n{body}}} }}\n\
         #[unsafe(no_mangle)]\n\
         unsafe extern \"C-unwind\" fn P{signature} {{ unsafe {{ {name}({names}) }} }}\n\n"
    )
}

/// Checks the arguments, evaluates the row's body, stores the results, and reports any failure.
fn checked_body(function: &Function, number: usize, names: &str) -> String {
    let arguments = &function.arguments;
    let blame = |index: usize| {
        let before: usize = arguments[..index].iter().map(|a| a.parameters.len()).sum();
        format!(".map_err(|fault| fault.in_argument({before}))?")
    };

    let mut steps = vec![format!("call::enter({})?", function.anytime)];
    for index in conversion_order(function).expect("checked when parsed") {
        steps.extend(conversion(&arguments[index]).map(|step| step + &blame(index)));
    }
    let outputs = || arguments.iter().enumerate().filter(|(_, argument)| !argument.role.is_input());
    let results = join(outputs().map(|(_, argument)| argument.name().to_owned()));
    steps.push(format!("let ({results}) = {}", function.body));
    let updates = arguments.iter().filter(|argument| argument.role == Role::Update);
    steps.extend(updates.map(|argument| format!("put_{}()", argument.name())));
    for (index, argument) in outputs() {
        let check = if argument.role == Role::Out { blame(index) } else { "?".to_owned() };
        steps.push(format!("put_{0}.put({0}){check}", argument.name()));
    }

    let steps: String = steps.iter().map(|step| format!("        {step};\n")).collect();
    let signature = format!("\"{}({names})\"", function.name);
    let report = match error_owner(function) {
        _ if function.tool => "call::tool_code::<A>(fault)".to_owned(),
        Some(owner) => format!("call::fail_on::<A, {owner}, fault, {signature})"),
        None => format!("call::fail::<A>(fault, {signature})"),
    };
    let name = &function.name;
    format!(
        "    const ENTRY: &Entry = &Entry::new({number}, \"{name}\");\n    \
         let visit = ENTRY.begin();\n    \
         let checked = move || -> Checked<()> {{\n{steps}        Ok(())\n    }};\n    \
         let code = match checked() {{ Ok(()) => A::SUCCESS, Err(fault) => {report} }};\n    \
         ENTRY.end(visit);\n    code\n"
    )
}

fn conversion(argument: &Argument) -> Option<String> {
    let name = argument.name();
    let pattern = match argument.role {
        Role::Raw => return None,
        Role::In => format!("mut {name}"),
        Role::Out | Role::Outcome => format!("put_{name}"),
        Role::Update => format!("(mut {name}, put_{name})"),
    };
    let raw = argument.parameters.iter().map(|parameter| parameter.name.clone());
    let inputs = join(raw.chain(argument.context.iter().cloned()));
    Some(format!("let {pattern} = {}::<A>({inputs})", argument.converter))
}

/// The type and value of the first handle passed in whose object has an error handler.
fn error_owner(function: &Function) -> Option<String> {
    if let Some(ty) = &function.default_handler {
        return Some(format!("{ty}>(None::<usize>"));
    }
    let owns = |p: &&Parameter| p.ty.handles_errors && p.direction != Direction::Out;
    let Parameter { name, direction, ty, .. } = function.parameters().find(owns)?;
    Some(match direction {
        Direction::In => format!("{}>(Some({name})", ty.name),
        _ => format!("{}>({name}.as_ref().copied()", ty.name),
    })
}

fn rust_type(parameter: &Parameter) -> String {
    let rust = &parameter.ty.rust;
    match (parameter.ty.passing, parameter.direction, &parameter.length) {
        (Passing::Verbatim, ..) | (Passing::Value, Direction::In, None) => rust.clone(),
        (_, Direction::In, _) => format!("*const {rust}"),
        _ => format!("*mut {rust}"),
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

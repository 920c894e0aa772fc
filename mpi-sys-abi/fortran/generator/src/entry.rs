//! Writes the Rust entry points.

use mpi_api_table::Direction;

use crate::binding::{Binding, Dummy, Form};
use crate::conversion::{convert, length};
use crate::family::Family;
use crate::{join, symbols};

/// A module with the entry points of one function, under all their names.
///
/// Each is generic over whether it calls the `PMPI_` function, so that a tool which replaces both
/// the Fortran and the C function sees a call once.
pub fn entry_points(binding: &Binding, family: &Family) -> String {
    let name = &binding.function.name;
    let steps: Vec<_> = binding.dummies.iter().map(|dummy| convert(binding, dummy)).collect();
    let c_parameters = join(steps.iter().map(|step| format!("_: {}", step.c_type)));
    let c_returns = binding.function.returns.as_ref().map_or("c_int", |ty| &ty.rust);

    let (mut before, mut after) = (String::new(), String::new());
    if let (true, Some((requests, len, purpose))) = (family.descriptors, requests(binding)) {
        before = format!("let watch = Watch::new({requests}, {len}, Use::{purpose});\n");
        after = format!("if let Some(watch) = watch {{ watch.finish({requests}) }}\n");
    }
    before.extend(steps.iter().map(|step| step.before.as_str()));
    after.extend(steps.iter().map(|step| step.after.as_str()));
    if binding.has_ierror() {
        after += "report(ierror, returned);\n";
    }
    let passed = join(steps.iter().map(|step| step.passed.clone()));
    let body = format!(
        "{before}let returned = if PROFILING {{ P{name} }} else {{ {name} }}({passed});\n\
         {after}returned"
    );

    let mut text = format!(
        "mod {name} {{\nuse super::*;\nunsafe extern \"C-unwind\" {{\n\
         fn {name}({c_parameters}) -> {c_returns};\nfn P{name}({c_parameters}) -> {c_returns};\n}}\n"
    );
    let mut add = |function: &str, body: &str, names: [Vec<String>; 2]| {
        text += &format!(
            "unsafe extern \"C-unwind\" fn {function}<const PROFILING: bool>({}) -> {c_returns} \
             {{ unsafe {{\n{body}\n}} }}\n",
            join(parameters(binding).map(|(name, ty)| format!("{name}: {ty}"))),
        );
        for (profiling, names) in [false, true].into_iter().zip(names) {
            text += &symbols::export(&format!("{function}::<{profiling}>"), names);
        }
    };
    let (mut plain, old) = (symbols::f08(binding, family, "f08"), symbols::mpif(binding));
    if let Some(dummy) = binding.present().find(|dummy| dummy.form == Form::DetachedPointer) {
        let unused = format!("let mut unused = 0usize;\nlet {} = lend(&mut unused);", dummy.name());
        add("without_pointer", &format!("{unused}\n{}", forward(binding)), old);
    } else {
        plain.iter_mut().zip(old).for_each(|(names, more)| names.extend(more));
    }
    add("plain", &body, plain);
    if family.descriptors && binding.has(Form::Buffer) {
        add("described", &described(binding), symbols::f08(binding, family, "f08ts"));
    }
    text + "}\n"
}

/// The names and types of what Fortran passes. The lengths of strings come last.
fn parameters(binding: &Binding) -> impl Iterator<Item = (String, &'static str)> {
    let names = binding.present().map(Dummy::name).chain(binding.has_ierror().then_some("ierror"));
    let strings = [Form::Text, Form::Texts, Form::TextTable];
    let strings = binding.present().filter(move |dummy| strings.contains(&dummy.form));
    let lengths = strings.map(|dummy| (format!("{}_hidden", dummy.name()), "usize"));
    names.map(|name| (name.to_owned(), "Address")).chain(lengths)
}

fn forward(binding: &Binding) -> String {
    format!("plain::<PROFILING>({})", join(parameters(binding).map(|(name, _)| name)))
}

/// The body that turns descriptors into addresses, and goes on to the plain entry point.
fn described(binding: &Binding) -> String {
    let request = binding.find("Request").map(Dummy::name);
    // A partitioned operation reads and writes its buffer at any time.
    let partitioned = |dummy: &Dummy| dummy.argument.converter == "kind::parts";
    let can_copy = !binding.present().any(partitioned)
        && binding.find("Win").is_none()
        && (request.is_some() || !binding.is_asynchronous());
    let (mut before, mut after) = (String::new(), String::new());
    for dummy in binding.present().filter(|dummy| dummy.form == Form::Buffer) {
        let name = dummy.name();
        if dummy.is_only_address() {
            before += &format!("let {name} = read::<Address>({name});\n");
            continue;
        }
        before += &format!("let mut {name}_ = Buffer::new({name});\n");
        if let Some((count, datatype)) = dummy.description() {
            let pair = format!("({}, {})", count.name, datatype.name);
            before += &format!("let {pair} = {name}_.describe::<{}>{pair};\n", count.ty.rust);
        }
        let owner = binding.present().find(|dummy| dummy.parameter.ty.handles_errors);
        if let (false, Some(owner)) = (can_copy, owner) {
            let (ty, owner) = (&owner.parameter.ty.name, owner.name());
            before += &format!(
                "if {name}_.needs_copy() {{ \
                 return section::refuse::<{ty}>(PMPI_{ty}_call_errhandler, {owner}, ierror) }}\n"
            );
        }
        before += &format!("let {name} = {name}_.address({});\n", !dummy.is_input());
        after += &format!("{name}_.finish(returned, {});\n", request.unwrap_or("null_mut()"));
    }
    format!("{before}let returned = {};\n{after}returned", forward(binding))
}

/// The requests that a call starts, completes or frees: their name, their number, and which it is.
fn requests<'a>(binding: &'a Binding) -> Option<(&'a str, String, &'static str)> {
    let requests = binding.find("Request").filter(|d| d.parameter.direction != Direction::Out)?;
    let purpose = match requests.parameter.direction {
        _ if binding.has(Form::Status) => "Complete",
        _ if requests.is_kind(&["freed_request"]) => "Free",
        // Cancelling looks like starting. It changes nothing, as only an active request allows it.
        Direction::InOut => "Start",
        _ => return None,
    };
    Some((requests.name(), length(binding, requests), purpose))
}

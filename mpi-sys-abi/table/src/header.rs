//! Writes the C headers.

use anyhow::Result;

use crate::model::{Direction, Function, Parameter, Passing};
use crate::{ABIS, Api, read};

const LINE_WIDTH: usize = 100;

/// Each header's path under `include`, and its text.
pub fn headers(api: &Api) -> Result<Vec<(&'static str, String)>> {
    let mut headers = Vec::new();
    for (column, abi) in ABIS.iter().enumerate() {
        let Some(path) = abi.header else { continue };
        let text = read("header/frame.h")?
            .replace("@LIBRARY@", abi.soname)
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@TYPES@", &read(format!("header/{}.h", abi.name))?)
            .replace("@CONSTANTS@", &api.constants.c_definitions(column))
            .replace("@CALLBACKS@", &read("header/callbacks.h")?)
            .replace("@FUNCTIONS@", &prototypes(api, |f| f.is_in(abi.name) && !f.extension));
        headers.push((path, text));
    }
    let extensions = prototypes(api, |f| f.extension && f.is_in("mpich"));
    headers.push(("mpi-ext.h", read("header/frame-ext.h")?.replace("@FUNCTIONS@", &extensions)));
    Ok(headers)
}

/// The wanted functions chapter by chapter, and then their profiling twins.
fn prototypes(api: &Api, wanted: impl Fn(&Function) -> bool) -> String {
    let mut blocks = Vec::new();
    for (prefix, note) in [("", ""), ("P", ", for profiling tools")] {
        for chapter in &api.chapters {
            let functions = chapter.functions.iter().filter(|function| wanted(function));
            let text: String = functions.map(|function| prototype(prefix, function)).collect();
            if !text.is_empty() {
                blocks.push(format!("/* {}{note} */\n{text}", chapter.name.replace('_', " ")));
            }
        }
    }
    blocks.join("\n")
}

fn prototype(prefix: &str, function: &Function) -> String {
    let mut parameters: Vec<_> = function.parameters().map(declaration).collect();
    if function.variadic {
        parameters.push("...".into());
    } else if parameters.is_empty() {
        parameters.push("void".into());
    }
    let returns = function.returns.as_ref().map_or("int", |ty| &ty.c);
    let mut lines = vec![format!("{returns} {prefix}{}({}", function.name, parameters[0])];
    for parameter in &parameters[1..] {
        let last = lines.len() - 1;
        lines[last].push(',');
        if lines[last].len() + parameter.len() + " );".len() > LINE_WIDTH {
            lines.push(format!("    {parameter}"));
        } else {
            lines[last] += &format!(" {parameter}");
        }
    }
    lines.join("\n") + ");\n"
}

fn declaration(parameter: &Parameter) -> String {
    let Parameter { name, direction, ty, length } = parameter;
    let constant = if *direction == Direction::In { "const " } else { "" };
    let c = &ty.c;
    let text = match (ty.passing, direction, length) {
        (Passing::Verbatim, ..) => c.replace('$', name),
        (Passing::Value, Direction::In, None) => format!("{c} {name}"),
        // Arrays too: with `[]`, GCC warns about sentinels such as MPI_STATUSES_IGNORE.
        _ => format!("{constant}{c} *{name}"),
    };
    text.replace("* ", "*")
}

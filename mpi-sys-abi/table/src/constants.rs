//! Reads `constants.txt`, and writes it as C and as Rust.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use crate::ABIS;
use crate::syntax::statements;

/// The constants of every ABI.
pub struct Constants {
    /// In the file's order.
    pub sections: Vec<Section>,
}

/// Constants of one C type.
pub struct Section {
    /// That type.
    pub c_type: String,
    /// The name under which Rust gets them as a list, if it does.
    pub list: Option<String>,
    /// The size of each [`Value::Object`] among them.
    pub object_bytes: usize,
    /// In the file's order.
    pub constants: Vec<Constant>,
}

/// One row.
pub struct Constant {
    /// The C name.
    pub name: String,
    /// A value for each of [`ABIS`] that has the constant.
    pub values: Vec<Option<Value>>,
}

/// What a constant is in one ABI.
pub enum Value {
    /// A number, and how the table spells it.
    Number(i64, String),
    /// An exported variable that holds this address.
    Variable(i64),
    /// An exported function.
    Function(String),
    /// The address of an exported object, and the number that Fortran has for it.
    Object(String, i64),
}

impl Value {
    fn parse(text: &str) -> Result<Option<Self>> {
        Ok(Some(if text == "-" {
            return Ok(None);
        } else if let Some(address) = text.strip_prefix("extern:") {
            Self::Variable(address.parse()?)
        } else if let Some((symbol, number)) = text.split_once('=') {
            Self::Object(symbol.to_owned(), number.parse()?)
        } else if text.starts_with(char::is_alphabetic) {
            Self::Function(text.to_owned())
        } else if let Some(digits) = text.strip_prefix("0x") {
            Self::Number(i64::from_str_radix(digits, 16)?, text.to_owned())
        } else {
            Self::Number(text.parse()?, text.to_owned())
        }))
    }
}

impl Constant {
    /// Its value in one ABI, or for an object, Fortran's number.
    pub fn number(&self, column: usize) -> Option<i64> {
        match self.values[column].as_ref()? {
            Value::Number(number, _) | Value::Variable(number) | Value::Object(_, number) => {
                Some(*number)
            }
            Value::Function(_) => None,
        }
    }
}

impl Constants {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut constants = Self { sections: Vec::new() };
        for (line, text) in statements(text) {
            constants.add(&text).with_context(|| format!("constants.txt:{line}"))?;
        }
        Ok(constants)
    }

    fn add(&mut self, text: &str) -> Result<()> {
        if let Some((c_type, list)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let mut words = list.split_whitespace();
            self.sections.push(Section {
                c_type: c_type.to_owned(),
                list: words.next().map(str::to_owned),
                object_bytes: words.next().map_or(Ok(0), str::parse)?,
                constants: Vec::new(),
            });
            return Ok(());
        }
        let mut columns = text.split_whitespace();
        let name = columns.next().unwrap_or_default().to_owned();
        let Some(section) = self.sections.last_mut() else {
            ensure!(columns.eq(ABIS.iter().map(|abi| abi.name)), "expected a column for each ABI");
            return Ok(());
        };
        let values = columns.map(Value::parse).collect::<Result<Vec<_>>>()?;
        ensure!(values.len() == ABIS.len(), "expected a value for each ABI");
        section.constants.push(Constant { name, values });
        Ok(())
    }

    pub(crate) fn c_definitions(&self, column: usize) -> String {
        let blocks = self.sections.iter().map(|section| section.c_definitions(column));
        blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// The trait `Constants`, and a type for each ABI that implements it.
    pub(crate) fn rust_tables(&self) -> String {
        let items: Vec<_> = self.sections.iter().flat_map(Section::rust_items).collect();
        let mut text = "/// The numbers of an ABI.\npub trait Constants {\n".to_owned();
        for RustItem { about, declaration, .. } in &items {
            text += &format!("    /// {about}\n    const {declaration};\n");
        }
        for (column, abi) in ABIS.iter().enumerate() {
            let name = abi.name[..1].to_uppercase() + &abi.name[1..];
            text += &format!("}}\n\n/// The ABI of `{}`.\npub struct {name};\n\n", abi.soname);
            text += &format!("impl Constants for {name} {{\n");
            for RustItem { declaration, values, .. } in &items {
                text += &format!("    const {declaration} = {};\n", values[column]);
            }
        }
        text + "}\n"
    }

    /// The variables that one library exports. The Fortran library sets some when it is loaded.
    pub(crate) fn rust_variables(&self, column: usize) -> String {
        let variable = |Constant { name, values }: &Constant| match values[column] {
            Some(Value::Variable(address)) => {
                format!("#[unsafe(no_mangle)]\nstatic mut {name}: isize = {address};\n")
            }
            _ => String::new(),
        };
        self.sections.iter().flat_map(|section| &section.constants).map(variable).collect()
    }

    /// The objects that one library exports, and if it has any, the function `register_objects`.
    pub(crate) fn rust_objects(&self, column: usize) -> String {
        let mut objects = BTreeMap::new();
        for section in &self.sections {
            for constant in &section.constants {
                if let Some(Value::Object(symbol, number)) = &constant.values[column] {
                    objects.insert(symbol, (section, number));
                }
            }
        }
        let (mut statics, mut calls) = (String::new(), String::new());
        for (symbol, (Section { c_type, object_bytes, .. }, number)) in objects {
            let family = c_type.trim_start_matches("MPI_");
            statics += &format!("object!({symbol}, {object_bytes});\n");
            calls += &format!(
                "    register(Family::{family}, {number}, (&raw const {symbol}).addr());\n"
            );
        }
        if calls.is_empty() {
            return calls;
        }
        format!("{statics}extern \"C\" fn register_objects() {{\n{calls}}}\n")
    }
}

/// An associated constant of the trait, with its value in each ABI.
struct RustItem {
    about: String,
    declaration: String,
    values: Vec<String>,
}

impl Section {
    fn c_definitions(&self, column: usize) -> String {
        let ty = &self.c_type;
        let present = self.constants.iter().filter(|constant| constant.values[column].is_some());
        if let Some(tag) = ty.strip_prefix("enum ") {
            let member = |c: &Constant| Some(format!("    {} = {}", c.name, c.number(column)?));
            let members: Vec<_> = present.filter_map(member).collect();
            return format!("typedef enum {tag} {{\n{}\n}} {tag};\n", members.join(",\n"));
        }
        let definition = |Constant { name, values }: &Constant| {
            let value = match values[column].as_ref()? {
                Value::Variable(_) => return Some(format!("extern {ty} const {name};\n")),
                Value::Number(0.., text) if ty == "int" => text.clone(),
                Value::Number(_, text) if ty == "int" => format!("({text})"),
                Value::Number(_, text) | Value::Function(text) => format!("(({ty}){text})"),
                Value::Object(symbol, _) => format!("(({ty})&{symbol})"),
            };
            Some(format!("#define {name} {value}\n"))
        };
        present.filter_map(definition).collect()
    }

    fn rust_items(&self) -> Vec<RustItem> {
        let columns = || 0..ABIS.len();
        let list = self.list.iter().map(|list| {
            let entries = |column| {
                let named =
                    self.constants.iter().filter_map(|c| Some((&c.name, c.number(column)?)));
                format!("&{:?}", named.collect::<Vec<_>>())
            };
            RustItem {
                about: format!("Names and values of type `{}`.", self.c_type),
                declaration: format!("{list}: &'static [(&'static str, i64)]"),
                values: columns().map(entries).collect(),
            }
        });
        let ty = match self.c_type.as_str() {
            ty if ty == "int" || ty.starts_with("enum ") => "i32",
            "MPI_Offset" => "i64",
            // A handle need not be a number in every ABI, so it is only in its list.
            _ if self.list.is_some() => return list.collect(),
            _ => "isize",
        };
        let item = |constant: &Constant| {
            let name = constant.name.trim_start_matches("MPI_");
            let numbers: Vec<_> = columns().map(|column| constant.number(column)).collect();
            let (ty, values) = if numbers.contains(&None) {
                (format!("Option<{ty}>"), numbers.iter().map(|n| format!("{n:?}")).collect())
            } else {
                (ty.to_owned(), numbers.iter().flatten().map(i64::to_string).collect())
            };
            let about = format!("`{}`", constant.name);
            RustItem { about, declaration: format!("{name}: {ty}"), values }
        };
        list.chain(self.constants.iter().map(item)).collect()
    }
}

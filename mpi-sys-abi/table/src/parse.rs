//! Turns types, kinds, forms and rows into functions.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use crate::ABIS;
use crate::model::{Argument, Chapter, Direction, Function, Parameter, Passing, Role, Type};
use crate::syntax::{Statement, bracketed, list, mentions, statements};

/// Parses `types.txt` and the chapters, each a name and a text. A declaration serves all chapters.
pub fn chapters(types: &str, files: &[(String, String)]) -> Result<Vec<Chapter>> {
    let mut scope = Scope::default();
    for (line, text) in statements(types) {
        scope.declare_type(&text).with_context(|| format!("types.txt:{line}"))?;
    }
    let mut rows = Vec::new();
    for (chapter, (name, text)) in files.iter().enumerate() {
        for (line, text) in statements(text) {
            let place = format!("{name}.api:{line}");
            if !scope.declare(&text).context(place.clone())? {
                rows.push((chapter, place, text));
            }
        }
    }
    let empty = |(name, _): &(String, String)| Chapter { name: name.clone(), functions: vec![] };
    let mut chapters: Vec<_> = files.iter().map(empty).collect();
    let mut exported = HashSet::new();
    for (chapter, place, text) in rows {
        for function in scope.expand(&text).context(place.clone())? {
            for abi in ABIS.iter().filter(|abi| function.is_in(abi.name)) {
                let name = &function.name;
                ensure!(exported.insert((abi.name, name.clone())), "{place}: a second {name}");
            }
            chapters[chapter].functions.push(function);
        }
    }
    Ok(chapters)
}

/// Everything that rows may refer to.
#[derive(Default)]
struct Scope {
    types: HashMap<String, Type>,
    kinds: HashMap<String, Argument>,
    /// For each family, the statements that declare its forms.
    families: HashMap<String, Vec<String>>,
}

impl Scope {
    fn declare_type(&mut self, text: &str) -> Result<()> {
        let columns: Vec<_> = text.split("  ").map(str::trim).filter(|c| !c.is_empty()).collect();
        let [name, c, rust, notes @ ..] = &columns[..] else { bail!("expected three columns") };
        let mut ty = Type {
            name: name.to_string(),
            c: c.to_string(),
            rust: rust.to_string(),
            passing: if c.contains('$') { Passing::Verbatim } else { Passing::Value },
            large: None,
            handles_errors: false,
        };
        for note in notes {
            match (*note, note.strip_prefix("large ")) {
                (_, Some(large)) => ty.large = Some(large.to_owned()),
                ("by address", _) => ty.passing = Passing::Address,
                ("handles errors", _) => ty.handles_errors = true,
                _ => bail!("unknown note `{note}`"),
            }
        }
        ensure!(self.types.insert(ty.name.clone(), ty).is_none(), "a second type `{name}`");
        Ok(())
    }

    /// Records a kind or a form, and says whether the statement was one.
    fn declare(&mut self, text: &str) -> Result<bool> {
        let statement = Statement::parse(text)?;
        let role = match statement.words[..] {
            ["in"] => Role::In,
            ["out"] => Role::Out,
            ["outcome"] => Role::Outcome,
            ["update"] => Role::Update,
            ["form", family, ..] => {
                self.families.entry(family.to_owned()).or_default().push(text.to_owned());
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let name = statement.name;
        let (stray, context) = bracketed(statement.tail)?;
        ensure!(stray.is_empty(), "unexpected `{stray}`");
        ensure!(!statement.items.is_empty(), "kind `{name}` has no parameter");
        let kind = Argument {
            kind: name.to_owned(),
            role,
            converter: statement.body.map_or_else(|| format!("kind::{name}"), str::to_owned),
            context: owned_list(context.unwrap_or_default()),
            parameters: statement.items.iter().map(|p| self.parameter(p)).collect::<Result<_>>()?,
        };
        ensure!(self.kinds.insert(name.to_owned(), kind).is_none(), "a second kind `{name}`");
        Ok(true)
    }

    fn ty(&self, name: &str) -> Result<Type> {
        self.types.get(name).cloned().with_context(|| format!("unknown type `{name}`"))
    }

    /// Parses `NAME: [out|inout] TYPE[LENGTH]`.
    fn parameter(&self, text: &str) -> Result<Parameter> {
        let (name, rest) =
            text.split_once(": ").with_context(|| format!("`{text}` has no type"))?;
        let (direction, rest) = match rest.split_once(' ') {
            Some(("out", rest)) => (Direction::Out, rest),
            Some(("inout", rest)) => (Direction::InOut, rest),
            _ => (Direction::In, rest),
        };
        let (ty, length) = bracketed(rest)?;
        let length = length.map(str::to_owned);
        Ok(Parameter { name: name.to_owned(), direction, ty: self.ty(ty)?, length })
    }

    /// Parses `[NAME...:] KIND[CONTEXT]`, or a parameter that needs no kind.
    fn argument(&self, text: &str) -> Result<Argument> {
        let (names, rest) = text.split_once(": ").unwrap_or(("", text));
        let (kind, context) = bracketed(rest)?;
        if kind.contains(char::is_uppercase) {
            let (kind, parameters) = (kind.to_owned(), vec![self.parameter(text)?]);
            let (converter, context) = Default::default();
            return Ok(Argument { kind, role: Role::Raw, converter, context, parameters });
        }
        let declared = self.kinds.get(kind).with_context(|| format!("unknown kind `{kind}`"))?;
        let mut argument = declared.clone();
        // A length follows the parameter or context that it names.
        let mut renamed = HashMap::new();
        if !names.is_empty() {
            let wanted = declared.parameters.len();
            ensure!(names.split(' ').count() == wanted, "`{kind}` takes {wanted} names");
            for (parameter, name) in argument.parameters.iter_mut().zip(names.split(' ')) {
                renamed.insert(std::mem::replace(&mut parameter.name, name.into()), name.into());
            }
        }
        if let Some(context) = context {
            argument.context = owned_list(context);
            let wanted = declared.context.len();
            ensure!(argument.context.len() == wanted, "`{kind}` takes {wanted} in brackets");
            renamed.extend(declared.context.iter().cloned().zip(argument.context.clone()));
        }
        for length in argument.parameters.iter_mut().filter_map(|p| p.length.as_mut()) {
            *length = renamed.get(length).unwrap_or(length).clone();
        }
        Ok(argument)
    }

    fn arguments(&self, statement: &Statement) -> Result<Vec<Argument>> {
        statement.items.iter().map(|item| self.argument(item)).collect()
    }

    /// Every function that a row stands for.
    fn expand(&self, text: &str) -> Result<Vec<Function>> {
        let row = Statement::parse(text)?;
        let mut base = Function { arguments: self.arguments(&row)?, ..Function::default() };
        base.name = row.name.to_owned();
        base.body = row.body.context("expected `=` and a body")?.to_owned();
        match row.tail.strip_prefix("->") {
            Some(ty) => base.returns = Some(self.ty(ty.trim())?),
            None => ensure!(row.tail.is_empty(), "unexpected `{}`", row.tail),
        }
        let mut forms = None;
        for &word in &row.words {
            match self.families.get(word) {
                Some(family) => forms = Some(family),
                None => self.qualify(&mut base, word)?,
            }
        }
        complete_call(&mut base);
        let variants = match forms {
            Some(forms) => {
                forms.iter().map(|form| self.form(&base, form)).collect::<Result<_>>()?
            }
            None => vec![base],
        };
        let mut functions = Vec::new();
        for mut function in variants {
            function.name.insert_str(0, if function.extension { "MPIX_" } else { "MPI_" });
            conversion_order(&function)?;
            let twin = self.large_twin(&function)?.filter(|_| !function.extension);
            functions.extend([function].into_iter().chain(twin));
        }
        Ok(functions)
    }

    /// Applies one of the words before a name.
    fn qualify(&self, function: &mut Function, word: &str) -> Result<()> {
        match word {
            "anytime" => function.anytime = true,
            "tool" => (function.tool, function.anytime) = (true, true),
            "legacy" => function.legacy = true,
            "variadic" => function.variadic = true,
            "extension" => function.extension = true,
            _ if self.types.get(word).is_some_and(|ty| ty.handles_errors) => {
                function.default_handler = Some(word.to_owned());
            }
            _ if ABIS.iter().any(|abi| abi.name == word) => function.abis.push(word.to_owned()),
            _ => bail!("unknown `{word}`"),
        }
        Ok(())
    }

    /// Applies `form FAMILY WORD... NAME(ARGUMENT...) = BODY`, in which `{}` is the row's name or
    /// body.
    fn form(&self, base: &Function, text: &str) -> Result<Function> {
        let form = Statement::parse(text)?;
        let mut function = base.clone();
        for word in &form.words[2..] {
            self.qualify(&mut function, word)?;
        }
        let starts_name = form.name.starts_with("{}");
        let stem = if starts_name { base.name.clone() } else { base.name.to_lowercase() };
        function.name = form.name.replace("{}", &stem);
        function.arguments.extend(self.arguments(&form)?);
        function.body = form.body.context("a form needs a body")?.replace("{}", &base.body);
        Ok(function)
    }

    /// The `_c` twin, if any parameter has a larger type.
    fn large_twin(&self, function: &Function) -> Result<Option<Function>> {
        let mut twin = function.clone();
        twin.name += "_c";
        for parameter in twin.arguments.iter_mut().flat_map(|argument| &mut argument.parameters) {
            if let Some(large) = &parameter.ty.large {
                parameter.ty = self.ty(large)?;
            }
        }
        Ok(function.parameters().any(|parameter| parameter.ty.large.is_some()).then_some(twin))
    }
}

fn owned_list(text: &str) -> Vec<String> {
    list(text).into_iter().map(str::to_owned).collect()
}

/// Makes a body that is only a function's path into a call with the inputs in order.
fn complete_call(function: &mut Function) {
    let Some((_, last)) = function.body.rsplit_once("::") else { return };
    let is_path = function.body.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
    if is_path && last.starts_with(char::is_lowercase) {
        let inputs = function.arguments.iter().filter(|argument| argument.role.is_input());
        let inputs: Vec<_> = inputs.map(Argument::name).collect();
        let keeps_result = function.arguments.iter().any(|argument| argument.role == Role::Outcome);
        let unwrap = if keeps_result { "" } else { "?" };
        function.body = format!("{}({}){unwrap}", function.body, inputs.join(", "));
    }
}

/// The indices of the arguments in the order of checking: that of C, but each after its context.
pub fn conversion_order(function: &Function) -> Result<Vec<usize>> {
    let arguments = &function.arguments;
    let needs = |user: usize, other: usize| {
        let name = arguments[other].name();
        user != other && arguments[user].context.iter().any(|item| mentions(item, name))
    };
    let mut waiting: Vec<_> = (0..arguments.len()).collect();
    let mut order = Vec::new();
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|&a| !waiting.iter().any(|&b| needs(a, b)));
        order.push(waiting.remove(ready.context("the arguments need one another")?));
    }
    Ok(order)
}

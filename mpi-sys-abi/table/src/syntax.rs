//! The table's lexical layer: statements, lists and brackets.

use anyhow::{Context, Result, ensure};

/// The statements of a file with their line numbers. An indented line continues a statement, and a
/// line that starts with `#` is a comment.
pub fn statements(text: &str) -> Vec<(usize, String)> {
    let mut statements: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        match statements.last_mut() {
            Some((_, open)) if line.starts_with(' ') => *open = format!("{open} {content}"),
            _ => statements.push((number, content.to_owned())),
        }
    }
    statements
}

/// `WORD... NAME(ITEM, ...) TAIL = BODY`, the shape of every statement.
pub struct Statement<'a> {
    pub words: Vec<&'a str>,
    pub name: &'a str,
    pub items: Vec<&'a str>,
    pub tail: &'a str,
    pub body: Option<&'a str>,
}

impl<'a> Statement<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (head, rest) = text.split_once('(').context("expected a parameter list")?;
        let (close, _) = unnested(rest).find(|&(_, c)| c == ')').context("unclosed `(`")?;
        let mut words: Vec<_> = head.split_whitespace().collect();
        let name = words.pop().context("expected a name")?;
        let after = &rest[close + 1..];
        let (tail, body) =
            after.split_once('=').map_or((after, None), |(t, b)| (t, Some(b.trim())));
        Ok(Self { words, name, items: list(&rest[..close]), tail: tail.trim(), body })
    }
}

/// Splits at the commas that are outside all brackets.
pub fn list(text: &str) -> Vec<&str> {
    let commas = unnested(text).filter(|&(_, c)| c == ',').map(|(at, _)| at);
    let mut start = 0;
    let items = commas.chain([text.len()]).map(|end| {
        let item = text[start..end].trim();
        start = end + 1;
        item
    });
    items.filter(|item| !item.is_empty()).collect()
}

/// Splits `head[inside]`.
pub fn bracketed(text: &str) -> Result<(&str, Option<&str>)> {
    let Some((head, rest)) = text.split_once('[') else { return Ok((text.trim(), None)) };
    ensure!(rest.ends_with(']'), "unclosed `[` in `{text}`");
    Ok((head.trim(), Some(&rest[..rest.len() - 1])))
}

/// Whether a Rust expression uses the variable `name`. A method or field of that name is no use.
pub fn mentions(expression: &str, name: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    expression.match_indices(name).any(|(at, _)| {
        !expression[..at].ends_with(|c| in_word(c) || c == '.')
            && !expression[at + name.len()..].starts_with(in_word)
    })
}

/// The characters that no bracket opened in `text` encloses.
fn unnested(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, c)| {
        let outside = depth == 0;
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        outside
    })
}

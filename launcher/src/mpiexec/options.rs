//! From the command line to a description of the job.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use bootstrap::protocol::{Program, Slots};

use super::binding::Binding;
use super::output::Style;
use super::{flags, hosts};
use crate::diagnosis::Policy;
use crate::failure::{Failure, Result, describe};
use crate::profile::Wishes;

/// Why a flag's value will not do.
pub type Rejection = String;
type Checked<T> = std::result::Result<T, Rejection>;

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Help,
    Manual,
    Version,
}

#[derive(Debug, Default)]
pub struct Options {
    pub question: Option<Question>,
    pub programs: Vec<Program>,
    pub binding: Binding,
    pub output: Style,
    /// The rank that gets standard input.
    pub reader: Option<u32>,
    pub timeout: Option<u32>,
    pub deadlock: Policy,
    pub check: bool,
    pub profile: Wishes,
    pub universe_size: Option<u32>,
    /// The slots of the last program's hosts, which spawned jobs go on to fill.
    pub slots: u32,
    pub launcher: Option<String>,
    pub launcher_program: Option<OsString>,
}

/// What the flags act on.
#[derive(Default)]
pub struct Parser {
    words: VecDeque<OsString>,
    included: Vec<OsString>,
    parts: Vec<Part>,
    pub options: Options,
    pub part: Part,
    pub variables: Variables,
    pub directory: Option<OsString>,
    pub per_host: Option<u32>,
}

/// What stands between two colons.
#[derive(Default)]
pub struct Part {
    command: Vec<OsString>,
    pub count: Option<u32>,
    pub hosts: Option<Vec<Slots>>,
    pub directory: Option<OsString>,
    pub search_path: Option<OsString>,
    pub variables: Variables,
}

#[derive(Default)]
pub struct Variables {
    /// Which of ours are passed on, if not all.
    kept: Option<Vec<OsString>>,
    added: Vec<(OsString, OsString)>,
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let options = Self { reader: Some(0), ..Self::default() };
        let mut parser = Parser { words: words.into(), options, ..Parser::default() };
        while let Some(word) = parser.words.pop_front() {
            match word.as_bytes() {
                b"--" => parser.command(),
                // A line of a configuration file may hold only flags.
                b":" => {}
                [b'-', b'-', name @ ..] | [b'-', name @ ..] => parser.flag(name)?,
                _ => {
                    parser.words.push_front(word);
                    parser.command();
                }
            }
            if parser.options.question.is_some() {
                return Ok(parser.options);
            }
        }
        parser.finish()
    }

    /// The programs, as in `4 x "./heat"`.
    pub fn title(&self) -> String {
        let names = self.programs.iter().map(|it| format!("{} x {:?}", it.count, it.command));
        names.collect::<Vec<_>>().join(", ")
    }
}

impl Parser {
    fn flag(&mut self, word: &[u8]) -> Result<()> {
        let (name, attached) = split_assignment(OsStr::from_bytes(word));
        let name = name.to_string_lossy();
        let flag = flags::find(&name).ok_or_else(|| unknown(&name))?;
        if attached.is_some() && flag.values.is_empty() {
            return Err(Failure::usage(format!("-{name} takes no value")));
        }
        let mut values = Vec::from_iter(attached.map(OsStr::to_owned));
        while values.len() < flag.values.len() {
            // Where a name and a value are due, `NAME=VALUE` stands for both.
            if let Some((name, Some(value))) = values.first().map(|first| split_assignment(first)) {
                values = vec![name.into(), value.into()];
                break;
            }
            let missing = || Failure::usage(format!("-{name} needs {}", flag.values.join(" ")));
            values.push(self.words.pop_front().ok_or_else(missing)?);
        }
        (flag.action)(self, &values).map_err(|why| Failure::usage(format!("-{name}: {why}")))
    }

    fn command(&mut self) {
        let mut part = std::mem::take(&mut self.part);
        let words = std::iter::from_fn(|| self.words.pop_front());
        part.command = words.take_while(|word| word != ":").collect();
        self.parts.push(part);
    }

    /// Puts the lines of a file in the place of the flag that names it.
    pub fn include(&mut self, path: &OsStr) -> Checked<()> {
        if self.included.iter().any(|earlier| earlier == path) {
            return Err(format!("{path:?} includes itself, or is named twice"));
        }
        self.included.push(path.into());
        for line in meaningful_lines(&read_text(path)?).into_iter().rev() {
            let words = shlex::split(line.1);
            let words = words.ok_or(format!("line {} of {path:?} has an open quote", line.0))?;
            for word in words.into_iter().chain([":".into()]).rev() {
                self.words.push_front(word.into());
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Options> {
        let incomplete = self.parts.iter().any(|part| part.command.is_empty());
        if self.parts.is_empty() || incomplete || self.part.count.is_some() {
            return Err(Failure::usage("no program to run; see mpiexec --help"));
        }
        let per_host = self.per_host.or(self.options.binding.ranks_wanted());
        // A line of a configuration file that holds only flags comes after the program before it.
        let first = self.parts.iter().chain([&self.part]).find_map(|part| part.hosts.clone());
        let mut listed = first.map_or_else(hosts::allocation, Ok)?;
        let is_alone = self.parts.len() == 1;
        for mut part in self.parts {
            listed = part.hosts.take().unwrap_or(listed);
            let mut hosts = listed.clone();
            hosts.iter_mut().for_each(|host| host.count = per_host.unwrap_or(host.count));
            let slots = hosts.iter().map(|host| host.count).reduce(u32::saturating_add);
            self.options.slots = slots.unwrap_or(0);
            let count = slots.or(per_host).filter(|_| is_alone).unwrap_or(1);
            let kept = part.variables.kept.as_ref().or(self.variables.kept.as_ref());
            let inherited =
                std::env::vars_os().filter(|(name, _)| kept.is_none_or(|kept| kept.contains(name)));
            let added = self.variables.added.iter().cloned().chain(part.variables.added);
            self.options.programs.push(Program {
                count: part.count.unwrap_or(count),
                command: part.command.remove(0),
                arguments: part.command,
                environment: inherited.chain(added).collect(),
                origin: OsString::new(),
                directory: part.directory.or_else(|| self.directory.clone()),
                search_path: part.search_path,
                hosts: if self.options.binding.by_host { hosts::interleave(&hosts) } else { hosts },
            });
        }
        Ok(self.options)
    }
}

impl Variables {
    pub fn set(&mut self, name: &OsStr, value: &OsStr) -> Checked<()> {
        if name.is_empty() {
            return Err("a variable needs a name".into());
        }
        self.added.push((name.into(), value.into()));
        Ok(())
    }

    pub fn export(&mut self, word: &OsStr) -> Checked<()> {
        let (name, value) = split_assignment(word);
        let value = value.map(OsStr::to_owned).or_else(|| std::env::var_os(name));
        value.map_or(Ok(()), |value| self.set(name, &value))
    }

    pub fn keep_only(&mut self, names: &str) -> Checked<()> {
        self.kept.get_or_insert_default().extend(names.split(',').map(OsString::from));
        Ok(())
    }
}

fn unknown(name: &str) -> Failure {
    let hint = flags::nearest(name).map(|known| format!("did you mean -{known}?"));
    let hint = hint.unwrap_or_else(|| "see mpiexec --help".into());
    Failure::usage(format!("unknown flag -{}; {hint}", name.escape_debug()))
}

fn split_assignment(word: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let mut halves = word.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (halves.next().unwrap_or_default(), halves.next())
}

pub fn text(word: &OsStr) -> Checked<&str> {
    word.to_str().ok_or_else(|| format!("{word:?} is not UTF-8"))
}

pub fn number(word: impl AsRef<OsStr>, least: u32) -> Checked<u32> {
    let (word, most) = (word.as_ref(), i32::MAX as u32);
    let number = text(word)?.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("{word:?} is not a whole number from {least} to {most}"))
}

fn read_text(path: &OsStr) -> Checked<String> {
    let text = std::fs::read_to_string(path);
    text.map_err(|error| format!("cannot read {path:?}: {}", describe(&error)))
}

/// The lines that are neither blank nor comments, with their numbers.
fn meaningful_lines(text: &str) -> Vec<(usize, &str)> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_arguments() {
        let flags = flags::GROUPS.iter().flat_map(|(_, flags)| *flags);
        let names =
            flags.filter(|it| it.values.is_empty()).map(|it| it.spelling().replace(',', "") + " a");
        let lines = [
            "-n 2 --env=A=b -x C -wdir / a x : -np 3 -host b:2,[::1] -envlist A,B -- -b",
            "-ppn 2 -hosts a:3,b -map-by ppr:2:core:PE=1 -bind-to core:1 -stdin 1 --timeout=9 a",
            "-map-by node -genv A b -transport tcp -output tag,merge -mca a b -deadlock off a",
        ];
        let samples: Vec<_> = lines.map(String::from).into_iter().chain(names).collect();
        mutants::fuzz(&samples, |line| {
            let words = line.split(|&byte| byte == b' ').map(|word| OsStr::from_bytes(word).into());
            let Ok(options) = Options::parse(words.collect()) else { return false };
            assert!(options.question.is_some() || !options.programs.is_empty());
            for Program { count, hosts, .. } in &options.programs {
                assert!(*count > 0 && hosts.iter().all(|host| host.count > 0));
            }
            true
        });
    }
}

//! Control variables: one for each setting, under the same name.

use std::ffi::{CStr, c_void};
use std::fmt::Display;

use bootstrap::settings::{self, Describe};
use datatype::Predefined;

use super::enumeration::Enumeration;
use super::{Handle, entry, index_of, state};
use crate::{Class, Error, Instance, Result, fail};

/// The room that a tool must give a text, with its terminator. It holds an algorithm for every
/// collective.
const TEXT_ROOM: usize = 1024;

/// Who may write a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Nobody.
    ReadOnly,
    /// Any process, by itself.
    Local,
    /// All connected processes, which must write the same value.
    AllEqual,
}

#[derive(Clone, Copy)]
enum Form {
    Number,
    Text,
    Choice(Enumeration),
}

/// A setting, as a tool sees it.
#[derive(Clone, Copy)]
pub struct Variable {
    /// Its name and help.
    pub setting: &'static dyn Describe,
    /// Who may write it.
    pub scope: Scope,
    form: Form,
}

impl Variable {
    /// The variable with an index.
    pub fn at(index: i32) -> Result<Self> {
        let setting = *entry(settings::ALL, index)?;
        let (form, scope) = match setting.name() {
            "OXMPI_COLL_ALGORITHMS" => (Form::Text, Scope::AllEqual),
            "OXMPI_CONNECT_TIMEOUT" => (Form::Number, Scope::Local),
            "OXMPI_INITIAL_ERRHANDLER" => (Form::Choice(Enumeration::Errhandler), Scope::ReadOnly),
            "OXMPI_RMA_PATH" => (Form::Choice(Enumeration::RmaPath), Scope::ReadOnly),
            "OXMPI_JITTER" | "OXMPI_START_TIMEOUT" | "OXMPI_TIMEOUT" | "OXMPI_UNIVERSE_SIZE" => {
                (Form::Number, Scope::ReadOnly)
            }
            _ => (Form::Text, Scope::ReadOnly),
        };
        Ok(Self { setting, scope, form })
    }

    /// The type of its value.
    pub fn datatype(&self) -> Predefined {
        match self.form {
            Form::Number => Predefined::Unsigned,
            Form::Text => Predefined::Char,
            Form::Choice(_) => Predefined::Int,
        }
    }

    /// The names of its values, if they have any.
    pub fn enumeration(&self) -> Option<Enumeration> {
        if let Form::Choice(names) = self.form { Some(names) } else { None }
    }

    /// The value in force, unless that is the default.
    fn current(&self) -> Result<Option<String>> {
        match Instance::started() {
            // `mpiexec` has a flag for this too.
            Some(instance) if self.setting.name() == settings::UNIVERSE_SIZE.name() => {
                Ok(Some(instance.membership().universe_size().to_string()))
            }
            _ => self.setting.current().map_err(refusal),
        }
    }

    /// The bytes of its value in C. A number whose default is not known yet is 0.
    fn encode(&self) -> Result<Vec<u8>> {
        let current = self.current()?;
        let word = current.as_deref().unwrap_or(self.setting.default());
        let number: u32 = match self.form {
            Form::Number => word.parse().unwrap_or(0),
            Form::Choice(names) => (0..)
                .zip(names.items())
                .find(|(_, item)| **item == word)
                .map_or(0, |(value, _)| value),
            Form::Text => {
                let text = current.unwrap_or_default();
                return Ok(text.bytes().take(TEXT_ROOM - 1).chain([0]).collect());
            }
        };
        Ok(number.to_ne_bytes().into())
    }
}

fn refusal(cause: impl Display) -> Error {
    Error::new(Class::ToolInvalid, cause)
}

/// `MPI_T_cvar_get_num`.
pub fn count() -> Result<usize> {
    super::count(settings::ALL)
}

/// `MPI_T_cvar_get_index`.
pub fn index(name: &str) -> Result<usize> {
    index_of(settings::ALL, name, |setting| setting.name() == name)
}

/// `MPI_T_cvar_handle_alloc`: a handle, and the number of elements in the value.
pub fn allocate(index: i32) -> Result<(Handle, usize)> {
    let variable = Variable::at(index)?;
    let elements = if matches!(variable.form, Form::Text) { TEXT_ROOM } else { 1 };
    Ok((state()?.controls.add(variable), elements))
}

/// `MPI_T_cvar_handle_free`.
pub fn free(handle: Handle) -> Result<()> {
    state()?.controls.remove(handle).map(drop)
}

/// `MPI_T_cvar_read`: the bytes of the value.
pub fn read(handle: Handle) -> Result<Vec<u8>> {
    state()?.controls.get(handle)?.encode()
}

/// `MPI_T_cvar_write`. A value that is refused changes nothing.
///
/// # Safety
/// `value` points to a value of the variable's type, and a text has a terminator.
pub unsafe fn write(handle: Handle, value: *const c_void) -> Result<()> {
    let mut state = state()?;
    let Variable { setting, scope, form } = *state.controls.get(handle)?;
    if scope == Scope::ReadOnly {
        return fail!(ToolCvarSetNever, "{} is read-only", setting.name());
    }
    let text = match form {
        // SAFETY: the caller's promise.
        Form::Text => unsafe { CStr::from_ptr(value.cast()) }.to_string_lossy().into_owned(),
        // SAFETY: the caller's promise.
        _ => unsafe { value.cast::<u32>().read_unaligned() }.to_string(),
    };
    if text.len() >= TEXT_ROOM {
        return fail!(ToolInvalid, "the text has more than {} characters", TEXT_ROOM - 1);
    }
    if setting.name() == settings::COLL_ALGORITHMS.name() {
        coll::force(&text).map_err(refusal)?;
    }
    setting.replace(&text).map_err(refusal)
}

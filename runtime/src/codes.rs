//! Error classes, codes and strings, the program's own among them.

use std::sync::Mutex;

use crate::{Code, Result, fail, lock};

struct Added {
    /// For a class, itself.
    class: Code,
    string: Option<String>,
}

/// Indexed by `Code::User`. The last entry is never `None`.
static ADDED: Mutex<Vec<Option<Added>>> = Mutex::new(Vec::new());

/// `MPI_Error_class`.
pub fn class_of(code: Code) -> Result<Code> {
    match code {
        Code::Success | Code::Class(_) => Ok(code),
        _ => Ok(find(&mut lock(&ADDED), code)?.class),
    }
}

/// `MPI_Error_string`.
pub fn string(code: Code) -> Result<String> {
    match code {
        Code::Success => Ok("MPI_SUCCESS: no error".to_owned()),
        Code::Class(class) => Ok(format!("{}: {}", class.name(), class.description())),
        _ => Ok(find(&mut lock(&ADDED), code)?.string.clone().unwrap_or_default()),
    }
}

/// `MPI_Add_error_class`.
pub fn add_class() -> Result<Code> {
    Ok(add(&mut lock(&ADDED), None))
}

/// `MPI_Add_error_code`.
pub fn add_code(class: Code) -> Result<Code> {
    let mut added = lock(&ADDED);
    if !matches!(class, Code::Class(_)) && find(&mut added, class)?.class != class {
        return fail!(Arg, "that is an error code, not a class");
    }
    Ok(add(&mut added, Some(class)))
}

/// `MPI_Add_error_string`.
pub fn add_string(code: Code, string: &str) -> Result<()> {
    find(&mut lock(&ADDED), code)?.string = Some(string.to_owned());
    Ok(())
}

/// `MPI_Remove_error_class`.
pub fn remove_class(class: Code) -> Result<()> {
    let mut added = lock(&ADDED);
    if find(&mut added, class)?.class != class {
        return fail!(Arg, "that is an error code, not a class");
    }
    if added.iter().flatten().filter(|entry| entry.class == class).count() > 1 {
        return fail!(Arg, "the error class still has codes");
    }
    remove(&mut added, class)
}

/// `MPI_Remove_error_code`.
pub fn remove_code(code: Code) -> Result<()> {
    let mut added = lock(&ADDED);
    if find(&mut added, code)?.class == code {
        return fail!(Arg, "that is an error class, not a code");
    }
    remove(&mut added, code)
}

/// `MPI_Remove_error_string`.
pub fn remove_string(code: Code) -> Result<()> {
    match find(&mut lock(&ADDED), code)?.string.take() {
        Some(_) => Ok(()),
        None => fail!(Arg, "the error code has no string"),
    }
}

/// The highest class or code that the program has added; `Success` if there is none.
pub(crate) fn last_used() -> Code {
    lock(&ADDED).len().checked_sub(1).map_or(Code::Success, |last| Code::User(last as u32))
}

fn find(added: &mut [Option<Added>], code: Code) -> Result<&mut Added> {
    match code {
        Code::User(index) => match added.get_mut(index as usize) {
            Some(Some(entry)) => Ok(entry),
            _ => fail!(Arg, "the error code was removed or never added"),
        },
        Code::Foreign(number) => fail!(Arg, "{number} is not an error code"),
        _ => fail!(Arg, "the error code is predefined, not one that the program added"),
    }
}

fn add(added: &mut Vec<Option<Added>>, class: Option<Code>) -> Code {
    let code = Code::User(added.len() as u32);
    added.push(Some(Added { class: class.unwrap_or(code), string: None }));
    code
}

fn remove(added: &mut Vec<Option<Added>>, code: Code) -> Result<()> {
    if find(added, code)?.string.is_some() {
        return fail!(Arg, "its error string must be removed first");
    }
    if let Code::User(index) = code {
        added[index as usize] = None;
    }
    while added.pop_if(|entry| entry.is_none()).is_some() {}
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Class;

    #[test]
    fn added_codes_are_removed_from_the_inside_out() {
        let class = add_class().unwrap();
        let code = add_code(class).unwrap();
        add_string(code, "mine").unwrap();
        assert_eq!((class_of(code).unwrap(), last_used()), (class, code));
        assert_eq!([string(class).unwrap(), string(code).unwrap()], ["", "mine"]);
        assert!(add_code(code).is_err());
        assert!(remove_class(class).is_err() && remove_code(code).is_err());
        remove_string(code).and(remove_code(code)).and(remove_class(class)).unwrap();
        assert!(class_of(code).is_err());
        assert_eq!(last_used(), Code::Success);
        assert!(add_string(Code::Class(Class::Arg), "no").is_err());
    }
}

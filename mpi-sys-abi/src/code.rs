//! Error codes as numbers.
//!
//! The numbers up to `MPI_ERR_LASTCODE` that are not classes carry texts: the low bits of one are
//! its class, and the rest a serial number under which the latest errors' texts are kept. In an ABI
//! that has no such numbers, each class carries the text of its latest error.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::{Mutex, MutexGuard};

use runtime::{Class, Code, Error, Result};

use crate::Abi;

const CLASS_BITS: u32 = 7;
const TEXTS_KEPT: usize = 127;

/// Numbers and their texts, the newest last.
fn texts() -> MutexGuard<'static, VecDeque<(c_int, String)>> {
    static TEXTS: Mutex<VecDeque<(c_int, String)>> = Mutex::new(VecDeque::new());
    runtime::lock(&TEXTS)
}

/// The plain number of a code.
pub fn number<A: Abi>(code: Code) -> c_int {
    match code {
        Code::Success => A::SUCCESS,
        Code::Class(class) => A::ERROR_CLASSES
            .iter()
            .find(|(name, _)| *name == class.name())
            .map_or(stand_in::<A>(class), |&(_, number)| number as c_int),
        Code::User(index) => A::ERR_LASTCODE + 1 + index.cast_signed(),
        Code::Foreign(number) => number,
    }
}

/// What an ABI that lacks `class` reports in its place.
fn stand_in<A: Abi>(class: Class) -> c_int {
    if class == Class::Errhandler { A::ERR_ARG } else { A::ERR_OTHER }
}

/// A number from which `MPI_Error_string` gets the error's text.
pub fn with_text<A: Abi>(error: &Error) -> c_int {
    let class = number::<A>(error.code());
    let serials = A::ERR_LASTCODE >> CLASS_BITS;
    let has_room = matches!(error.code(), Code::Class(_)) && class >> CLASS_BITS == 0;
    if !has_room || error.text().is_empty() {
        return class;
    }
    let mut texts = texts();
    if serials == 0 {
        texts.retain(|&(number, _)| number != class);
        texts.push_back((class, error.text().to_owned()));
        return class;
    }
    let same =
        |(number, text): &&(c_int, String)| low_bits(*number) == class && text == error.text();
    if let Some(&(number, _)) = texts.iter().find(same) {
        return number;
    }
    let serial = texts.back().map_or(0, |(number, _)| number >> CLASS_BITS) % serials + 1;
    if texts.len() >= TEXTS_KEPT.min(serials as usize) {
        texts.pop_front();
    }
    let number = serial << CLASS_BITS | class;
    texts.push_back((number, error.text().to_owned()));
    number
}

/// The code that a number stands for.
pub fn code<A: Abi>(number: c_int) -> Code {
    let class = |number: c_int| {
        let (name, _) = A::ERROR_CLASSES.iter().find(|&&(_, value)| value == number.into())?;
        Class::ALL.iter().copied().find(|class| class.name() == *name)
    };
    match number {
        _ if number == A::SUCCESS => Code::Success,
        _ if number > A::ERR_LASTCODE => Code::User((number - A::ERR_LASTCODE - 1).cast_unsigned()),
        _ if number == A::ERR_LASTCODE => Code::Class(Class::Unknown),
        ..0 => Code::Foreign(number),
        _ => class(number).or(class(low_bits(number))).map_or(Code::Foreign(number), Code::Class),
    }
}

/// The error that a number from the program stands for. Its text is empty unless one was kept.
pub fn error<A: Abi>(raw: c_int) -> Error {
    let code = code::<A>(raw);
    match texts().iter().find(|&&(number, _)| number == raw) {
        Some((_, text)) => Error::from_code(code, text),
        None => Error::from_code(code, ""),
    }
}

/// The outcome of a callback that returned `raw`.
pub fn returned<A: Abi>(raw: c_int, callback: &str) -> Result<()> {
    match code::<A>(raw) {
        Code::Success => Ok(()),
        code => Err(Error::from_code(code, format_args!("the {callback} callback returned {raw}"))),
    }
}

fn low_bits(number: c_int) -> c_int {
    number & ((1 << CLASS_BITS) - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Constants, Mpich, Openmpi, Standard};

    fn check_classes<A: Abi>(absent: &[Class]) {
        assert_eq!(A::ERROR_CLASSES.len() + absent.len(), Class::ALL.len() + 1);
        for &class in Class::ALL.iter().filter(|class| !absent.contains(class)) {
            assert_eq!(code::<A>(number::<A>(Code::Class(class))), Code::Class(class));
        }
        assert_eq!(code::<A>(number::<A>(Code::User(3))), Code::User(3));
    }

    #[test]
    fn every_class_has_its_own_number() {
        let fault_tolerance = [Class::ProcFailed, Class::ProcFailedPending, Class::Revoked];
        check_classes::<Mpich>(&fault_tolerance);
        check_classes::<Standard>(&fault_tolerance);
        check_classes::<Openmpi>(&[Class::Errhandler]);
        assert_eq!(number::<Openmpi>(Code::Class(Class::Errhandler)), Openmpi::ERR_ARG);
    }

    #[test]
    fn a_number_keeps_its_text_and_class_as_serials_wrap() {
        for n in 0..1000 {
            let original = Error::new(Class::Rank, n);
            let number = with_text::<Standard>(&original);
            assert!(number < Standard::ERR_LASTCODE);
            assert_eq!(with_text::<Standard>(&original), number);
            let found = error::<Standard>(number);
            assert_eq!((found.class(), found.text()), (Class::Rank, original.text()));
        }
    }
}

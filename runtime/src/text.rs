//! C strings as Rust text, and back, byte for byte.
//!
//! Names and info values need not be UTF-8: a path may be in any encoding. Each byte that is not
//! UTF-8 is kept as one of the last 256 private-use characters.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// The character that stands for byte 0.
const FIRST_STAND_IN: u32 = 0x10_FF00;

fn stand_in(byte: u8) -> char {
    char::from_u32(FIRST_STAND_IN + u32::from(byte)).expect("Unicode has 256 more characters")
}

fn stands_for(character: char) -> Option<u8> {
    u32::from(character).checked_sub(FIRST_STAND_IN).map(|byte| byte as u8)
}

fn is_plain(text: &str) -> bool {
    text.chars().all(|character| stands_for(character).is_none())
}

/// The text that [`to_bytes`] turns back into these bytes.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && is_plain(text)
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match stands_for(character) {
                None => text.push(character),
                Some(_) => text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(stand_in)),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    text.into()
}

/// The bytes that a text was made from.
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if is_plain(text) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::new();
    for character in text.chars() {
        match stands_for(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

/// [`from_bytes`] for a path, an argument or a variable.
pub(crate) fn from_os(word: impl AsRef<OsStr>) -> String {
    from_bytes(word.as_ref().as_bytes()).into_owned()
}

/// The inverse of [`from_os`].
pub(crate) fn to_os(text: &str) -> OsString {
    OsString::from_vec(to_bytes(text).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back() {
        let like_a_stand_in = "a\u{10FFE9}".as_bytes();
        for bytes in [b"", "café".as_bytes(), b"caf\xe9=\xf4\x8f", like_a_stand_in] {
            assert_eq!(to_bytes(&from_bytes(bytes)), bytes);
        }
        assert_eq!(from_bytes("café".as_bytes()), "café");
    }
}

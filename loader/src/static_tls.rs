//! Room for libraries with much static thread-local storage, such as ThreadSanitizer and jemalloc.
//!
//! With an audit module, glibc lays out that storage before it has seen the program's libraries, so
//! they must fit in a small reserve. When they do not, the process starts again with a larger one.
//! None of the program's code has run by then.

use core::ffi::c_char;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use crate::text::Text;
use crate::{process, system};

const TUNABLES: &[u8] = b"GLIBC_TUNABLES=";
const RESERVE: &[u8] = b"glibc.rtld.optional_static_tls=";
const DEFAULT_RESERVE: usize = 512;
/// For the libraries still to come.
const SPARE: usize = 2048;

const DT_NULL: usize = 0;
const DT_FLAGS: usize = 30;
const DF_STATIC_TLS: usize = 0x10;
const PT_TLS: u32 = 7;

static STARTED: AtomicBool = AtomicBool::new(false);
static NEEDED: AtomicUsize = AtomicUsize::new(0);

/// The start of `struct link_map`.
#[repr(C)]
pub struct LinkMap {
    base: *const FileHeader,
    pub name: *const c_char,
    dynamic: *const [usize; 2],
}

/// The start of `Elf64_Ehdr`.
#[repr(C)]
struct FileHeader {
    magic: [u8; 4],
    _class_to_entry: [u8; 28],
    segments_offset: usize,
    _sections_to_entry_size: [u8; 16],
    segments: u16,
}

/// `Elf64_Phdr`.
#[repr(C)]
struct Segment {
    kind: u32,
    _flags_to_file_size: [u8; 36],
    size: usize,
    alignment: usize,
}

/// From here on it is too late to start again.
pub fn program_starts() {
    STARTED.store(true, Relaxed);
}

/// Starts the process again if the reserve is too small for a mapped object and those before it.
pub unsafe fn make_room_for(map: &LinkMap) -> Option<()> {
    // SAFETY: the name is a string. The program's is empty, and glibc has counted its storage.
    if STARTED.load(Relaxed) || unsafe { map.name.read() } == 0 {
        return None;
    }
    // SAFETY: the object is mapped.
    let needed = NEEDED.load(Relaxed) + unsafe { static_bytes(map) }?;
    NEEDED.store(needed, Relaxed);
    let tunables = process::variable(TUNABLES).unwrap_or_default();
    if needed <= reserve(tunables) {
        return None;
    }
    let mut digits = [0; 10];
    for (place, digit) in (0..).zip(digits.iter_mut().rev()) {
        *digit = b'0' + ((needed + SPARE) / 10_usize.pow(place) % 10) as u8;
    }
    let number = &digits[digits.iter().position(|&digit| digit != b'0')?..];
    let separator = if tunables.is_empty() { &b""[..] } else { b":" };
    process::restart_with(TUNABLES, &Text::join(&[TUNABLES, tunables, separator, RESERVE, number])?)
}

/// The reserve that the tunables ask for. The last setting counts.
fn reserve(tunables: &[u8]) -> usize {
    let setting = tunables.rsplit(|&byte| byte == b':').find_map(|each| each.strip_prefix(RESERVE));
    setting.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(DEFAULT_RESERVE)
}

unsafe fn static_bytes(map: &LinkMap) -> Option<usize> {
    // SAFETY: the dynamic section is pairs up to `DT_NULL`. A library's headers are at its base
    // unless it was linked for an address of its own, and then nothing or no header is there.
    unsafe {
        let entries = (0..).map(|index| map.dynamic.add(index).read());
        let mut entries = entries.take_while(|entry| entry[0] != DT_NULL);
        entries.find(|&[tag, flags]| tag == DT_FLAGS && flags & DF_STATIC_TLS != 0)?;
        let header = system::is_mapped(map.base.addr()).then(|| &*map.base);
        let header = header.filter(|header| header.magic == *b"\x7fELF")?;
        let first = map.base.byte_add(header.segments_offset).cast::<Segment>();
        let segments = core::slice::from_raw_parts(first, header.segments.into());
        segments.iter().find(|segment| segment.kind == PT_TLS).map(|tls| tls.size + tls.alignment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_setting_of_the_reserve_counts() {
        assert_eq!(reserve(b"glibc.malloc.check=3"), DEFAULT_RESERVE);
        let twice = b"glibc.rtld.optional_static_tls=9:a=1:glibc.rtld.optional_static_tls=7000:b=2";
        assert_eq!(reserve(twice), 7000);
    }
}

//! Host lists and host files, as people write them for any MPI.

use std::ffi::OsStr;
use std::net::Ipv6Addr;

use crate::protocol::Slots;

/// Reads entries that commas separate.
pub fn in_list(list: &str) -> Result<Vec<Slots>, String> {
    list.split(',').map(entry).collect::<Result<_, _>>().map(merge_repeats)
}

/// Reads one entry a line.
pub fn in_file(path: &OsStr) -> Result<Vec<Slots>, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
    match in_text(&text_of(&bytes)) {
        Ok(hosts) if hosts.is_empty() => Err(format!("{path:?} names no host")),
        outcome => outcome.map_err(|(line, why)| format!("line {line} of {path:?}: {why}")),
    }
}

/// Windows writes UTF-16 with a byte-order mark. Comments may be in any encoding.
fn text_of(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
    };
    match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// The entries of a host file, or the number of the first bad line and what is wrong with it.
pub fn in_text(text: &str) -> Result<Vec<Slots>, (usize, String)> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']));
    let lines = lines.map(|(number, line)| (number, line.split('#').next().unwrap_or(line).trim()));
    let entries = lines.filter(|(_, line)| !line.is_empty());
    let hosts = entries.map(|(number, line)| entry(line).map_err(|why| (number, why)));
    hosts.collect::<Result<_, _>>().map(merge_repeats)
}

/// Reads `host`, `host:4` or `host slots=4`.
fn entry(text: &str) -> Result<Slots, String> {
    let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    let (name, mut count) = match first.rsplit_once(':') {
        Some((name, count)) if !is_ipv6(first) => (name, slots(count)?),
        _ => (first, 1),
    };
    for word in words {
        match word.to_lowercase().split_once('=') {
            Some(("slots" | "cpu", number)) => count = slots(number)?,
            Some(("max_slots" | "max-slots", _)) => {}
            _ => return Err(format!("{word:?} is not of the form slots=N")),
        }
    }
    Ok(Slots { name: host(name)?, count })
}

fn without_brackets(name: &str) -> &str {
    name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name)
}

fn is_ipv6(text: &str) -> bool {
    without_brackets(text).split('%').next().is_some_and(|it| it.parse::<Ipv6Addr>().is_ok())
}

/// One spelling of each host, which ssh cannot take for an option. `user@` may come before it.
fn host(text: &str) -> Result<String, String> {
    let (user, name) = text.split_at(text.find('@').map_or(0, |at| at + 1));
    let is_word = |word: &str, more: &str| {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || more.contains(letter);
        word.chars().all(is_plain) && !word.starts_with(['-', '@'])
    };
    let bare = without_brackets(name);
    let is_host = if is_ipv6(name) { is_word(bare, ":%.-_") } else { is_word(name, ".-_") };
    if name.is_empty() || !is_host || !is_word(user, "@.-_") {
        return Err(format!("{text:?} is not a host's name or address"));
    }
    let name = bare.parse::<Ipv6Addr>().map_or_else(|_| bare.to_lowercase(), |it| it.to_string());
    Ok(format!("{user}{name}"))
}

fn slots(text: &str) -> Result<u32, String> {
    let count = text.parse::<i32>().ok().filter(|&count| count > 0);
    count.map(i32::cast_unsigned).ok_or_else(|| format!("{text:?} is not a number of slots"))
}

/// Batch systems list a host once for each of its slots.
fn merge_repeats(mut hosts: Vec<Slots>) -> Vec<Slots> {
    hosts.dedup_by(|next, last| {
        let is_same = next.name == last.name;
        last.count = last.count.saturating_add(if is_same { next.count } else { 0 });
        is_same
    });
    hosts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(String, u32)> {
        in_text(text).unwrap().into_iter().map(|host| (host.name, host.count)).collect()
    }

    #[test]
    fn every_spelling_gives_the_same_hosts() {
        let expected = [("a".to_owned(), 4), ("fd00::b".to_owned(), 2)];
        for text in [
            "a:4\n[fd00::b]:2",
            "\u{feff}# hosts\r\n\r\nA\tslots=4 # four\r\n  FD00:0::B SLOTS = 2 max_slots=9\r\n",
            "a\na\na:2\r[fd00::b]\rfd00::b\r",
        ] {
            assert_eq!(read(text), expected, "{text:?}");
        }
        let wide: Vec<_> = "\u{feff}a:4".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&text_of(&wide)), expected[..1]);
        assert_eq!(read("Ada@Node1:3"), [("Ada@node1".to_owned(), 3)]);
    }

    #[test]
    fn anything_else_names_its_line() {
        let bad = ["a:0", "a:x", "a 4", "a slots=", "-oProxyCommand=x", "a;b", ":4", "a,b", "u@-x"];
        for line in bad {
            assert_eq!(in_text(&format!("ok\n\n{line}\n")).unwrap_err().0, 3, "{line}");
        }
    }

    #[test]
    fn fuzz_host_files() {
        let wide = "\u{feff}a:4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let plain = "a:4\n[fd00::b]:2 # two\nu@n-1.x slots = 3 max_slots=9\nfe80::1%eth0\n";
        mutants::fuzz(&[plain.into(), wide] as &[Vec<u8>], |bytes| {
            let Ok(hosts) = in_text(&text_of(bytes)) else { return false };
            for Slots { name, count } in hosts {
                // It is safe to give to ssh and to a shell, and means the same when it is read
                // again.
                assert!(name.chars().all(|it| it.is_ascii_alphanumeric() || "@:%.-_".contains(it)));
                assert!(count > 0 && !name.starts_with('-'));
                assert_eq!(host(&name), Ok(name));
            }
            true
        });
    }
}

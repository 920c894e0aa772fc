//! Host lists and host files. Only this host can be named, so all they yield is a count of slots.

use std::ffi::OsStr;
use std::net::IpAddr;

use super::options::{Rejection, meaningful_lines, number, read_text};

pub fn slots_in_list(list: &str) -> Result<u32, Rejection> {
    list.split(',').try_fold(0, |sum, entry| Ok(slots(entry)?.saturating_add(sum)))
}

pub fn slots_in_file(path: &OsStr) -> Result<u32, Rejection> {
    let mut sum = 0;
    for (line, text) in meaningful_lines(&read_text(path)?) {
        let entry = text.split('#').next().unwrap_or(text);
        let slots = slots(entry).map_err(|why| format!("line {line} of {path:?}: {why}"))?;
        sum = slots.saturating_add(sum);
    }
    if sum == 0 { Err(format!("{path:?} names no host")) } else { Ok(sum) }
}

/// Reads `host`, `host:4` or `host slots=4`.
fn slots(entry: &str) -> Result<u32, Rejection> {
    let mut words = entry.split_whitespace();
    let first = words.next().unwrap_or_default();
    let (host, mut slots) = match first.rsplit_once(':') {
        Some((host, count)) if first.parse::<IpAddr>().is_err() && !first.ends_with(']') => {
            (host, number(count, 1)?)
        }
        _ => (first, 1),
    };
    for word in words {
        match word.split_once('=') {
            Some(("slots", count)) => slots = number(count, 1)?,
            Some(("max_slots" | "max-slots", _)) => {}
            _ => return Err(format!("{word:?} is not of the form slots=N")),
        }
    }
    if !os::host::is_this_host(host) {
        return Err(format!("{host:?} is not this host, and jobs run on one host only"));
    }
    Ok(slots)
}

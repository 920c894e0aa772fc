//! The names of this host.

use std::net::IpAddr;

use crate::backend::{is_linux, read_proc};

/// Our host name.
pub fn name() -> String {
    nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `name` is `localhost`, a loopback address or our host name, with or without its domain.
/// No resolver is asked.
pub fn is_this_host(name: &str) -> bool {
    if let Ok(address) = name.trim_matches(['[', ']']).parse::<IpAddr>() {
        return address.is_loopback();
    }
    let ours = self::name().to_lowercase();
    let name = name.to_lowercase();
    let is_short_for = |short: &str, long: &str| long.split('.').next() == Some(short);
    name == ours
        || is_short_for("localhost", &name)
        || is_short_for(&name, &ours)
        || is_short_for(&ours, &name)
}

/// The same for all processes that run on the same CPUs, containers' included.
pub fn kernel() -> String {
    read_proc("sys/kernel/random/boot_id").unwrap_or_else(name)
}

/// The same for all processes that can reach each other's Unix sockets and wake each other, and so
/// can share memory.
pub fn identity() -> String {
    let network = is_linux().then(|| std::fs::read_link("/proc/self/ns/net").ok()).flatten();
    format!("{} {:?} {}", kernel(), network, is_linux())
}

//! The names of this host.

use std::net::IpAddr;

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

//! What a job needs to use TCP.

use bootstrap::network::{Network, Site};
use bootstrap::protocol::Program;
use bootstrap::settings::{Describe, TRANSPORT, Transport};
use bootstrap::{Key, Switchboard};
use os::tcp::Reach;

use crate::failure::{Failure, Result, describe};

pub struct Wiring {
    pub network: Network,
    _switchboard: Switchboard,
}

impl Wiring {
    /// A job on this host has none, unless it was told to use TCP.
    pub fn on_one_host(programs: &[Program], size: u32) -> Result<Option<Self>> {
        if forced_transport(programs)? != Some(Transport::Tcp) {
            return Ok(None);
        }
        let key = Key::random()?;
        let switchboard = open_switchboard(key, 0, Reach::Loopback)?;
        let site = Site { name: "localhost".into(), addresses: switchboard.addresses().into() };
        let host_of = vec![0; size as usize];
        let network = Network { key, hosts: vec![site], host_of, tcp_only: true };
        Ok(Some(Self { network, _switchboard: switchboard }))
    }
}

pub fn open_switchboard(key: Key, host: u32, reach: Reach) -> Result<Switchboard> {
    Switchboard::open(key, host, reach)
        .map_err(|error| Failure::new(1, format!("cannot listen for TCP: {}", describe(&error))))
}

/// What the first program's environment says, or else ours. It holds for the whole job.
pub fn forced_transport(programs: &[Program]) -> Result<Option<Transport>> {
    let mut environment = programs.iter().take(1).flat_map(|program| &program.environment);
    Ok(match environment.rfind(|(name, _)| name == TRANSPORT.name()) {
        Some((_, value)) => TRANSPORT.parse(TRANSPORT.name(), &value.to_string_lossy())?,
        None => TRANSPORT.get()?,
    })
}

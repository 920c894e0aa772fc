//! Service names, which this user's processes on this host share.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Mutex;

use bootstrap::names::{self, Publication};

use super::failure;
use crate::{Class, Result, fail, lock};

/// What this process has published: by service name, the port's name.
static PUBLISHED: Mutex<BTreeMap<String, (String, Publication)>> = Mutex::new(BTreeMap::new());

/// `MPI_Publish_name`.
pub fn publish(service: &str, port: &str) -> Result<()> {
    let publication = names::publish(service, port).or_else(|cause| match cause.kind() {
        ErrorKind::AddrInUse => fail!(Service, "{service:?} is published already"),
        _ => fail!(Service, "cannot publish {service:?}: {cause}"),
    })?;
    lock(&PUBLISHED).insert(service.into(), (port.into(), publication));
    Ok(())
}

/// `MPI_Unpublish_name`.
pub fn unpublish(service: &str, port: &str) -> Result<()> {
    let mut published = lock(&PUBLISHED);
    match published.get(service) {
        None => return fail!(Service, "this process has not published {service:?}"),
        Some((other, _)) if other != port => {
            return fail!(Service, "{service:?} was published for another port than {port:?}");
        }
        Some(_) => published.remove(service),
    };
    Ok(())
}

/// `MPI_Lookup_name`.
pub fn look_up(service: &str) -> Result<String> {
    match names::look_up(service).map_err(failure(Class::Name, format!("{service:?}")))? {
        Some(port) => Ok(port),
        None => fail!(Name, "nobody has published {service:?}"),
    }
}

pub(super) fn withdraw_all() {
    lock(&PUBLISHED).clear();
}

//! Service names, which this user's processes share on the hosts of a job.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Mutex;

use bootstrap::names::{self, Publication};
use rustc_hash::FxHashSet;

use super::failure;
use crate::{Class, Instance, Result, fail, lock};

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
    let nearby = names::look_up(service).map_err(failure(Class::Name, format!("{service:?}")))?;
    match nearby.or_else(|| look_up_elsewhere(service)) {
        Some(port) => Ok(port),
        None => fail!(Name, "nobody has published {service:?}"),
    }
}

/// Asks the other hosts of all jobs that this process knows. One that does not answer has nothing.
fn look_up_elsewhere(service: &str) -> Option<String> {
    let here = Instance::started()?.membership().site().machine;
    let mut asked = FxHashSet::from_iter([here]);
    let sites: Vec<_> = (pml::atlas::maps().values().flat_map(|network| &network.sites))
        .filter(|site| asked.insert(site.machine))
        .cloned()
        .collect();
    sites.into_iter().find_map(|mut site| site.look_up(here, service).ok()?)
}

pub(super) fn withdraw_all() {
    lock(&PUBLISHED).clear();
}

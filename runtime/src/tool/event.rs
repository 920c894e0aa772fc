//! The types of event, and what a callback can learn of one instance.

use datatype::Predefined;
use pml::{Event, Happening};

use super::{Handle, entry, index_of, invalid, source, state};
use crate::{Result, fail};

/// A type of event. Each is about one communicator's point-to-point messages.
pub struct EventType {
    /// Its name.
    pub name: &'static str,
    /// When it is raised.
    pub help: &'static str,
    pub(super) happening: Happening,
}

pub(super) static ALL: &[EventType] = &[
    EventType {
        name: "message_arrived",
        help: "A message has reached this process, and can be matched",
        happening: Happening::Arrived,
    },
    EventType {
        name: "message_matched",
        help: "A message has been bound to a receive",
        happening: Happening::Matched,
    },
];

/// The type and displacement of each element of an event: the source, the tag and the size.
pub const ELEMENTS: &[(Predefined, isize)] =
    &[(Predefined::Int, 0), (Predefined::Int, 4), (Predefined::Count, 8)];

impl EventType {
    /// The type with an index.
    pub fn at(index: i32) -> Result<&'static Self> {
        entry(ALL, index)
    }
}

/// `MPI_T_event_get_num`.
pub fn count() -> Result<usize> {
    super::count(ALL)
}

/// `MPI_T_event_get_index`.
pub fn index(name: &str) -> Result<usize> {
    index_of(ALL, name, |event| event.name == name)
}

/// An event is known only while its callback runs.
fn lookup(instance: Handle) -> Result<Event> {
    match state()?.instance {
        Some((current, event)) if current == instance => Ok(event),
        _ => invalid(instance),
    }
}

fn elements(instance: Handle) -> Result<[Vec<u8>; 3]> {
    let Event { envelope, bytes, .. } = lookup(instance)?;
    let (source, tag) = (envelope.source.to_ne_bytes(), envelope.tag.to_ne_bytes());
    Ok([source.into(), tag.into(), (bytes as i64).to_ne_bytes().into()])
}

/// `MPI_T_event_read`: the bytes of one element.
pub fn read(instance: Handle, index: i32) -> Result<Vec<u8>> {
    let elements = elements(instance)?;
    let found = usize::try_from(index).ok().and_then(|index| elements.into_iter().nth(index));
    found.map_or_else(|| fail!(ToolInvalidIndex, "an event has no element {index}"), Ok)
}

/// `MPI_T_event_copy`: the bytes of all elements.
pub fn copy(instance: Handle) -> Result<Vec<u8>> {
    Ok(elements(instance)?.concat())
}

/// `MPI_T_event_get_timestamp`.
pub fn timestamp(instance: Handle) -> Result<i64> {
    Ok(lookup(instance)?.time)
}

/// `MPI_T_event_get_source`.
pub fn source(instance: Handle) -> Result<i32> {
    lookup(instance).map(|_| source::ENGINE)
}

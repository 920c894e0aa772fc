//! Performance variables: views of the engine's counters.
//!
//! The counters always run. A handle keeps its own total by noting them when it starts and stops,
//! so handles do not disturb one another and cost the message path nothing.

use std::ffi::c_void;

use datatype::Predefined;
use pml::Counters;

use super::category::Subject;
use super::{Handle, Handles, State, entry, index_of, state};
use crate::{Class, Instance, Result, fail};

const NANOSECONDS: f64 = 1e9;

/// How a variable behaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// How much there is now. It always runs, and cannot be changed.
    Level,
    /// How often something happened.
    Counter,
    /// A sum of sizes.
    Aggregate,
    /// Seconds spent.
    Timer,
}

/// Something that the library measures.
pub struct Variable {
    /// Its name.
    pub name: &'static str,
    /// What it measures.
    pub help: &'static str,
    /// Its class.
    pub behaviour: Behaviour,
    pub(super) subject: Subject,
    /// A timer counts nanoseconds.
    measure: fn(&Counters) -> u64,
}

pub(super) static ALL: &[Variable] = &[
    Variable {
        name: "posted_queue_length",
        help: "Receives that wait for a message, the library's own included",
        behaviour: Behaviour::Level,
        subject: Subject::Matching,
        measure: |counters| counters.posted as u64,
    },
    Variable {
        name: "unexpected_queue_length",
        help: "Messages that wait for a receive, the library's own included",
        behaviour: Behaviour::Level,
        subject: Subject::Matching,
        measure: |counters| counters.unexpected as u64,
    },
    Variable {
        name: "eager_bytes_sent",
        help: "Bytes of messages sent without waiting for a match",
        behaviour: Behaviour::Aggregate,
        subject: Subject::Traffic,
        measure: |counters| counters.eager_bytes,
    },
    Variable {
        name: "rendezvous_bytes_sent",
        help: "Bytes of messages whose sends waited for a match",
        behaviour: Behaviour::Aggregate,
        subject: Subject::Traffic,
        measure: |counters| counters.rendezvous_bytes,
    },
    Variable {
        name: "active_message_bytes_sent",
        help: "Bytes sent as active messages, such as one-sided operations that need the target",
        behaviour: Behaviour::Aggregate,
        subject: Subject::Traffic,
        measure: |counters| counters.notice_bytes,
    },
    Variable {
        name: "frames_sent",
        help: "Frames handed to the transport",
        behaviour: Behaviour::Counter,
        subject: Subject::Traffic,
        measure: |counters| counters.frames_sent,
    },
    Variable {
        name: "frames_received",
        help: "Frames taken from the transport",
        behaviour: Behaviour::Counter,
        subject: Subject::Traffic,
        measure: |counters| counters.frames_consumed,
    },
    Variable {
        name: "time_asleep",
        help: "Seconds that application threads have slept in the kernel inside MPI calls",
        behaviour: Behaviour::Timer,
        subject: Subject::Waiting,
        measure: |counters| counters.asleep.as_nanos() as u64,
    },
];

impl Variable {
    /// The variable with an index.
    pub fn at(index: i32) -> Result<&'static Self> {
        entry(ALL, index)
    }

    /// The type of its value.
    pub fn datatype(&self) -> Predefined {
        match self.behaviour {
            Behaviour::Timer => Predefined::Double,
            _ => Predefined::UnsignedLongLong,
        }
    }

    /// Whether it is continuous and read-only. Any other can be read and reset at once.
    pub fn is_level(&self) -> bool {
        self.behaviour == Behaviour::Level
    }
}

/// The handles that one tool uses.
pub(super) struct Session(Handles<Meter>);

/// What a handle has measured.
struct Meter {
    variable: &'static Variable,
    total: u64,
    /// While it runs, the counter's value when `total` was right.
    since: Option<u64>,
}

impl Meter {
    /// Brings the total up to date, and returns the counter.
    fn update(&mut self) -> u64 {
        let counters = Instance::started().map(|instance| instance.pml().lock().counters());
        let now = (self.variable.measure)(&counters.unwrap_or_default());
        if self.variable.is_level() {
            self.total = now;
        } else if let Some(since) = &mut self.since {
            self.total = self.total.wrapping_add(now - std::mem::replace(since, now));
        }
        now
    }

    fn read(&mut self) -> Vec<u8> {
        self.update();
        match self.variable.behaviour {
            Behaviour::Timer => (self.total as f64 / NANOSECONDS).to_ne_bytes().into(),
            _ => self.total.to_ne_bytes().into(),
        }
    }

    fn set(&mut self, total: u64) {
        self.update();
        self.total = total;
    }

    /// Refuses a level with an error of this class.
    fn changeable(&mut self, class: Class) -> Result<&mut Self> {
        if self.variable.is_level() {
            return Err(crate::Error::new(class, self.variable.name));
        }
        Ok(self)
    }
}

impl State {
    fn meters(&mut self, session: Handle) -> Result<&mut Handles<Meter>> {
        match self.sessions.get(session) {
            Ok(Session(meters)) => Ok(meters),
            Err(error) => Err(error.reclassed(Class::ToolInvalidSession)),
        }
    }
}

/// Changes one meter, or for `None` all that can be changed.
fn change(
    session: Handle,
    which: Option<Handle>,
    refusal: Class,
    act: fn(&mut Meter),
) -> Result<()> {
    let mut state = state()?;
    let meters = state.meters(session)?;
    match which {
        Some(handle) => act(meters.get(handle)?.changeable(refusal)?),
        None => meters.0.values_mut().filter(|meter| !meter.variable.is_level()).for_each(act),
    }
    Ok(())
}

/// `MPI_T_pvar_get_num`.
pub fn count() -> Result<usize> {
    super::count(ALL)
}

/// `MPI_T_pvar_get_index`. `None` is a class that no variable has.
pub fn index(name: &str, class: Option<Behaviour>) -> Result<usize> {
    index_of(ALL, name, |variable| variable.name == name && Some(variable.behaviour) == class)
}

/// `MPI_T_pvar_session_create`.
pub fn create_session() -> Result<Handle> {
    Ok(state()?.sessions.add(Session(Handles::new())))
}

/// `MPI_T_pvar_session_free`, which frees its handles too.
pub fn free_session(session: Handle) -> Result<()> {
    let mut state = state()?;
    state.meters(session)?;
    state.sessions.remove(session).map(drop)
}

/// `MPI_T_pvar_handle_alloc`: a handle, and the number of elements in the value.
pub fn allocate(session: Handle, index: i32) -> Result<(Handle, usize)> {
    let meter = Meter { variable: Variable::at(index)?, total: 0, since: None };
    Ok((state()?.meters(session)?.add(meter), 1))
}

/// `MPI_T_pvar_handle_free`.
pub fn free(session: Handle, handle: Handle) -> Result<()> {
    state()?.meters(session)?.remove(handle).map(drop)
}

/// `MPI_T_pvar_start`.
pub fn start(session: Handle, which: Option<Handle>) -> Result<()> {
    change(session, which, Class::ToolPvarNoStartstop, |meter| meter.since = Some(meter.update()))
}

/// `MPI_T_pvar_stop`.
pub fn stop(session: Handle, which: Option<Handle>) -> Result<()> {
    change(session, which, Class::ToolPvarNoStartstop, |meter| {
        meter.update();
        meter.since = None;
    })
}

/// `MPI_T_pvar_reset`.
pub fn reset(session: Handle, which: Option<Handle>) -> Result<()> {
    change(session, which, Class::ToolPvarNoWrite, |meter| meter.set(0))
}

/// `MPI_T_pvar_read`: the bytes of the value.
pub fn read(session: Handle, handle: Handle) -> Result<Vec<u8>> {
    Ok(state()?.meters(session)?.get(handle)?.read())
}

/// `MPI_T_pvar_readreset`: the bytes of the value. Nothing goes uncounted between the two steps.
pub fn read_and_reset(session: Handle, handle: Handle) -> Result<Vec<u8>> {
    let mut state = state()?;
    let meter = state.meters(session)?.get(handle)?.changeable(Class::ToolPvarNoWrite)?;
    let value = meter.read();
    meter.total = 0;
    Ok(value)
}

/// `MPI_T_pvar_write`.
///
/// # Safety
/// `value` points to a value of the variable's type.
pub unsafe fn write(session: Handle, handle: Handle, value: *const c_void) -> Result<()> {
    let mut state = state()?;
    let meter = state.meters(session)?.get(handle)?.changeable(Class::ToolPvarNoWrite)?;
    // SAFETY: the caller's promise. Both types have 64 bits.
    let bits = unsafe { value.cast::<u64>().read_unaligned() };
    meter.set(match (meter.variable.behaviour, f64::from_bits(bits)) {
        (Behaviour::Timer, seconds @ 0.0..) => (seconds * NANOSECONDS).round() as u64,
        (Behaviour::Timer, seconds) => return fail!(ToolInvalid, "{seconds} is not a duration"),
        _ => bits,
    });
    Ok(())
}

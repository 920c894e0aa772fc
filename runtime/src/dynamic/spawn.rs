//! Starting a job from within another.

use std::ffi::OsString;
use std::sync::Mutex;

use bootstrap::hosts;
use bootstrap::protocol::Program;
use bootstrap::settings::{Describe, Errors, INITIAL_ERRHANDLER};

use super::{aside, checked_root, connect_groups, failure};
use crate::errhandler::INITIAL_KEY;
use crate::text::to_os;
use crate::{Class, Comm, Error, Hints, Id, Instance, Object, Result, fail, lock};

/// The communicator to the parents, until it is freed.
static PARENT: Mutex<Option<Id<Comm>>> = Mutex::new(None);

/// One program to start, as the root describes it.
pub struct Command {
    /// Its name or path.
    pub program: OsString,
    /// Its arguments, from the first on.
    pub arguments: Vec<OsString>,
    /// How many processes to run.
    pub maxprocs: i32,
    /// The info argument.
    pub hints: Hints,
}

/// The outcome of a spawn.
pub struct Spawned {
    /// The intercommunicator to the children.
    pub intercomm: Result<Id<Comm>>,
    /// For each process that was asked for, whether it runs.
    pub started: Vec<bool>,
}

/// `MPI_Comm_spawn` and `MPI_Comm_spawn_multiple`. Only the root calls `commands`.
pub fn spawn(
    commands: impl FnOnce() -> Result<Vec<Command>>,
    root: i32,
    comm: &Comm,
) -> Result<Spawned> {
    let (instance, root) = (Instance::get()?, checked_root(comm, root)?);
    // For each command, how many processes were asked for and how many are started.
    let mut counts = Vec::<[u32; 2]>::new();
    let channel = connect_groups(comm, root, |greeting| {
        let commands = commands()?;
        counts = commands.iter().map(|it| Ok([it.wanted()?, 0])).collect::<Result<_>>()?;
        let mut room = instance.membership().universe_size().saturating_sub(comm.channel().size());
        let mut programs = Vec::new();
        for (command, [_, granted]) in commands.into_iter().zip(&mut counts) {
            *granted = command.granted(room)?;
            room = room.saturating_sub(*granted);
            programs.push(command.into_program(*granted)?);
        }
        if programs.iter().all(|program| program.count == 0) {
            return fail!(Arg, "maxprocs: there must be at least one process to start");
        }
        aside(instance, move || instance.membership().spawn(programs, &greeting))
            .map_err(failure(Class::Spawn, "cannot start the processes"))
    });
    let mut bytes = counts.as_flattened().iter().flat_map(|count| count.to_le_bytes()).collect();
    coll::plain::bcast_vec(comm.pml(), comm.channel(), &mut bytes, root)?;
    let mut started = Vec::new();
    for pair in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
        let [wanted, granted] = pair.map(u32::from_le_bytes);
        started.extend((0..wanted).map(|index| channel.is_ok() && index < granted));
    }
    Ok(Spawned { intercomm: channel.map(|channel| comm.child(channel).into_handle()), started })
}

impl Command {
    fn wanted(&self) -> Result<u32> {
        let maxprocs = self.maxprocs;
        maxprocs
            .try_into()
            .map_err(|_| Error::new(Class::Arg, format!("maxprocs: {maxprocs} is negative")))
    }

    /// How many to start, when `room` more would fill the universe.
    fn granted(&self, room: u32) -> Result<u32> {
        let wanted = self.wanted()?;
        let Some(soft) = self.hints.get("soft") else { return Ok(wanted) };
        let Some(ranges) = soft.split(',').map(Triplet::parse).collect::<Option<Vec<_>>>() else {
            return fail!(InfoValue, "soft is {soft:?}, not a list of a, a:b or a:b:step");
        };
        let allowed = |count: &u32| ranges.iter().any(|range| range.contains((*count).into()));
        let fitting = (1..=wanted.min(room)).rev().find(allowed);
        match fitting.or_else(|| (1..=wanted).find(allowed)) {
            Some(count) => Ok(count),
            None => fail!(Spawn, "soft is {soft:?}, which allows no count from 1 to {wanted}"),
        }
    }

    /// The children's initial error handler, which they do not inherit.
    fn errors(&self) -> Result<Errors> {
        let name = self.hints.get(INITIAL_KEY).unwrap_or_default();
        let errors = INITIAL_ERRHANDLER.parse(INITIAL_KEY, name);
        errors.map(Option::unwrap_or_default).map_err(|why| Error::new(Class::InfoValue, why))
    }

    fn into_program(self, count: u32) -> Result<Program> {
        let hosts = match (self.hints.get("host"), self.hints.get("hostfile")) {
            (Some(list), _) => hosts::in_list(list),
            (None, Some(path)) => hosts::in_file(&to_os(path)),
            (None, None) => Ok(Vec::new()),
        };
        let hosts = hosts.map_err(|why| Error::new(Class::InfoValue, why))?;
        let mut environment: Vec<_> = std::env::vars_os().collect();
        environment.push((INITIAL_ERRHANDLER.name().into(), self.errors()?.to_string().into()));
        for line in self.hints.get("env").unwrap_or_default().lines().filter(|it| !it.is_empty()) {
            match line.split_once('=').filter(|(name, _)| !name.is_empty()) {
                Some((name, value)) => environment.push((to_os(name), to_os(value))),
                None => return fail!(InfoValue, "env has the line {line:?}, not NAME=value"),
            }
        }
        Ok(Program {
            count,
            command: self.program,
            arguments: self.arguments,
            environment,
            origin: std::env::current_dir().unwrap_or_default().into(),
            directory: Some(to_os(self.hints.get("wdir").unwrap_or("."))),
            search_path: self.hints.get("path").map(to_os),
            hosts,
        })
    }
}

/// The numbers from `first` to `last`, `step` apart.
struct Triplet {
    first: i64,
    last: i64,
    step: i64,
}

impl Triplet {
    fn parse(text: &str) -> Option<Self> {
        let number = |field: &str| field.trim().parse::<i32>().ok().map(i64::from);
        match text.split(':').map(number).collect::<Option<Vec<_>>>()?[..] {
            [only] => Some(Self { first: only, last: only, step: 1 }),
            [first, last] => Some(Self { first, last, step: 1 }),
            [first, last, step] if step != 0 => Some(Self { first, last, step }),
            _ => None,
        }
    }

    fn contains(&self, number: i64) -> bool {
        let Self { first, last, step } = *self;
        let span = if step > 0 { first..=last } else { last..=first };
        span.contains(&number) && (number - first) % step == 0
    }
}

/// `MPI_Comm_get_parent`.
pub fn parent() -> Result<Option<Id<Comm>>> {
    Ok(*lock(&PARENT))
}

/// Connects a spawned job to its parents, as part of `MPI_Init`.
pub(crate) fn meet_parents(instance: &'static Instance) -> Result<()> {
    let Some(port) = instance.membership().parent_port() else { return Ok(()) };
    let world = Comm::lookup(Comm::WORLD.get())?;
    let channel = connect_groups(world, 0, |greeting| {
        // The others wait in the broadcast that follows, so there is nobody to serve meanwhile.
        port.connect(&greeting, None).map_err(failure(Class::Spawn, "cannot reach the parents"))
    })?;
    let parent = world.child(channel);
    parent.set_name("MPI_COMM_PARENT")?;
    *lock(&PARENT) = Some(parent.into_handle());
    Ok(())
}

/// Takes note that a communicator has been freed.
pub(super) fn note_freed(comm: &Comm) {
    lock(&PARENT).take_if(|parent| *parent == comm.id());
}

//! Error handlers, and the choice of the one that hears of an error.

use std::sync::{Mutex, OnceLock};

use bootstrap::settings::{Errors, INITIAL_ERRHANDLER};

use crate::object::object;
use crate::{Code, Comm, Error, Held, Id, Kind, Object, Result, codes, fail, instance, lock};

/// A handler of the program's. It gets the id of the object, if the call had one, and the error.
/// It gives what the call should return instead, if it has changed the code.
pub type Callback = Box<dyn Fn(u32, &Error) -> Option<Error> + Send + Sync>;

/// What a [`Callback`] gets for an id when the call failed to make its object.
pub const NO_OBJECT: u32 = u32::MAX;

/// The info key that names the initial handler.
pub(crate) const INITIAL_KEY: &str = "mpi_initial_errhandler";

/// The initial handler. A bad setting leaves errors fatal, and initialisation reports it.
pub(crate) fn initial_choice() -> Errors {
    static CHOICE: OnceLock<Errors> = OnceLock::new();
    *CHOICE.get_or_init(|| INITIAL_ERRHANDLER.get().ok().flatten().unwrap_or_default())
}

enum Action {
    EndJob,
    Return,
    Call(Kind, Callback),
}

/// An `MPI_Errhandler`.
pub struct Errhandler {
    id: Id<Errhandler>,
    action: Action,
}

object!(Errhandler, Errhandler, "error handler", reserved: 3,
    fn predefined(id: u32) -> Option<Self> {
        let action = if id == Self::RETURN.get() { Action::Return } else { Action::EndJob };
        Some(Self { id: Id::new(id), action })
    }
);

impl Errhandler {
    /// `MPI_ERRORS_ARE_FATAL`.
    pub const FATAL: Id<Self> = Id::new(0);
    /// `MPI_ERRORS_ABORT`. Like `MPI_Abort`, it ends the whole job.
    pub const ABORT: Id<Self> = Id::new(1);
    /// `MPI_ERRORS_RETURN`.
    pub const RETURN: Id<Self> = Id::new(2);

    /// `MPI_Comm_create_errhandler` and its kin.
    pub fn new(kind: Kind, callback: Callback) -> Result<Id<Self>> {
        Ok(Self::create(|id| Self { id, action: Action::Call(kind, callback) }).into_handle())
    }

    /// `MPI_Errhandler_free`. Programs free whatever `get` gave them, predefined or not.
    pub fn free(&self) -> Result<()> {
        if self.is_predefined() { Ok(()) } else { self.release_handle() }
    }

    fn initial() -> &'static Self {
        Self::named(initial_choice())
    }

    fn named(choice: Errors) -> &'static Self {
        let id = match choice {
            Errors::AreFatal => Self::FATAL,
            Errors::Abort => Self::ABORT,
            Errors::Return => Self::RETURN,
        };
        Self::lookup(id.get()).expect("it is predefined")
    }

    fn run(&self, object: u32, error: &Error) -> Option<Error> {
        match &self.action {
            Action::Return => None,
            Action::Call(_, callback) => callback(object, error),
            Action::EndJob => {
                let name = match error.code() {
                    Code::Class(class) => class.name().to_owned(),
                    code => codes::string(code).unwrap_or_else(|unknown| unknown.to_string()),
                };
                let text = match error.text() {
                    "" => "the program called the error handler",
                    text => text,
                };
                instance::abort(1, &format!("{text} ({name})"))
            }
        }
    }
}

/// Where an object keeps its error handler.
pub struct HandlerSlot {
    kind: Kind,
    /// `None` until the program chooses one.
    chosen: Mutex<Option<Held<Errhandler>>>,
}

impl HandlerSlot {
    /// A slot with the default: the initial handler for a communicator, and otherwise the fatal
    /// one.
    pub const fn new(kind: Kind) -> Self {
        Self { kind, chosen: Mutex::new(None) }
    }

    /// A slot with this handler.
    pub fn with(kind: Kind, handler: &Errhandler) -> Result<Self> {
        let slot = Self::new(kind);
        slot.set(handler)?;
        Ok(slot)
    }

    /// A slot with the handler that this one has now.
    pub fn inherit(&self) -> Self {
        Self { kind: self.kind, chosen: Mutex::new(lock(&self.chosen).clone()) }
    }

    /// The handler.
    pub fn get(&self) -> Held<Errhandler> {
        lock(&self.chosen).clone().unwrap_or_else(|| match self.kind {
            Kind::Comm => Errhandler::initial().hold(),
            _ => Errhandler::named(Errors::AreFatal).hold(),
        })
    }

    /// Replaces the handler.
    pub fn set(&self, handler: &Errhandler) -> Result<()> {
        if let Action::Call(kind, _) = handler.action
            && kind != self.kind
        {
            return fail!(Arg, "the error handler is for {kind}, not {}", self.kind);
        }
        *lock(&self.chosen) = Some(handler.hold());
        Ok(())
    }
}

/// An object with an error handler.
pub trait Handled: Object {
    /// Where it keeps it.
    fn handler(&self) -> &HandlerSlot;
}

/// Something that errors can be raised on.
pub trait Raises: Send + Sync {
    /// Runs the error handler, and gives what that has replaced the error with.
    fn handle(&self, error: &Error) -> Option<Error>;
}

impl<T: Handled> Raises for T {
    fn handle(&self, error: &Error) -> Option<Error> {
        self.handler().get().run(self.id().get(), error)
    }
}

impl<T: Handled> Raises for Held<T> {
    fn handle(&self, error: &Error) -> Option<Error> {
        T::handle(self, error)
    }
}

/// A slot by itself stands for a null handle, as that of `MPI_FILE_NULL` does.
impl Raises for HandlerSlot {
    fn handle(&self, error: &Error) -> Option<Error> {
        self.get().run(NO_OBJECT, error)
    }
}

/// A call that makes an object from nothing is given the handler for its own errors.
impl Raises for Errhandler {
    fn handle(&self, error: &Error) -> Option<Error> {
        if self.is_predefined() || self.check_freeable().is_ok() {
            self.run(NO_OBJECT, error)
        } else {
            fallback().handle(error)
        }
    }
}

/// Reports that `call` failed, and gives the error to return if the handler lets it.
///
/// The handler is that of the object which the error names, as a request's does; failing that, of
/// `on`; failing that, of `MPI_COMM_SELF`.
#[cold]
pub fn raise(on: Option<&dyn Raises>, call: &str, error: Error) -> Error {
    let error = error.within(call);
    error.origin().or(on).unwrap_or_else(fallback).handle(&error).unwrap_or(error)
}

/// Before MPI 4.0 an error with no object went to `MPI_COMM_WORLD`. It still does until the
/// program gives `MPI_COMM_SELF` a handler, so that older programs keep working.
fn fallback<'a>() -> &'a dyn Raises {
    let comms = [Comm::SELF, Comm::WORLD].into_iter().filter_map(|id| Comm::lookup(id.get()).ok());
    for comm in comms {
        if lock(&comm.handler().chosen).is_some() {
            return comm;
        }
    }
    Errhandler::initial()
}

/// `MPI_Comm_get_errhandler` and its kin.
pub fn get(object: &impl Handled) -> Result<Id<Errhandler>> {
    Ok(object.handler().get().into_handle())
}

/// `MPI_Comm_set_errhandler` and its kin.
pub fn set(object: &impl Handled, handler: &Errhandler) -> Result<()> {
    object.handler().set(handler)
}

/// `MPI_Comm_call_errhandler` and its kin.
pub fn call(object: &impl Handled, error: Error) -> Result<()> {
    object.handle(&error);
    Ok(())
}

//! Files.

mod access;
mod representation;

use std::path::Path;
use std::sync::{LazyLock, Mutex};

pub use access::Access;
pub use io::{Direction, Displacement, Error as FileError, Mode, Position, Scope, Whence};
use pml::RequestId;
use representation::Representation;
pub use representation::{Callbacks, Converter, Extent, register_datarep};

use crate::object::object;
use crate::{
    Class, Comm, Errhandler, Error, Group, Handled, HandlerSlot, Held, Hints, Id, Info, Instance,
    Kind, Object, Result, Session, Type, lock, memory,
};

/// An `MPI_File`.
pub struct File {
    id: Id<File>,
    file: io::File,
    name: String,
    handler: HandlerSlot,
    session: Option<Held<Session>>,
    /// The hints that are reported but change nothing.
    notes: Mutex<Hints>,
    view: Mutex<View>,
    /// The split collective that has begun and not ended.
    split: Mutex<Option<(Direction, RequestId)>>,
}

/// What the program said its view is.
#[derive(Clone)]
struct View {
    etype: Held<Type>,
    filetype: Held<Type>,
    representation: &'static Representation,
}

object!(File, File, "file", reserved: 0);

impl Handled for File {
    fn handler(&self) -> &HandlerSlot {
        &self.handler
    }
}

impl From<io::Error> for Error {
    #[cold]
    fn from(error: io::Error) -> Self {
        macro_rules! class_of_same_name {
            ($($name:ident)*) => { match error.kind { $(io::Kind::$name => Class::$name,)* } };
        }
        let class = class_of_same_name!(
            Access Amode Arg BadFile Conversion FileExists FileInUse Io NoMem NoSpace NoSuchFile
            NotSame Quota ReadOnly Type UnsupportedDatarep UnsupportedOperation ValueTooLarge
        );
        Self::new(class, error)
    }
}

/// The error handler of `MPI_FILE_NULL`, which files start with.
pub fn default_handler() -> &'static HandlerSlot {
    static DEFAULT: LazyLock<HandlerSlot> = LazyLock::new(|| {
        let handler = Errhandler::lookup(Errhandler::RETURN.get());
        handler.and_then(|it| HandlerSlot::with(Kind::File, it)).expect("it is predefined")
    });
    &DEFAULT
}

/// `MPI_File_get_errhandler`, where `None` is `MPI_FILE_NULL`.
pub fn get_errhandler(file: Option<&File>) -> Result<Id<Errhandler>> {
    Ok(file.map_or(default_handler(), File::handler).get().into_handle())
}

/// `MPI_File_set_errhandler`, where `None` is `MPI_FILE_NULL`.
pub fn set_errhandler(file: Option<&File>, handler: &Errhandler) -> Result<()> {
    file.map_or(default_handler(), File::handler).set(handler)
}

/// `MPI_File_delete`.
pub fn delete(name: &Path) -> Result<()> {
    Ok(io::delete(name)?)
}

fn with_info(mut hints: io::Hints, info: Option<&Info>) -> io::Hints {
    Hints::of(info).iter().for_each(|(key, value)| hints.set(key, value));
    hints
}

impl File {
    /// `MPI_File_open`.
    pub fn open(comm: &Comm, name: &Path, mode: Mode, info: Option<&Info>) -> Result<Id<Self>> {
        comm.require_intra()?;
        let hints = with_info(io::Hints::new(comm.channel().size()), info);
        let file = io::File::open(comm.pml(), comm.channel(), name, mode, hints)?;
        let byte = Type::named(datatype::Predefined::Byte);
        let view = View {
            etype: byte.hold(),
            filetype: byte.hold(),
            representation: Representation::NATIVE,
        };
        let file = Self::create(|id| Self {
            id,
            file,
            name: crate::text::from_os(name),
            handler: default_handler().inherit(),
            session: comm.session.clone(),
            notes: Mutex::default(),
            view: Mutex::new(view),
            split: Mutex::new(None),
        });
        file.set_info(info)?;
        Ok(file.into_handle())
    }

    /// `MPI_File_close`. The handle is gone even if it fails.
    pub fn close(&self) -> Result<()> {
        self.check_freeable()?;
        let unended = lock(&self.split).take();
        if let Some((_, request)) = unended {
            Instance::get()?.pml().lock().release(request);
        }
        let closed = self.file.close().map_err(|error| Error::from(error).on(self));
        self.release_handle().and(closed)
    }

    /// The calls that need nothing of the runtime: sizes, pointers, atomicity and `MPI_File_sync`.
    pub fn io(&self) -> &io::File {
        &self.file
    }

    /// `MPI_File_get_group`.
    pub fn group(&self) -> Result<Id<Group>> {
        Ok(Group::in_session(self.file.group().clone(), self.session.clone()))
    }

    /// `MPI_File_get_info`: the hints in force, and the file's name.
    pub fn get_info(&self) -> Result<Id<Info>> {
        let mut hints = lock(&self.notes).clone();
        memory::report_kinds(&mut hints, self.session.as_deref());
        hints.set("filename", &self.name);
        self.file.hints().iter().for_each(|(key, value)| hints.set(key, value));
        Ok(Info::from_hints(hints))
    }

    /// `MPI_File_set_info`.
    pub fn set_info(&self, info: Option<&Info>) -> Result<()> {
        self.file.set_hints(with_info(self.file.hints(), info));
        let given = Hints::of(info);
        if let Some(kinds) =
            given.get(memory::ASSERTED_KINDS).filter(|it| memory::are_host_memory(it))
        {
            lock(&self.notes).set(memory::ASSERTED_KINDS, kinds);
        }
        Ok(())
    }

    /// `MPI_File_set_view`.
    pub fn set_view(
        &self,
        displacement: Displacement,
        etype: &Type,
        filetype: &Type,
        datarep: &str,
        info: Option<&Info>,
    ) -> Result<()> {
        let representation = Representation::named(datarep);
        let layout = representation.clone().and_then(|representation| {
            let in_file = |name: &str, ty: &Type| match ty.is_committed() {
                true => representation.layout(ty),
                false => {
                    Err(io::Error::new(io::Kind::Type, format_args!("the {name} is not committed")))
                }
            };
            let (etype, filetype) = (in_file("etype", etype)?, in_file("filetype", filetype)?);
            io::View::new(&etype, filetype, self.file.is_writable())
        });
        self.file.set_view(displacement, layout)?;
        let (etype, filetype) = (etype.hold(), filetype.hold());
        *lock(&self.view) = View { etype, filetype, representation: representation? };
        self.set_info(info)
    }

    /// `MPI_File_get_view`.
    pub fn get_view(&self) -> Result<(u64, Id<Type>, Id<Type>, String)> {
        let View { etype, filetype, representation } = lock(&self.view).clone();
        let datarep = representation.name().to_owned();
        Ok((self.file.displacement(), etype.copy_handle(), filetype.copy_handle(), datarep))
    }

    fn representation(&self) -> &'static Representation {
        lock(&self.view).representation
    }

    /// `MPI_File_get_type_extent`.
    pub fn type_extent(&self, ty: &Type) -> Result<isize> {
        Ok(self.representation().layout(ty)?.extent())
    }
}

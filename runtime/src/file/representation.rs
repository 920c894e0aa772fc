//! Data representations: the predefined ones, and those that the program registers.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use datatype::{Datatype, Predefined};
use io::{Data, Direction, Kind, Method, Widths};

use crate::{Buffer, Id, Object, Result, Type, fail, lock};

/// A conversion function. It is given the program's buffer and its type, a number of elements, the
/// file's data, and the index in the buffer of the first element. It returns its error code.
pub type Converter =
    Box<dyn Fn(*mut u8, Id<Type>, usize, *mut u8, usize) -> Result<(), i32> + Send + Sync>;

/// An extent function. It returns the extent, which `None` says is too large, or its error code.
pub type Extent = Box<dyn Fn(Id<Type>) -> Result<Option<isize>, i32> + Send + Sync>;

/// The program's functions for a representation. `None` is `MPI_CONVERSION_FN_NULL`.
pub struct Callbacks {
    /// Converts from the file.
    pub read: Option<Converter>,
    /// Converts for the file.
    pub write: Option<Converter>,
    /// Gives the size in the file of a basic type.
    pub extent: Extent,
}

pub(super) struct Representation {
    name: Cow<'static, str>,
    coding: Coding,
}

enum Coding {
    Native,
    External32,
    User(Callbacks),
}

static PREDEFINED: [Representation; 3] = [
    Representation { name: Cow::Borrowed("native"), coding: Coding::Native },
    Representation { name: Cow::Borrowed("internal"), coding: Coding::Native },
    Representation { name: Cow::Borrowed("external32"), coding: Coding::External32 },
];

/// MPI has no call that takes one back.
static REGISTERED: Mutex<Vec<&'static Representation>> = Mutex::new(Vec::new());

fn find(registered: &[&'static Representation], name: &str) -> Option<&'static Representation> {
    // Other libraries take the predefined names in capitals too.
    let predefined = PREDEFINED.iter().find(|known| known.name.eq_ignore_ascii_case(name));
    predefined.or_else(|| registered.iter().copied().find(|known| known.name == name))
}

/// `MPI_Register_datarep`.
pub fn register_datarep(name: &str, callbacks: Callbacks) -> Result<()> {
    let mut registered = lock(&REGISTERED);
    if find(&registered, name).is_some() {
        return fail!(DupDatarep, "there is a representation {name:?} already");
    }
    let (name, coding) = (name.to_owned().into(), Coding::User(callbacks));
    registered.push(Box::leak(Box::new(Representation { name, coding })));
    Ok(())
}

impl Representation {
    pub const NATIVE: &'static Self = &PREDEFINED[0];

    pub fn named(name: &str) -> io::Result<&'static Self> {
        find(&lock(&REGISTERED), name).ok_or_else(|| {
            let text = format_args!("there is no representation {name:?}");
            io::Error::new(Kind::UnsupportedDatarep, text)
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn error(&self, kind: Kind, text: std::fmt::Arguments) -> io::Error {
        io::Error::new(kind, format_args!("representation {:?}: {text}", self.name))
    }

    fn width(&self, basic: Predefined) -> io::Result<usize> {
        let extent = match &self.coding {
            Coding::Native => return Ok(basic.size()),
            Coding::External32 => return Ok(Datatype::predefined(basic).external_size()),
            Coding::User(callbacks) => (callbacks.extent)(Type::id_of(basic)),
        };
        let name = basic.name();
        Err(match extent {
            Ok(Some(width @ 1..)) => return Ok(width.cast_unsigned()),
            Ok(Some(width)) => {
                self.error(Kind::Conversion, format_args!("{name} has the extent {width}"))
            }
            Ok(None) => {
                self.error(Kind::ValueTooLarge, format_args!("{name} has an undefined extent"))
            }
            Err(code) => self.error(
                Kind::Conversion,
                format_args!("the extent function returned {code} for {name}"),
            ),
        })
    }

    fn widths(&self, datatype: &Datatype) -> io::Result<Widths> {
        Widths::of(datatype, |basic| self.width(basic))
    }

    /// Where the data of a type lies in a file.
    pub fn layout(&self, ty: &Type) -> io::Result<Datatype> {
        match self.coding {
            Coding::Native => Ok(ty.datatype().clone()),
            _ => ty.rescaled(&|predefined| self.widths(predefined)?.size(1)),
        }
    }

    /// A buffer as the bytes that a file holds.
    pub fn data(&'static self, buffer: Buffer, direction: Direction) -> io::Result<Data> {
        let method = match (&self.coding, direction) {
            (Coding::Native, _) => return Ok(Data::native(buffer.cursor())),
            (Coding::External32, _) => Some(Method::External32),
            (Coding::User(user), Direction::Read) => {
                user.read.as_ref().map(|it| self.bind(it, buffer))
            }
            (Coding::User(user), Direction::Write) => {
                user.write.as_ref().map(|it| self.bind(it, buffer))
            }
        };
        let (count, datatype) = (buffer.count(), buffer.datatype());
        match (method, self.widths(datatype)?) {
            (Some(method), widths) => {
                Data::converted(buffer.cursor(), count, datatype.elements(count), widths, method)
            }
            (None, widths) if widths.are_native() => Ok(Data::native(buffer.cursor())),
            (None, _) => Err(self.error(
                Kind::Conversion,
                format_args!("the sizes are not native, but there is no conversion function"),
            )),
        }
    }

    /// Ties a conversion function to a buffer, whose type the program may free meanwhile.
    fn bind(&'static self, converter: &'static Converter, buffer: Buffer) -> Method {
        let (base, ty) = (buffer.base().expose_provenance(), buffer.ty().hold());
        Method::User(Arc::new(move |file, position, count| {
            converter(std::ptr::with_exposed_provenance_mut(base), ty.id(), count, file, position)
                .map_err(|code| {
                    self.error(
                        Kind::Conversion,
                        format_args!("the conversion function returned {code}"),
                    )
                })
        }))
    }
}

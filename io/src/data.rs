//! The program's buffer as a stream of the bytes that the file holds.

use datatype::{Cursor, Elements};

use crate::conversion::Converter;
use crate::runner::Runner;
use crate::{Method, Result, Widths};

/// The memory side of an access. It is consumed in steps from its start, and the cursor of one
/// step must not be used once the next has begun.
pub struct Data {
    /// Its bytes in the file.
    len: usize,
    source: Source,
}

enum Source {
    Native { rest: Cursor, moved: usize },
    Converted(Box<Converter>),
}

/// Takes the first `len` bytes off a cursor.
pub(crate) fn split_off(cursor: &mut Cursor, len: usize) -> Cursor {
    let first = cursor.first(len);
    cursor.skip(len);
    first
}

/// A cursor over bytes of our own.
///
/// # Safety
/// The bytes must stay where they are, and be left alone, for as long as the cursor is used.
pub(crate) unsafe fn lend(bytes: &mut [u8]) -> Cursor {
    // SAFETY: the caller's promise is passed on.
    unsafe { Cursor::bytes(bytes.as_mut_ptr(), bytes.len()) }
}

impl Data {
    /// A buffer whose bytes the file holds as they are.
    pub fn native(memory: Cursor) -> Self {
        Self { len: memory.remaining(), source: Source::Native { rest: memory, moved: 0 } }
    }

    /// A buffer of `count` items, whose `elements` are converted on their way.
    pub fn converted(
        memory: Cursor,
        count: usize,
        elements: Elements,
        widths: Widths,
        method: Method,
    ) -> Result<Self> {
        let len = widths.size(count)?;
        let converter = Converter::new(memory, elements, widths, method);
        Ok(Self { len, source: Source::Converted(Box::new(converter)) })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Whether a step needs memory for all its bytes.
    pub(crate) fn is_converted(&self) -> bool {
        matches!(self.source, Source::Converted(_))
    }

    /// The bytes of the program's buffer that the steps so far have covered.
    pub(crate) fn moved(&self) -> usize {
        match &self.source {
            Source::Native { moved, .. } => *moved,
            Source::Converted(converter) => converter.converted,
        }
    }

    /// The next `len` bytes to write.
    pub(crate) async fn outgoing(&mut self, len: usize, runner: Runner) -> Result<Cursor> {
        match &mut self.source {
            Source::Native { rest, moved } => {
                *moved += len;
                Ok(split_off(rest, len))
            }
            Source::Converted(converter) => {
                let bytes = converter.outgoing(len, runner).await?;
                // SAFETY: the converter keeps the bytes until the next step.
                Ok(unsafe { lend(bytes) })
            }
        }
    }

    /// Where the next `len` bytes that are read should go.
    pub(crate) fn room(&mut self, len: usize) -> Result<Cursor> {
        match &mut self.source {
            Source::Native { rest, .. } => Ok(split_off(rest, len)),
            // SAFETY: the converter keeps the bytes until the next step.
            Source::Converted(converter) => Ok(unsafe { lend(converter.room(len)?) }),
        }
    }

    /// Accepts the first `len` bytes of the room. A step that does not fill it is the last.
    pub(crate) async fn arrived(&mut self, len: usize, runner: Runner) -> Result<()> {
        match &mut self.source {
            Source::Native { moved, .. } => *moved += len,
            Source::Converted(converter) => converter.arrived(len, runner).await?,
        }
        Ok(())
    }
}

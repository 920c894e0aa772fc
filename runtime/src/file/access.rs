//! Reads and writes in their blocking, nonblocking and split forms.

use io::{Direction, Position, Scope};

use super::File;
use crate::request::Operation;
use crate::{Buffer, Instance, Request, Result, Status, fail, lock};

/// The arguments of a read or a write.
#[must_use = "nothing is read or written until it is run, started or begun"]
pub struct Access<'a> {
    file: &'a File,
    direction: Direction,
    position: Position,
    scope: Scope,
    buffer: Buffer<'a>,
}

/// A nonblocking access. Its request is rich only so that errors find the file's handler.
struct Nonblocking;

impl Operation for Nonblocking {}

fn status_of(bytes: usize) -> Status {
    Status { bytes, ..Status::EMPTY }
}

impl File {
    /// `MPI_File_read` and its kin.
    pub fn read<'a>(&'a self, position: Position, scope: Scope, buffer: Buffer<'a>) -> Access<'a> {
        Access { file: self, direction: Direction::Read, position, scope, buffer }
    }

    /// `MPI_File_write` and its kin.
    pub fn write<'a>(&'a self, position: Position, scope: Scope, buffer: Buffer<'a>) -> Access<'a> {
        Access { direction: Direction::Write, ..self.read(position, scope, buffer) }
    }

    /// `MPI_File_read_all_end` and its kin.
    pub fn end(&self, direction: Direction) -> Result<Status> {
        let Some((_, request)) = lock(&self.split).take_if(|(begun, _)| *begun == direction) else {
            return fail!(Io, "no such split collective has begun on {:?}", self.name);
        };
        let status = Instance::get()?.pml().wait(request);
        status.error.map_or(Ok(status_of(status.bytes)), |failure| Err(failure.into()))
    }
}

impl<'a> Access<'a> {
    fn prepare(self) -> io::Result<io::Access<'a>> {
        let data = self.file.representation().data(self.buffer, self.direction);
        self.file.file.access(self.direction, self.position, self.scope, data)
    }

    /// The blocking form.
    pub fn run(self) -> Result<Status> {
        Ok(status_of(self.prepare()?.run()?))
    }

    /// The nonblocking form.
    pub fn start(self) -> Result<Request> {
        let file = self.file;
        Ok(Request::rich(Some(file), Nonblocking, Some(self.prepare()?.start()?)))
    }

    /// The first half of a split collective.
    pub fn begin(self) -> Result<()> {
        let (file, direction) = (self.file, self.direction);
        if lock(&file.split).is_some() {
            return fail!(Io, "an earlier split collective on {:?} has not ended", file.name);
        }
        let request = self.prepare()?.start()?;
        *lock(&file.split) = Some((direction, request));
        Ok(())
    }
}

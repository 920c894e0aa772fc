//! A file's view and its two pointers.

use super::{File, natural};
use crate::error::fail;
use crate::runner::block_on;
use crate::{Mode, Result, View, lock};

/// Where a view starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Displacement {
    /// So many bytes into the file.
    Bytes(i64),
    /// At the shared pointer: `MPI_DISPLACEMENT_CURRENT`.
    Current,
}

/// What a seek counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whence {
    /// `MPI_SEEK_SET`.
    Start,
    /// `MPI_SEEK_CUR`.
    Current,
    /// `MPI_SEEK_END`.
    End,
}

impl File {
    /// `MPI_File_set_view`. If any rank has no valid view, all keep their old ones.
    pub fn set_view(&self, displacement: Displacement, view: Result<View>) -> Result<()> {
        let given = match (displacement, self.mode.has(Mode::SEQUENTIAL)) {
            (Displacement::Bytes(bytes), false) => natural("displacement", bytes).map(Some),
            (Displacement::Current, true) => Ok(None),
            _ => fail!(
                Arg,
                "the displacement must be MPI_DISPLACEMENT_CURRENT if, and only if, \
                the file was opened with MPI_MODE_SEQUENTIAL"
            ),
        };
        let team = self.team();
        let (given, mut view) = block_on(team.agree(given.and_then(|given| Ok((given, view?)))))?;
        view.displacement =
            block_on(team.delegate(|| Ok(self.shared.replace(0)))).and_then(|shared| {
                given.map_or_else(|| lock(&self.state).view.byte_offset(shared), Ok)
            })?;
        let mut state = lock(&self.state);
        (state.view, state.pointer) = (view, 0);
        Ok(())
    }

    /// Where the view starts.
    pub fn displacement(&self) -> u64 {
        lock(&self.state).view.displacement
    }

    /// `MPI_File_get_byte_offset`.
    pub fn byte_offset(&self, offset: i64) -> Result<u64> {
        lock(&self.state).view.byte_offset(natural("offset", offset)?)
    }

    /// `MPI_File_get_position`.
    pub fn position(&self) -> Result<u64> {
        self.require_random_access()?;
        Ok(lock(&self.state).pointer)
    }

    /// `MPI_File_get_position_shared`.
    pub fn shared_position(&self) -> u64 {
        self.shared.advance(0)
    }

    /// `MPI_File_seek`.
    pub fn seek(&self, offset: i64, whence: Whence) -> Result<()> {
        let target = self.target(offset, whence, self.position()?)?;
        lock(&self.state).pointer = target;
        Ok(())
    }

    /// `MPI_File_seek_shared`.
    pub fn seek_shared(&self, offset: i64, whence: Whence) -> Result<()> {
        self.require_random_access()?;
        let team = self.team();
        block_on(team.agree_on("the offset", Ok(offset.cast_unsigned())))?;
        block_on(team.agree_on("whence", Ok(whence as u64)))?;
        let seek =
            || Ok(self.shared.replace(self.target(offset, whence, self.shared_position())?));
        block_on(team.delegate(seek)).map(drop)
    }

    fn target(&self, offset: i64, whence: Whence, current: u64) -> Result<u64> {
        let origin = match whence {
            Whence::Start => 0,
            Whence::Current => current,
            Whence::End => self.size().map(|size| lock(&self.state).view.end(size))?,
        };
        match origin.cast_signed().checked_add(offset) {
            Some(target) => natural("new position", target),
            None => fail!(Arg, "the position {origin} + {offset} does not fit in 63 bits"),
        }
    }
}

//! Reads and writes: where each one goes, and on which thread it runs.

use pml::RequestId;

use super::{File, natural};
use crate::error::fail;
use crate::independent::Transfer;
use crate::runner::{Runner, block_on, status_of};
use crate::team::Team;
use crate::{Data, Direction, Result, collective, lock};

/// A nonblocking access to one span of at most this many bytes is done at once, since that takes
/// less time than waking the worker thread.
const AT_ONCE: usize = 16 << 10;

/// Where in the view an access starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// At this offset, in etypes.
    Explicit(i64),
    /// At the individual file pointer.
    Individual,
    /// At the shared file pointer. In a collective access, the ranks follow one another.
    Shared,
}

/// Who takes part in an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This rank alone.
    Independent,
    /// All ranks of the file.
    Collective,
}

/// An access that has its place in the file, and has moved any pointer past it.
#[must_use = "nothing is read or written until it is run or started"]
pub struct Access<'a> {
    file: &'a File,
    scope: Scope,
    /// A rank that has failed still tells the others of a collective access.
    transfer: Result<Transfer>,
}

impl File {
    /// Prepares any read or write. Only a collective one at the shared pointer waits for the
    /// other ranks.
    pub fn access(
        &self,
        direction: Direction,
        position: Position,
        scope: Scope,
        data: Result<Data>,
    ) -> Result<Access<'_>> {
        self.require(direction)?;
        if position != Position::Shared {
            self.require_random_access()?;
        }
        let data = data.and_then(|data| Ok((self.etypes_in(&data, direction)?, data)));
        let etypes = data.as_ref().map_or(0, |(etypes, _)| *etypes);
        let offset = match (position, scope) {
            (Position::Explicit(offset), _) => natural("offset", offset).map(Some),
            (Position::Individual, _) => Ok(None),
            (Position::Shared, Scope::Independent) => Ok(Some(self.shared.advance(etypes))),
            (Position::Shared, Scope::Collective) => self.take_turn(etypes).map(Some),
        };
        let transfer = data.and_then(|(_, data)| {
            let mut state = lock(&self.state);
            let offset = offset?;
            let region = state.view.region(offset.unwrap_or(state.pointer), data.len())?;
            if offset.is_none() {
                state.pointer += etypes;
            }
            Ok(Transfer {
                storage: self.storage.clone(),
                direction,
                atomic: state.atomic,
                region,
                data,
            })
        });
        Ok(Access { file: self, scope, transfer })
    }

    fn etypes_in(&self, data: &Data, direction: Direction) -> Result<u64> {
        let (view, len) = (&lock(&self.state).view, data.len());
        match direction {
            _ if !view.is_empty() => view.etypes_in(len),
            Direction::Write if len > 0 => {
                fail!(Type, "an empty filetype has no room for {len} bytes")
            }
            _ => Ok(0),
        }
    }

    /// Moves the shared pointer past the data of all ranks, and gives where this rank's starts.
    fn take_turn(&self, etypes: u64) -> Result<u64> {
        let team = self.team();
        let all = block_on(team.allgather(etypes))?;
        let sum = |counts: &[u64]| counts.iter().copied().fold(0, u64::saturating_add);
        let start = block_on(team.delegate(|| Ok(self.shared.advance(sum(&all)))))?;
        Ok(start.saturating_add(sum(&all[..team.rank() as usize])))
    }
}

impl Access<'_> {
    /// Carries it out, and returns how many bytes of the buffer were read or written.
    pub fn run(self) -> Result<usize> {
        let Self { file, scope, transfer } = self;
        match scope {
            Scope::Independent => block_on(transfer?.run_alone(Runner::blocking(file.pml))),
            Scope::Collective => block_on(collective::run(file.team(), transfer, file.hints())),
        }
    }

    /// Starts it without waiting for any other rank. The request's status has the bytes.
    pub fn start(self) -> Result<RequestId> {
        let (file, context) = (self.file, self.file.channel.context());
        let runner = Runner::background(file.pml, context);
        if self.scope == Scope::Collective && file.channel.size() > 1 {
            let access =
                collective::run(Team::new(runner, &file.channel), self.transfer, file.hints());
            return file.worker.start(file.pml, context, access);
        }
        let transfer = self.transfer?;
        if transfer.atomic || transfer.region.grain.is_some() || transfer.data.len() > AT_ONCE {
            return file.worker.start(file.pml, context, transfer.run_alone(runner));
        }
        let status = status_of(block_on(transfer.run_alone(Runner::blocking(file.pml))));
        let mut engine = file.pml.lock();
        let request = engine.start_manual(context);
        engine.complete(request, status);
        Ok(request)
    }
}

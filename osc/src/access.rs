//! Puts, gets and accumulates: the checks, and the choice of path.

use std::ptr;
use std::sync::atomic::{Ordering, fence};

use datatype::{Cursor, Datatype};
use pml::RequestId;

use crate::direct::Single;
use crate::window::Path;
use crate::{ElementUpdate, Error, Part, Result, Update, Window};

/// Typed data in a member's part of a window.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The member.
    pub rank: u32,
    /// Where the first item is, in the member's units. In a dynamic window, its address.
    pub displacement: isize,
    /// The number of items. Their size in bytes must not overflow.
    pub count: usize,
    /// The type of each.
    pub datatype: &'a Datatype,
}

/// How the caller learns that an operation's buffers are its own again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// From a call that synchronises. The operation returns [`RequestId::DONE`].
    Implicit,
    /// Also from the request that the operation returns.
    Request,
}

/// Typed data at an offset from the base of a part.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) offset: isize,
    pub(crate) count: usize,
    pub(crate) datatype: &'a Datatype,
}

impl Place<'_> {
    /// The offsets of the lowest byte and of the one past the highest, if they can be written down.
    /// There must be some data.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> Option<(isize, isize)> {
        let first = self.offset.checked_add(self.datatype.true_lb())?;
        let last =
            first.checked_add(self.datatype.extent().checked_mul((self.count - 1) as isize)?)?;
        Some((first.min(last), first.max(last).checked_add(self.datatype.true_extent())?))
    }

    /// The first `len` bytes of the data.
    ///
    /// # Safety
    /// If the cursor copies, the data lies in a part whose address is `base`.
    #[inline(always)]
    pub(crate) unsafe fn cursor(&self, base: usize, len: usize) -> Cursor {
        let first = ptr::with_exposed_provenance_mut(base.wrapping_add_signed(self.offset));
        // SAFETY: the caller's.
        let mut cursor = unsafe { Cursor::new(first, self.count, self.datatype) };
        cursor.truncate(len);
        cursor
    }
}

impl Target<'_> {
    /// The bytes of data.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        self.count * self.datatype.size()
    }

    #[cold]
    fn outside(&self, Part { size, unit, .. }: Part) -> Error {
        let Self { rank, displacement, .. } = self;
        Error::Range(format!(
            "{} bytes of data at displacement {displacement} (in units of {unit}) do not lie within the {size} bytes that rank {rank} has in the window",
            self.bytes()
        ))
    }
}

impl Window {
    /// Copies `data` to the target, as far as both go.
    #[inline]
    pub fn put(
        &self,
        mut data: Cursor,
        target: Target<'_>,
        completion: Completion,
    ) -> Result<RequestId> {
        let len = data.remaining().min(target.bytes());
        let Some(place) = self.locate(target, len)? else { return Ok(RequestId::DONE) };
        match &self.path {
            Path::Direct(_) => _ = self.reach(target.rank, place, len).copy_from(&mut data),
            Path::Message(messenger) => {
                data.truncate(len);
                return Ok(messenger.put(target.rank, place, data, completion));
            }
        }
        Ok(RequestId::DONE)
    }

    /// Copies from the target to `buffer`, as far as both go.
    #[inline]
    pub fn get(
        &self,
        mut buffer: Cursor,
        target: Target<'_>,
        completion: Completion,
    ) -> Result<RequestId> {
        let len = buffer.remaining().min(target.bytes());
        let Some(place) = self.locate(target, len)? else { return Ok(RequestId::DONE) };
        let request = match &self.path {
            Path::Direct(_) => {
                buffer.copy_from(&mut self.reach(target.rank, place, len));
                RequestId::DONE
            }
            Path::Message(messenger) => {
                buffer.truncate(len);
                messenger.get(target.rank, place, buffer, completion)
            }
        };
        Ok(self.after_read(request, completion))
    }

    /// Updates the target, each element atomically, and in order with this process's other updates.
    /// The operand is free on return.
    #[inline(always)]
    pub fn accumulate(
        &self,
        mut update: Update,
        target: Target<'_>,
        completion: Completion,
    ) -> Result<RequestId> {
        let len = update.reach(target.bytes());
        let Some(place) = self.locate(target, len)? else { return Ok(RequestId::DONE) };
        let request = match &self.path {
            Path::Direct(direct) => {
                direct.accumulate(target.rank, self.reach(target.rank, place, len), &mut update);
                RequestId::DONE
            }
            Path::Message(messenger) => {
                messenger.accumulate(target.rank, place, len, update, completion)
            }
        };
        Ok(self.after_read(request, completion))
    }

    /// The short way for [`Window::accumulate`], if the call is right and one CPU atomic does it.
    /// Otherwise it returns false, having done nothing.
    ///
    /// # Safety
    /// The update's addresses are valid.
    #[inline(always)]
    pub unsafe fn update_at_once(
        &self,
        update: ElementUpdate,
        rank: u32,
        displacement: isize,
    ) -> bool {
        let Path::Direct(direct) = &self.path else { return false };
        let Part { base, size, unit } = self.part(rank);
        let offset = displacement.checked_mul(unit as isize).and_then(|it| it.try_into().ok());
        let single = offset
            .filter(|&offset: &usize| offset + update.element.size() <= size)
            // SAFETY: the caller's, and the element lies within the part.
            .and_then(|offset| unsafe { Single::at(base.add(offset), update) });
        match single {
            Some(single) if self.epochs.try_admit(rank) => direct.apply(rank, single),
            _ => return false,
        }
        true
    }

    /// A request that is done at once stands for a local flush: a loop may poll with nothing else.
    #[inline(always)]
    fn after_read(&self, request: RequestId, completion: Completion) -> RequestId {
        if completion == Completion::Request && request == RequestId::DONE {
            fence(Ordering::Acquire);
            self.note_poll();
        }
        request
    }

    /// Checks an access of `len` bytes. `None` if there is nothing to do.
    #[inline(always)]
    fn locate<'a>(&self, target: Target<'a>, len: usize) -> Result<Option<Place<'a>>> {
        let Target { rank, displacement, count, datatype } = target;
        self.epochs.admit(rank)?;
        if len == 0 {
            return Ok(None);
        }
        let Some(parts) = &self.parts else {
            return Ok(Some(Place { offset: displacement, count, datatype }));
        };
        let part = parts[rank as usize];
        let fits = |(low, high)| low >= 0 && high as usize <= part.size;
        let place = displacement.checked_mul(part.unit as isize).map(|offset| Place {
            offset,
            count,
            datatype,
        });
        match place {
            Some(place) if place.bounds().is_some_and(fits) => Ok(Some(place)),
            _ => Err(target.outside(part)),
        }
    }

    /// The data of a checked access on the direct path.
    #[inline(always)]
    fn reach(&self, rank: u32, place: Place<'_>, len: usize) -> Cursor {
        // SAFETY: `locate` found the place within the part, which stays mapped with the window.
        unsafe { place.cursor(self.part(rank).base.expose_provenance(), len) }
    }
}

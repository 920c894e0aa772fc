//! An access that one rank carries out by itself.

use std::sync::Arc;

use datatype::Cursor;

use crate::runner::Runner;
use crate::storage::Storage;
use crate::view::{Region, Spans};
use crate::{Data, Direction, Result, grow};

/// The most bytes that pass through a buffer of ours at once.
const STAGING: usize = 1 << 20;

/// Reading a hole of this size along with its neighbours costs no more than another system call.
const SMALL_HOLE: u64 = 4096;

/// One rank's part in an access.
pub(crate) struct Transfer {
    pub storage: Arc<Storage>,
    pub direction: Direction,
    pub atomic: bool,
    pub region: Region,
    pub data: Data,
}

impl Transfer {
    /// Moves the data, and returns how many bytes of the program's buffer that covered.
    pub async fn run_alone(mut self, runner: Runner) -> Result<usize> {
        let mut left = if self.region.hull.is_empty() { 0 } else { self.data.len() };
        // An atomic access is one step, so that user code never runs while the file is locked.
        let step = if self.data.is_converted() && !self.atomic { STAGING } else { left };
        while left > 0 {
            let len = step.min(left);
            left -= len;
            if self.direction == Direction::Write {
                let memory = self.data.outgoing(len, runner).await?;
                self.step(memory)?;
            } else {
                let memory = self.data.room(len)?;
                let read = self.step(memory)?;
                self.data.arrived(read, runner).await?;
                if read < len {
                    break;
                }
            }
        }
        Ok(self.data.moved())
    }

    fn step(&mut self, memory: Cursor) -> Result<usize> {
        let (storage, Region { spans, hull, .. }) = (&*self.storage, &mut self.region);
        let _lock = self.atomic.then(|| storage.lock(hull.clone(), self.direction)).transpose()?;
        match self.direction {
            Direction::Read => read(storage, spans, memory),
            Direction::Write => write(storage, spans, memory),
        }
    }
}

/// Writes each span with a call of its own, and so never touches a hole.
fn write(storage: &Storage, spans: &mut Spans, mut memory: Cursor) -> Result<usize> {
    let (total, mut staging) = (memory.remaining(), Vec::new());
    while memory.remaining() > 0 {
        let (mut from, mut left) = match memory.as_contiguous() {
            Some(from) => (from, std::mem::take(&mut memory).remaining()),
            None => {
                let len = memory.remaining().min(STAGING);
                grow(&mut staging, len)?;
                // SAFETY: both have `len` bytes.
                unsafe { memory.pack(staging.as_mut_ptr(), len) };
                (staging.as_mut_ptr(), len)
            }
        };
        while let Some((offset, len)) = spans.take(left) {
            // SAFETY: `left` bytes remain at `from`.
            unsafe { storage.write_raw(offset, from, len)? };
            (from, left) = (from.wrapping_add(len), left - len);
        }
    }
    Ok(total)
}

/// Reads until `memory` is full or the file ends, and returns how many bytes came.
fn read(storage: &Storage, spans: &mut Spans, mut memory: Cursor) -> Result<usize> {
    let (total, mut staging, mut cluster) = (memory.remaining(), Vec::new(), Vec::new());
    while memory.remaining() > 0 {
        let direct = memory.as_contiguous();
        let most =
            if direct.is_some() { memory.remaining() } else { memory.remaining().min(STAGING) };
        let (start, extent) = next_cluster(spans, most, &mut cluster);
        let read = if let (Some(to), [_]) = (direct, &*cluster) {
            // SAFETY: the one span is no longer than what remains at `to`.
            let read = unsafe { storage.read_raw(start, to, extent)? };
            memory.skip(read);
            read
        } else {
            grow(&mut staging, extent)?;
            let read = storage.read(start, &mut staging[..extent])?;
            for &(at, len) in &cluster {
                let piece = &staging[at.min(read)..(at + len).min(read)];
                // SAFETY: the cluster's spans add up to no more than remains.
                unsafe { memory.unpack(piece.as_ptr(), piece.len()) };
            }
            read
        };
        if read < extent {
            break;
        }
    }
    Ok(total - memory.remaining())
}

/// Takes the next span and those that lie close behind it, with at most `most` bytes in all. Lists
/// them by their distance from the first, and returns where that starts and how far they reach.
fn next_cluster(
    spans: &mut Spans,
    mut most: usize,
    cluster: &mut Vec<(usize, usize)>,
) -> (u64, usize) {
    cluster.clear();
    let start = spans.peek().expect("the region is as long as the data").start;
    let mut end = start;
    while let Some((offset, len)) = spans.take(most) {
        cluster.push(((offset - start) as usize, len));
        (end, most) = (offset + len as u64, most - len);
        let is_close = |next: std::ops::Range<u64>| {
            (end..=end + SMALL_HOLE).contains(&next.start) && next.end - start <= STAGING as u64
        };
        if !spans.peek().is_some_and(is_close) {
            break;
        }
    }
    (start, (end - start) as usize)
}

//! Converting between the program's elements and those of a file's representation.

use std::sync::Arc;

use datatype::{Cursor, Datatype, Elements, Predefined};

use crate::error::fail;
use crate::runner::Runner;
use crate::{Direction, Result, grow};

/// The most elements converted at once. A user's function may count them in an `int`.
const BATCH: usize = 1 << 16;

/// User code that converts between its buffer and file data. It is given the address of that
/// data, the index in the buffer of the first element, and the number of elements.
pub type Callback = Arc<dyn Fn(*mut u8, usize, usize) -> Result<()> + Send + Sync>;

/// How elements are converted.
pub enum Method {
    /// To and from `external32`.
    External32,
    /// By the program's function.
    User(Callback),
}

/// The bytes in the file of a datatype and of each basic type in it.
pub struct Widths {
    basic: Box<[usize; Predefined::ALL.len()]>,
    item: usize,
}

impl Widths {
    /// Asks `width` once about each basic type in `datatype`. No answer may be 0.
    pub fn of(datatype: &Datatype, width: impl Fn(Predefined) -> Result<usize>) -> Result<Self> {
        let mut widths = Self { basic: Box::new([0; Predefined::ALL.len()]), item: 0 };
        for (element, count) in datatype.elements(1) {
            let known = &mut widths.basic[element as usize];
            if *known == 0 {
                *known = width(element)?;
            }
            widths.item = widths.item.saturating_add(known.saturating_mul(count));
        }
        widths.size(1).map(|_| widths)
    }

    /// The bytes in the file of `count` items.
    pub fn size(&self, count: usize) -> Result<usize> {
        match self.item.checked_mul(count).filter(|&size| isize::try_from(size).is_ok()) {
            Some(size) => Ok(size),
            None => {
                fail!(ValueTooLarge, "the size of the data in the file does not fit in 63 bits")
            }
        }
    }

    /// Whether every element is as wide as in memory.
    pub fn are_native(&self) -> bool {
        let is_native = |basic: Predefined| [0, basic.size()].contains(&self.basic[basic as usize]);
        Predefined::ALL.into_iter().all(is_native)
    }
}

/// Converts a buffer from its start, as far as each step of an access needs.
pub(crate) struct Converter {
    method: Method,
    widths: Widths,
    memory: Cursor,
    elements: Elements,
    /// What is left of the run of elements in hand.
    run: (Predefined, usize),
    /// The elements that are converted.
    position: usize,
    /// Their bytes in memory.
    pub converted: usize,
    /// File data. A step can end inside an element, whose other bytes then wait here.
    staging: Vec<u8>,
    /// The bytes at the start of `staging` that the last step has dealt with.
    spent: usize,
    /// The bytes at the start of `staging` that hold data.
    filled: usize,
}

impl Converter {
    pub fn new(memory: Cursor, elements: Elements, widths: Widths, method: Method) -> Self {
        let (run, staging) = ((Predefined::Byte, 0), Vec::new());
        Self {
            method,
            widths,
            memory,
            elements,
            run,
            position: 0,
            converted: 0,
            staging,
            spent: 0,
            filled: 0,
        }
    }

    /// The next `len` bytes for the file. They last until the next call.
    pub async fn outgoing(&mut self, len: usize, runner: Runner) -> Result<&mut [u8]> {
        self.discard_spent();
        while self.filled < len {
            self.filled +=
                self.convert(self.filled, len - self.filled, Direction::Write, runner).await?;
        }
        self.spent = len;
        Ok(&mut self.staging[..len])
    }

    /// Room for the next `len` bytes from the file.
    pub fn room(&mut self, len: usize) -> Result<&mut [u8]> {
        self.discard_spent();
        grow(&mut self.staging, self.filled + len)?;
        Ok(&mut self.staging[self.filled..][..len])
    }

    /// Converts the elements that are whole, now that `len` bytes of the room are filled.
    pub async fn arrived(&mut self, len: usize, runner: Runner) -> Result<()> {
        self.filled += len;
        loop {
            match self
                .convert(self.spent, self.filled - self.spent, Direction::Read, runner)
                .await?
            {
                0 => return Ok(()),
                more => self.spent += more,
            }
        }
    }

    fn discard_spent(&mut self) {
        self.staging.copy_within(self.spent..self.filled, 0);
        self.filled -= std::mem::take(&mut self.spent);
    }

    /// Takes up to a batch of elements: for a write enough to fill `len` bytes of the file, and for
    /// a read those that fit in them.
    fn next_batch(&mut self, mut len: usize, direction: Direction) -> Vec<(Predefined, usize)> {
        let (mut batch, mut room) = (Vec::new(), BATCH);
        loop {
            if self.run.1 == 0 {
                let Some(run) = self.elements.next() else { return batch };
                self.run = run;
            }
            let width = self.widths.basic[self.run.0 as usize];
            let wanted =
                if direction == Direction::Write { len.div_ceil(width) } else { len / width };
            let count = wanted.min(self.run.1).min(room);
            if count == 0 {
                return batch;
            }
            batch.push((self.run.0, count));
            self.run.1 -= count;
            room -= count;
            len = len.saturating_sub(count * width);
        }
    }

    /// Converts one batch of about `len` bytes at `at` in `staging`, and returns its exact length.
    async fn convert(
        &mut self,
        at: usize,
        len: usize,
        direction: Direction,
        runner: Runner,
    ) -> Result<usize> {
        let batch = self.next_batch(len, direction);
        let total = |each: &dyn Fn(Predefined) -> usize| -> usize {
            batch.iter().map(|&(element, count)| count * each(element)).sum()
        };
        let (count, native) = (total(&|_| 1), total(&Predefined::size));
        let len = total(&|element| self.widths.basic[element as usize]);
        grow(&mut self.staging, at + len)?;
        match &self.method {
            Method::External32 => {
                external32(&mut self.memory, &batch, &mut self.staging[at..], direction)
            }
            Method::User(_) if count == 0 => {}
            Method::User(callback) => {
                let (callback, position) = (callback.clone(), self.position);
                let address = self.staging[at..].as_mut_ptr().expose_provenance();
                let call = move || {
                    callback(std::ptr::with_exposed_provenance_mut(address), position, count)
                };
                runner.call_out(call).await?;
            }
        }
        self.position += count;
        self.converted += native;
        Ok(len)
    }
}

/// Converts the next elements of `memory` to or from the start of `file`.
fn external32(
    memory: &mut Cursor,
    batch: &[(Predefined, usize)],
    mut file: &mut [u8],
    direction: Direction,
) {
    let mut packed = Vec::new();
    for &(element, count) in batch {
        let (basic, len) = (Datatype::predefined(element), count * element.size());
        let external = file.split_off_mut(..count * basic.external_size()).expect("the batch fits");
        packed.resize(len.max(packed.len()), 0);
        // SAFETY: the cursor, `packed` and `external` each have room for these `count` elements.
        unsafe {
            if direction == Direction::Write {
                memory.pack(packed.as_mut_ptr(), len);
                basic.pack_external(packed.as_ptr(), count, external.as_mut_ptr());
            } else {
                basic.unpack_external(external.as_ptr(), packed.as_mut_ptr(), count);
                memory.unpack(packed.as_ptr(), len);
            }
        }
    }
}

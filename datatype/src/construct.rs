//! The constructors. Each places copies of older types with one [`Builder`].

use crate::bounds::Bounds;
use crate::datatype::Outline;
use crate::error::narrow;
use crate::predefined::Form;
use crate::program::Program;
use crate::{Datatype, Predefined, Result};

#[derive(Default)]
struct Builder {
    outline: Outline,
    layout: Program,
    signature: Program,
}

impl Builder {
    /// Places `count` copies of `old`, the first at `offset` and the rest `stride` bytes apart.
    fn place(&mut self, old: &Datatype, offset: isize, count: usize, stride: isize) -> Result<()> {
        let (new, child) = (&mut self.outline, &old.0.outline);
        let (Some(bounds), 1..) = (child.bounds, count) else { return Ok(()) };
        let first = offset as i128;
        let last = first + narrow((count - 1) as i128 * stride as i128)? as i128;
        let spread = |bounds: Bounds| bounds.moved(first.min(last), first.max(last));
        new.bounds = Some(spread(bounds)?.join(new.bounds)?);

        let Some(true_bounds) = child.true_bounds else { return Ok(()) };
        let is_uniform = new.true_bounds.is_none() || new.basic == child.basic;
        new.basic = child.basic.filter(|_| is_uniform);
        new.true_bounds = Some(spread(true_bounds)?.join(new.true_bounds)?);
        new.alignment_log = new.alignment_log.max(child.alignment_log);
        let packed = self.signature.size as isize;
        self.signature.append(&old.0.signature, packed, count, old.size() as isize)?;
        self.layout.append(&old.0.layout, offset, count, stride)
    }

    fn of_blocks<'a>(
        blocks: impl IntoIterator<Item = (usize, isize, &'a Datatype)>,
    ) -> Result<Self> {
        let mut builder = Self::default();
        for (length, offset, old) in blocks {
            builder.place(old, offset, length, old.extent())?;
        }
        Ok(builder)
    }

    fn padded(mut self) -> Result<Self> {
        let alignment = 1 << self.outline.alignment_log;
        let settle = |bounds: Bounds| match self.outline.true_bounds {
            Some(_) => bounds.padded(alignment),
            None => bounds.of_markers_alone(),
        };
        self.outline.bounds = self.outline.bounds.map(settle).transpose()?;
        Ok(self)
    }

    fn finish(self) -> Datatype {
        Datatype::new(self.outline, self.layout.finish(), self.signature.finish())
    }
}

impl Datatype {
    pub(crate) fn named(named: Predefined) -> Result<Self> {
        let size = named.size();
        let bounds = Some(Bounds::new(0, size as i128)?);
        let mut builder = Builder::default();
        match named.form() {
            Form::Real(scalar) | Form::Complex(scalar) => {
                let alignment_log = scalar.size().ilog2() as u8;
                builder.outline =
                    Outline { bounds, true_bounds: bounds, alignment_log, basic: Some(named) };
                builder.layout = Program::of(Predefined::Byte, size)?;
                builder.signature = Program::of(named, size)?;
            }
            Form::Pair(value, index) => {
                let offset = value.size().next_multiple_of(index.size()) as isize;
                let members = [(1, 0, &Self::named(value)?), (1, offset, &Self::named(index)?)];
                builder = Builder::of_blocks(members)?.padded()?;
                builder.outline.basic = Some(named);
            }
            Form::Marker => {
                let is_lower = named == Predefined::Lb;
                builder.outline.bounds = bounds.map(|bounds| bounds.marked(is_lower, !is_lower));
            }
        }
        Ok(builder.finish())
    }

    /// `count` items, one after another.
    pub fn contiguous(&self, count: usize) -> Result<Self> {
        self.hindexed([(count, 0)])
    }

    /// `count` blocks of `length` items, whose starts are `stride` items apart.
    pub fn vector(&self, count: usize, length: usize, stride: isize) -> Result<Self> {
        let stride = if count > 1 && length > 0 { self.offset_of(stride as i128)? } else { 0 };
        self.hvector(count, length, stride)
    }

    /// `count` blocks of `length` items, whose starts are `stride` bytes apart.
    pub fn hvector(&self, count: usize, length: usize, stride: isize) -> Result<Self> {
        let mut builder = Builder::default();
        if count > 0 {
            builder.place(&self.contiguous(length)?, 0, count, stride)?;
        }
        Ok(builder.finish())
    }

    /// Blocks given as a length and a displacement, both in items.
    pub fn indexed(&self, blocks: impl IntoIterator<Item = (usize, isize)>) -> Result<Self> {
        let mut builder = Builder::default();
        for (length, displacement) in blocks.into_iter().filter(|&(length, _)| length > 0) {
            builder.place(self, self.offset_of(displacement as i128)?, length, self.extent())?;
        }
        Ok(builder.finish())
    }

    /// Blocks given as a length in items and a displacement in bytes.
    pub fn hindexed(&self, blocks: impl IntoIterator<Item = (usize, isize)>) -> Result<Self> {
        let blocks = blocks.into_iter().map(|(length, offset)| (length, offset, self));
        Ok(Builder::of_blocks(blocks)?.finish())
    }

    /// Blocks given as a length in items, a displacement in bytes and a type. Unless the upper
    /// bound is marked, the extent is padded to the strictest alignment among them.
    pub fn structure<'a>(
        blocks: impl IntoIterator<Item = (usize, isize, &'a Self)>,
    ) -> Result<Self> {
        Ok(Builder::of_blocks(blocks)?.padded()?.finish())
    }

    /// The same data between new bounds, which are marked.
    pub fn resized(&self, lb: isize, extent: isize) -> Result<Self> {
        let bounds = Bounds::new(lb as i128, lb as i128 + extent as i128)?.marked(true, true);
        let outline = Outline { bounds: Some(bounds), ..self.0.outline };
        Ok(Self::new(outline, self.0.layout.clone(), self.0.signature.clone()))
    }

    /// The offset in bytes of the item with this index.
    pub(crate) fn offset_of(&self, index: i128) -> Result<isize> {
        narrow(index.saturating_mul(self.extent() as i128))
    }
}

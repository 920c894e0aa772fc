//! Random types, each built twice: by the library, and as a plain list of elements.

use fastrand::Rng;
use oxmpi_datatype::{
    DarrayDimension, Datatype, Distribution, Order, Predefined, SubarrayDimension,
};

/// One basic element.
#[derive(Clone, Copy)]
pub struct Element {
    pub at: isize,
    pub size: usize,
}

/// A type map with nothing merged or shared.
#[derive(Clone, Default)]
pub struct Model {
    pub elements: Vec<Element>,
    lower_marks: Vec<isize>,
    upper_marks: Vec<isize>,
    /// The ends of every element, marker and padded structure.
    ends: Vec<isize>,
}

impl Model {
    fn basic(size: usize) -> Self {
        Self {
            elements: vec![Element { at: 0, size }],
            ends: vec![0, size as isize],
            ..Self::default()
        }
    }

    pub fn lb(&self) -> isize {
        *self.lower_marks.iter().min().or(self.ends.iter().min()).unwrap_or(&0)
    }

    pub fn extent(&self) -> isize {
        self.upper_marks.iter().max().or(self.ends.iter().max()).unwrap_or(&0) - self.lb()
    }

    /// The offset of each byte of `count` items, in packing order.
    pub fn bytes(&self, count: usize) -> Vec<isize> {
        let items = Self::of_blocks([(count, 0, self)]);
        items.elements.iter().flat_map(|e| e.at..e.at + e.size as isize).collect()
    }

    fn of_blocks<'a>(blocks: impl IntoIterator<Item = (usize, isize, &'a Self)>) -> Self {
        let mut new = Self::default();
        for (length, offset, old) in blocks {
            let extent = old.extent();
            for shift in (0..length as isize).map(|index| offset + index * extent) {
                new.elements
                    .extend(old.elements.iter().map(|e| Element { at: e.at + shift, ..*e }));
                new.lower_marks.extend(old.lower_marks.iter().map(|at| at + shift));
                new.upper_marks.extend(old.upper_marks.iter().map(|at| at + shift));
                new.ends.extend(old.ends.iter().map(|at| at + shift));
            }
        }
        new
    }

    /// Every element that the tests use is aligned to its size.
    fn padded(mut self) -> Self {
        let alignment = self.elements.iter().map(|e| e.size as isize).max().unwrap_or(1);
        if self.upper_marks.is_empty() && !self.ends.is_empty() {
            let extent = (self.extent()..).find(|extent| extent % alignment == 0).unwrap();
            self.ends.push(self.lb() + extent);
        }
        self
    }

    fn resized(self, lb: isize, extent: isize) -> Self {
        Self { lower_marks: vec![lb], upper_marks: vec![lb + extent], ends: vec![], ..self }
    }

    /// The items of an array whose indices all pass `keep(dimension, index)`.
    fn select(&self, sizes: &[usize], order: Order, keep: impl Fn(usize, usize) -> bool) -> Self {
        let mut fastest_first: Vec<_> = (0..sizes.len()).collect();
        if order == Order::C {
            fastest_first.reverse();
        }
        let (total, extent) = (sizes.iter().product::<usize>(), self.extent());
        let kept = (0..total).filter(|&item| {
            let mut rest = item;
            fastest_first.iter().all(|&dimension| {
                let index = rest % sizes[dimension];
                rest /= sizes[dimension];
                keep(dimension, index)
            })
        });
        let blocks = kept.map(|item| (1, item as isize * extent, self));
        Self::of_blocks(blocks).resized(0, total as isize * extent)
    }
}

type Pair = (Datatype, Model);

fn named(rng: &mut Rng) -> Pair {
    use Predefined::*;
    let (named, size) = rng
        .choice([(Char, 1), (Short, 2), (Int, 4), (Double, 8), (Real16, 16), (ShortInt, 0)])
        .unwrap();
    let model = match named {
        ShortInt => Model::of_blocks([(1, 0, &Model::basic(2)), (1, 4, &Model::basic(4))]),
        _ => Model::basic(size),
    };
    (Datatype::predefined(named).clone(), model)
}

/// Mostly small, because that is where the special cases are.
fn amount(rng: &mut Rng) -> usize {
    match rng.u8(..12) {
        0 => 0,
        1 | 2 => rng.usize(4..24),
        _ => rng.usize(1..4),
    }
}

fn order(rng: &mut Rng) -> Order {
    if rng.bool() { Order::C } else { Order::Fortran }
}

fn structure(rng: &mut Rng, depth: u32) -> Pair {
    let mut members: Vec<_> = (0..rng.usize(..4))
        .map(|_| (amount(rng), rng.isize(-8..40) * 4, random(rng, depth)))
        .collect();
    // The model knows only of markers that come in pairs, as resizing makes them.
    if rng.u8(..4) == 0 {
        let lower = Model { lower_marks: vec![0], ..Model::default() };
        let upper = Model { upper_marks: vec![0], ..Model::default() };
        for (marker, model) in [(Predefined::Lb, lower), (Predefined::Ub, upper)] {
            members.push((1, rng.isize(-20..90), (Datatype::predefined(marker).clone(), model)));
        }
    }
    let datatype = Datatype::structure(members.iter().map(|(n, at, old)| (*n, *at, &old.0)));
    let model = Model::of_blocks(members.iter().map(|(n, at, old)| (*n, *at, &old.1)));
    (datatype.unwrap(), model.padded())
}

fn subarray(rng: &mut Rng, (old, model): Pair) -> Pair {
    let sizes: Vec<_> = (0..rng.usize(1..4)).map(|_| rng.usize(1..6)).collect();
    let dimension = |&size: &usize| {
        let start = rng.usize(..size);
        SubarrayDimension { size, start, subsize: rng.usize(1..=size - start) }
    };
    let (dimensions, order) = (sizes.iter().map(dimension).collect::<Vec<_>>(), order(rng));
    let keep = |d: usize, index| {
        (dimensions[d].start..dimensions[d].start + dimensions[d].subsize).contains(&index)
    };
    (old.subarray(&dimensions, order).unwrap(), model.select(&sizes, order, keep))
}

fn darray(rng: &mut Rng, (old, model): Pair) -> Pair {
    let sizes: Vec<_> = (0..rng.usize(1..4)).map(|_| rng.usize(1..9)).collect();
    let (mut dimensions, mut shares, mut grid, mut rank) = (vec![], vec![], 1, 0);
    for &size in &sizes {
        let (processes, extra) = (rng.usize(1..4), rng.usize(1..4));
        let even = size.div_ceil(processes);
        let (distribution, length) = match rng.u8(..5) {
            0 => (Distribution::Block(None), even),
            1 => (Distribution::Block(Some(even + extra)), even + extra),
            2 => (Distribution::Cyclic(None), 1),
            3 => (Distribution::Cyclic(Some(extra)), extra),
            _ => (Distribution::None, size),
        };
        let coordinate = rng.usize(..processes);
        (grid, rank) = (grid * processes, rank * processes + coordinate);
        dimensions.push(DarrayDimension { size, distribution, processes });
        shares.push(move |index: usize| index / length % processes == coordinate);
    }
    let order = order(rng);
    let model = model.select(&sizes, order, |dimension, index| shares[dimension](index));
    (old.darray(grid, rank, &dimensions, order).unwrap(), model)
}

/// A type of at most `depth` constructors, one within another.
pub fn random(rng: &mut Rng, depth: u32) -> Pair {
    if depth == 0 || rng.u8(..8) == 0 {
        return named(rng);
    }
    let (old, model) = random(rng, depth - 1);
    if model.elements.len() + model.ends.len() + model.lower_marks.len() > 300 {
        return (old, model);
    }
    let (count, length, stride, extent) =
        (amount(rng), amount(rng), rng.isize(-6..30), model.extent());
    let strided = |step| (0..count as isize).map(|index| (length, index * step)).collect();
    let listed: Vec<_> = (0..count).map(|_| (amount(rng), rng.isize(-9..40))).collect();
    let (datatype, blocks): (_, Vec<_>) = match rng.u8(..10) {
        0 => (old.contiguous(count), vec![(count, 0)]),
        1 => (old.vector(count, length, stride), strided(stride * extent)),
        2 => (old.hvector(count, length, stride), strided(stride)),
        3 => {
            (old.indexed(listed.clone()), listed.iter().map(|&(n, at)| (n, at * extent)).collect())
        }
        4 => (old.hindexed(listed.clone()), listed),
        5 => {
            return (
                old.resized(length as isize - 2, stride).unwrap(),
                model.resized(length as isize - 2, stride),
            );
        }
        6 => return subarray(rng, (old, model)),
        7 => return darray(rng, (old, model)),
        _ => return structure(rng, depth - 1),
    };
    (datatype.unwrap(), Model::of_blocks(blocks.into_iter().map(|(n, at)| (n, at, &model))))
}

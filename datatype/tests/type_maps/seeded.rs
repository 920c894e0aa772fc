//! Random types against the model.

use std::collections::HashSet;

use fastrand::Rng;
use oxmpi_datatype::{Cursor, Datatype};

use crate::model::{Model, random};

const SEEDS: u64 = 3000;
const GUARD: isize = 160;

fn for_each_type(check: impl Fn(&mut Rng, &Datatype, &Model)) {
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (datatype, model) = random(&mut rng, 1 + seed as u32 % 4);
        check(&mut rng, &datatype, &model);
    }
}

/// Random memory around some items, with guard bytes at both ends.
#[derive(Clone)]
struct Memory {
    bytes: Vec<u8>,
    origin: isize,
    count: usize,
    /// The index of each byte of data, in packing order.
    indices: Vec<usize>,
}

impl Memory {
    fn new(rng: &mut Rng, model: &Model) -> Self {
        let is_small = model.elements.len() < 40 && model.extent().abs() < 2000;
        let count = if is_small && rng.bool() { rng.usize(..200) } else { rng.usize(1..4) };
        let offsets = model.bytes(count);
        let origin = GUARD - offsets.iter().min().unwrap_or(&0);
        let mut bytes = vec![0; (origin + offsets.iter().max().unwrap_or(&0) + GUARD) as usize];
        rng.fill(&mut bytes);
        let indices = offsets.iter().map(|offset| (origin + offset) as usize).collect();
        Self { bytes, origin, count, indices }
    }

    fn base(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr().wrapping_offset(self.origin)
    }

    fn cursor(&mut self, datatype: &Datatype) -> Cursor {
        // SAFETY: the memory covers every byte that the model lists.
        unsafe { Cursor::new(self.base(), self.count, datatype) }
    }

    fn packed(&self) -> Vec<u8> {
        self.indices.iter().map(|&index| self.bytes[index]).collect()
    }

    fn after_unpacking(&self, packed: &[u8]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        self.indices.iter().zip(packed).for_each(|(&index, &byte)| bytes[index] = byte);
        bytes
    }

    /// Receiving into overlapping elements is erroneous.
    fn is_writable(&self) -> bool {
        self.indices.iter().collect::<HashSet<_>>().len() == self.indices.len()
    }
}

fn piece(rng: &mut Rng, cursor: &Cursor) -> usize {
    let most = rng.choice([3, 70, 3000, 1 << 30]).unwrap();
    rng.usize(..most).min(cursor.remaining())
}

fn check_bounds(datatype: &Datatype, model: &Model) {
    let bytes = model.bytes(1);
    let true_lb = bytes.iter().min().copied().unwrap_or(0);
    let true_ub = bytes.iter().max().map_or(0, |last| last + 1);
    assert_eq!(datatype.size(), bytes.len());
    assert_eq!((datatype.lb(), datatype.extent()), (model.lb(), model.extent()));
    assert_eq!((datatype.true_lb(), datatype.true_extent()), (true_lb, true_ub - true_lb));
}

fn check_packing(rng: &mut Rng, datatype: &Datatype, model: &Model) {
    let mut memory = Memory::new(rng, model);
    let (expected, mut cursor) = (memory.packed(), memory.cursor(datatype));
    assert_eq!(cursor.remaining(), expected.len());
    while cursor.remaining() > 0 {
        let (done, len) = (expected.len() - cursor.remaining(), piece(rng, &cursor));
        let mut out = vec![0xa5; len + GUARD as usize];
        // SAFETY: `len` bytes remain, and fit in `out`.
        unsafe { cursor.pack_piece(out.as_mut_ptr(), len, done % 2 == 0) };
        assert!(out[..len] == expected[done..done + len]);
        assert!(out[len..].iter().all(|&byte| byte == 0xa5));
    }
}

#[test]
fn sizes_and_bounds_match() {
    for_each_type(|_, datatype, model| check_bounds(datatype, model));
}

#[test]
fn packing_stops_and_resumes_at_any_byte() {
    for_each_type(check_packing);
}

#[test]
fn unpacking_touches_no_gap_and_no_guard() {
    for_each_type(|rng, datatype, model| {
        let mut memory = Memory::new(rng, model);
        if !memory.is_writable() {
            return;
        }
        let len =
            if rng.bool() { memory.indices.len() } else { rng.usize(..=memory.indices.len()) };
        let message: Vec<_> = (0..len).map(|_| rng.u8(..)).collect();
        let (expected, mut cursor) = (memory.after_unpacking(&message), memory.cursor(datatype));
        cursor.truncate(len);
        while cursor.remaining() > 0 {
            let (rest, part) = (&message[len - cursor.remaining()..], piece(rng, &cursor));
            // SAFETY: both sides have `part` bytes left.
            unsafe { cursor.unpack(rest.as_ptr(), part) };
        }
        assert!(memory.bytes == expected);
    });
}

#[test]
fn spans_skips_and_clones_agree_on_the_position() {
    for_each_type(|rng, datatype, model| {
        let mut memory = Memory::new(rng, model);
        let (mut cursor, start) = (memory.cursor(datatype), memory.bytes.as_ptr().addr());
        let end = rng.usize(cursor.remaining() / 2..=cursor.remaining());
        cursor.truncate(end);
        let is_next = |done: usize, at: *mut u8, len: usize| {
            memory.indices[done..done + len]
                .iter()
                .copied()
                .eq(at.addr() - start..at.addr() - start + len)
        };
        while cursor.remaining() > 0 {
            let (done, most) = (end - cursor.remaining(), piece(rng, &cursor) / 8 + 1);
            assert!(cursor.as_contiguous().is_none_or(|at| is_next(done, at, end - done)));
            match rng.u8(..4) {
                0 => cursor.skip(most),
                1 => cursor = cursor.clone(),
                _ => {
                    let (at, len) = cursor.next_span(most).unwrap();
                    assert!((1..=most).contains(&len) && is_next(done, at, len));
                }
            }
        }
        assert!(cursor.next_span(1).is_none());
    });
}

#[test]
fn data_is_copied_between_different_types() {
    for_each_type(|rng, datatype, model| {
        let (other, other_model) = random(rng, 2);
        let (mut from, mut to) = (Memory::new(rng, model), Memory::new(rng, &other_model));
        if to.is_writable() {
            let expected = to.after_unpacking(&from.packed());
            let copied = to.cursor(&other).copy_from(&mut from.cursor(datatype));
            assert_eq!(copied, from.indices.len().min(to.indices.len()));
            assert!(to.bytes == expected);
        }
    });
}

#[test]
fn elements_are_counted_within_an_item() {
    for_each_type(|_, datatype, model| {
        let mut bytes = 0;
        let two_items = model.elements.iter().chain(&model.elements);
        for (before, element) in two_items.enumerate().take(2000) {
            assert_eq!(datatype.elements_in(bytes), Some(before));
            assert_eq!(datatype.bytes_of(before), Some(bytes));
            assert!(element.size == 1 || datatype.elements_in(bytes + 1).is_none());
            bytes += element.size;
        }
    });
}

#[test]
fn external32_reverses_each_element() {
    for_each_type(|rng, datatype, model| {
        let mut memory = Memory::new(rng, model);
        let (native, count) = (memory.packed(), memory.count);
        let (mut expected, mut at) = (native.clone(), 0);
        for element in (0..count).flat_map(|_| &model.elements) {
            expected[at..at + element.size].reverse();
            at += element.size;
        }
        let mut external = vec![0; count * datatype.external_size()];
        // SAFETY: both sides hold `count` items.
        unsafe { datatype.pack_external(memory.base(), count, external.as_mut_ptr()) };
        assert!(external == expected);
        rng.fill(&mut memory.bytes);
        let expected = memory.after_unpacking(&native);
        // SAFETY: as above. Overlapping elements agree, because they came from one buffer.
        unsafe { datatype.unpack_external(external.as_ptr(), memory.base(), count) };
        assert!(memory.bytes == expected);
    });
}

#[test]
fn a_decoded_type_is_the_same_type() {
    for_each_type(|rng, datatype, model| {
        let bytes = datatype.encode();
        let decoded = Datatype::decode(&bytes).unwrap();
        check_bounds(&decoded, model);
        check_packing(rng, &decoded, model);
        assert_eq!(decoded.basic(), datatype.basic());
        assert_eq!(decoded.elements_in(decoded.size()), Some(model.elements.len()));
        assert!(Datatype::decode(&bytes[..rng.usize(..bytes.len())]).is_err());
    });
}

//! Runs a program, stopping and resuming at any byte.
//!
//! A walk never tests for its end: its owner never asks for more bytes than are left.

use std::ptr::NonNull;

use smallvec::SmallVec;

use crate::Predefined;
use crate::program::{Body, Program, Run};
use crate::strided::{Blocks, copy_block, copy_blocks};

/// Items of at most this many blocks are copied a member at a time, each as one strided loop.
const FEW_BLOCKS: usize = 16;
/// How many items are copied that way at once, so that they stay in the first-level cache.
const BATCH: usize = 64;

/// A loop over a nested program.
#[derive(Clone)]
struct Frame {
    program: NonNull<Program>,
    next_run: usize,
    /// The origin of the current pass, and the distance to the next.
    passes: Blocks,
    /// Counts the current pass.
    passes_left: usize,
}

/// What remains of the run of blocks in hand.
#[derive(Clone)]
struct Leaf {
    blocks: Blocks,
    /// Counts the current block.
    left: usize,
    len: usize,
    /// The bytes of the current block that are behind us.
    done: usize,
    element: Predefined,
}

impl Leaf {
    fn pass_blocks(&mut self, count: usize) {
        self.blocks.at = self.blocks.nth(count);
        self.left -= count;
        self.done = 0;
    }

    fn take(&mut self, most: usize) -> (*mut u8, usize) {
        let span = (self.blocks.at.wrapping_add(self.done), most.min(self.len - self.done));
        self.done += span.1;
        if self.done == self.len {
            self.pass_blocks(1);
        }
        span
    }
}

/// A position within a run.
#[derive(Clone)]
pub(crate) struct Walk {
    /// Keeps alive every program that `stack` points to.
    root: Run,
    stack: SmallVec<[Frame; 3]>,
    leaf: Leaf,
    /// The position at which its owner stops.
    pub end: usize,
}

/// Orders the two sides of a copy as source and destination.
#[inline(always)]
fn direct<const PACK: bool, T>(typed: T, packed: T) -> (T, T) {
    if PACK { (typed, packed) } else { (packed, typed) }
}

/// Copies whole blocks to or from consecutive packed bytes.
///
/// # Safety
/// Both sides are valid for `count` blocks of `len` bytes, and do not overlap.
#[inline(always)]
unsafe fn copy_run<const PACK: bool>(typed: Blocks, packed: *mut u8, count: usize, len: usize) {
    let (from, to) = direct::<PACK, _>(typed, Blocks { at: packed, stride: len as isize });
    // SAFETY: the caller vouches for both sides.
    unsafe {
        match count {
            1 => copy_block(from.at, to.at, len),
            // Irregular blocks of one length compile to runs of two.
            2 => (0..2).for_each(|index| copy_block(from.nth(index), to.nth(index), len)),
            _ => copy_blocks(from, to, count, len),
        }
    }
}

impl Frame {
    /// The lifetime is the caller's to bound: the program lives as long as the walk's root.
    fn program<'a>(&self) -> &'a Program {
        // SAFETY: frames exist only inside a walk, whose root owns the immutable program.
        unsafe { self.program.as_ref() }
    }

    /// Copies whole passes over a small flat program, always leaving the last one.
    /// Returns the bytes copied.
    ///
    /// # Safety
    /// `packed` is valid for `room` bytes, and the walk has that many left.
    unsafe fn copy_passes<const PACK: bool>(&mut self, packed: *mut u8, room: usize) -> usize {
        let program = self.program();
        let passes = (room / program.size).min(self.passes_left - 1);
        for first in (0..passes).step_by(BATCH) {
            let batch = BATCH.min(passes - first);
            let mut at = packed.wrapping_add(first * program.size);
            for run in &program.runs {
                let members = Blocks {
                    at: self.passes.nth(first).wrapping_offset(run.offset),
                    stride: run.stride,
                };
                for member in 0..run.count {
                    let typed = Blocks { at: members.nth(member), ..self.passes };
                    let (from, to) =
                        direct::<PACK, _>(typed, Blocks { at, stride: program.size as isize });
                    // SAFETY: these passes fit in the room that the caller vouches for.
                    unsafe { copy_blocks(from, to, batch, run.len) };
                    at = at.wrapping_add(run.len);
                }
            }
        }
        self.passes.at = self.passes.nth(passes);
        self.passes_left -= passes;
        passes * program.size
    }

    /// Copies the next runs of this pass while they are blocks that fit whole.
    /// Returns the bytes copied.
    ///
    /// # Safety
    /// As for [`Self::copy_passes`].
    unsafe fn copy_runs<const PACK: bool>(&mut self, packed: *mut u8, room: usize) -> usize {
        let program = self.program();
        let mut copied = 0;
        if self.next_run == 0
            && self.passes_left > 4
            && program.depth == 0
            && program.bodies <= FEW_BLOCKS
        {
            // SAFETY: the caller's promise is passed on.
            copied = unsafe { self.copy_passes::<PACK>(packed, room) };
        }
        let (origin, mut next_run) = (self.passes.at, self.next_run);
        for run in &program.runs[next_run..] {
            if matches!(run.body, Body::Nested(_)) || run.size() > room - copied {
                break;
            }
            let typed = Blocks { at: origin.wrapping_offset(run.offset), stride: run.stride };
            // SAFETY: the run fits in the room that the caller vouches for.
            unsafe { copy_run::<PACK>(typed, packed.add(copied), run.count, run.len) };
            copied += run.size();
            next_run += 1;
        }
        self.next_run = next_run;
        copied
    }
}

impl Walk {
    /// Stands at the start of `root`, whose offsets count from `base`.
    pub fn new(base: *mut u8, mut root: Run) -> Self {
        root.offset = root.offset.wrapping_add(base.expose_provenance() as isize);
        let blocks = Blocks { at: base, stride: 0 };
        let leaf = Leaf { blocks, left: 0, len: 0, done: 0, element: Predefined::Byte };
        let mut walk = Self { root: root.clone(), stack: SmallVec::new(), leaf, end: root.size() };
        walk.enter(&root, 0, 0);
        walk
    }

    /// Starts on `run` at the body with this index. Origins are plain addresses, because the blocks
    /// of a type that is used with `MPI_BOTTOM` lie in many allocations.
    #[inline]
    fn enter(&mut self, run: &Run, origin: usize, index: usize) {
        let at = std::ptr::with_exposed_provenance_mut(origin.wrapping_add_signed(run.offset));
        let mut blocks = Blocks { at, stride: run.stride };
        blocks.at = blocks.nth(index);
        let left = run.count - index;
        match run.body {
            Body::Block(element) => {
                self.leaf = Leaf { blocks, left, len: run.len, done: 0, element }
            }
            Body::Nested(ref program) => {
                let program = NonNull::from(&**program);
                self.stack.push(Frame { program, next_run: 0, passes: blocks, passes_left: left });
            }
        }
    }

    /// Enters the next run, or begins the next pass, or leaves a finished loop.
    #[inline]
    fn step(&mut self) {
        let frame = self.stack.last_mut().expect("bytes remain");
        if let Some(run) = frame.program().runs.get(frame.next_run) {
            frame.next_run += 1;
            let origin = frame.passes.at.addr();
            self.enter(run, origin, 0);
        } else if frame.passes_left > 1 {
            frame.passes_left -= 1;
            frame.passes.at = frame.passes.nth(1);
            frame.next_run = 0;
        } else {
            self.stack.pop();
        }
    }

    /// Moves to a position before the end.
    pub fn seek(&mut self, mut position: usize) {
        let root = self.root.clone();
        let (mut run, mut origin) = (&root, 0);
        self.stack.clear();
        loop {
            self.enter(run, origin, position / run.len);
            position %= run.len;
            let Body::Nested(program) = &run.body else { break };
            let frame = self.stack.last_mut().expect("a nested run has just been entered");
            let index = program.run_at(position);
            frame.next_run = index + 1;
            (run, origin) = (&program.runs[index], frame.passes.at.addr());
            position -= run.start;
        }
        self.leaf.done = position;
    }

    /// The next `len` bytes, if the block in hand holds them all.
    pub fn peek(&self, len: usize) -> Option<*mut u8> {
        let leaf = &self.leaf;
        (leaf.left > 0 && len <= leaf.len - leaf.done)
            .then(|| leaf.blocks.at.wrapping_add(leaf.done))
    }

    /// Passes over at most `most` adjacent bytes.
    pub fn next_span(&mut self, most: usize) -> (*mut u8, usize) {
        while self.leaf.left == 0 {
            self.step();
        }
        self.leaf.take(most)
    }

    /// What the span last returned consists of.
    pub fn element(&self) -> Predefined {
        self.leaf.element
    }

    /// Copies the next `len` bytes to `packed` if `PACK`, and otherwise from it.
    ///
    /// # Safety
    /// Both sides must be valid for that copy, and must not overlap.
    pub unsafe fn copy<const PACK: bool>(&mut self, mut packed: *mut u8, mut len: usize) {
        while len > 0 {
            let leaf = &mut self.leaf;
            // SAFETY: no branch copies more than the `len` bytes that the caller vouches for.
            let copied = unsafe {
                if leaf.left == 0 {
                    let frame = self.stack.last_mut().expect("bytes remain");
                    let copied = frame.copy_runs::<PACK>(packed, len);
                    self.step();
                    copied
                } else if leaf.done > 0 || len < leaf.len {
                    let (typed, part) = leaf.take(len);
                    let (from, to) = direct::<PACK, _>(typed, packed);
                    copy_block(from, to, part);
                    part
                } else {
                    let count =
                        if leaf.left * leaf.len <= len { leaf.left } else { len / leaf.len };
                    copy_run::<PACK>(leaf.blocks, packed, count, leaf.len);
                    leaf.pass_blocks(count);
                    count * leaf.len
                }
            };
            packed = packed.wrapping_add(copied);
            len -= copied;
        }
    }
}

//! A queue of frames in shared memory, with one reader and one or many writers.
//!
//! A frame takes one cell, which is one cache line: its stamp, length, label and, if they fit, its
//! bytes. So a small message costs a single line transfer. Longer frames also take a span of a
//! separate data area, where payload can never be mistaken for a stamp, unless their bytes lie
//! [`ELSEWHERE`].
//!
//! | Field | Written by | When |
//! |---|---|---|
//! | `tail` | writers of a shared ring | to reserve; a sole writer keeps its own |
//! | a cell and its span | the writer that reserved them | until it stores the stamp |
//! | `head` | the reader | after each eighth of the ring, so that its fence is rare |
//! | `wanted` | a writer that found no room sets it, the reader clears it | |
//!
//! All zeros is an empty ring.

use std::ptr::from_ref;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use crossbeam_utils::CachePadded;
use os::cache;

use crate::Label;
use crate::sync::{AtomicBool, AtomicU32, AtomicU64, UnsafeCell, fence};

const LINE: u32 = cache::LINE as u32;

/// How many cells ahead a sole writer takes lines back from the reader, which polls the very next.
const CELLS_AHEAD: u32 = 4;

/// The most data that a sole writer takes back in advance.
const BYTES_AHEAD: usize = 32 << 10;

/// The same for a shared writer, which does it at once.
const MOST_BYTES_AT_ONCE: u32 = 2 << 10;

/// The most data that a reader polls along with the stamp, so that it does not wait for one and
/// then the other. With twice this, a stream of such frames was 12% slower on Zen 3.
const BYTES_WITH_STAMP: u32 = 512;

/// How many lines one step of a [`Warmup`] takes: about as many as a CPU fetches at once.
const LINES_PER_STEP: usize = 8;

/// The bytes of a cell that follow the label.
pub(crate) const SPARE: usize = 32;

/// Set in the length of a frame whose bytes are not in the ring. Its cell's spare bytes say where.
pub(crate) const ELSEWHERE: u32 = 1 << 31;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Control {
    tail: CachePadded<AtomicU64>,
    progress: CachePadded<Progress>,
}

#[derive(Default)]
#[repr(C)]
struct Progress {
    head: AtomicU64,
    wanted: AtomicBool,
}

#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Cell {
    /// One more than the number of the frame in the cell.
    stamp: AtomicU32,
    len: AtomicU32,
    body: UnsafeCell<Body>,
}

#[derive(Default)]
#[repr(C)]
struct Body {
    label: Label,
    spare: [u8; SPARE],
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Cell>() == LINE as usize);

/// How many cells and data bytes have gone by. Both counts wrap.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Position {
    cells: u32,
    bytes: u32,
}

impl Position {
    fn from_bits(bits: u64) -> Self {
        Self { cells: bits as u32, bytes: (bits >> 32) as u32 }
    }

    fn bits(self) -> u64 {
        u64::from(self.bytes) << 32 | u64::from(self.cells)
    }

    #[inline(always)]
    fn since(self, earlier: Self) -> Self {
        Self {
            cells: self.cells.wrapping_sub(earlier.cells),
            bytes: self.bytes.wrapping_sub(earlier.bytes),
        }
    }
}

/// Where a ring lies in this process.
#[derive(Clone, Copy)]
pub(crate) struct Ring {
    control: *const Control,
    cells: *const Cell,
    data: *mut u8,
    capacity: Position,
    inline_limit: u32,
}

// SAFETY: the pointers lead to memory that is made for sharing, by the rules at the top.
unsafe impl Send for Ring {}

impl Ring {
    /// The last `reserved` bytes of each cell are left to the caller.
    ///
    /// # Safety
    /// The three areas outlive every use of the ring, and are used for nothing else. Their lengths
    /// are powers of two, and `data` holds at least four of the longest frame.
    pub(crate) unsafe fn new(
        control: *const Control,
        cells: *const [Cell],
        data: *mut [u8],
        reserved: usize,
    ) -> Self {
        Self {
            control,
            cells: cells.cast(),
            data: data.cast(),
            capacity: Position { cells: cells.len() as u32, bytes: data.len() as u32 },
            inline_limit: (SPARE - reserved) as u32,
        }
    }

    #[inline(always)]
    fn control(&self) -> &Control {
        // SAFETY: `new`'s caller keeps it alive.
        unsafe { &*self.control }
    }

    #[inline(always)]
    fn cell(&self, at: Position) -> &Cell {
        // SAFETY: the mask keeps the index within the cells, which `new`'s caller keeps alive.
        unsafe { &*self.cells.add((at.cells & (self.capacity.cells - 1)) as usize) }
    }

    #[inline(always)]
    fn is_all_in_cell(&self, len: u32) -> bool {
        // `ELSEWHERE` is the sign.
        len.cast_signed() <= self.inline_limit.cast_signed()
    }

    /// Where the frame after one of `len` bytes at `at` begins. A span never wraps: if the rest of
    /// the area is too short, it is skipped.
    #[inline(always)]
    fn after(&self, at: Position, len: u32) -> Position {
        let cells = at.cells.wrapping_add(1);
        if self.is_all_in_cell(len) {
            return Position { cells, bytes: at.bytes };
        }
        let span = len.next_multiple_of(LINE);
        let rest = self.capacity.bytes - (at.bytes & (self.capacity.bytes - 1));
        let skipped = if span > rest { rest } else { 0 };
        Position { cells, bytes: at.bytes.wrapping_add(skipped + span) }
    }

    /// The bytes of the frame that has its cell's `spare` and ends at `end`.
    #[inline(always)]
    fn bytes(&self, spare: *mut [u8; SPARE], end: Position, len: u32) -> *mut u8 {
        if self.is_all_in_cell(len) {
            return spare.cast();
        }
        self.data_at(end.bytes.wrapping_sub(len.next_multiple_of(LINE)))
    }

    #[inline(always)]
    fn data_at(&self, bytes: u32) -> *mut u8 {
        self.data.wrapping_add((bytes & (self.capacity.bytes - 1)) as usize)
    }
}

/// A writer's end.
pub(crate) struct Writer {
    ring: Ring,
    /// The next frame's place, if no one else writes.
    sole_tail: Option<Position>,
    /// Where the reader was when we last looked.
    head: Position,
}

/// Room for one frame, which the reader will wait for: it must be published.
#[must_use]
pub(crate) struct Reserved {
    at: Position,
    end: Position,
    len: u32,
}

impl Writer {
    /// One of many writers.
    pub(crate) fn shared(ring: Ring) -> Self {
        Self { ring, sole_tail: None, head: Position::default() }
    }

    /// The only writer of a ring that is new or was handed back with [`Reader::retire`].
    pub(crate) fn sole(ring: Ring) -> Self {
        // Pairs with the Release store in `Reader::publish_head`.
        let head = Position::from_bits(ring.control().progress.head.load(Acquire));
        Self { ring, sole_tail: Some(head), head }
    }

    #[inline(always)]
    pub(crate) fn is_shared(&self) -> bool {
        self.sole_tail.is_none()
    }

    /// Faults in the ring's pages.
    pub(crate) fn populate(&self) {
        let Ring { cells, data, capacity, .. } = self.ring;
        os::memory::populate(cells.cast_mut().cast(), capacity.cells as usize * size_of::<Cell>());
        os::memory::populate(data, capacity.bytes as usize);
    }

    /// Takes room for a frame of `len` bytes.
    #[inline]
    pub(crate) fn reserve(&mut self, len: u32) -> Option<Reserved> {
        if self.is_shared() {
            return self.reserve_shared(len);
        }
        self.reserve_known_room(len).or_else(|| {
            self.refresh_head();
            self.reserve_known_room(len)
        })
    }

    /// The same for a sole writer, without touching shared memory.
    #[inline(always)]
    pub(crate) fn reserve_known_room(&mut self, len: u32) -> Option<Reserved> {
        let at = self.sole_tail?;
        let end = self.ring.after(at, len);
        if !self.fits(end) {
            return None;
        }
        self.sole_tail = Some(end);
        let ahead = Position { cells: at.cells.wrapping_add(CELLS_AHEAD), ..at };
        cache::prefetch_to_write(from_ref(self.ring.cell(ahead)).cast());
        Some(Reserved { at, end, len })
    }

    /// Starts to take back the lines that the reader polls for a sole writer's next frame, if that
    /// has about `len` bytes. It overlaps with the work before the frame is written, but the reader
    /// has them again within about 0.1 µs, which is too soon for a long one.
    #[inline(always)]
    pub(crate) fn reclaim_next_frame(&self, len: usize, is_elsewhere: bool) {
        let Some(at) = self.sole_tail.filter(|_| len <= BYTES_WITH_STAMP as usize) else { return };
        if !self.ring.is_all_in_cell(len as u32) && !is_elsewhere {
            self.reclaim_data(at, len as u32);
        }
        cache::prefetch_to_write(from_ref(self.ring.cell(at)).cast());
    }

    /// Starts to take the lines that a shared writer's next frame needs, if that has `len` bytes and
    /// no other writer comes first.
    #[inline]
    pub(crate) fn reclaim_at_tail(&self, len: usize) {
        if !self.is_shared() || len > MOST_BYTES_AT_ONCE as usize {
            return;
        }
        let tail = &self.ring.control().tail;
        cache::prefetch_to_write(from_ref(tail).cast());
        let at = Position::from_bits(tail.load(Relaxed));
        cache::prefetch_to_write(from_ref(self.ring.cell(at)).cast());
        if !self.ring.is_all_in_cell(len as u32) {
            self.reclaim_data(at, len as u32);
        }
    }

    #[inline(always)]
    fn reclaim_data(&self, at: Position, len: u32) {
        for offset in (0..len).step_by(cache::LINE) {
            cache::prefetch_to_write(self.ring.data_at(at.bytes.wrapping_add(offset)));
        }
    }

    /// Starts to take back the lines that follow a shared writer's frame, for another like it. Its
    /// fence would wait for them: a scatter of 1 KiB to 7 crowded ranks on Zen 5 took 1.6 times as long.
    #[inline]
    pub(crate) fn reclaim_after(&self, &Reserved { end, len, .. }: &Reserved) {
        if (LINE + 1..=MOST_BYTES_AT_ONCE).contains(&len) {
            self.reclaim_data(end, len);
        }
    }

    /// Whether a sole writer can count on room for `count` frames whose bytes lie [`ELSEWHERE`].
    #[inline]
    pub(crate) fn has_cells(&mut self, count: u32) -> bool {
        let Some(at) = self.sole_tail else { return false };
        let end = Position { cells: at.cells.wrapping_add(count), ..at };
        if !self.fits(end) {
            self.refresh_head();
        }
        self.fits(end)
    }

    /// The part of the data area that a sole writer's next `len` bytes would take.
    #[inline]
    pub(crate) fn upcoming(&self, len: usize) -> Warmup {
        let Some(tail) = self.sole_tail else { return Warmup::default() };
        let rest = self.ring.capacity.bytes - (tail.bytes & (self.ring.capacity.bytes - 1));
        Warmup::of(self.ring.data_at(tail.bytes), len.min(rest as usize))
    }

    /// `len` bytes of the data area that a sole writer may scribble on until its next reservation.
    /// They start a cache line, and lie past those that a [`Warmup`] may have taken.
    pub(crate) fn idle_room(&mut self, len: u32) -> Option<*mut u8> {
        let tail = self.sole_tail?;
        let end = self.ring.after(self.ring.after(tail, BYTES_AHEAD as u32), len);
        self.refresh_head();
        self.fits(end).then(|| self.ring.data_at(end.bytes.wrapping_sub(len)))
    }

    /// [`Writer::reserve`] for a writer that is known to be shared.
    #[inline(always)]
    pub(crate) fn reserve_shared(&mut self, len: u32) -> Option<Reserved> {
        loop {
            // A remembered head could be 2^32 behind and look recent, and one read after the tail
            // could be ahead of it. So read it each time, and first.
            self.refresh_head();
            let tail = &self.ring.control().tail;
            let at = Position::from_bits(tail.load(Relaxed));
            let end = self.ring.after(at, len);
            if !self.fits(end) {
                return None;
            }
            os::jitter::point();
            if tail.compare_exchange(at.bits(), end.bits(), Relaxed, Relaxed).is_ok() {
                return Some(Reserved { at, end, len });
            }
        }
    }

    #[inline(always)]
    fn fits(&self, end: Position) -> bool {
        let used = end.since(self.head);
        used.cells <= self.ring.capacity.cells && used.bytes <= self.ring.capacity.bytes
    }

    #[inline]
    fn refresh_head(&mut self) {
        // Pairs with the Release store in `Reader::publish_head`.
        self.head = Position::from_bits(self.ring.control().progress.head.load(Acquire));
    }

    /// Asks the reader to report when it frees room. Try once more after this: it may just have.
    pub(crate) fn want_room(&self) {
        os::jitter::point();
        let wanted = &self.ring.control().progress.wanted;
        // Orders what the caller has published about itself before the look at the flag.
        fence(SeqCst);
        if !wanted.load(Relaxed) {
            wanted.swap(true, AcqRel);
            // Pairs with the fence in `Reader::publish_head`.
            fence(SeqCst);
        }
    }

    /// Writes a frame and hands it to the reader. `fill` gets the place for the frame's bytes, and
    /// the cell's spare bytes.
    #[inline(always)]
    pub(crate) fn publish(
        &self,
        Reserved { at, end, len }: Reserved,
        label: Label,
        fill: impl FnOnce(*mut u8, *mut [u8; SPARE]),
    ) {
        let cell = self.ring.cell(at);
        cell.body.with_mut(
            #[inline(always)]
            |body| {
                // SAFETY: `Reserved` proves that the reader has released this cell, and that no
                // other writer has it.
                unsafe {
                    let spare = &raw mut (*body).spare;
                    // The polling reader takes the line back between stores that are far apart, so
                    // the long copy goes first.
                    fill(self.ring.bytes(spare, end, len), spare);
                    (*body).label = label;
                }
            },
        );
        cell.len.store(len, Relaxed);
        // Pairs with the Acquire load in `Reader::has_frame`.
        cell.stamp.store(end.cells, Release);
    }
}

/// Lines of a ring that will soon be written, and that the reader's cache still holds. A writer
/// with time to spare takes them back, so that its next copy need not wait for that.
#[derive(Default)]
pub struct Warmup {
    next: usize,
    end: usize,
}

impl Warmup {
    /// For `len` bytes at `start`, or as many as are worth it.
    #[inline]
    pub fn of(start: *const u8, len: usize) -> Self {
        let len = if os::bytes::skips_fetching(len) { 0 } else { len.min(BYTES_AHEAD) };
        Self { next: start.addr(), end: start.addr() + len }
    }

    /// Takes a few more lines. Returns whether any were left.
    #[inline(always)]
    pub fn step(&mut self) -> bool {
        if self.next >= self.end {
            return false;
        }
        for _ in 0..LINES_PER_STEP {
            cache::prefetch_to_write(std::ptr::without_provenance(self.next));
            self.next += cache::LINE;
        }
        true
    }
}

/// The reader's end.
pub(crate) struct Reader {
    ring: Ring,
    at: Position,
    /// The end of the frame last peeked at.
    end: Position,
    peeked_len: u32,
    published: Position,
    /// An eighth of the ring.
    batch: Position,
    /// The span of the last frame, if it was no longer than [`BYTES_WITH_STAMP`]. The next is
    /// likely the same.
    likely_bytes: u32,
}

/// A frame in a ring, valid until [`Reader::release`].
pub(crate) struct Peeked {
    pub(crate) label: Label,
    pub(crate) data: *const u8,
    pub(crate) len: u32,
}

impl Reader {
    /// Resumes where the ring's last reader retired.
    pub(crate) fn new(ring: Ring) -> Self {
        let at = Position::from_bits(ring.control().progress.head.load(Relaxed));
        let batch = Position { cells: ring.capacity.cells / 8, bytes: ring.capacity.bytes / 8 };
        Self { ring, at, end: at, peeked_len: 0, published: at, batch, likely_bytes: 0 }
    }

    /// Whether the oldest frame has been published.
    #[inline(always)]
    pub(crate) fn has_frame(&self) -> bool {
        if self.likely_bytes > 0 {
            self.fetch_likely_bytes();
        }
        // Pairs with the Release store in `Writer::publish`.
        self.ring.cell(self.at).stamp.load(Acquire) == self.at.cells.wrapping_add(1)
    }

    #[inline(never)]
    fn fetch_likely_bytes(&self) {
        for offset in (0..self.likely_bytes).step_by(cache::LINE) {
            cache::prefetch(self.ring.data_at(self.at.bytes.wrapping_add(offset)));
        }
    }

    /// The spare bytes of the oldest frame, which must have been published.
    #[inline(always)]
    pub(crate) fn spare(&self) -> *const [u8; SPARE] {
        // SAFETY: it only takes an address within the cell.
        self.ring.cell(self.at).body.with(|body| unsafe { &raw const (*body).spare })
    }

    /// The oldest frame, which must have been published.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Peeked {
        let cell = self.ring.cell(self.at);
        let len = cell.len.load(Relaxed);
        let end = self.ring.after(self.at, len);
        let peeked = cell.body.with(|body| {
            // SAFETY: the stamp shows that the writer is done, and none returns before `release`.
            let (label, spare) = unsafe { ((*body).label, &raw const (*body).spare) };
            Peeked { label, data: self.ring.bytes(spare.cast_mut(), end, len), len }
        });
        (self.end, self.peeked_len) = (end, len);
        self.likely_bytes = 0;
        if !self.ring.is_all_in_cell(len) {
            // Keeps it a branch, which a frame that is one line then skips.
            std::hint::cold_path();
            if len <= BYTES_WITH_STAMP {
                self.likely_bytes = end.since(self.at).bytes;
            }
        }
        peeked
    }

    /// Starts to fetch the cell behind the one last peeked at. That holds up a writer which is just
    /// about to fill it.
    #[inline(always)]
    pub(crate) fn fetch_next_cell(&self) {
        cache::prefetch(from_ref(self.ring.cell(self.end)).cast());
    }

    /// The label of the frame behind the one last peeked at, if it has been published.
    #[inline(always)]
    pub(crate) fn next_label(&self) -> Option<Label> {
        let cell = self.ring.cell(self.end);
        // Pairs with the Release store in `Writer::publish`.
        let is_published = cell.stamp.load(Acquire) == self.end.cells.wrapping_add(1);
        // SAFETY: the stamp shows that the writer is done, and none returns before its release.
        is_published.then(|| cell.body.with(|body| unsafe { (*body).label }))
    }

    /// The length of the frame last peeked at, with [`ELSEWHERE`] if that was set.
    #[inline(always)]
    pub(crate) fn peeked_len(&self) -> u32 {
        self.peeked_len
    }

    /// Frees the frame last peeked at. Returns whether writers must be told that there is room.
    #[inline(always)]
    pub(crate) fn release(&mut self) -> bool {
        self.at = self.end;
        let freed = self.at.since(self.published);
        (freed.cells > self.batch.cells || freed.bytes >= self.batch.bytes) && self.publish_head()
    }

    /// Makes all that was freed available, for the ring's next writer too. Returns whether writers
    /// must be told.
    pub(crate) fn retire(&mut self) -> bool {
        self.publish_head()
    }

    fn publish_head(&mut self) -> bool {
        let progress = &self.ring.control().progress;
        // Pairs with the Acquire load in `Writer::refresh_head`.
        progress.head.store(self.at.bits(), Release);
        // Pairs with the second fence in `Writer::want_room`.
        fence(SeqCst);
        os::jitter::point();
        let wanted = progress.wanted.load(Relaxed) && progress.wanted.swap(false, AcqRel);
        if wanted {
            // Pairs with the first: a writer that still saw the flag set is seen by our caller.
            fence(SeqCst);
        }
        self.published = self.at;
        wanted
    }

    /// Whether every frame that was reserved in a shared ring has been released.
    pub(crate) fn has_caught_up(&self) -> bool {
        self.ring.control().tail.load(Relaxed) == self.at.bits()
    }
}

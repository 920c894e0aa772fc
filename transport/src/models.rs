//! loom's exploration of the ring and of the sleep and wake handshake. A lost wake-up shows as a
//! deadlock, and a cell that is reused too early as a data race.

use std::ptr::{from_ref, slice_from_raw_parts_mut};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use loom::sync::Arc;
use loom::thread;

use crate::ring::{Cell, Control, Reader, Ring, Writer};
use crate::sync::{AtomicBool, fence};
use crate::{Bell, Drowse};

/// A ring of two cells, so that a few frames wrap it.
#[derive(Default)]
struct Shared {
    control: Control,
    cells: [Cell; 2],
    reader_bell: Bell,
    writer_bells: [Bell; 2],
}

// SAFETY: the ring's protocol guards the cells, which is what the models check.
unsafe impl Sync for Shared {}

impl Shared {
    fn ring(&self) -> Ring {
        let unused_data = slice_from_raw_parts_mut(std::ptr::null_mut(), 256);
        // SAFETY: each thread keeps its `Shared` alive, and empty frames touch no data.
        unsafe { Ring::new(&self.control, from_ref(&self.cells[..]), unused_data, 0) }
    }

    fn write(&self, writer: &mut Writer, who: usize, number: u64) {
        let room = sleep_until(&self.writer_bells[who], || {
            writer.reserve(0).or_else(|| {
                writer.want_room();
                writer.reserve(0)
            })
        });
        writer.publish(room, [who as u64, number, 0], |_, _| {});
        fence(SeqCst);
        self.reader_bell.ring();
    }

    fn read(&self, reader: &mut Reader) -> (usize, u64) {
        let [who, number, _] =
            sleep_until(&self.reader_bell, || reader.has_frame().then(|| reader.peek())).label;
        if reader.release() {
            self.writer_bells.iter().for_each(Bell::ring);
        }
        (who as usize, number)
    }
}

fn sleep_until<T>(bell: &Bell, mut ready: impl FnMut() -> Option<T>) -> T {
    loop {
        if let Some(value) = ready() {
            return value;
        }
        bell.arm(Drowse::Light);
        let value = ready();
        if value.is_none() {
            bell.sleep(Drowse::Light, None);
        }
        bell.disarm();
        if let Some(value) = value {
            return value;
        }
    }
}

fn check(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(model);
}

#[test]
fn a_sleeper_never_misses_its_news() {
    loom::model(|| {
        let shared = Arc::new((Bell::default(), AtomicBool::new(false)));
        let waker = thread::spawn({
            let shared = shared.clone();
            move || {
                shared.1.store(true, Relaxed);
                fence(SeqCst);
                shared.0.ring();
            }
        });
        sleep_until(&shared.0, || shared.1.load(Relaxed).then_some(()));
        waker.join().unwrap();
    });
}

#[test]
fn insisting_is_remembered_or_wakes_a_deep_sleeper() {
    loom::model(|| {
        let bell = Arc::new(Bell::default());
        let waker = thread::spawn({
            let bell = bell.clone();
            move || bell.insist()
        });
        if !bell.arm(Drowse::Deep) {
            bell.sleep(Drowse::Deep, None);
            assert!(bell.disarm());
        }
        waker.join().unwrap();
    });
}

#[test]
fn a_lane_keeps_order_through_a_full_ring() {
    check(3, || {
        let shared = Arc::new(Shared::default());
        let (mut writer, mut reader) = (Writer::sole(shared.ring()), Reader::new(shared.ring()));
        let sender = thread::spawn({
            let shared = shared.clone();
            move || (0..3).for_each(|number| shared.write(&mut writer, 0, number))
        });
        for number in 0..3 {
            assert_eq!(shared.read(&mut reader), (0, number));
        }
        sender.join().unwrap();
    });
}

#[test]
fn an_inbox_keeps_each_writers_order_through_a_full_ring() {
    const FRAMES: [u64; 2] = [2, 1];
    check(2, || {
        let shared = Arc::new(Shared::default());
        let mut reader = Reader::new(shared.ring());
        let senders = [0, 1].map(|who| {
            let shared = shared.clone();
            thread::spawn(move || {
                let mut writer = Writer::shared(shared.ring());
                (0..FRAMES[who]).for_each(|number| shared.write(&mut writer, who, number));
            })
        });
        let mut next = [0; 2];
        while next != FRAMES {
            let (who, number) = shared.read(&mut reader);
            assert_eq!(number, next[who]);
            next[who] += 1;
        }
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    });
}

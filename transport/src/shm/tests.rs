//! Several endpoints on real segments, driven from one thread.

use std::os::fd::{AsFd, OwnedFd};

use bootstrap::{JobId, ProcessId};
use os::Segment;

use super::layout::LANES;
use super::path::FRAMES_BEFORE_LANE;
use super::trays::PER_RANK;
use super::{Endpoint, Path, SHORTEST_ON_TRAY};
use crate::{Drowse, FRAME_LIMIT, Room, Run};

struct Rank {
    endpoint: Endpoint,
    path: Option<Path>,
    sent: u64,
}

fn job(id: u64, size: u32) -> (OwnedFd, Vec<Rank>) {
    ranks_of(JobId::new(id, false), size)
}

fn ranks_of(job: JobId, size: u32) -> (OwnedFd, Vec<Rank>) {
    let segment = Segment::sparse().unwrap();
    let join = |rank| {
        let me = ProcessId { job, rank };
        Rank {
            endpoint: Endpoint::new(me, super::Roster::All(size), segment.as_fd()).unwrap(),
            path: None,
            sent: 0,
        }
    };
    let ranks = (0..size).map(join).collect();
    (segment, ranks)
}

fn payload(number: u64, len: usize) -> Vec<u8> {
    (0..len).map(|at| (at as u64 * 7 + number) as u8).collect()
}

impl Rank {
    fn id(&self) -> ProcessId {
        self.endpoint.identity().0
    }

    fn send(&mut self, to: ProcessId, len: usize) -> bool {
        let bytes = payload(self.sent, len);
        // SAFETY: the frame has room for `len` bytes.
        let fill = |room: Room| unsafe { room.start.copy_from_nonoverlapping(bytes.as_ptr(), len) };
        let sent = self.endpoint.try_send(to, &mut self.path, [self.sent, 0, 0], len, fill);
        self.sent += u64::from(sent);
        sent
    }

    fn send_in_crowd(&mut self, len: usize) -> bool {
        let (Some(path), bytes) = (&mut self.path, payload(self.sent, len)) else { return false };
        // SAFETY: the frame has room for `len` bytes.
        let fill = |start: *mut u8| unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), len) };
        let sent = self.endpoint.try_send_in_crowd(path, [self.sent, 0, 0], len, fill);
        self.sent += u64::from(sent);
        sent
    }

    /// Returns how many bytes went.
    fn send_run(&mut self, to: ProcessId, run: Run) -> usize {
        let (Some(path), mut total) = (&mut self.path, 0) else { return 0 };
        self.endpoint.send_run(to, path, run, |room, len| {
            // SAFETY: the frame has room for `len` bytes.
            unsafe { room.start.copy_from_nonoverlapping(payload(self.sent, len).as_ptr(), len) };
            (self.sent, total) = (self.sent + 1, total + len);
            [self.sent - 1, 0, 0]
        });
        total
    }

    /// The sender and number of the next frame, whose bytes it checks.
    fn receive(&mut self) -> Option<(ProcessId, u64)> {
        let frame = self.endpoint.poll().then(|| self.endpoint.frame())?;
        // SAFETY: the frame has not been released.
        let bytes = unsafe { std::slice::from_raw_parts(frame.data, frame.len) };
        assert_eq!(bytes, payload(frame.label[0], frame.len));
        self.endpoint.release();
        Some((frame.from, frame.label[0]))
    }
}

#[test]
fn frames_of_every_length_arrive_whole_and_in_order_from_more_senders_than_lanes() {
    let lengths = [0, 1, 20, 21, 32, 33, 64, 65, 1000, 5000, FRAME_LIMIT - 1, FRAME_LIMIT];
    let (_segment, mut ranks) = job(1, LANES + 4);
    let receiver = ranks[0].id();
    let mut luck = fastrand::Rng::with_seed(1);
    let mut expected = vec![0; ranks.len()];
    for round in 0..200 {
        for _ in 0..luck.usize(..100) {
            let sender = luck.usize(..ranks.len());
            ranks[sender].send(receiver, lengths[luck.usize(..lengths.len())]);
        }
        for _ in 0..if round == 199 { usize::MAX } else { luck.usize(..100) } {
            let Some((from, number)) = ranks[0].receive() else { break };
            assert_eq!(number, expected[from.rank as usize]);
            expected[from.rank as usize] += 1;
        }
    }
    assert!(ranks.iter().map(|rank| rank.sent).eq(expected));
    assert_eq!(ranks[0].endpoint.sources.len() as u32, 1 + LANES);
}

#[test]
fn the_short_way_to_an_inbox_opens_only_to_a_busy_sender_in_a_crowd() {
    for (is_crowded, size) in [(false, 2), (true, 2), (true, LANES + 1)] {
        let (_segment, mut ranks) = ranks_of(JobId::new(1, is_crowded), size);
        let [receiver, sender, ..] = &mut ranks[..] else { unreachable!() };
        for _ in 0..=FRAMES_BEFORE_LANE {
            assert!(!sender.send_in_crowd(0));
            assert!(sender.send(receiver.id(), 0) && receiver.receive().is_some());
        }
        let bell = receiver.endpoint.host.porch().application_bell();
        bell.arm(Drowse::Light);
        assert_eq!([sender.send_in_crowd(0), bell.disarm()], [is_crowded; 2]);
        assert_eq!(sender.send_in_crowd(FRAME_LIMIT), size > LANES, "few ranks have trays");
    }
}

#[test]
fn frames_by_both_ways_to_a_crowded_inbox_arrive_whole_and_in_order_while_it_fills() {
    let lengths = [0, 1, 20, 21, 32, 33, SHORTEST_ON_TRAY, 5000, FRAME_LIMIT];
    let (_segment, mut ranks) = ranks_of(JobId::new(1, true), 4);
    let (receiver, mut luck) = (ranks[0].id(), fastrand::Rng::with_seed(3));
    let (mut expected, mut outcomes) = ([0; 4], [0; 3]);
    for _ in 0..100 {
        for _ in 0..luck.usize(..700) {
            let (sender, len) = (&mut ranks[luck.usize(1..4)], luck.choice(lengths).unwrap());
            let is_short = luck.bool() && sender.send_in_crowd(len);
            outcomes[if is_short { 2 } else { usize::from(sender.send(receiver, len)) }] += 1;
        }
        while let Some((from, number)) = ranks[0].receive() {
            assert_eq!(number, expected[from.rank as usize]);
            expected[from.rank as usize] += 1;
        }
    }
    assert!(ranks.iter().map(|rank| rank.sent).eq(expected));
    assert!(outcomes.iter().all(|&count| count > 1000), "refused, long way, short: {outcomes:?}");
}

#[test]
fn a_rank_is_a_stage_while_one_peer_of_a_small_crowd_feeds_it() {
    for (is_crowded, size, cpu) in [(true, 3, Some(5)), (false, 3, None), (true, LANES + 1, None)] {
        let (_segment, mut ranks) = ranks_of(JobId::new(1, is_crowded), size);
        let [left, stage, right, ..] = &mut ranks[..] else { unreachable!() };
        for (sender, frames, cpu) in [(left, 20, cpu), (right, 1, None)] {
            assert!((0..frames).all(|_| sender.send(stage.id(), 0) && stage.receive().is_some()));
            assert_eq!(stage.endpoint.host.cpu_as_stage(&[2, 5]), cpu);
        }
    }
}

#[test]
fn a_rank_lingers_while_its_last_sender_is_active_elsewhere_and_its_cpu_is_unwanted() {
    let (_segment, mut ranks) = ranks_of(JobId::new(1, true), 4);
    let [waiter, mate, sender, bystander] = &mut ranks[..] else { unreachable!() };
    let lingers = |rank: &Rank| rank.endpoint.host.should_linger(0);
    let seat = |rank: &Rank, cpu| rank.endpoint.host.porch.mailbox().trail.extend(cpu);
    seat(sender, 1);
    seat(bystander, 1);
    assert!(mate.endpoint.host.note_idle() && !mate.endpoint.host.note_idle());
    assert!(!lingers(waiter), "nobody has sent");
    assert!(sender.send(waiter.id(), 0) && waiter.receive().is_some());
    assert!(lingers(waiter));

    assert!(sender.endpoint.host.note_idle());
    assert!(!lingers(waiter), "the sender waits too");
    bystander.endpoint.host.wake(sender.id());
    assert!(lingers(waiter));

    bystander.endpoint.host.porch.desks([(mate.id().rank, 0)]).wake([0]);
    assert!(!lingers(waiter), "the CPU is wanted");
    seat(mate, 1);
    assert!(lingers(waiter));
    seat(sender, 0);
    assert!(!lingers(waiter), "the sender needs this CPU");
}

#[test]
fn freeing_room_rings_a_blocked_sender() {
    // Long frames fill the inbox before the sender earns a lane. Short ones fill the lane.
    for len in [FRAME_LIMIT, 0] {
        let (_segment, mut ranks) = job(1, 2);
        let receiver = ranks[0].id();
        while ranks[1].send(receiver, len) {}
        let porch = ranks[1].endpoint.host.porch().clone();
        porch.application_bell().arm(Drowse::Light);
        while ranks[0].receive().is_some() {}
        assert!(porch.application_bell().disarm());
        assert!(ranks[1].send(receiver, len));
    }
}

#[test]
fn frames_that_are_discounted_earn_no_lane() {
    let (_segment, mut ranks) = job(1, 2);
    let receiver = ranks[0].id();
    for (is_discounted, rings) in [(true, 1), (false, 2)] {
        for _ in 0..2 * FRAMES_BEFORE_LANE {
            assert!(ranks[1].send(receiver, 0));
            ranks[1].path.iter_mut().filter(|_| is_discounted).for_each(Path::discount_last_frame);
            assert!(ranks[0].receive().is_some());
        }
        assert_eq!(ranks[0].endpoint.sources.len(), rings);
    }
}

#[test]
fn a_closed_rank_blocks_nobody() {
    let (_segment, mut ranks) = job(1, 2);
    let receiver = ranks[0].id();
    while ranks[1].send(receiver, FRAME_LIMIT) {}
    ranks[0].endpoint.close();
    assert!((0..1000).all(|_| ranks[1].send(receiver, FRAME_LIMIT)));
}

#[test]
fn a_finished_job_is_forgotten_after_its_last_frame_and_its_lane_is_used_again() {
    let (segment, mut home) = job(1, 1);
    let parent = &mut home[0];
    for id in 2..u64::from(LANES) + 4 {
        let (child_segment, mut children) = job(id, 1);
        let child = &mut children[0];
        child
            .endpoint
            .host
            .attach(parent.id().job, super::Roster::All(1), segment.as_fd())
            .unwrap();
        parent
            .endpoint
            .host
            .attach(child.id().job, super::Roster::All(1), child_segment.as_fd())
            .unwrap();
        assert!((0..2 * FRAMES_BEFORE_LANE).all(|_| child.send(parent.id(), 100)));
        child.endpoint.close();
        for number in 0..child.sent {
            assert!(parent.endpoint.forget_finished_jobs().is_empty());
            assert_eq!(parent.receive(), Some((child.id(), number)));
        }
        assert_eq!(parent.endpoint.sources.len(), 2);
        assert_eq!(parent.endpoint.forget_finished_jobs(), [child.id().job]);
        assert_eq!(parent.endpoint.sources.len(), 1);
    }
}

#[test]
fn frames_that_go_both_ways_arrive_whole_while_trays_and_cells_run_out() {
    let lengths = [0, SHORTEST_ON_TRAY - 1, SHORTEST_ON_TRAY, 5000, FRAME_LIMIT];
    let (_segment, mut ranks) = job(1, 2);
    let mut luck = fastrand::Rng::with_seed(2);
    let mut expected = [0; 2];
    for _ in 0..100 {
        let (me, burst) = (luck.usize(..2), luck.usize(..700));
        let (peer, longest) = (ranks[1 - me].id(), luck.usize(..lengths.len()));
        for _ in 0..burst {
            ranks[me].send(peer, lengths[luck.usize(..=longest)]);
            if luck.usize(..20) == 0 {
                let run =
                    Run { len: luck.usize(..4 * FRAME_LIMIT), piece: luck.usize(1000..20_000) };
                assert!(ranks[me].send_run(peer, run) <= run.len);
            }
        }
        for (_, number) in (0..luck.usize(..700)).map_while(|_| ranks[me].receive()) {
            assert_eq!(number, expected[me]);
            expected[me] += 1;
        }
    }
    assert!(expected.iter().all(|&frames| frames > 1000));
}

fn pair_with_lane() -> (OwnedFd, Rank, Rank) {
    let (segment, mut ranks) = job(1, 2);
    let (mut sender, mut receiver) = (ranks.remove(1), ranks.remove(0));
    for _ in 0..2 * FRAMES_BEFORE_LANE {
        assert!(sender.send(receiver.id(), 0) && receiver.receive().is_some());
    }
    (segment, sender, receiver)
}

#[test]
fn a_tray_is_kept_until_the_last_of_its_frames_has_been_read() {
    let (_segment, mut sender, mut receiver) = pair_with_lane();
    let (to, all_trays) = (receiver.id(), PER_RANK as usize * FRAME_LIMIT);
    let halves = |len| Run { len, piece: FRAME_LIMIT / 2 };
    assert_eq!(sender.send_run(to, halves(2 * all_trays)), all_trays);
    for sent in [0, FRAME_LIMIT] {
        receiver.receive().unwrap();
        let tries = (0..PER_RANK).map(|_| sender.send_run(to, halves(FRAME_LIMIT)));
        assert_eq!(tries.sum::<usize>(), sent);
    }
    assert_eq!(std::iter::from_fn(|| receiver.receive()).count(), 2 * PER_RANK as usize);
}

#[test]
fn only_a_lane_shows_the_next_label_and_only_once_it_has_come() {
    let (_segment, mut sender, mut receiver) = pair_with_lane();
    check_next_label(&mut sender, &mut receiver, true);
    check_next_label(&mut receiver, &mut sender, false);
}

fn check_next_label(sender: &mut Rank, receiver: &mut Rank, is_shown: bool) {
    assert!(sender.send(receiver.id(), 5000) && receiver.endpoint.poll());
    receiver.endpoint.frame();
    assert_eq!(receiver.endpoint.next_label(), None);
    assert!(sender.send(receiver.id(), 0));
    assert_eq!(receiver.endpoint.next_label(), is_shown.then_some([sender.sent - 1, 0, 0]));
}

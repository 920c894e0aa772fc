//! Matching against a naive model, on a network that reorders.

mod common;

use common::{cursor, pattern};
use oxmpi_pml::sim::Sim;
use oxmpi_pml::{EAGER_LIMIT, Envelope, Mode, Pattern, RequestId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SENDERS: u32 = 3;
const RECEIVER: u32 = 0;

#[derive(Clone, Debug)]
enum Event {
    /// Messages of one sender that are on the network together, so their frames get reordered.
    Burst {
        source: u32,
        messages: Vec<(u64, i32, usize, Mode)>,
    },
    Receive {
        context: u64,
        source: Option<u32>,
        tag: Option<i32>,
    },
    Probe {
        context: u64,
        source: Option<u32>,
        tag: Option<i32>,
    },
    Cancel(prop::sample::Index),
}

fn event() -> impl Strategy<Value = Event> {
    let len = prop_oneof![20 => 0..64usize, 1 => 4000..20_000usize, 1 => Just(EAGER_LIMIT + 1)];
    let mode = prop_oneof![9 => Just(Mode::Standard), 1 => Just(Mode::Synchronous)];
    let messages = prop::collection::vec((0..2u64, 0..6, len, mode), 1..8);
    let wanted =
        || (0..2u64, prop::option::weighted(0.7, 0..SENDERS), prop::option::weighted(0.8, 0..6));
    prop_oneof![
        3 => (0..SENDERS, messages).prop_map(|(source, messages)| Event::Burst { source, messages }),
        12 => wanted().prop_map(|(context, source, tag)| Event::Receive { context, source, tag }),
        1 => wanted().prop_map(|(context, source, tag)| Event::Probe { context, source, tag }),
        1 => any::<prop::sample::Index>().prop_map(Event::Cancel),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Waiting,
    Cancelled,
    Got(usize),
}

struct Receive {
    pattern: Pattern,
    wanted: (u64, Option<u32>, Option<i32>),
    request: RequestId,
    buffer: Vec<u8>,
    fate: Fate,
}

struct Message {
    envelope: Envelope,
    address: (u64, u32, i32),
    bytes: Vec<u8>,
    matched: bool,
}

/// The standard's rule, stated without the code under test.
fn accepts(
    wanted: (u64, Option<u32>, Option<i32>),
    (context, source, tag): (u64, u32, i32),
) -> bool {
    wanted.0 == context && wanted.1.unwrap_or(source) == source && wanted.2.unwrap_or(tag) == tag
}

fn play(seed: u64, events: Vec<Event>) {
    let mut sim = Sim::new(SENDERS, seed);
    let root = sim.world(0).context();
    let (mut receives, mut messages) = (Vec::<Receive>::new(), Vec::<Message>::new());
    let oldest = |messages: &[Message], wanted| {
        messages.iter().position(|message| !message.matched && accepts(wanted, message.address))
    };
    for event in events {
        match event {
            Event::Burst { source, messages: burst } => {
                for (context, tag, len, mode) in burst {
                    let route = sim.world(source).route_in(root.derive(context), RECEIVER, tag);
                    let (address, mut bytes) =
                        ((context, source, tag), pattern(messages.len(), len));
                    let send = sim.rank(source).isend(route, cursor(&mut bytes), mode);
                    sim.rank(source).release(send);
                    let taker = (receives.iter_mut())
                        .find(|it| it.fate == Fate::Waiting && accepts(it.wanted, address));
                    let matched = taker.map(|it| it.fate = Fate::Got(messages.len())).is_some();
                    messages.push(Message { envelope: route.envelope, address, bytes, matched });
                }
                sim.settle();
            }
            Event::Receive { context, source, tag } => {
                let wanted = (context, source, tag);
                let pattern = Pattern::new(root.derive(context), source, tag);
                let mut buffer = vec![0; EAGER_LIMIT + 2];
                let request = sim.rank(RECEIVER).irecv(pattern, cursor(&mut buffer));
                let taken = oldest(&messages, wanted).inspect(|&it| messages[it].matched = true);
                let fate = taken.map_or(Fate::Waiting, Fate::Got);
                receives.push(Receive { pattern, wanted, request, buffer, fate });
            }
            Event::Probe { context, source, tag } => {
                let found =
                    sim.rank(RECEIVER).probe(Pattern::new(root.derive(context), source, tag));
                let expected = oldest(&messages, (context, source, tag)).map(|it| &messages[it]);
                assert_eq!(
                    found.map(|status| (status.source, status.tag, status.bytes)),
                    expected.map(|it| (it.envelope.source, it.envelope.tag, it.bytes.len())),
                );
            }
            Event::Cancel(_) if receives.is_empty() => {}
            Event::Cancel(which) => {
                let receive = which.get_mut(&mut receives);
                sim.rank(RECEIVER).cancel(receive.request);
                if receive.fate == Fate::Waiting {
                    receive.fate = Fate::Cancelled;
                }
            }
        }
    }
    sim.settle();
    for receive in receives {
        match (receive.fate, sim.rank(RECEIVER).take(receive.request)) {
            (Fate::Waiting, None) => {}
            (Fate::Cancelled, Some(status)) => assert!(status.cancelled),
            (Fate::Got(message), Some(status)) => {
                let Message { envelope, bytes, .. } = &messages[message];
                assert!(receive.pattern.accepts(*envelope) && !status.cancelled);
                assert_eq!((status.source, status.tag), (envelope.source, envelope.tag));
                assert_eq!(receive.buffer[..status.bytes], *bytes);
                assert_eq!(receive.buffer[status.bytes], 0);
            }
            (fate, status) => panic!("the model says {fate:?}, and the engine {status:?}"),
        }
    }
    let unmatched = messages.iter().filter(|message| !message.matched).count();
    assert_eq!(sim.rank(RECEIVER).counters().unexpected, unmatched);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn receives_get_the_messages_that_the_model_gives_them(
        seed: u64,
        events in prop::collection::vec(event(), 0..300),
    ) {
        play(seed, events);
    }
}

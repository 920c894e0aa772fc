//! The loops that a message's time is spent in, apart from moving it.

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use datatype::{Builtin, Cursor, Datatype, Kernel, Predefined};
use pml::sim::Sim;
use pml::{Mode, Pattern};

const BYTES: usize = 64 << 10;

/// Messages meet their receives in the reverse order. The time includes the simulated network's.
fn matching(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("matching");
    for (depth, source) in [(1, Some(0)), (64, Some(0)), (4096, Some(0)), (4096, None)] {
        for first in ["posted", "unexpected"] {
            let mut sim = Sim::new(2, 1);
            let (world, mut requests) = (sim.world(0), Vec::new());
            let send = |sim: &mut Sim| {
                for tag in (0..depth).rev() {
                    let request =
                        sim.rank(0).isend(world.route(1, tag), Cursor::empty(), Mode::Standard);
                    sim.rank(0).release(request);
                }
                sim.settle();
            };
            let name = format!("{first}/{depth}{}", source.map_or("/any_source", |_| ""));
            group.throughput(Throughput::Elements(depth as u64)).bench_function(name, |bencher| {
                bencher.iter(|| {
                    (first == "unexpected").then(|| send(&mut sim));
                    let patterns =
                        (0..depth).map(|tag| Pattern::new(world.context(), source, Some(tag)));
                    requests.extend(patterns.map(|it| sim.rank(1).irecv(it, Cursor::empty())));
                    (first == "posted").then(|| send(&mut sim));
                    assert!(requests.drain(..).all(|it| sim.rank(1).take(it).is_some()));
                });
            });
        }
    }
}

/// Every other block of a buffer.
fn packing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("packing");
    group.throughput(Throughput::Bytes(BYTES as u64));
    let (mut spread, mut packed) = (vec![1_u8; 2 * BYTES], vec![2_u8; BYTES]);
    for block in [1, 4, 8, 32, 512] {
        let byte = Datatype::predefined(Predefined::Byte);
        let layout = byte.hvector(BYTES / block, block, 2 * block as isize).unwrap();
        // SAFETY: the layout lies within `spread`.
        let (cursor, packed) =
            (unsafe { Cursor::new(spread.as_mut_ptr(), 1, &layout) }, packed.as_mut_ptr());
        // SAFETY: it has as many bytes as `packed`.
        let (pack, unpack) = unsafe {
            (|| cursor.clone().pack(packed, BYTES), || cursor.clone().unpack(packed, BYTES))
        };
        group.bench_function(format!("pack/{block}"), |bencher| bencher.iter(pack));
        group.bench_function(format!("unpack/{block}"), |bencher| bencher.iter(unpack));
    }
}

fn reduction(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("reduction");
    group.throughput(Throughput::Bytes(BYTES as u64));
    let (input, mut output) = (vec![0_u8; BYTES], vec![0_u8; BYTES]);
    for (operation, element) in [
        (Builtin::Sum, Predefined::Double),
        (Builtin::Sum, Predefined::Int),
        (Builtin::Max, Predefined::Float),
        (Builtin::Bxor, Predefined::Byte),
        (Builtin::MaxLoc, Predefined::DoubleInt),
    ] {
        let (kernel, output) = (Kernel::find(operation, element).unwrap(), output.as_mut_ptr());
        // SAFETY: both vectors hold that many elements.
        let apply =
            || unsafe { kernel.apply(input.as_ptr(), output, output, BYTES / kernel.stride()) };
        let name = format!("{}/{}", operation.name(), element.name());
        group.bench_function(name, |bencher| bencher.iter(apply));
    }
}

criterion_group! {
    name = kernels;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = matching, packing, reduction
}
criterion_main!(kernels);

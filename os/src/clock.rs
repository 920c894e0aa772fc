//! The host's monotonic clock, which all of its processes share.

use nix::sys::time::TimeSpec;
use nix::time::ClockId;

/// Seconds since an arbitrary moment.
#[inline]
pub fn now() -> f64 {
    seconds(ClockId::CLOCK_MONOTONIC.now())
}

/// [`now`] in nanoseconds.
#[inline]
pub fn nanoseconds() -> u64 {
    let now = ClockId::CLOCK_MONOTONIC.now().expect("POSIX requires a monotonic clock");
    (now.tv_sec() * 1_000_000_000 + now.tv_nsec()).cast_unsigned()
}

/// The resolution of [`now`], in seconds.
pub fn tick() -> f64 {
    seconds(ClockId::CLOCK_MONOTONIC.res())
}

#[inline]
fn seconds(reading: nix::Result<TimeSpec>) -> f64 {
    let reading = reading.expect("POSIX requires a monotonic clock");
    reading.tv_sec() as f64 + reading.tv_nsec() as f64 * 1e-9
}

/// The time of day at which [`nanoseconds`] was zero. Hosts compare their clocks by it.
pub fn epoch() -> i64 {
    let day = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64;
    day - nanoseconds().cast_signed()
}

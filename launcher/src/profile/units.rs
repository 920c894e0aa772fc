//! Quantities in words.

/// As in `12.3 ms`.
pub fn time(nanoseconds: u64) -> String {
    let units = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1000)];
    match units.into_iter().find(|(_, size)| nanoseconds >= *size) {
        Some((unit, size)) => format!("{} {unit}", three_digits(nanoseconds as f64 / size as f64)),
        None => format!("{nanoseconds} ns"),
    }
}

/// As in `4 KiB` or `1.50 MiB`.
pub fn bytes(count: u64) -> String {
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
    match units.into_iter().find(|(_, bits)| count >> bits > 0) {
        Some((unit, bits)) if count.trailing_zeros() >= bits => format!("{} {unit}", count >> bits),
        Some((unit, bits)) => {
            format!("{} {unit}", three_digits(count as f64 / (1_u64 << bits) as f64))
        }
        None => format!("{count} B"),
    }
}

/// As in `41.0%`.
pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// As in `1 rank` or `2 ranks`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn three_digits(number: f64) -> String {
    let decimals = usize::from(number < 10.0) + usize::from(number < 100.0);
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_has_three_digits_or_is_exact() {
        assert_eq!(
            [999, 1000, 12_340_000, 4_000_000_000_000].map(time),
            ["999 ns", "1.00 us", "12.3 ms", "4000 s"]
        );
        assert_eq!([0, 1023, 4096, 3 << 19].map(bytes), ["0 B", "1023 B", "4 KiB", "1.50 MiB"]);
    }
}

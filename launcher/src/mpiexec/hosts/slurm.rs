//! The hosts of a Slurm allocation, from its variables.

use bootstrap::protocol::Slots;

use crate::failure::{Failure, Result};

const HOSTS: &str = "SLURM_JOB_NODELIST";
/// The first that is set gives the slots.
const COUNTS: [&str; 2] = ["SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"];
/// More than any cluster has, and few enough to list.
const MOST_HOSTS: usize = 1 << 20;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn is_allocated() -> bool {
    variable(HOSTS).is_some()
}

pub fn name_in_slurm() -> Option<String> {
    variable("SLURMD_NODENAME")
}

/// There are none outside an allocation.
pub fn allocation() -> Result<Vec<Slots>> {
    let Some(list) = variable(HOSTS) else { return Ok(Vec::new()) };
    let garbled = |name, text: &str| {
        Failure::usage(format!("{name} is {text:?}, which Slurm would not write"))
    };
    let names = expand(&list).ok_or_else(|| garbled(HOSTS, &list))?;
    let given = COUNTS.iter().find_map(|name| Some((name, variable(name)?)));
    let counts = given.map(|(name, text)| counts(&text).ok_or_else(|| garbled(name, &text)));
    let counts = counts.transpose()?.into_iter().flatten().chain(std::iter::repeat(1));
    Ok(names.into_iter().zip(counts).map(|(name, count)| Slots { name, count }).collect())
}

/// Reads a list such as `login,rack[1-2]n[08-10,12]`.
fn expand(list: &str) -> Option<Vec<String>> {
    let (mut all, mut names, mut rest) = (Vec::new(), vec![String::new()], list);
    loop {
        let (text, after) = rest.split_at(rest.find(['[', ',']).unwrap_or(rest.len()));
        names.iter_mut().for_each(|name| name.push_str(text));
        if let Some(after) = after.strip_prefix('[') {
            let ranges;
            (ranges, rest) = after.split_once(']')?;
            let numbers =
                numbers(ranges).filter(|it| it.len() * names.len() + all.len() <= MOST_HOSTS)?;
            let longer = |name| numbers.iter().map(move |number| format!("{name}{number}"));
            names = names.iter().flat_map(longer).collect();
            continue;
        }
        all.extend(std::mem::replace(&mut names, vec![String::new()]));
        match after.strip_prefix(',') {
            Some(next) => rest = next,
            None => return all.iter().all(|name| !name.is_empty()).then_some(all),
        }
    }
}

/// Reads `08-10,12`, keeping the zeros in front.
fn numbers(ranges: &str) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (width, first, last) =
            (first.len(), first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
        (width < 20 && last.checked_sub(first)? < MOST_HOSTS - numbers.len()).then_some(())?;
        numbers.extend((first..=last).map(|number| format!("{number:0width$}")));
    }
    Some(numbers)
}

/// Reads `4(x2),1`.
fn counts(text: &str) -> Option<Vec<u32>> {
    let mut counts = Vec::new();
    for entry in text.split(',') {
        let (count, times) =
            entry.strip_suffix(')').map_or(Some((entry, "1")), |it| it.split_once("(x"))?;
        let times = times.parse().ok().filter(|&times| times <= MOST_HOSTS - counts.len())?;
        counts.extend(std::iter::repeat_n(
            count.parse::<u32>().ok().filter(|&count| count > 0)?,
            times,
        ));
    }
    Some(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_counts_expand_as_slurm_means_them() {
        let names = expand("login,r[1-2]n[09-10,7]x").unwrap().join(" ");
        assert_eq!(names, "login r1n09x r1n10x r1n7x r2n09x r2n10x r2n7x");
        assert_eq!(counts("4(x2),1").unwrap(), [4, 4, 1]);
        for bad in ["a[1", "a[2-1]", "a,,b", "a[]", "a[0-999999999]", "a[0-9999][0-9999]"] {
            assert_eq!(expand(bad), None, "{bad}");
        }
        assert!(["0", "4(x", "4(2)", "1(x99999999)"].iter().all(|bad| counts(bad).is_none()));
    }
}

//! Dividing a number of processes into a grid that is as near to a cube as it can be.

use crate::{Result, fail};

/// `MPI_Dims_create`: fills the zeros of `dims`, largest first, so that they differ as little as
/// possible.
pub fn dims_create(nodes: i32, dims: &mut [i32]) -> Result<()> {
    if nodes < 1 {
        return fail!(Arg, "nnodes: {nodes} is not positive");
    }
    let mut rest = nodes;
    for &length in dims.iter().filter(|&&length| length != 0) {
        if length < 0 {
            return fail!(Dims, "dims: the length {length} is negative");
        } else if rest % length != 0 {
            return fail!(Dims, "dims: the product of the given lengths does not divide {nodes}");
        }
        rest /= length;
    }
    let free = dims.iter().filter(|&&length| length == 0).count();
    if free == 0 && rest != 1 {
        return fail!(Dims, "dims: the given lengths make {} nodes, not {nodes}", nodes / rest);
    }
    let factors = balanced(rest.cast_unsigned(), free).into_iter().chain(std::iter::repeat(1));
    for (length, factor) in dims.iter_mut().filter(|length| **length == 0).zip(factors) {
        *length = factor.cast_signed();
    }
    Ok(())
}

/// The factors above 1 of the best way to write `product` as `count` factors, largest first.
fn balanced(product: u32, count: usize) -> Vec<u32> {
    let mut divisors: Vec<u32> =
        (1..=product.isqrt()).filter(|&low| product.is_multiple_of(low)).collect();
    divisors.extend(divisors.clone().iter().rev().map(|low| product / low));
    divisors.dedup();
    let mut search = Search { count, chosen: Vec::new(), best: Vec::new(), best_spread: u32::MAX };
    search.extend(product, &divisors[1..]);
    search.best
}

/// Keeps the factorisation with the least spread, and of those the one whose shortest lengths are
/// longest.
struct Search {
    count: usize,
    chosen: Vec<u32>,
    best: Vec<u32>,
    best_spread: u32,
}

impl Search {
    /// Tries every way to finish `chosen` with `candidates`, which ascend, so that the new factors
    /// make `rest`.
    fn extend(&mut self, rest: u32, candidates: &[u32]) {
        let left = self.count - self.chosen.len();
        if rest == 1 {
            let smallest = self.chosen.last().filter(|_| left == 0).unwrap_or(&1);
            let spread = self.chosen.first().unwrap_or(&1) - smallest;
            let is_fuller = || {
                let longer_tail = self.chosen.iter().rev().cmp(self.best.iter().rev());
                self.chosen.len().cmp(&self.best.len()).then(longer_tail).is_gt()
            };
            if spread < self.best_spread || spread == self.best_spread && is_fuller() {
                (self.best, self.best_spread) = (self.chosen.clone(), spread);
            }
            return;
        }
        for (index, &factor) in candidates.iter().enumerate() {
            let large_enough = factor.saturating_pow(left.min(32) as u32) >= rest;
            let may_improve = self.chosen.first().unwrap_or(&factor) - factor <= self.best_spread;
            if rest.is_multiple_of(factor) && large_enough && may_improve {
                self.chosen.push(factor);
                self.extend(rest / factor, &candidates[..=index]);
                self.chosen.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Class;

    fn created(nodes: i32, mut dims: Vec<i32>) -> Result<Vec<i32>, Class> {
        dims_create(nodes, &mut dims).map(|()| dims).map_err(|error| error.class())
    }

    #[test]
    fn three_dimensions_have_the_least_spread() {
        for nodes in 1..=600 {
            let pairs =
                (1..=nodes).filter(|a| nodes % a == 0).flat_map(|a| (1..=a).map(move |b| (a, b)));
            let triples = pairs.map(|(a, b)| vec![a, b, nodes / (a * b)]);
            let best = triples
                .filter(|d| d[2] <= d[1] && d[0] * d[1] * d[2] == nodes)
                .min_by_key(|d| (d[0] - d[2], -d[2], -d[1]));
            assert_eq!(created(nodes, vec![0; 3]).ok(), best);
        }
    }

    #[test]
    fn given_lengths_stay_and_hard_cases_are_balanced() {
        assert_eq!(created(6, vec![0, 3, 0]), Ok(vec![2, 3, 1]));
        assert_eq!(created(5040, vec![0; 3]), Ok(vec![21, 16, 15]));
        assert_eq!(created(72, vec![0, 0]), Ok(vec![9, 8]));
        assert_eq!(created(i32::MAX, vec![0, 0]), Ok(vec![i32::MAX, 1]));
        assert_eq!(created(1 << 30, vec![0; 40]), Ok([vec![2; 30], vec![1; 10]].concat()));
        assert_eq!(created(2_095_133_040, vec![0; 8]), Ok(vec![19, 18, 17, 15, 14, 13, 12, 11]));
        assert_eq!(created(1, vec![]), Ok(vec![]));
    }

    #[test]
    fn impossible_grids_are_errors() {
        for dims in [vec![0, 3, 0], vec![-1, 0], vec![1, 1], vec![]] {
            assert_eq!(created(7, dims), Err(Class::Dims));
        }
        assert_eq!(created(0, vec![0]), Err(Class::Arg));
    }
}

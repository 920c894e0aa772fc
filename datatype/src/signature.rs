//! Converting between packed bytes and basic elements, for messages that end within an item.
//!
//! A pair such as `MPI_2INT` is two elements, and a complex number is one.

use crate::Datatype;
use crate::program::{Body, Program};

/// An amount of data, measured both ways.
#[derive(Clone, Copy)]
struct Amount {
    bytes: usize,
    elements: usize,
}

impl Amount {
    fn of(program: &Program) -> Self {
        Self { bytes: program.size, elements: program.elements }
    }
}

/// Measures in the `wanted` unit the first `rest` of the `given` unit, in an endless array of
/// items. `None` if that ends within an element, or overflows.
fn convert(
    mut program: &Program,
    mut rest: usize,
    given: fn(Amount) -> usize,
    wanted: fn(Amount) -> usize,
) -> Option<usize> {
    if program.size == 0 {
        return (rest == 0).then_some(0);
    }
    let item = Amount::of(program);
    let mut total = (rest / given(item)).checked_mul(wanted(item))?;
    rest %= given(item);
    let mut runs = program.runs.iter();
    while rest > 0 {
        let run = runs.next()?;
        let (unit, units) = match &run.body {
            Body::Block(element) => {
                (Amount { bytes: element.size(), elements: 1 }, run.size() / element.size())
            }
            Body::Nested(child) => (Amount::of(child), run.count),
        };
        let whole = units.min(rest / given(unit));
        total = total.checked_add(whole * wanted(unit))?;
        rest -= whole * given(unit);
        if whole < units && rest > 0 {
            let Body::Nested(child) = &run.body else { return None };
            program = child;
            runs = program.runs.iter();
        }
    }
    Some(total)
}

impl Datatype {
    /// The basic elements in so many packed bytes, or `None` if they end within an element.
    pub fn elements_in(&self, bytes: usize) -> Option<usize> {
        convert(&self.0.signature, bytes, |amount| amount.bytes, |amount| amount.elements)
    }

    /// The packed bytes of so many basic elements, or `None` if they overflow or the type has none.
    pub fn bytes_of(&self, elements: usize) -> Option<usize> {
        convert(&self.0.signature, elements, |amount| amount.elements, |amount| amount.bytes)
    }
}

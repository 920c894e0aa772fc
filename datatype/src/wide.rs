//! C's `long double` and IEEE binary128, computed by `wide.c`.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

macro_rules! operator {
    ($type:ident, $trait:ident, $method:ident, $prefix:literal) => {
        impl $trait for $type {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                unsafe extern "C" {
                    #[link_name = concat!($prefix, stringify!($method))]
                    safe fn $method(a: &$type, b: &$type, out: &mut $type);
                }
                // Starting from zero keeps the padding of an x87 value the same on every rank.
                let mut out = Self(0);
                $method(&self, &other, &mut out);
                out
            }
        }
    };
}

macro_rules! wide_float {
    ($(#[$doc:meta])* $type:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(C, align(16))]
        pub(crate) struct $type(pub u128);

        operator!($type, Add, add, $prefix);
        operator!($type, Sub, sub, $prefix);
        operator!($type, Mul, mul, $prefix);

        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                unsafe extern "C" {
                    #[link_name = concat!($prefix, "equal")]
                    safe fn equal(a: &$type, b: &$type) -> bool;
                }
                equal(self, other)
            }
        }

        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                unsafe extern "C" {
                    #[link_name = concat!($prefix, "less")]
                    safe fn less(a: &$type, b: &$type) -> bool;
                }
                if less(self, other) {
                    Some(Ordering::Less)
                } else if less(other, self) {
                    Some(Ordering::Greater)
                } else {
                    (self == other).then_some(Ordering::Equal)
                }
            }
        }
    };
}

wide_float!(
    /// The bits of a C `long double`: on x86-64, the x87 format and six bytes of padding.
    LongDouble,
    "oxmpi_long_double_"
);
wide_float!(
    /// The bits of an IEEE binary128 number.
    Quad,
    "oxmpi_quad_"
);

unsafe extern "C" {
    safe fn oxmpi_long_double_to_quad(from: &LongDouble, to: &mut Quad);
    safe fn oxmpi_quad_to_long_double(from: &Quad, to: &mut LongDouble);
}

impl From<LongDouble> for Quad {
    fn from(value: LongDouble) -> Self {
        let mut out = Self(0);
        oxmpi_long_double_to_quad(&value, &mut out);
        out
    }
}

impl From<Quad> for LongDouble {
    fn from(value: Quad) -> Self {
        let mut out = Self(0);
        oxmpi_quad_to_long_double(&value, &mut out);
        out
    }
}

impl From<bool> for LongDouble {
    fn from(truth: bool) -> Self {
        const ONE: u128 = 0x3fff << 112;
        Quad(if truth { ONE } else { 0 }).into()
    }
}

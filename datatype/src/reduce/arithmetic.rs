//! What each operation does to two elements.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

/// An operation on elements of type `T`.
pub(super) trait Combine<T> {
    fn combine(left: T, right: T) -> T;
}

macro_rules! operations {
    ($($name:ident where [$($bound:tt)*] |$left:ident, $right:ident| $result:expr;)*) => {$(
        pub(super) struct $name;

        impl<T: $($bound)*> Combine<T> for $name {
            #[inline(always)]
            fn combine($left: T, $right: T) -> T {
                $result
            }
        }
    )*};
}

operations! {
    Sum where [Add<Output = T>] |a, b| a + b;
    Prod where [Mul<Output = T>] |a, b| a * b;
    Min where [PartialOrd] |a, b| if a < b { a } else { b };
    Max where [PartialOrd] |a, b| if a > b { a } else { b };
    Land where [PartialEq + From<bool>] |a, b| (truth(a) & truth(b)).into();
    Lor where [PartialEq + From<bool>] |a, b| (truth(a) | truth(b)).into();
    Lxor where [PartialEq + From<bool>] |a, b| (truth(a) ^ truth(b)).into();
    Band where [BitAnd<Output = T>] |a, b| a & b;
    Bor where [BitOr<Output = T>] |a, b| a | b;
    Bxor where [BitXor<Output = T>] |a, b| a ^ b;
    Left where [Sized] |a, _b| a;
    Right where [Sized] |_a, b| b;
}

#[inline(always)]
fn truth<T: PartialEq + From<bool>>(value: T) -> bool {
    value != T::from(false)
}

/// A complex number, as C and Fortran lay it out.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Complex<T>(T, T);

impl<T: Add<Output = T>> Add for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Mul for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

/// A value and where it was found.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Located<V, I> {
    pub value: V,
    pub index: I,
}

/// `MPI_MAXLOC` if `MAX`, and otherwise `MPI_MINLOC`. Of equal values the lower index wins.
pub(super) struct Extreme<const MAX: bool>;

impl<V: PartialOrd, I: PartialOrd, const MAX: bool> Combine<Located<V, I>> for Extreme<MAX> {
    #[inline(always)]
    fn combine(a: Located<V, I>, b: Located<V, I>) -> Located<V, I> {
        let is_better = if MAX { a.value > b.value } else { a.value < b.value };
        if is_better | ((a.value == b.value) & (a.index < b.index)) { a } else { b }
    }
}

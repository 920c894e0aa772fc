//! Which loop serves each operation on each named type.
//!
//! Types that are stored alike share their loops, and so do signed and unsigned integers wherever
//! the sign makes no difference.

use std::num::Wrapping;

use half::{bf16, f16};

use super::Builtin;
use super::arithmetic::{
    Band, Bor, Bxor, Combine, Complex, Extreme, Land, Left, Located, Lor, Lxor, Max, Min, Prod,
    Right, Sum,
};
use super::loops;
use crate::Predefined;
use crate::predefined::{Family, Form, Scalar};
use crate::wide::{LongDouble, Quad};

/// One predefined operation on arrays of one named type.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    function: unsafe fn(*const u8, *const u8, *mut u8, usize),
    stride: usize,
}

static KERNELS: [[Option<Kernel>; Builtin::ALL.len()]; Predefined::ALL.len()] = {
    let mut table = [[None; Builtin::ALL.len()]; Predefined::ALL.len()];
    let mut cell = 0;
    while cell < Builtin::ALL.len() * Predefined::ALL.len() {
        let (row, column) = (cell / Builtin::ALL.len(), cell % Builtin::ALL.len());
        table[row][column] = choose(Builtin::ALL[column], Predefined::ALL[row]);
        cell += 1;
    }
    table
};

impl Kernel {
    /// The kernel, if the operation is defined on the type.
    ///
    /// Beyond the standard, characters count as integers, and the logical operations take every
    /// integer and whatever is stored as a `float`, `double` or `long double`, because programs
    /// written for other libraries rely on it.
    #[inline]
    pub fn find(operation: Builtin, element: Predefined) -> Option<Self> {
        KERNELS[element as usize][operation as usize]
    }

    /// The distance in bytes from one element to the next.
    #[inline]
    pub fn stride(self) -> usize {
        self.stride
    }

    /// Computes `out = left op right`, element by element. Integers wrap.
    ///
    /// # Safety
    /// Each array must hold this many elements, at any alignment. `out` may be the same array as
    /// `left` or `right`, but must not overlap them otherwise.
    #[inline]
    pub unsafe fn apply(self, left: *const u8, right: *const u8, out: *mut u8, elements: usize) {
        // SAFETY: every loop has this contract.
        unsafe { (self.function)(left, right, out, elements) }
    }
}

/// Works on groups of 64 bytes: a cache line, and the widest vector.
macro_rules! vector {
    ($type:ty, $op:ty) => {
        Some(Kernel {
            function: loops::vector::<$type, $op, { 64 / size_of::<$type>() }>,
            stride: size_of::<$type>(),
        })
    };
}

macro_rules! scalar {
    ($type:ty, $op:ty) => {
        Some(Kernel { function: loops::scalar::<$type, $op>, stride: size_of::<$type>() })
    };
}

macro_rules! integer {
    ($operation:expr, $loop:ident, $type:ty, $unsigned:ty) => {
        match $operation {
            Builtin::Sum => $loop!(Wrapping<$unsigned>, Sum),
            Builtin::Prod => $loop!(Wrapping<$unsigned>, Prod),
            Builtin::Min => $loop!($type, Min),
            Builtin::Max => $loop!($type, Max),
            Builtin::Land => $loop!($unsigned, Land),
            Builtin::Lor => $loop!($unsigned, Lor),
            Builtin::Lxor => $loop!($unsigned, Lxor),
            Builtin::Band => $loop!($unsigned, Band),
            Builtin::Bor => $loop!($unsigned, Bor),
            Builtin::Bxor => $loop!($unsigned, Bxor),
            _ => None,
        }
    };
}

macro_rules! float {
    ($operation:expr, $is_complex:expr, $loop:ident, $type:ty) => {
        match ($operation, $is_complex) {
            (Builtin::Sum, false) => $loop!($type, Sum),
            (Builtin::Prod, false) => $loop!($type, Prod),
            (Builtin::Min, false) => $loop!($type, Min),
            (Builtin::Max, false) => $loop!($type, Max),
            (Builtin::Sum, true) => $loop!(Complex<$type>, Sum),
            (Builtin::Prod, true) => $loop!(Complex<$type>, Prod),
            _ => None,
        }
    };
}

const fn choose(operation: Builtin, element: Predefined) -> Option<Kernel> {
    use Builtin::*;
    match (element.form(), element.family(), operation) {
        (Form::Pair(value, _), ..) if matches!(value.form(), Form::Real(_)) => {
            pair(operation, element)
        }
        (.., Replace) => keep::<Left>(element.size()),
        (.., NoOp) => keep::<Right>(element.size()),
        (Form::Real(scalar), Family::Float, Land | Lor | Lxor) => float_logic(operation, scalar),
        (Form::Real(scalar), Family::Integer | Family::Float, _)
        | (Form::Real(scalar), Family::Logical, Land | Lor | Lxor)
        | (Form::Real(scalar), Family::Byte, Band | Bor | Bxor) => number(operation, scalar, false),
        (Form::Complex(scalar), ..) => number(operation, scalar, true),
        _ => None,
    }
}

const fn number(operation: Builtin, scalar: Scalar, is_complex: bool) -> Option<Kernel> {
    match scalar {
        Scalar::I8 => integer!(operation, vector, i8, u8),
        Scalar::U8 => integer!(operation, vector, u8, u8),
        Scalar::I16 => integer!(operation, vector, i16, u16),
        Scalar::U16 => integer!(operation, vector, u16, u16),
        Scalar::I32 => integer!(operation, vector, i32, u32),
        Scalar::U32 => integer!(operation, vector, u32, u32),
        Scalar::I64 => integer!(operation, vector, i64, u64),
        Scalar::U64 => integer!(operation, vector, u64, u64),
        Scalar::I128 => integer!(operation, scalar, i128, u128),
        Scalar::F16 => float!(operation, is_complex, scalar, f16),
        Scalar::Bf16 => float!(operation, is_complex, vector, bf16),
        Scalar::F32 => float!(operation, is_complex, vector, f32),
        Scalar::F64 => float!(operation, is_complex, vector, f64),
        Scalar::F128 => float!(operation, is_complex, scalar, Quad),
        Scalar::Extended => float!(operation, is_complex, scalar, LongDouble),
    }
}

const fn float_logic(operation: Builtin, scalar: Scalar) -> Option<Kernel> {
    const fn of<T: PartialEq + From<bool>>(operation: Builtin) -> Option<Kernel> {
        match operation {
            Builtin::Land => scalar!(T, Land),
            Builtin::Lor => scalar!(T, Lor),
            _ => scalar!(T, Lxor),
        }
    }
    match scalar {
        Scalar::F32 => of::<f32>(operation),
        Scalar::F64 => of::<f64>(operation),
        Scalar::Extended => of::<LongDouble>(operation),
        _ => None,
    }
}

/// Copies one operand, for which only the size matters.
const fn keep<Op>(size: usize) -> Option<Kernel>
where
    Op: Combine<u8>
        + Combine<u16>
        + Combine<u32>
        + Combine<u64>
        + Combine<u128>
        + Combine<[u128; 2]>,
{
    match size {
        1 => scalar!(u8, Op),
        2 => scalar!(u16, Op),
        4 => scalar!(u32, Op),
        8 => scalar!(u64, Op),
        16 => scalar!(u128, Op),
        32 => scalar!([u128; 2], Op),
        _ => None,
    }
}

const fn pair(operation: Builtin, element: Predefined) -> Option<Kernel> {
    const fn of<V: PartialOrd, I: PartialOrd>(operation: Builtin) -> Option<Kernel> {
        let function = match operation {
            Builtin::MinLoc => loops::pairs::<V, I, Extreme<false>>,
            Builtin::MaxLoc => loops::pairs::<V, I, Extreme<true>>,
            Builtin::Replace => loops::pairs::<V, I, Left>,
            Builtin::NoOp => loops::pairs::<V, I, Right>,
            _ => return None,
        };
        Some(Kernel { function, stride: size_of::<Located<V, I>>() })
    }
    match element {
        Predefined::FloatInt => of::<f32, i32>(operation),
        Predefined::DoubleInt => of::<f64, i32>(operation),
        Predefined::LongInt => of::<i64, i32>(operation),
        Predefined::ShortInt => of::<i16, i32>(operation),
        Predefined::LongDoubleInt => of::<LongDouble, i32>(operation),
        Predefined::TwoInt | Predefined::TwoInteger => of::<i32, i32>(operation),
        Predefined::TwoReal => of::<f32, f32>(operation),
        Predefined::TwoDoublePrecision => of::<f64, f64>(operation),
        _ => None,
    }
}

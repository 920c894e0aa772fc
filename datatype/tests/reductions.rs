//! Every kernel against a naive oracle, and operations on derived types.

use fastrand::Rng;
use half::{bf16, f16};
use oxmpi_datatype::{Builtin, Datatype, Kernel, Operation, Predefined};

/// How a number is stored, worked out from its type's name.
#[derive(Clone, Copy)]
enum Number {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    Bfloat,
    X87,
}

impl Number {
    fn of(name: &str, size: usize) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["BFLOAT"]) {
            Self::Bfloat
        } else if has(&["LONG_DOUBLE"]) && cfg!(target_arch = "x86_64") {
            Self::X87
        } else if has(&["FLOAT", "DOUBLE", "REAL", "COMPLEX"]) {
            Self::Float(size)
        } else if has(&["UNSIGNED", "UINT"])
            || (has(&["_CHAR"]) && !has(&["SIGNED"]) && std::ffi::c_char::MIN == 0)
        {
            Self::Unsigned(size)
        } else {
            Self::Signed(size)
        }
    }

    /// Integers span their whole range. Floats are small and whole, so that results are exact.
    fn random(self, rng: &mut Rng) -> i128 {
        match self {
            Self::Signed(size) if rng.bool() => rng.i128(..) >> (128 - 8 * size),
            Self::Unsigned(size) if rng.bool() => (rng.u128(..) >> (128 - 8 * size)) as i128,
            Self::Unsigned(_) => rng.i128(0..3),
            _ => rng.i128(-4..5),
        }
    }

    fn write(self, value: i128, to: &mut [u8]) {
        let wide = |fraction_bits: u32, leading_one: u128| {
            let Some(log) = value.unsigned_abs().checked_ilog2() else { return 0 };
            let fraction = (value.unsigned_abs() - (1 << log)) << (fraction_bits - log);
            let head = u128::from(value < 0) << 15 | u128::from(16383 + log);
            (head << leading_one | leading_one) << fraction_bits | fraction
        };
        let (bits, size) = match self {
            Self::Signed(size) | Self::Unsigned(size) => (value as u128, size),
            Self::Bfloat => (bf16::from_f32(value as f32).to_bits().into(), 2),
            Self::Float(2) => (f16::from_f32(value as f32).to_bits().into(), 2),
            Self::Float(4) => ((value as f32).to_bits().into(), 4),
            Self::Float(8) => ((value as f64).to_bits().into(), 8),
            Self::Float(_) => (wide(112, 0), 16),
            Self::X87 => (wide(63, 1), 16),
        };
        to[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    /// The oracle's integers have no negative zero.
    fn clear_sign_of_zero(self, bytes: &mut [u8]) {
        let size = match self {
            Self::Signed(_) | Self::Unsigned(_) => return,
            Self::Float(size) => size,
            Self::Bfloat => 2,
            Self::X87 => 10,
        };
        if bytes[size - 1] == 0x80 && bytes[..size - 1].iter().all(|&byte| byte == 0) {
            bytes[size - 1] = 0;
        }
    }
}

/// The offset and form of each number in an element.
fn members(ty: Predefined) -> Vec<(usize, Number)> {
    let (name, size) = (ty.name(), ty.size());
    if name.contains("COMPLEX") || name.starts_with("MPI_2") {
        let parts = if name.contains("COMPLEX") && name.starts_with("MPI_2") { 4 } else { 2 };
        (0..parts).map(|part| (part * size / parts, Number::of(name, size / parts))).collect()
    } else if name.ends_with("_INT") && !["MPI_INT", "MPI_LONG_LONG_INT"].contains(&name) {
        vec![(0, Number::of(name, size - 4)), ((size - 4).max(4), Number::Signed(4))]
    } else {
        vec![(0, Number::of(name, size))]
    }
}

fn oracle(op: Builtin, a: &[i128], b: &[i128]) -> Vec<i128> {
    let each = |f: fn(i128, i128) -> i128| a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect();
    match op {
        Builtin::Prod if a.len() == 2 => vec![a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]],
        Builtin::Sum => each(i128::wrapping_add),
        Builtin::Prod => each(i128::wrapping_mul),
        Builtin::Min => each(i128::min),
        Builtin::Max => each(i128::max),
        Builtin::Land => each(|a, b| (a != 0 && b != 0).into()),
        Builtin::Lor => each(|a, b| (a != 0 || b != 0).into()),
        Builtin::Lxor => each(|a, b| ((a != 0) != (b != 0)).into()),
        Builtin::Band => each(|a, b| a & b),
        Builtin::Bor => each(|a, b| a | b),
        Builtin::Bxor => each(|a, b| a ^ b),
        Builtin::MinLoc => a.min(b).to_vec(),
        Builtin::MaxLoc => std::cmp::min_by_key(a, b, |pair| (-pair[0], pair[1])).to_vec(),
        Builtin::Replace => a.to_vec(),
        Builtin::NoOp => b.to_vec(),
    }
}

/// Fills three arrays at the given element offsets, runs `reduce(left, right, out)`, and checks
/// every byte of all three. `out` is the array with index `target`.
fn check(
    rng: &mut Rng,
    op: Builtin,
    ty: Predefined,
    offsets: &[usize],
    target: usize,
    reduce: impl Fn(*mut u8, *mut u8, *mut u8),
) {
    let (members, skew) = (members(ty), rng.usize(..16));
    let len = offsets.iter().max().unwrap_or(&0) + 160;
    let mut arrays = [0x11, 0x22, 0x33].map(|filler| vec![filler; len]);
    let mut expected = arrays.clone();
    for &offset in offsets {
        let [a, b] = [(); 2].map(|()| members.iter().map(|m| m.1.random(rng)).collect::<Vec<_>>());
        let result = oracle(op, &a, &b);
        for (member, &(at, number)) in members.iter().enumerate() {
            let at = skew + offset + at;
            for (side, value) in [a[member], b[member]].into_iter().enumerate() {
                number.write(value, &mut arrays[side][at..]);
                number.write(value, &mut expected[side][at..]);
            }
            number.write(result[member], &mut expected[target][at..]);
        }
    }
    let pointers = arrays.each_mut().map(|array| array[skew..].as_mut_ptr());
    reduce(pointers[0], pointers[1], pointers[target]);
    for offset in offsets {
        for &(at, number) in &members {
            number.clear_sign_of_zero(&mut arrays[target][skew + offset + at..]);
        }
    }
    assert!(arrays == expected, "{op:?} on {} of {ty:?}, into array {target}", offsets.len());
}

fn every_kernel() -> impl Iterator<Item = (Builtin, Predefined, Kernel)> {
    let pairs = Builtin::ALL.into_iter().flat_map(|op| Predefined::ALL.map(|ty| (op, ty)));
    pairs.filter_map(|(op, ty)| Some((op, ty, Kernel::find(op, ty)?)))
}

#[test]
fn kernels_match_the_oracle_in_place_and_out() {
    let mut rng = Rng::with_seed(1);
    for (op, ty, kernel) in every_kernel() {
        assert_eq!(kernel.stride() as isize, Datatype::predefined(ty).extent());
        for count in [0, 1, 7, 63, 64, 65, 200] {
            let offsets: Vec<_> = (0..count).map(|index| index * kernel.stride()).collect();
            for target in 0..3 {
                // SAFETY: each array holds `count` elements.
                check(&mut rng, op, ty, &offsets, target, |left, right, out| unsafe {
                    kernel.apply(left, right, out, count)
                });
            }
        }
    }
}

#[test]
fn derived_types_of_one_basic_type_reduce() {
    let mut rng = Rng::with_seed(2);
    for (op, ty, kernel) in every_kernel() {
        let (basic, stride) = (Datatype::predefined(ty), kernel.stride());
        let tight = basic.true_extent() as usize;
        let shapes = [
            (basic.hindexed([(1, 8)]), vec![8, 8 + stride]),
            (basic.vector(2, 2, 3), [0, 1, 3, 4, 5, 6, 8, 9].map(|index| index * stride).to_vec()),
            (basic.resized(0, tight as isize), vec![0, tight]),
        ];
        for (datatype, offsets) in shapes {
            let (datatype, operation) = (datatype.unwrap(), Operation::Builtin(op));
            assert!(op.allows(&datatype));
            // SAFETY: each array holds two items.
            check(&mut rng, op, ty, &offsets, 1, |input, inout, _| unsafe {
                operation.reduce(input, inout, 2, &datatype)
            });
        }
    }
}

#[test]
fn each_type_allows_the_operations_of_its_family() {
    use Predefined::*;
    let allowed = |ty| {
        let ops = Builtin::ALL
            .into_iter()
            .filter(|op| op.is_arithmetic() && op.allows(Datatype::predefined(ty)));
        ops.map(|op| &op.name()[4..]).collect::<Vec<_>>().join(" ")
    };
    let families: [(&[_], _); 8] = [
        (&[Char, Int, Uint8, Aint, Integer16], "SUM PROD MIN MAX LAND LOR LXOR BAND BOR BXOR"),
        (&[Float, Double, LongDouble, Real], "SUM PROD MIN MAX LAND LOR LXOR"),
        (&[Float16, Bfloat16, Real2, Real16], "SUM PROD MIN MAX"),
        (&[Complex4, Complex32, CLongDoubleComplex, CxxFloatComplex], "SUM PROD"),
        (&[CBool, CxxBool, Logical, Logical16], "LAND LOR LXOR"),
        (&[Byte], "BAND BOR BXOR"),
        (
            &[
                FloatInt,
                DoubleInt,
                LongInt,
                ShortInt,
                LongDoubleInt,
                TwoInt,
                TwoInteger,
                TwoReal,
                TwoDoublePrecision,
            ],
            "MINLOC MAXLOC",
        ),
        (&[Packed, Wchar, TwoComplex], ""),
    ];
    for (types, expected) in families {
        types.iter().for_each(|&ty| assert_eq!(allowed(ty), expected, "{ty:?}"));
    }
}

#[test]
fn only_gap_free_arrays_have_a_dense_kernel() {
    let is_dense =
        |op, datatype: &Datatype| Operation::Builtin(op).dense_kernel(datatype).is_some();
    let int = Datatype::predefined(Predefined::Int);
    assert!(is_dense(Builtin::Sum, &int.contiguous(3).unwrap()));
    assert!(!is_dense(Builtin::Sum, &int.resized(0, 8).unwrap()));
    assert!(is_dense(Builtin::MaxLoc, Datatype::predefined(Predefined::TwoInt)));
    let tight = Datatype::predefined(Predefined::DoubleInt).resized(0, 12).unwrap();
    assert!(!is_dense(Builtin::MaxLoc, &tight));
}

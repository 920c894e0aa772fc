//! The table of named types.

/// How one number is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    I128,
    F16,
    Bf16,
    F32,
    F64,
    F128,
    /// C's `long double`.
    Extended,
}

const CHAR: Scalar = if std::ffi::c_char::MIN == 0 { Scalar::U8 } else { Scalar::I8 };

impl Scalar {
    /// Its size, which is also its alignment.
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
            Self::I128 | Self::F128 | Self::Extended => 16,
        }
    }
}

/// What a named type is made of.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Real(Scalar),
    Complex(Scalar),
    /// A value and its index, laid out as a C structure.
    Pair(Predefined, Predefined),
    /// A bound, with no data.
    Marker,
}

/// The family that decides which reductions a type allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Integer,
    Float,
    Logical,
    Byte,
    Other,
}

/// The kinds of number that `MPI_Type_match_size` knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeClass {
    /// Fortran's `INTEGER`.
    Integer,
    /// Fortran's `REAL`.
    Real,
    /// Fortran's `COMPLEX`.
    Complex,
}

macro_rules! predefined {
    ($($variant:ident = $name:literal, $form:expr, $family:ident;)*) => {
        /// A named type. `ALL[p as usize]` is `p`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum Predefined {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Predefined {
            /// Every named type, in the order of their discriminants.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// Its name in C, such as `MPI_INT`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            #[inline]
            pub(crate) const fn form(self) -> Form {
                use {Form::*, Scalar::*};
                match self { $(Self::$variant => $form,)* }
            }

            const SIZES: &[u8] = &[$(Self::$variant.size_by_form() as u8,)*];

            #[inline(always)]
            pub(crate) const fn family(self) -> Family {
                match self { $(Self::$variant => Family::$family,)* }
            }
        }
    };
}

predefined! {
    Char = "MPI_CHAR", Real(CHAR), Integer;
    SignedChar = "MPI_SIGNED_CHAR", Real(I8), Integer;
    UnsignedChar = "MPI_UNSIGNED_CHAR", Real(U8), Integer;
    Short = "MPI_SHORT", Real(I16), Integer;
    UnsignedShort = "MPI_UNSIGNED_SHORT", Real(U16), Integer;
    Int = "MPI_INT", Real(I32), Integer;
    Unsigned = "MPI_UNSIGNED", Real(U32), Integer;
    Long = "MPI_LONG", Real(I64), Integer;
    UnsignedLong = "MPI_UNSIGNED_LONG", Real(U64), Integer;
    LongLong = "MPI_LONG_LONG_INT", Real(I64), Integer;
    UnsignedLongLong = "MPI_UNSIGNED_LONG_LONG", Real(U64), Integer;
    Int8 = "MPI_INT8_T", Real(I8), Integer;
    Uint8 = "MPI_UINT8_T", Real(U8), Integer;
    Int16 = "MPI_INT16_T", Real(I16), Integer;
    Uint16 = "MPI_UINT16_T", Real(U16), Integer;
    Int32 = "MPI_INT32_T", Real(I32), Integer;
    Uint32 = "MPI_UINT32_T", Real(U32), Integer;
    Int64 = "MPI_INT64_T", Real(I64), Integer;
    Uint64 = "MPI_UINT64_T", Real(U64), Integer;
    Aint = "MPI_AINT", Real(I64), Integer;
    Offset = "MPI_OFFSET", Real(I64), Integer;
    Count = "MPI_COUNT", Real(I64), Integer;
    Float = "MPI_FLOAT", Real(F32), Float;
    Double = "MPI_DOUBLE", Real(F64), Float;
    LongDouble = "MPI_LONG_DOUBLE", Real(Extended), Float;
    Float16 = "MPIX_C_FLOAT16", Real(F16), Float;
    Bfloat16 = "MPIX_BFLOAT16", Real(Bf16), Float;
    CBool = "MPI_C_BOOL", Real(U8), Logical;
    CFloatComplex = "MPI_C_COMPLEX", Complex(F32), Float;
    CDoubleComplex = "MPI_C_DOUBLE_COMPLEX", Complex(F64), Float;
    CLongDoubleComplex = "MPI_C_LONG_DOUBLE_COMPLEX", Complex(Extended), Float;
    CxxBool = "MPI_CXX_BOOL", Real(U8), Logical;
    CxxFloatComplex = "MPI_CXX_FLOAT_COMPLEX", Complex(F32), Float;
    CxxDoubleComplex = "MPI_CXX_DOUBLE_COMPLEX", Complex(F64), Float;
    CxxLongDoubleComplex = "MPI_CXX_LONG_DOUBLE_COMPLEX", Complex(Extended), Float;
    Wchar = "MPI_WCHAR", Real(U32), Other;
    Byte = "MPI_BYTE", Real(U8), Byte;
    Packed = "MPI_PACKED", Real(U8), Other;
    Character = "MPI_CHARACTER", Real(CHAR), Integer;
    Integer = "MPI_INTEGER", Real(I32), Integer;
    Logical = "MPI_LOGICAL", Real(I32), Logical;
    Real = "MPI_REAL", Real(F32), Float;
    DoublePrecision = "MPI_DOUBLE_PRECISION", Real(F64), Float;
    Complex = "MPI_COMPLEX", Complex(F32), Float;
    DoubleComplex = "MPI_DOUBLE_COMPLEX", Complex(F64), Float;
    Integer1 = "MPI_INTEGER1", Real(I8), Integer;
    Integer2 = "MPI_INTEGER2", Real(I16), Integer;
    Integer4 = "MPI_INTEGER4", Real(I32), Integer;
    Integer8 = "MPI_INTEGER8", Real(I64), Integer;
    Integer16 = "MPI_INTEGER16", Real(I128), Integer;
    Logical1 = "MPI_LOGICAL1", Real(I8), Logical;
    Logical2 = "MPI_LOGICAL2", Real(I16), Logical;
    Logical4 = "MPI_LOGICAL4", Real(I32), Logical;
    Logical8 = "MPI_LOGICAL8", Real(I64), Logical;
    Logical16 = "MPI_LOGICAL16", Real(I128), Logical;
    Real2 = "MPI_REAL2", Real(F16), Float;
    Real4 = "MPI_REAL4", Real(F32), Float;
    Real8 = "MPI_REAL8", Real(F64), Float;
    Real16 = "MPI_REAL16", Real(F128), Float;
    Complex4 = "MPI_COMPLEX4", Complex(F16), Float;
    Complex8 = "MPI_COMPLEX8", Complex(F32), Float;
    Complex16 = "MPI_COMPLEX16", Complex(F64), Float;
    Complex32 = "MPI_COMPLEX32", Complex(F128), Float;
    FloatInt = "MPI_FLOAT_INT", Pair(Self::Float, Self::Int), Other;
    DoubleInt = "MPI_DOUBLE_INT", Pair(Self::Double, Self::Int), Other;
    LongInt = "MPI_LONG_INT", Pair(Self::Long, Self::Int), Other;
    ShortInt = "MPI_SHORT_INT", Pair(Self::Short, Self::Int), Other;
    LongDoubleInt = "MPI_LONG_DOUBLE_INT", Pair(Self::LongDouble, Self::Int), Other;
    TwoInt = "MPI_2INT", Pair(Self::Int, Self::Int), Other;
    TwoInteger = "MPI_2INTEGER", Pair(Self::Integer, Self::Integer), Other;
    TwoReal = "MPI_2REAL", Pair(Self::Real, Self::Real), Other;
    TwoDoublePrecision = "MPI_2DOUBLE_PRECISION", Pair(Self::DoublePrecision, Self::DoublePrecision), Other;
    TwoComplex = "MPI_2COMPLEX", Pair(Self::Complex, Self::Complex), Other;
    TwoDoubleComplex = "MPI_2DOUBLE_COMPLEX", Pair(Self::DoubleComplex, Self::DoubleComplex), Other;
    Lb = "MPI_LB", Marker, Other;
    Ub = "MPI_UB", Marker, Other;
}

impl Predefined {
    /// Its bytes of data, without padding.
    #[inline(always)]
    pub const fn size(self) -> usize {
        Self::SIZES[self as usize] as usize
    }

    const fn size_by_form(self) -> usize {
        match self.form() {
            Form::Real(scalar) => scalar.size(),
            Form::Complex(scalar) => 2 * scalar.size(),
            Form::Pair(value, index) => value.size_by_form() + index.size_by_form(),
            Form::Marker => 0,
        }
    }

    /// Whether it is a value and an index, and so two basic elements.
    pub const fn is_pair(self) -> bool {
        matches!(self.form(), Form::Pair(..))
    }

    /// Whether it is stored as one integer and is added as one.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.family(), Family::Integer)
    }

    /// Whether `MPI_Compare_and_swap` takes it: an integer, a logical value or a byte.
    pub const fn is_swappable(self) -> bool {
        matches!(self.family(), Family::Integer | Family::Logical | Family::Byte)
    }

    /// The Fortran type of this class that fills `size` bytes.
    pub fn match_size(class: TypeClass, size: usize) -> Option<Self> {
        use Predefined::*;
        let sized: &[Self] = match class {
            TypeClass::Integer => &[Integer1, Integer2, Integer4, Integer8, Integer16],
            TypeClass::Real => &[Real2, Real4, Real8, Real16],
            TypeClass::Complex => &[Complex4, Complex8, Complex16, Complex32],
        };
        sized.iter().copied().find(|named| named.size() == size)
    }

    /// The type that gfortran selects for a decimal precision and exponent range.
    /// Integers have a range alone.
    pub fn select_kind(class: TypeClass, precision: u32, range: u32) -> Option<Self> {
        use Predefined::*;
        let kinds: &[(u32, u32, Self)] = match class {
            TypeClass::Integer => &[
                (0, 2, Integer1),
                (0, 4, Integer2),
                (0, 9, Integer4),
                (0, 18, Integer8),
                (0, 38, Integer16),
            ],
            TypeClass::Real => {
                &[(6, 37, Real4), (15, 307, Real8), (18, 4931, LongDouble), (33, 4931, Real16)]
            }
            TypeClass::Complex => &[
                (6, 37, Complex8),
                (15, 307, Complex16),
                (18, 4931, CLongDoubleComplex),
                (33, 4931, Complex32),
            ],
        };
        let enough = |&&(digits, exponent, _): &&_| precision <= digits && range <= exponent;
        kinds.iter().find(enough).map(|&(.., kind)| kind)
    }

    /// The named pair of a value and an index that `MPI_MINLOC` and `MPI_MAXLOC` reduce.
    pub fn value_index(value: Self, index: Self) -> Option<Self> {
        let is_ordered = matches!(value.form(), Form::Real(_));
        Self::ALL.into_iter().find(|pair| {
            is_ordered && matches!(pair.form(), Form::Pair(v, i) if (v, i) == (value, index))
        })
    }
}

//! Numbers that compare and add without rounding.

use std::fmt;
use std::iter::Sum;
use std::ops::Sub;

use num_bigint::{BigInt, Sign};

/// The smallest binary64 is 2^-1074, so every one is a whole multiple of that.
const FRACTION_BITS: u32 = 1074;
const MAX_DIGITS: usize = 400;

/// An integer or a binary64, held exactly as a multiple of 2^-1074.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Number(BigInt);

impl Number {
    /// Reads a JSON number: an integer digit for digit, anything else as binary64.
    pub(crate) fn parse(literal: &str) -> Result<Self, String> {
        if literal.contains(['.', 'e', 'E']) {
            let float = literal.parse().ok().filter(|float: &f64| float.is_finite());
            return float.map(Self::from_float).ok_or_else(|| {
                "the number is too large for binary64, where it would be infinity".to_owned()
            });
        }
        let integer = (literal.len() <= MAX_DIGITS).then(|| literal.parse::<BigInt>().ok());
        match integer.flatten() {
            Some(integer) => Ok(Self(integer << FRACTION_BITS)),
            None => Err(format!("the integer has more than {MAX_DIGITS} digits")),
        }
    }

    fn from_float(float: f64) -> Self {
        let exponent = (float.to_bits() >> 52) & 0x7ff;
        let fraction = float.to_bits() & ((1 << 52) - 1);
        let magnitude = match exponent {
            0 => BigInt::from(fraction),
            _ => BigInt::from(fraction | (1 << 52)) << (exponent - 1),
        };
        Self(if float < 0.0 { -magnitude } else { magnitude })
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.0.sign() == Sign::Minus
    }
}

impl<'a> Sum<&'a Number> for Number {
    fn sum<I: Iterator<Item = &'a Self>>(numbers: I) -> Self {
        Self(numbers.map(|number| &number.0).sum())
    }
}

impl Sub for &Number {
    type Output = Number;

    fn sub(self, other: Self) -> Number {
        Number(&self.0 - &other.0)
    }
}

/// An integer in full; anything else as the nearest binary64.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.trailing_zeros().is_none_or(|zeros| zeros >= FRACTION_BITS.into()) {
            return write!(f, "{}", &self.0 >> FRACTION_BITS);
        }
        let decimal = format!("{}e-{FRACTION_BITS}", &self.0 * BigInt::from(5).pow(FRACTION_BITS));
        write!(f, "{:?}", decimal.parse::<f64>().unwrap_or(f64::INFINITY))
    }
}

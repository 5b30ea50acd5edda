//! Budgets.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::did_you_mean;

/// Far above any mailbox, and exact in every JSON reader.
const LARGEST: u64 = 1_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cap {
    Read,
    Modify,
    Delete,
    Send,
    Recipients,
}

impl Cap {
    pub const ALL: [Self; 5] =
        [Self::Read, Self::Modify, Self::Delete, Self::Send, Self::Recipients];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Modify => "modify",
            Self::Delete => "delete",
            Self::Send => "send",
            Self::Recipients => "recipients",
        }
    }
}

/// In JSON a number, or `"unlimited"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
pub enum Amount {
    Limited(u64),
    Unlimited,
}

const AMOUNT_RULE: &str = "a budget is a whole number up to 1000000000000, or unlimited";

impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(number) if number <= LARGEST => Ok(Self::Limited(number)),
            _ if text == "unlimited" => Ok(Self::Unlimited),
            _ => Err(AMOUNT_RULE),
        }
    }
}

impl TryFrom<serde_json::Value> for Amount {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Amount> for serde_json::Value {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Limited(number) => number.into(),
            Amount::Unlimited => "unlimited".into(),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limited(number) => number.fmt(f),
            Self::Unlimited => f.write_str("unlimited"),
        }
    }
}

/// The length of a rate's rolling window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Per {
    Hour,
    Day,
    Week,
}

impl Per {
    const ALL: [Self; 3] = [Self::Hour, Self::Day, Self::Week];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Week => "week",
        }
    }

    pub fn seconds(self) -> i64 {
        match self {
            Self::Hour => 3_600,
            Self::Day => 24 * 3_600,
            Self::Week => 7 * 24 * 3_600,
        }
    }
}

/// `send=5`, a total, or `send=5/day`, a rate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CapArg(
    pub Cap,
    pub Amount,
    #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<Per>,
);

impl FromStr for CapArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, amount) =
            text.split_once('=').ok_or("write it as KIND=N, such as send=5 or send=20/day")?;
        let cap = Cap::ALL.into_iter().find(|cap| cap.name() == name.trim()).ok_or_else(|| {
            let hint = did_you_mean(name.trim(), Cap::ALL.map(Cap::name));
            format!("the budgets are read, modify, delete, send and recipients.{hint}")
        })?;
        let Some((amount, window)) = amount.split_once('/') else {
            return Ok(Self(cap, amount.trim().parse()?, None));
        };
        let per =
            Per::ALL.into_iter().find(|per| per.name() == window.trim()).ok_or_else(|| {
                let hint = did_you_mean(window.trim(), Per::ALL.map(Per::name));
                format!("a rate is per hour, day or week, such as send=20/day.{hint}")
            })?;
        match amount.trim().parse() {
            Ok(amount @ Amount::Limited(_)) => Ok(Self(cap, amount, Some(per))),
            _ => Err(format!("a rate is a whole number up to {LARGEST}, such as send=20/day")),
        }
    }
}

impl fmt::Display for CapArg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.0.name(), self.1)?;
        self.2.map_or(Ok(()), |per| write!(f, "/{}", per.name()))
    }
}

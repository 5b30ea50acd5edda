//! The one spelling of a JSON value that RFC 8785 allows.

use crate::json::{Json, Kind};
use crate::refusal::Result;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The nesting of `json` must have been checked, as this recurses.
pub(super) fn spelling(json: Json<'_>) -> Result<String> {
    Ok(match json.kind() {
        Kind::Null | Kind::Boolean => json.source().to_owned(),
        Kind::String => string(&json.string()?),
        Kind::Number => match json.source().parse::<f64>() {
            Ok(number) if number.abs() <= MAX_SAFE_INTEGER => {
                ryu_js::Buffer::new().format(number).to_owned()
            }
            _ => return Err(json.refuse("the number lies beyond 2^53-1")),
        },
        Kind::Array => {
            let items: Result<Vec<_>> = json.array()?.into_iter().map(spelling).collect();
            format!("[{}]", items?.join(","))
        }
        Kind::Object => {
            let mut members = json.open_object()?.members().to_vec();
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            let members: Result<Vec<_>> = members
                .iter()
                .map(|(key, value)| Ok(format!("{}:{}", string(key), spelling(*value)?)))
                .collect();
            format!("{{{}}}", members?.join(","))
        }
    })
}

fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

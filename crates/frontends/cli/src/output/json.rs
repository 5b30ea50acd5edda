//! JSON as we print it.

use std::io;
use std::sync::LazyLock;

use gmail_roles_core::text::is_terminal_hazard;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

/// JSON itself escapes only the first 32 control characters; a terminal obeys more.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut start = 0;
        for (index, hazard) in fragment.match_indices(is_terminal_hazard) {
            out.write_all(&fragment.as_bytes()[start..index])?;
            hazard.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            start = index + hazard.len();
        }
        out.write_all(&fragment.as_bytes()[start..])
    }
}

pub(super) fn append_json(out: &mut Vec<u8>, value: &impl Serialize) {
    // Neither a vector nor a JSON value can fail.
    let _ = value.serialize(&mut Serializer::with_formatter(out, TerminalSafe));
}

pub fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::new();
    append_json(&mut line, value);
    line.push(b'\n');
    line
}

/// RFC 3339, with the offset of the user's time zone.
pub fn in_users_zone(time: Timestamp) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    time.display_with_offset(ZONE.to_offset(time)).to_string()
}

/// Puts each `date`, and an invitation's times, into the user's time zone, which a broker does not know.
pub fn localise(value: &mut Value) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(localise),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field
                    .as_str()
                    .filter(|_| matches!(name.as_str(), "date" | "start" | "end"))
                    .and_then(|text| text.parse::<Timestamp>().ok())
                {
                    Some(time) => *field = in_users_zone(time).into(),
                    None => localise(field),
                }
            }
        }
        _ => {}
    }
}

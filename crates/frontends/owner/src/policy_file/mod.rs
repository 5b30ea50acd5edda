//! Reading a policy file. Every fault names its line.

mod grant;
mod source;

use gmail_roles_core::command::PolicyFile;
use gmail_roles_core::grammar::sentence;
use gmail_roles_core::{Failure, Period, Result};
use toml::de::DeTable;

use self::source::{Field, Source};

const VERSION: &str = "1";
const KEYS: [&str; 4] = ["version", "retention", "on_request", "grants"];
const MAX_GRANTS: usize = 1_000;

pub(crate) fn parse(text: &str) -> Result<PolicyFile> {
    let source = Source(text);
    let document = DeTable::parse(text).map_err(|error| {
        let line = source.line(error.span().unwrap_or_default().start);
        Failure::usage(format!("This is not TOML: {}", sentence(error.message()))).at_line(line)
    })?;
    let fields = source.fields(document.get_ref())?;
    // First, since a later version may have other keys.
    let version = fields.iter().find(|field| field.key == "version");
    if let Some(version) = version
        && version.one()?.text != VERSION
    {
        return Err(version.fault(&format!(
            "This gmail-roles reads version {VERSION} of the policy file. Write `version = {VERSION}`, or upgrade."
        )));
    }
    let mut file = PolicyFile::default();
    for field in &fields {
        match field.key.as_str() {
            "version" => {}
            "retention" => file.settings.retention = Some(retention(field)?),
            "on_request" => {
                file.settings.on_request = field.values()?.into_iter().map(|it| it.text).collect();
            }
            "grants" => {
                let tables =
                    field.table("Give each grant a table of its own, such as [grants.support].")?;
                if tables.len() > MAX_GRANTS {
                    return Err(Failure::too_large(format!(
                        "A policy file has at most {MAX_GRANTS} grants."
                    )));
                }
                file.grants = tables.iter().map(grant::parse).collect::<Result<_>>()?;
            }
            key if grant::keys().iter().any(|known| known == key) => {
                return Err(field.fault(&format!(
                    "`{key}` belongs below a grant's heading, such as [grants.support]."
                )));
            }
            _ => return Err(field.unknown(&KEYS)),
        }
    }
    // An empty file, or another program's, must not prune every grant.
    let missing = format!("A policy file starts with `version = {VERSION}`. Add that line.");
    version.map(|_| file).ok_or_else(|| Failure::usage(missing).at_line(1))
}

fn retention(field: &Field<'_>) -> Result<Period> {
    let text = field.one()?.text.trim().to_lowercase();
    // Whoever means months would lose the log's text at once.
    let period = text.parse().ok().filter(|_| text.ends_with(['d', 'h']));
    period.ok_or_else(|| {
        field.fault("`retention` is a number of days up to 3650, such as \"90d\" for three months.")
    })
}

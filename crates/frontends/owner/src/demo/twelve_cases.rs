//! Three roles by four actions.

use gmail_roles_core::Result;
use serde_json::{Value, json};

use crate::demo::outcome::check;
use crate::demo::stage::{ADMIN, MODIFY, READONLY, Stage};

const ACTIONS: [&str; 4] = ["list", "send", "modify", "delete"];

/// Each executable, and which of the actions it should allow.
const EXPECTED: [(&str, [bool; 4]); 3] = [
    (READONLY, [true, false, false, false]),
    (MODIFY, [true, true, true, false]),
    (ADMIN, [true, true, true, true]),
];

pub(crate) fn table(stage: &Stage<'_>) -> Result<Vec<Value>> {
    let mut cases = Vec::new();
    stage.print(&row("", &ACTIONS.map(String::from)))?;
    for (executable, allowed) in EXPECTED {
        let mut cells = Vec::new();
        for (action, allowed) in ACTIONS.into_iter().zip(allowed) {
            let cell = attempt(stage, executable, action, allowed)?;
            cases.push(json!({"executable": executable, "action": action, "outcome": cell}));
            cells.push(cell);
        }
        stage.print(&row(executable, &cells))?;
    }
    Ok(cases)
}

fn attempt(stage: &Stage<'_>, executable: &str, action: &str, allowed: bool) -> Result<String> {
    let id = stage.find("in:inbox -is:starred")?;
    let arguments = match action {
        "send" => "--to lena@example.org --subject Hello --body Hello".to_owned(),
        "modify" => format!("{id} --add-label STARRED"),
        "delete" => id.clone(),
        _ => String::new(),
    };
    let line = format!("{executable} {action} {arguments}");
    if !allowed {
        return Ok(stage.is_refused(&line)?.status());
    }
    let sent_before = stage.gmail.sent().len();
    let outcome = stage.succeeds(&line)?;
    let took_effect = match action {
        "send" => stage.gmail.sent().len() == sent_before + 1,
        "modify" => stage.has_label(&id, "STARRED"),
        "delete" => stage.gmail.labels_of(&id).is_none(),
        _ => outcome.rows() > 0,
    };
    check(took_effect, &format!("`{line}` takes effect"))?;
    Ok(outcome.text("/status").to_owned())
}

fn row(heading: &str, cells: &[String]) -> String {
    let cells: String = cells.iter().map(|cell| format!("{cell:<15}")).collect();
    format!("{heading:<24}{}\n", cells.trim_end())
}

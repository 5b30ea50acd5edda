//! Opening a page in the user's browser.

use std::process::Stdio;

use gmail_roles_core::Environment;
use tokio::process::Command;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Whether a browser took the URL. It may not return until the browser is closed.
pub(crate) async fn open(url: &str, environment: &Environment) -> bool {
    let chosen = environment
        .get("BROWSER")
        .and_then(|list| list.to_str())
        .filter(|list| !list.trim().is_empty());
    for words in commands(chosen.unwrap_or(OPENER), url) {
        let Some((program, arguments)) = words.split_first() else { continue };
        let mut browser = Command::new(program);
        browser.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if browser.status().await.is_ok_and(|status| status.success()) {
            return true;
        }
    }
    false
}

/// By convention `$BROWSER` is a list joined by colons, in which `%s` stands for the URL.
fn commands(list: &str, url: &str) -> Vec<Vec<String>> {
    let with_url = |mut words: Vec<String>| {
        if !words.iter().any(|word| word.contains("%s")) {
            words.push("%s".into());
        }
        words.iter().map(|word| word.replace("%s", url)).collect()
    };
    list.split(':')
        .filter_map(shlex::split)
        .filter(|words| !words.is_empty())
        .map(with_url)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_is_always_one_argument() {
        let url = "http://127.0.0.1/?a=b&c='d e'";
        assert_eq!(
            commands("'my browser' --new::other %s --quiet", url),
            [["my browser", "--new", url], ["other", url, "--quiet"]]
        );
    }
}

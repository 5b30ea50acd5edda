//! Reading the redirect that ends a consent, whether the browser brought it or the user did.

/// The user's answer to our own request.
#[derive(PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub(crate) enum Answer {
    Code(String),
    Denied(String),
}

/// Takes a whole URL or only its query. `None` unless it bears our `state`, so that no other
/// page or program can end a login or slip its own code in.
pub(crate) fn answer(url: &str, state: &str) -> Option<Answer> {
    let url = url.trim_matches(|c: char| c.is_whitespace() || "\"'<>\u{feff}".contains(c));
    let query = url.split_once('?').map_or(url, |(_, query)| query);
    let query = query.split_once('#').map_or(query, |(query, _)| query);
    let parameter = |name: &str| {
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into())
    };
    if parameter("state")? != state {
        return None;
    }
    parameter("error").map(Answer::Denied).or_else(|| parameter("code").map(Answer::Code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_reads_the_same_however_it_was_pasted() {
        for pasted in [
            "http://127.0.0.1:9/?state=s1&code=4%2Fab&scope=https://mail.google.com/",
            "  \"http://127.0.0.1:9/?code=4/ab&state=s1\"\r\n",
            "\u{feff}127.0.0.1:9/?code=4/ab&state=s1#",
            "code=4/ab&state=s1",
        ] {
            assert_eq!(answer(pasted, "s1"), Some(Answer::Code("4/ab".into())), "{pasted}");
        }
    }

    #[test]
    fn only_our_state_can_grant_or_deny() {
        assert_eq!(answer("/?error=no&state=s1", "s1"), Some(Answer::Denied("no".into())));
        for stray in ["/?error=no", "/?code=c&state=s2", "/?code=c", "/?state=s1&code=", "4/ab"] {
            assert_eq!(answer(stray, "s1"), None, "{stray}");
        }
    }
}

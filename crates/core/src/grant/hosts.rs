//! Patterns for the hosts that a grant's mail may link to.

use crate::ids::checked_string;

checked_string!(
    /// One host, `*.domain` for all below a domain, `none` or `any`. Letter case does not matter.
    HostPattern,
    check_host
);

const NONE: &str = "none";
const ANY: &str = "any";

fn check_host(text: &str) -> Result<(), &'static str> {
    let is_word = [NONE, ANY].iter().any(|word| text.eq_ignore_ascii_case(word));
    let domain = text.strip_prefix("*.");
    let is_in_a_number = domain.is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
    if is_word || is_domain(domain.unwrap_or(text)) && !is_in_a_number && text.len() <= 253 {
        Ok(())
    } else {
        Err("give a bare host such as docs.example.com, '*.example.com' for all below a domain, \
             none or any (in ASCII; xn-- for others)")
    }
}

pub(super) fn is_domain(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    text.contains('.') && text.split('.').all(is_label)
}

impl HostPattern {
    /// Whether it lifts the limit.
    pub fn is_any(&self) -> bool {
        self.0.eq_ignore_ascii_case(ANY)
    }

    /// Whether it is a host or a domain, and not one of the two words.
    pub fn names_hosts(&self) -> bool {
        self.0.contains('.')
    }

    pub fn none() -> Self {
        Self(NONE.to_owned())
    }

    /// Whether it names this host, or all that another pattern does.
    pub fn covers(&self, other: &str) -> bool {
        let (own, other) = (self.0.to_ascii_lowercase(), other.to_ascii_lowercase());
        self.names_hosts() && own.strip_prefix('*').map_or(own == other, |end| other.ends_with(end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_pattern_covers_only_what_lies_below_it() {
        let pattern: HostPattern = "*.Example.com".parse().unwrap();
        for other in ["a.example.com", "a.b.EXAMPLE.com", "*.example.com", "*.a.example.com"] {
            assert!(pattern.covers(other), "{other}");
        }
        for other in ["example.com", "notexample.com", "a.example.com.evil.test", "any"] {
            assert!(!pattern.covers(other), "{other}");
        }
        assert!(!"example.com".parse::<HostPattern>().unwrap().covers("*.example.com"));
        assert!(!HostPattern::none().covers("none"));
    }

    #[test]
    fn mistyped_hosts_are_refused() {
        let texts = "* *.com *example.com a.*.com *.0.1 non https://a.com a.com/ a.com:443 a.com,b.com .a.com é.com";
        for text in texts.split(' ').chain([""]) {
            assert!(text.parse::<HostPattern>().is_err(), "{text}");
        }
    }
}

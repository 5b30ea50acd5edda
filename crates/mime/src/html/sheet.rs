//! Style sheets, as a desktop client applies them. Selectors of tags, classes, ids and attributes
//! are followed, with descendant and child steps; rules with any other selector are passed over.

use std::collections::HashMap;
use std::rc::Rc;

use html5gum::StartTag;

use super::attribute;
use super::property::{Declaration, declarations, normalized};

const MAX_RULES: usize = 50_000;
const MAX_SELECTOR_BYTES: usize = 1_000;

/// Stands for one thing that a selector can ask of an element, such as `p`, `.note` or `[hidden]`.
pub(super) type Key = usize;

#[derive(Default)]
struct Step {
    keys: Vec<Key>,
    /// Must match the parent of what the next step matched, and no higher ancestor.
    is_parent: bool,
}

struct Rule {
    subject: Vec<Key>,
    ancestors: Vec<Step>,
    specificity: usize,
    block: Rc<[Declaration]>,
}

#[derive(Default)]
pub(super) struct Sheet {
    keys: HashMap<String, Key>,
    rules: Vec<Rule>,
    by_key: HashMap<Key, Vec<usize>>,
}

/// Whether a media query holds on a wide, light screen.
pub(super) fn is_wide_screen(query: &str) -> bool {
    let other = ["max-", "print", "speech", "dark", "not ", "portrait", "ratio", "resolution"];
    query
        .to_ascii_lowercase()
        .split(',')
        .any(|query| !other.iter().any(|word| query.contains(word)))
}

impl Sheet {
    pub(super) fn is_incomplete(&self) -> bool {
        self.rules.len() >= MAX_RULES
    }

    pub(super) fn add(&mut self, css: &str) {
        let css = normalized(css).replace("<!--", " ").replace("-->", " ");
        let mut rest = css.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let prelude = before.rsplit(['}', ';']).next().unwrap_or_default().trim();
            let is_group = prelude.strip_prefix("@media").is_some_and(is_wide_screen)
                || prelude.starts_with("@supports")
                || prelude.starts_with("@layer");
            if is_group {
                rest = after;
                continue;
            }
            let (block, after) = after.split_at(block_length(after));
            rest = after;
            let block: Rc<[Declaration]> = declarations(block).collect();
            if !prelude.starts_with('@') && !block.is_empty() {
                prelude.split(',').for_each(|selector| self.add_rule(selector, &block));
            }
        }
    }

    fn add_rule(&mut self, selector: &str, block: &Rc<[Declaration]>) {
        let selector = selector.replace(":root", "html").replace(":link", "");
        if selector.len() > MAX_SELECTOR_BYTES
            || selector.contains([':', '+', '~'])
            || self.is_incomplete()
        {
            return;
        }
        let mut steps: Vec<Step> = Vec::new();
        let mut specificity = 0;
        for compound in selector.replace('>', " > ").split_whitespace() {
            if let (">", Some(step)) = (compound, steps.last_mut()) {
                step.is_parent = true;
                continue;
            }
            let mut step = Step::default();
            for name in simple_selectors(&compound.replace(['"', '\''], "")) {
                specificity += match name.as_bytes().first() {
                    Some(b'#') => 1 << 20,
                    Some(b'.' | b'[') => 1 << 10,
                    Some(b'*') => 0,
                    _ => 1,
                };
                let next = self.keys.len();
                step.keys.push(*self.keys.entry(name.to_owned()).or_insert(next));
            }
            steps.push(step);
        }
        if let Some(Step { keys: subject, .. }) = steps.pop()
            && let Some(&key) = subject.last()
        {
            self.by_key.entry(key).or_default().push(self.rules.len());
            self.rules.push(Rule {
                subject,
                ancestors: steps,
                specificity,
                block: Rc::clone(block),
            });
        }
    }

    /// What this sheet's selectors could ask of the element, sorted.
    pub(super) fn keys_of(&self, name: &str, tag: Option<&StartTag<()>>) -> Vec<Key> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        let mut names = vec!["*".to_owned(), name.to_owned()];
        if let Some(tag) = tag {
            let classes = attribute(tag, "class").unwrap_or_default().split_whitespace();
            names.extend(classes.map(|class| format!(".{class}")));
            names.extend(attribute(tag, "id").map(|id| format!("#{id}")));
            for (name, value) in &tag.attributes {
                let (name, value) = (String::from_utf8_lossy(name), String::from_utf8_lossy(value));
                names.extend([format!("[{name}]"), format!("[{name}={value}]")]);
            }
        }
        let known = names.iter().filter_map(|name| self.keys.get(&name.to_ascii_lowercase()));
        let mut keys: Vec<Key> = known.copied().collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The declarations for an element, weakest first. `None` once the steps have run out.
    pub(super) fn matching<'a>(
        &self,
        keys: &[Key],
        innermost_first: &(impl Iterator<Item = &'a [Key]> + Clone),
        steps_left: &mut usize,
    ) -> Option<Vec<Declaration>> {
        let mut has = |keys: &[Key], wanted: &[Key]| {
            *steps_left = steps_left.checked_sub(wanted.len().max(1))?;
            Some(wanted.iter().all(|key| keys.binary_search(key).is_ok()))
        };
        let mut matched = Vec::new();
        'rules: for &index in keys.iter().filter_map(|key| self.by_key.get(key)).flatten() {
            let rule = &self.rules[index];
            if !has(keys, &rule.subject)? {
                continue;
            }
            let mut ancestors = innermost_first.clone();
            for step in rule.ancestors.iter().rev() {
                loop {
                    let Some(ancestor) = ancestors.next() else { continue 'rules };
                    match has(ancestor, &step.keys)? {
                        true => break,
                        false if step.is_parent => continue 'rules,
                        false => {}
                    }
                }
            }
            matched.push((rule.specificity, index));
        }
        matched.sort_unstable();
        let blocks = matched.iter().map(|&(_, index)| &self.rules[index].block);
        *steps_left = steps_left.checked_sub(blocks.clone().map(|block| block.len()).sum())?;
        Some(blocks.flat_map(|block| block.iter().copied()).collect())
    }
}

/// The length up to the brace that closes a block.
fn block_length(css: &str) -> usize {
    let mut depth = 1_usize;
    let closes = |byte: u8| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    };
    css.bytes().position(closes).unwrap_or(css.len())
}

/// `p.note[lang=en]` as `p`, `.note` and `[lang=en]`.
fn simple_selectors(mut compound: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = compound.chars().next()?;
        let rest = &compound[first.len_utf8()..];
        let length = match first {
            '[' => rest.find(']').map(|at| at + 1),
            _ => rest.find(['.', '#', '[']),
        };
        let (simple, rest) = compound.split_at(first.len_utf8() + length.unwrap_or(rest.len()));
        compound = rest;
        Some(simple)
    })
}

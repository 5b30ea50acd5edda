//! Partial responses: the `fields` parameter, checked against the shape of the method's reply.

use serde_json::Value;

use crate::errors;
use crate::wire::Answer;

const MAX_DEPTH: usize = 250;

/// The fields of each reply, with the shape of those that have fields of their own.
fn fields_of(shape: &str) -> Option<&'static str> {
    Some(match shape {
        "getProfile" => "emailAddress messagesTotal threadsTotal historyId",
        "messages.list" => "messages:messages nextPageToken resultSizeEstimate",
        "threads.list" => "threads:threads nextPageToken resultSizeEstimate",
        "drafts.list" => "drafts:drafts nextPageToken resultSizeEstimate",
        "labels.list" => "labels:labels",
        "history.list" => "history:record nextPageToken historyId",
        "settings.sendAs.list" => "sendAs:settings.sendAs.get",
        "settings.sendAs.get" => {
            "sendAsEmail displayName replyToAddress signature isPrimary isDefault treatAsAlias smtpMsa:any \
             verificationStatus"
        }
        "messages" | "drafts.send" => {
            "id threadId labelIds snippet historyId internalDate payload:part sizeEstimate raw \
             classificationLabelValues:any"
        }
        "part" => {
            "partId mimeType filename headers:header body:messages.attachments.get parts:part"
        }
        "header" => "name value",
        "messages.attachments.get" => "attachmentId size data",
        "threads" => "id snippet historyId messages:messages",
        "drafts" => "id message:messages",
        "labels" => {
            "id name messageListVisibility labelListVisibility type messagesTotal messagesUnread threadsTotal \
             threadsUnread color:any"
        }
        "record" => {
            "id messages:messages messagesAdded:event messagesDeleted:event labelsAdded:event labelsRemoved:event"
        }
        "event" => "message:messages labelIds",
        "" => "",
        _ => return fields_of(shape.split_once('.')?.0),
    })
}

/// The selected paths. A field without a mask of its own is selected whole.
#[derive(Default)]
pub(super) struct Mask(Vec<(String, Mask)>);

impl Mask {
    pub(super) fn parse(text: &str, method: &str) -> Answer<Self> {
        let compact = text.replace(' ', "");
        let mut rest = compact.as_str();
        let mask = Self::list(&mut rest, method, 0).filter(|_| rest.is_empty());
        mask.ok_or_else(|| errors::invalid(&format!("Invalid field selection {text}")))
    }

    fn list(rest: &mut &str, shape: &str, depth: usize) -> Option<Self> {
        let mut mask = Self(vec![Self::item(rest, shape, depth)?]);
        while eat(rest, &[',']) {
            mask.0.push(Self::item(rest, shape, depth)?);
        }
        Some(mask)
    }

    fn item(rest: &mut &str, shape: &str, depth: usize) -> Option<(String, Self)> {
        let (name, tail) =
            rest.split_at(rest.find([',', '/', '.', '(', ')']).unwrap_or(rest.len()));
        *rest = tail;
        if name.is_empty() || depth > MAX_DEPTH {
            return None;
        }
        let inner = match fields_of(shape).filter(|_| name != "*") {
            Some(fields) => {
                let mut fields =
                    fields.split(' ').map(|field| field.split_once(':').unwrap_or((field, "")));
                fields.find(|(field, _)| *field == name)?.1
            }
            None => "any",
        };
        let mask = if eat(rest, &['/', '.']) {
            Self(vec![Self::item(rest, inner, depth + 1)?])
        } else if eat(rest, &['(']) {
            Self::list(rest, inner, depth + 1).filter(|_| eat(rest, &[')']))?
        } else {
            Self::default()
        };
        Some((name.into(), mask))
    }

    pub(super) fn apply(&self, value: &mut Value) {
        select(&[self], value);
    }
}

fn eat(rest: &mut &str, marks: &[char]) -> bool {
    rest.strip_prefix(marks).map(|tail| *rest = tail).is_some()
}

/// Keeps what any of the masks selects.
fn select(masks: &[&Mask], value: &mut Value) {
    match value {
        _ if masks.iter().any(|mask| mask.0.is_empty()) => {}
        Value::Array(items) => items.iter_mut().for_each(|item| select(masks, item)),
        Value::Object(fields) => fields.retain(|key, field| {
            let named = masks
                .iter()
                .flat_map(|mask| &mask.0)
                .filter(|(name, _)| name == key || name == "*");
            let inner: Vec<&Mask> = named.map(|(_, mask)| mask).collect();
            if !inner.is_empty() {
                select(&inner, field);
            }
            !inner.is_empty() && field.as_object().is_none_or(|fields| !fields.is_empty())
        }),
        _ => {}
    }
}

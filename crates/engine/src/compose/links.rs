//! The links in the caller's own words. They are looked for in the options, so the quoted or
//! forwarded original and the signature are not among them.

use gmail_roles_core::command::Compose;
use gmail_roles_core::plan::LinkTarget;
use gmail_roles_mime::{LinkTargets, from_markdown, parse_addresses};

pub(super) fn written_in(compose: &Compose) -> Vec<LinkTarget> {
    let Compose {
        to,
        cc,
        bcc,
        from,
        subject,
        body,
        markdown,
        html,
        files,
        body_file: _,
        html_file: _,
        attach: _,
        signature: _,
    } = compose;
    let mut targets = LinkTargets::default();
    // A list that does not parse has failed the message already.
    for address in
        to.iter().chain(cc).chain(bcc).chain(from).flat_map(|it| parse_addresses(it)).flatten()
    {
        address.name.iter().for_each(|name| targets.add_header(name));
        address.email.split('@').take(1).for_each(|local| targets.add_text(local));
    }
    subject.iter().for_each(|subject| targets.add_header(subject));
    body.iter().for_each(|body| targets.add_text(body));
    if let Some(source) = body.as_deref().filter(|_| *markdown) {
        let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
        targets.add_body(&from_markdown(source, &names).html);
    }
    html.iter().for_each(|html| targets.add_body(html));
    files.iter().for_each(|file| targets.add_file(&file.name, &file.content));
    targets.finish()
}

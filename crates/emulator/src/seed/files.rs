//! Mail from disk: `.eml` files or an mbox.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mail_parser::mailbox::mbox::MessageIterator;

use crate::mailbox::Mailbox;
use crate::mime::Head;
use crate::world::now;

pub(super) fn fill(mailbox: &mut Mailbox, path: &Path) -> Result<()> {
    let mut messages = Vec::new();
    if path.is_dir() {
        let files = eml_files(path).with_context(|| format!("Cannot list {}", path.display()))?;
        let is_empty = fs::read_dir(path)?.next().is_none();
        ensure!(
            is_empty || !files.is_empty(),
            "{} holds no .eml files. For an mbox, name the file.",
            path.display()
        );
        for file in files {
            messages.push(read(&file)?);
        }
    } else {
        messages = split(read(path)?, path)?;
    }
    let start = now();
    let mut dated: Vec<_> = messages
        .into_iter()
        .map(|raw| (Head::split(&raw).0.date().unwrap_or(start), raw))
        .collect();
    // Oldest first, so that a reply finds its thread.
    dated.sort_by_key(|(date, _)| *date);
    for (date, raw) in dated {
        let labels = labels(&Head::split(&raw).0);
        mailbox.deliver(raw.into(), &labels.iter().map(String::as_str).collect::<Vec<_>>(), date);
    }
    Ok(())
}

/// The bytes as they are, unless an editor added a byte order mark, UTF-16 or bare CRs.
fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes =
        fs::read(path).with_context(|| format!("Cannot read the mail in {}", path.display()))?;
    let mut bytes = match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].to_vec(),
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    };
    ensure!(
        !bytes.is_empty(),
        "{} is empty. Export the mail again, or remove the file.",
        path.display()
    );
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(bytes)
}

fn is_eml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("eml"))
}

fn eml_files(root: &Path) -> std::io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // Hidden files include the `._name.eml` that macOS leaves on other file systems.
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if is_eml(&entry.path()) && entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

fn split(bytes: Vec<u8>, path: &Path) -> Result<Vec<Vec<u8>>> {
    if is_eml(path) {
        return Ok(vec![bytes]);
    }
    let mbox = bytes.trim_ascii_start();
    ensure!(
        mbox.starts_with(b"From "),
        "{} is not an mbox, which starts with \"From \". Give an mbox, an .eml file or a folder of them.",
        path.display()
    );
    MessageIterator::new(mbox).map(|message| Ok(message?.unwrap_contents())).collect()
}

/// The labels that Google Takeout wrote down; other mail is unread in the inbox.
fn labels(head: &Head) -> Vec<String> {
    let listed = head.text("x-gmail-labels").unwrap_or_else(|| "Unread,Inbox".into());
    let names =
        listed.split(',').map(str::trim).filter(|name| !["", "Opened", "Archived"].contains(name));
    names
        .map(|name| {
            if name == "Drafts" {
                "DRAFT".into()
            } else {
                name.replacen("Category ", "CATEGORY_", 1)
            }
        })
        .collect()
}

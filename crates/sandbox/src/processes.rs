//! Finds the sandbox's processes in Linux's `/proc`. Inside another sandbox, that may be the
//! `/proc` of an outer namespace, whose numbers are not the ones that signals take.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::Pid;

use crate::paths::entries;

pub(crate) struct Process {
    folder: PathBuf,
    status: String,
}

impl Process {
    pub(crate) fn current() -> Option<Self> {
        Self::read(Path::new("/proc/self"))
    }

    /// The process `generations` below our own child `child`, by way of each one's first child.
    pub(crate) fn below(child: u32, generations: usize) -> Option<Self> {
        let current = Self::current()?;
        let is_number = |entry: &fs::DirEntry| {
            entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit)
        };
        let all = entries(Path::new("/proc")).filter(is_number);
        let all: Vec<_> = all.filter_map(|entry| Self::read(&entry.path())).collect();
        let children = |parent: &Self| {
            let parent = parent.numbers("Pid");
            all.iter().filter(move |process| process.numbers("PPid") == parent)
        };
        let mut found = children(&current)
            .find(|p| p.numbers("NSpid").get(current.nesting()) == Some(&child))?;
        for _ in 0..generations {
            let depth = found.nesting();
            found = children(found)
                .min_by_key(|process| process.numbers("NSpid").get(depth).copied())?;
        }
        Self::read(&found.folder)
    }

    /// How many namespaces lie between `/proc` and the process.
    pub(crate) fn nesting(&self) -> usize {
        self.numbers("NSpid").len().saturating_sub(1)
    }

    pub(crate) fn id(&self) -> Option<Pid> {
        self.as_we_see_it("NSpid")
    }

    pub(crate) fn group(&self) -> Option<Pid> {
        self.as_we_see_it("NSpgid")
    }

    pub(crate) fn is_running(&self) -> bool {
        Self::read(&self.folder).is_some_and(|now| !now.field("State").starts_with(['Z', 'X']))
    }

    /// Whether it is at work now, and not waiting for something.
    pub(crate) fn is_busy(&self) -> bool {
        Self::read(&self.folder).is_some_and(|now| now.field("State").starts_with(['R', 'D']))
    }

    pub(crate) fn ignores(&self, signal: i32) -> bool {
        u64::from_str_radix(self.field("SigIgn"), 16)
            .is_ok_and(|mask| (mask >> (signal - 1)) & 1 == 1)
    }

    fn as_we_see_it(&self, field: &str) -> Option<Pid> {
        let number = *self.numbers(field).get(Self::current()?.nesting())?;
        // As a group, 1 would mean every process.
        Pid::from_raw(number.try_into().ok()?).filter(|pid| !pid.is_init())
    }

    fn read(folder: &Path) -> Option<Self> {
        let status = String::from_utf8_lossy(&fs::read(folder.join("status")).ok()?).into_owned();
        Some(Self { folder: folder.to_owned(), status })
    }

    fn field(&self, name: &str) -> &str {
        let value = self.status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap_or_default().trim()
    }

    fn numbers(&self, name: &str) -> Vec<u32> {
        self.field(name).split_whitespace().filter_map(|number| number.parse().ok()).collect()
    }
}

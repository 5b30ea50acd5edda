use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use futures_util::future::join_all;
use gmail_roles_documents::{Error, Limits, MAX_CHILDREN};

use crate::build::{Pdf, at, deflated_spaces, page, stream};
use crate::{assert_too_large, assert_unreadable, block_on, docx, read, read_within};

crate::tests![
    a_pdf_that_never_ends_is_stopped_and_harms_no_other_call,
    a_pdf_that_unpacks_without_end_runs_out_of_memory,
    a_parser_that_crashes_makes_the_file_unreadable,
    only_so_many_children_run_and_a_dropped_call_frees_its_turn,
    a_child_holds_nothing_and_dies_with_its_call,
    a_program_whose_file_was_replaced_still_reads,
];

const AS_COPY: &str = "--replace-own-file-and-read";

fn good() -> Vec<u8> {
    page(&at(50, 600, "Total 5"))
}

fn with_form(form: &[u8]) -> Vec<u8> {
    let resources = "/XObject << /X 3 0 R >>";
    Pdf { pages: &["/X Do"], objects: &[form], resources, ..Pdf::default() }.bytes()
}

fn endless() -> Vec<u8> {
    with_form(&stream("/BBox [0 0 9 9]", "/X Do /X Do /X Do /X Do"))
}

fn a_pdf_that_never_ends_is_stopped_and_harms_no_other_call() {
    let short = Limits { time: Duration::from_millis(250), ..Limits::default() };
    let (endless, good) = (endless(), good());
    let (stopped, other) = block_on(async {
        tokio::join!(read_within(&endless, short), read_within(&good, Limits::default()))
    });
    assert_too_large(stopped, "over 0.25 seconds");
    assert_eq!(other.unwrap().body, "Total 5");
}

fn a_pdf_that_unpacks_without_end_runs_out_of_memory() {
    let packed = [vec![0x78, 0x01], deflated_spaces(2_048)].concat();
    let bomb = with_form(&stream("/BBox [0 0 9 9] /Filter /FlateDecode", packed));
    let small = Limits { memory_bytes: 64 << 20, ..Limits::default() };
    assert_too_large(block_on(read_within(&bomb, small)), "64 MiB of memory");
    assert_eq!(block_on(read_within(&good(), small)).unwrap().body, "Total 5");
}

fn a_parser_that_crashes_makes_the_file_unreadable() {
    let nested = |depth| {
        docx::document(&format!("{}<w:t>deep</w:t>{}", "<a>".repeat(depth), "</a>".repeat(depth)))
    };
    assert_unreadable(read(&nested(100_000)), "damaged");
    assert_eq!(read(&nested(50)).unwrap().body, "deep");
}

fn only_so_many_children_run_and_a_dropped_call_frees_its_turn() {
    let (endless, good) = (endless(), good());
    let impatient = Limits { wait: Duration::from_millis(20), ..Limits::default() };
    let beside = |others: usize| {
        block_on(async {
            tokio::select! {
                biased;
                _ = join_all((0..others).map(|_| read_within(&endless, Limits::default()))) => panic!(),
                result = read_within(&good, impatient) => result,
            }
        })
    };
    assert!(
        matches!(beside(MAX_CHILDREN), Err(Error::Unavailable(it)) if it.contains("Try again"))
    );
    assert_eq!(beside(MAX_CHILDREN - 1).unwrap().body, "Total 5");
}

/// The folders under `/proc` of this process's children that have not ended.
fn children() -> Vec<PathBuf> {
    let own = format!("PPid:\t{}\n", std::process::id());
    let is_child = |folder: &PathBuf| {
        let status = std::fs::read_to_string(folder.join("status")).unwrap_or_default();
        status.contains(&own) && !status.contains("State:\tZ")
    };
    std::fs::read_dir("/proc").unwrap().flatten().map(|it| it.path()).filter(is_child).collect()
}

async fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..300 {
        match look() {
            Some(found) => return found,
            None => tokio::time::sleep(Duration::from_millis(30)).await,
        }
    }
    panic!("it never happened");
}

fn a_child_holds_nothing_and_dies_with_its_call() {
    // A duplicate stays open across `exec`, as one from a shell's `3<file` does.
    let _inherited = rustix::io::dup(tempfile::tempfile().unwrap()).unwrap();
    // An earlier test's children may still be dying.
    block_on(eventually(|| children().is_empty().then_some(())));
    let inspect = async {
        let child = eventually(|| children().pop()).await;
        let file = |name| std::fs::read_to_string(child.join(name)).unwrap();
        let limits = || file("limits").split_whitespace().collect::<Vec<_>>().join(" ");
        eventually(|| limits().contains("open files 0 0").then_some(())).await;
        for limit in ["address space 1073741824", "cpu time 22", "processes 0", "core file size 0"]
        {
            assert!(limits().contains(limit), "{limit}");
        }
        assert_eq!(file("environ"), "");
        assert_eq!(std::fs::read_dir(child.join("fd")).unwrap().count(), 3);
    };
    let endless = endless();
    block_on(async {
        tokio::select! {
            _ = read_within(&endless, Limits::default()) => panic!(),
            () = inspect => {}
        }
        eventually(|| children().is_empty().then_some(())).await;
    });
}

fn a_program_whose_file_was_replaced_still_reads() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let copy = folder.path().join("copy");
    std::fs::copy(std::env::current_exe().unwrap(), &copy).unwrap();
    let output = Command::new(copy).arg(AS_COPY).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Total 5", "{output:?}");
}

pub(crate) fn run_if_copy() -> Option<ExitCode> {
    std::env::args().nth(1).filter(|argument| argument == AS_COPY)?;
    let own = std::env::current_exe().unwrap();
    let new = own.with_extension("new");
    std::fs::copy(&own, &new).unwrap();
    std::fs::rename(new, own).unwrap();
    print!("{}", read(&good()).unwrap().body);
    Some(ExitCode::SUCCESS)
}

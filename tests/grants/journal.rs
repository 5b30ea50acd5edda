//! `log` and `undo` by grant.

use crate::office::{Office, SEND, column};
use crate::support::READONLY;

#[test]
fn every_call_is_logged_and_a_holder_reads_only_its_descendants() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1");
    let child = manager.child("child", "--commands list,archive");
    child.ok("list in:inbox");
    child.refused(SEND, "command");
    child.call(READONLY.executable, "trash $BILL").run().fails(6, "role");
    child.ok("archive $BILL");
    let others = office.agent("other", "").ok(SEND)["op"].take();

    let entries = office.manage("log --grant manager/child").ok()["entries"].take();
    assert_eq!(column(&entries, "command"), ["list", "send", "trash", "archive"]);
    assert_eq!(column(&entries, "status"), ["ok", "refused", "refused", "ok"]);
    assert!(entries[0]["count"] == 5 && entries[0]["grant"] == "manager/child", "{entries}");
    assert_eq!(column(&office.manage("log --grant manager").ok()["entries"], "command").len(), 5);
    assert_eq!(manager.manage("log").ok()["entries"], entries);
    manager.manage(&format!("log {others}")).fails(5, "not_found");
    office.manage(&format!("log {others}")).ok();
}

#[test]
fn the_owner_undoes_an_ended_tree_without_a_broker() {
    let office = Office::new();
    office.agent("other", "").ok("archive $TRAP");
    let before = office.gmail.snapshot();
    let manager = office.agent("manager", "--depth 1");
    manager.ok("mark-read $TICKET");
    manager.child("child", "").ok("trash $BILL $TICKET");
    office.manage("revoke manager").ok();
    office.kill_broker();
    assert_eq!(office.manage("undo --grant manager").ok()["counts"]["restored"], 2);
    assert_eq!(office.gmail.snapshot(), before);
}

#[test]
fn a_manager_undoes_its_descendants_for_free_and_nobody_else() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1 --show-label INBOX --cap modify=1");
    let child = manager.child("child", "--cap modify=1");
    child.ok("archive $BILL");
    child.ok(SEND);
    let others = office.agent("other", "").ok("archive $TRAP")["op"].take();
    office.unchanged_by(|| {
        manager.manage(&format!("undo {others}")).fails(5, "not_found");
        assert_eq!(child.manage("undo --since 1h").ok()["counts"]["restored"], 0);
    });
    let undone = manager.manage("undo --since 1h").ok();
    assert_eq!(column(&undone["not_undone"], "command"), ["send"]);
    assert!(office.has_label("$BILL", "INBOX") && !office.has_label("$TRAP", "INBOX"));
}

#[test]
fn a_managers_undo_uncovers_no_hidden_mail() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1 --hide-label Private");
    manager.child("child", "").ok("modify $BILL --add-label Private");
    let undone = office.unchanged_by(|| manager.manage("undo --grant manager/child").ok());
    assert_eq!(undone["counts"]["skipped"], 1);
    assert_eq!(office.manage("undo --grant manager/child").ok()["counts"]["restored"], 1);
}

#[test]
fn a_managers_undo_leaves_a_thread_that_has_since_been_hidden() {
    let office = Office::new();
    office.gmail.relabel(&office.fill("$SECRET"), &[], &["Private"]).unwrap();
    let manager = office.agent("manager", "--depth 1 --hide-label Private");
    manager.child("child", "").ok("archive $SEQUEL");
    office.gmail.relabel(&office.fill("$SECRET"), &["Private"], &[]).unwrap();
    let undone = office.unchanged_by(|| manager.manage("undo --since 1h").ok());
    assert_eq!(undone["counts"]["skipped"], 1);
    office.gmail.relabel(&office.fill("$SECRET"), &[], &["Private"]).unwrap();
    assert_eq!(manager.manage("undo --since 1h").ok()["counts"]["restored"], 1);
}

#[test]
fn a_long_log_comes_whole_and_in_order_by_every_way() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1");
    manager.child("child", "--cap modify=1").ok("archive $TICKET");
    let journal = rusqlite::Connection::open(office.home.join("journal.sqlite")).unwrap();
    let reads = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1700)
        INSERT INTO operations (time, account, role, grant_id, grant_name, lineage, command, status, count, detail)
        SELECT time, account, role, grant_id, grant_name, lineage, 'read', 'ok', 1, '{}'
        FROM operations, n WHERE command = 'archive'";
    journal.execute_batch(reads).unwrap();
    let line = "log --grant manager/child";
    let ops = column(&office.manage(line).ok()["entries"], "op");
    let numbers: Vec<u32> = ops.iter().map(|op| op["op-".len()..].parse().unwrap()).collect();
    assert!(numbers.len() == 1_701 && numbers.is_sorted());
    assert_eq!(column(&manager.manage(line).ok()["entries"], "op"), ops);
    assert_eq!(column(&manager.ask(line).outcome.unwrap()["entries"], "op"), ops);
    assert_eq!(
        column(&manager.manage(&format!("{line} --max 600")).ok()["entries"], "op"),
        ops[1_101..]
    );
    assert_eq!(office.command(crate::support::OWNER, line).run().text().lines().count(), 1_701);
    assert_eq!(manager.manage("undo --grant manager/child").ok()["counts"]["restored"], 1);
}

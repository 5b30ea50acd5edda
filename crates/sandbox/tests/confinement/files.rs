//! What can be read and written.

use crate::{NESTED, for_each_user};

#[test]
fn only_the_working_folder_and_a_private_tmp_are_written() {
    for_each_user(|machine| {
        machine.outside("echo x > $ROOT/other/file; ln -s ../state link");
        for flags in ["--".to_owned(), format!("-- {NESTED}")] {
            machine.assert_only(
                &flags,
                &[
                    "echo done > result",
                    "mktemp",
                    "touch $ROOT/stray",
                    "cat /etc/passwd",
                    "confine -h",
                ],
                &[
                    "cat $HOME/state/accounts/admin.json",
                    "cat link/accounts/admin.json",
                    "cat $(dirname $GMAIL_ROLES_SOCKET)/../accounts/admin.json",
                    "cat $HOME/diary",
                    "cat $ROOT/other/file",
                    "touch $HOME/.profile",
                    "test -w /",
                    "test -w /usr/bin",
                    "test -w /etc/passwd",
                    "test -r /etc/shadow -a -s /etc/shadow",
                    "test -w /proc/sys/kernel/core_pattern",
                    "test -w $(command -v confine)",
                    "touch $(dirname $(command -v confine))/new",
                ],
            );
        }
        assert_eq!(machine.outside("cat result; ls $ROOT"), "done\napps\nhome\nother");
    });
}

#[test]
fn allowed_paths_open_up_but_the_state_folder_stays_shut() {
    for_each_user(|machine| {
        machine.outside(
            "mkdir $HOME/vault; echo key > $HOME/vault/key; ln -s $HOME/vault/key $HOME/state/accounts/k
             ln -s other $ROOT/alias",
        );
        for shown in ["$HOME", "$ROOT"] {
            machine.assert_only(
                &format!("--allow-read {shown} --allow-write $ROOT/alias --"),
                &["cat $HOME/diary", "touch $ROOT/alias/new", "touch here"],
                &[
                    "cat $HOME/state/accounts/admin.json",
                    "grep key $HOME/vault/key",
                    "touch $HOME/diary",
                ],
            );
        }
        assert!(machine.path("other/new").exists());
    });
}

#[test]
fn a_writable_folder_may_not_hold_what_is_guarded() {
    for_each_user(|machine| {
        machine.assert_refused("cd $HOME; $RUN -- touch ran", "holds the home directory");
        machine.assert_refused(
            "cd $HOME; HOME=$ROOT/other $RUN -- touch ran",
            "holds the state folder",
        );
        machine.assert_refused("cd $ROOT/apps; $RUN -- touch ran", "holds an executable");
        machine.assert_refused(
            "ln -s ../state s; $RUN --allow-read s/accounts -- touch ran",
            "state folder",
        );
        machine.assert_refused("$RUN --allow-write absent -- touch ran", "No such file");
        machine.assert_refused("touch ../state/socket/x; $RUN -- touch ran", "alone in its folder");
        assert_eq!(machine.outside("find $ROOT -name ran"), "");
    });
}

#[test]
fn a_command_installed_in_the_home_directory_runs_without_opening_it() {
    for_each_user(|machine| {
        let printed = machine.outside(
            r#"cd; mkdir -p .local/bin .local/share tool/bin tool/lib .lang/v1/bin .lang/v1/lib
            echo keyring > .local/share/keyring; echo token > tool/credentials; echo other > .local/bin/other
            echo library > tool/lib/code; echo runtime > .lang/v1/lib/code
            cp /bin/sh .lang/v1/bin/lang; ln -s v1 .lang/current; ln -s ../state tool/share
            printf '#!/usr/bin/env lang\ncd; cat tool/lib/code .lang/v1/lib/code "$@" 2>/dev/null; true' > tool/bin/agent
            chmod +x tool/bin/agent; ln -s ../../tool/bin/agent .local/bin/agent; cd task
            PATH=$HOME/.local/bin:$HOME/.lang/current/bin:$PATH $RUN -- agent \
                diary .local/share/keyring .local/bin/other tool/credentials tool/share/accounts/admin.json"#,
        );
        assert_eq!(printed, "library\nruntime");
    });
}

#[test]
fn name_servers_and_certificates_are_the_same_inside() {
    for_each_user(|machine| {
        let script = "echo own > $HOME/ca.pem; export SSL_CERT_FILE=$HOME/ca.pem
            look='getent hosts localhost; cat /etc/resolv.conf /etc/ssl/certs/*.crt $SSL_CERT_FILE | cksum'";
        let inside = machine.outside(&format!(r#"{script}; $RUN -- sh -c "$look""#));
        assert_eq!(inside, machine.outside(&format!(r#"{script}; sh -c "$look""#)));
    });
}

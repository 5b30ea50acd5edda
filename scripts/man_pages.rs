//! Writes a man page for `gmail-roles`, each role executable and each command into the folder given.

use gmail_roles_cli::{Executable, Handlers, Role};
use gmail_roles_core::Word;

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or(std::io::Error::other("name a folder"))?;
    std::fs::create_dir_all(&folder)?;
    // No command runs, so the handlers do not matter.
    let handlers =
        Handlers { read: &gmail_roles_read::Read, modify: None, send: None, delete: None };
    let roles = Role::ALL.map(|role| {
        let words = Word::ALL.iter().copied().filter(|word| role.check(*word).is_ok());
        Executable { role, handlers, environment: Default::default() }
            .command_line(&words.collect::<Vec<_>>())
    });
    let owner = [gmail_roles_owner::command_line()];
    roles.into_iter().chain(owner).try_for_each(|tree| clap_mangen::generate_to(tree, &folder))
}

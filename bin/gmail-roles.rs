//! The owner's tool. As the broker it runs the handlers of every action.

fn main() -> std::process::ExitCode {
    if let Some(code) =
        gmail_roles_documents::run_if_child().or_else(gmail_roles_owner::start_if_inside)
    {
        return code;
    }
    gmail_roles_owner::main(gmail_roles_owner::Handlers {
        read: &gmail_roles_read::Read,
        modify: Some(&gmail_roles_modify::Modify),
        send: Some(&gmail_roles_send::Send),
        delete: Some(&gmail_roles_delete::Delete),
    })
}

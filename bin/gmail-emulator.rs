//! A local Gmail and OAuth server that enforces scopes and quota.

fn main() -> std::process::ExitCode {
    gmail_roles_emulator::main()
}

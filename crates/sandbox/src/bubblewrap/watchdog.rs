//! Ends a bubblewrap that is still starting when we are killed. It arranges to die with its parent
//! only late, and its half-made sandbox would else wait for ever.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A shell that kills its own process group once its input closes, as it does when we die.
pub(super) struct Watchdog(Child);

impl Watchdog {
    /// Has the command start in that group. This also keeps it out of the terminal's reach: Ctrl-C
    /// would end bubblewrap, and the sandbox with it.
    pub(super) fn over(command: &mut Command) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -KILL 0"]).env_clear().process_group(0);
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Self(shell))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // This closes its input.
        let _ = self.0.wait();
    }
}

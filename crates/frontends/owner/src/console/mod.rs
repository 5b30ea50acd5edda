//! `gmail-roles console`: a page on loopback for requests, grants and the journal. It makes the
//! same calls as the command line, and has no rule of its own about mail.

mod access;
mod actions;
mod backend;
mod fields;
mod routes;
mod server;
mod undo;
mod views;

use std::io::Write;
use std::net::Ipv4Addr;

use clap::Args;
use gmail_roles_cli::output::block_on;
use gmail_roles_cli::signals::stop_on_signals;
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Environment, Failure, Result};
use gmail_roles_storage::StateFolder;
use maud::html;
use tokio::net::TcpListener;
use url::Url;

use self::access::{Access, TunnelOrigin};
use self::backend::Backend;
use crate::browser;
use crate::context::Context;
use crate::link::broker;
use crate::program::Output;

#[derive(Debug, Args)]
pub(crate) struct ConsoleArgs {
    /// Listen on this port of 127.0.0.1, for your own tunnel [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the link
    #[arg(long)]
    no_browser: bool,
    /// The address at which your own tunnel shows the page, such as https://desk.example.net
    #[arg(long, value_name = "URL")]
    origin: Option<TunnelOrigin>,
}

/// Serves until Ctrl-C or SIGTERM.
pub(crate) fn console(args: ConsoleArgs, context: &Context, output: &Output) -> Result<u8> {
    let ConsoleArgs { port, no_browser, origin } = args;
    let backend = Backend::new(context, stop_on_signals())?;
    block_on(async {
        let (listener, port) = listen(port.unwrap_or(0)).await?;
        // The page says so if there is none, and the journal and the pause need none.
        let _ = broker(&context.environment);
        let is_for_this_machine = origin.is_none();
        let (access, link) = Access::new(port, origin)?;
        output.show(Reply::default().with("url", &link), |_| {
            Ok(format!(
                "The console is at this link, which works once:\n\n  {link}\n\nCtrl-C ends it.\n"
            ))
        })?;
        let state = backend.state.clone();
        let open = async {
            if is_for_this_machine && !no_browser {
                open_in_browser(&link, &state, &context.environment, output).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            () = server::serve(listener, access, backend) => Ok(0),
            never = open => never,
        }
    })
}

async fn listen(port: u16) -> Result<(TcpListener, u16)> {
    let unusable = |error| {
        Failure::usage(format!(
            "Cannot listen on loopback port {port}: {error}. Free that port, or choose another with --port."
        ))
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unusable)?;
    let port = listener.local_addr().map_err(unusable)?.port();
    Ok((listener, port))
}

/// Every user of the machine can read a program's arguments, so the browser gets a private file that
/// leads on to the link.
async fn open_in_browser(
    link: &str,
    state: &StateFolder,
    environment: &Environment,
    output: &Output,
) {
    let page = html! { meta http-equiv="refresh" content={ "0;url=" (link) }; };
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix("console-").suffix(".html").tempfile_in(state.path());
    let file = file.and_then(|mut file| file.write_all(page.0.as_bytes()).map(|()| file));
    let address = file.as_ref().ok().and_then(|file| Url::from_file_path(file.path()).ok());
    match address {
        // The file stays until the console ends, since the browser reads it when it likes.
        Some(address) if browser::open(address.as_str(), environment).await => {
            std::future::pending().await
        }
        _ if output.json => {}
        _ => drop(writeln!(
            std::io::stderr(),
            "No browser could be opened, so open the link yourself."
        )),
    }
}

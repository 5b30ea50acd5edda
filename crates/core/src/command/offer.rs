//! What `grant` and `run` hand over.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use serde::{Deserialize, Serialize};

use crate::grant::{LimitArgs, PresetArgs};
use crate::{Name, Role};

/// It parses with its preset filled in, so no front end can leave that out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub role: Role,
    pub account: Option<Name>,
    pub limits: LimitArgs,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
struct AsTyped {
    /// readonly, modify_no_delete or admin; required without --preset
    #[arg(long, required_unless_present = "preset")]
    role: Option<Role>,
    /// The account that the grant is bound to
    #[arg(long, value_name = "NAME")]
    account: Option<Name>,
    #[command(flatten)]
    preset: PresetArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args for Offer {
    fn augment_args(command: Command) -> Command {
        AsTyped::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        AsTyped::augment_args_for_update(command)
    }
}

impl FromArgMatches for Offer {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let AsTyped { role, account, preset, mut limits } = AsTyped::from_arg_matches(matches)?;
        let invalid = |why: &str| clap::Error::raw(ErrorKind::InvalidValue, why);
        let role =
            preset.fill_in(role, &mut limits).map_err(|failure| invalid(&failure.message))?;
        Ok(Self {
            role: role.ok_or_else(|| invalid("Give --role, or --preset."))?,
            account,
            limits,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|offer| *self = offer)
    }
}

//! `whoami`, `schema`, `--help`: they show only what this executable, under its grant, can do.

use gmail_roles_core::command::Options;
use gmail_roles_core::result::{Identity, Reply};
use gmail_roles_core::wire::Call;
use gmail_roles_core::{Failure, Result, Word};
use gmail_roles_google::rest::Stop;
use gmail_roles_storage::StateFolder;
use serde_json::{Value, json};

use crate::broker::{Broker, Discard};
use crate::{Executable, schema};

impl Executable {
    /// Reads no credential.
    pub(crate) async fn identity(&self, options: &Options) -> Result<Identity> {
        let Some(broker) = Broker::of_holder()? else {
            let account = StateFolder::account(options.account.clone())?.to_string();
            return Ok(self.identity_with(account, self.words(), None));
        };
        let call = Call::Whoami { options: options.clone() };
        let reply = broker.call(&call, options.silence(), &Discard, &Stop::default()).await?;
        let granted = |word: &Word| {
            let listed = reply.fields.get("commands").and_then(Value::as_array);
            let always = word.action().is_none() && !word.is_agent();
            self.role.check(*word).is_ok()
                && (always || listed.is_some_and(|words| words.contains(&json!(word))))
        };
        let account = reply.text("account").unwrap_or_default().to_owned();
        Ok(self.identity_with(
            account,
            Word::ALL.iter().copied().filter(granted).collect(),
            reply.fields.get("grant").cloned(),
        ))
    }

    fn identity_with(&self, account: String, words: Vec<Word>, grant: Option<Value>) -> Identity {
        let usable = self
            .role
            .actions()
            .iter()
            .filter(|action| words.iter().any(|word| word.action() == Some(**action)));
        Identity {
            account,
            allowed: usable.map(|action| action.name().to_owned()).collect(),
            commands: words.iter().map(ToString::to_string).collect(),
            scope: self.role.scope().to_owned(),
            grant,
        }
    }

    pub(crate) async fn available_words(&self, options: &Options) -> Result<Vec<Word>> {
        Ok(self
            .identity(options)
            .await?
            .commands
            .iter()
            .filter_map(|word| word.parse().ok())
            .collect())
    }

    pub(crate) async fn schema(&self, only: Option<Word>, options: &Options) -> Result<Reply> {
        let mut words = self.available_words(options).await?;
        if let Some(only) = only {
            words.retain(|word| *word == only);
            if words.is_empty() {
                return Err(Failure::usage(format!(
                    "`{only}` is not among your commands. `whoami` lists them."
                )));
            }
        }
        let command_line = self.command_line(&words);
        let described = words.iter().zip(command_line.get_subcommands()).map(|(word, command)| {
            let mut described = schema::describe(command);
            described["action"] = json!(word.action());
            described["example"] =
                json!(format!("{} {word} {}", self.role.executable(), word.example()));
            described["output"] = schema::output(*word);
            described
        });
        Ok(Reply::default()
            .with("commands", described.collect::<Vec<_>>())
            .with("exit_codes", schema::exit_codes()))
    }
}

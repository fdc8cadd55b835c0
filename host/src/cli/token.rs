//! `statsmod token`.

use crate::serve::Data;
use crate::terminal::print;
use anyhow::{Result, ensure};
use statsmod::daemon::{Store, Token};

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and print its secret. It is shown only this once
    Add { name: String },
    /// Show each token's name, when it was made, and whether it is valid
    List,
    /// Make a token stop working, at once
    Revoke { name: String },
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let folder = self.data.folder()?;
        let is_adding = matches!(self.action, Action::Add { .. });
        ensure!(is_adding || Store::is_in(&folder), "{} holds no lab; check --data", folder.display());
        let store = Store::open(folder)?;
        let line = |Token { name, created_at, revoked_at }| {
            format!("{name}\t{created_at}\t{}\n", revoked_at.map_or("valid".into(), |time| format!("revoked {time}")))
        };
        match self.action {
            Action::Add { name } => print(&(store.add_token(&name)? + "\n")),
            Action::List => print(&store.tokens()?.into_iter().map(line).collect::<String>()),
            Action::Revoke { name } => Ok(store.revoke_token(&name)?),
        }
    }
}

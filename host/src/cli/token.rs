//! `statsmod token`.

use crate::serve::Data;
use crate::terminal::print;
use anyhow::{Result, ensure};
use statsmod::daemon::wire::Role;
use statsmod::daemon::{Store, Token};

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and print its secret. It is shown only this once
    Add {
        name: String,
        /// What it may do
        #[arg(long, value_enum, default_value_t = Role::User, ignore_case = true)]
        role: Role,
    },
    /// Show each token's name, when it was made, whether it is valid, and its role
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
        let line = |Token { name, created_at, revoked_at, role }| {
            let state = revoked_at.map_or("valid".into(), |time| format!("revoked {time}"));
            format!("{name}\t{created_at}\t{state}\t{}\n", format!("{role:?}").to_lowercase())
        };
        match self.action {
            Action::Add { name, role } => print(&(store.add_token_as(&name, role)? + "\n")),
            Action::List => print(&store.tokens()?.into_iter().map(line).collect::<String>()),
            Action::Revoke { name } => Ok(store.revoke_token(&name)?),
        }
    }
}

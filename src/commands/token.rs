use std::path::PathBuf;

use anyhow::Result;
use ridgetree::TokenScope;
use serde_json::json;

use crate::{
    console::{Console, Line},
    status::Status,
    table::{Column::Text, Table},
    values::one_of,
};

/// Make, list and revoke the tokens that `serve` accepts
#[derive(clap::Args)]
pub struct Token {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token and print it, this once
    Create {
        /// The gallery's folder or postgres:// URL, which is made if it is new
        gallery: PathBuf,

        /// What the audit log is to call it
        name: String,

        /// What it may do; admin is everything
        #[arg(long, required = true, value_name = "SCOPES", value_delimiter = ',')]
        #[arg(value_parser = one_of(&TokenScope::ALL, TokenScope::name))]
        scope: Vec<TokenScope>,
    },
    /// List the tokens, without their secrets
    List {
        /// The gallery's folder or postgres:// URL
        gallery: PathBuf,
    },
    /// Make a token useless, on running servers too
    Revoke {
        /// The gallery's folder or postgres:// URL
        gallery: PathBuf,

        /// The token's name
        name: String,
    },
}

impl Token {
    pub fn run(self, console: Console) -> Result<Status> {
        match self.action {
            Action::Create { gallery, name, scope } => {
                let secret = ridgetree_cluster::open_or_create(gallery)?.create_token(&name, &scope)?;
                console.done(json!({"name": name, "token": secret.reveal()}), secret.reveal())
            }
            Action::List { gallery } => {
                let columns = &[Text("NAME"), Text("SCOPES"), Text("CREATED"), Text("REVOKED")];
                console.print(&mut Table::new(columns), &ridgetree_cluster::open(gallery)?.tokens()?)?;
                Ok(Status::Success)
            }
            Action::Revoke { gallery, name } => {
                console.done(ridgetree_cluster::open(gallery)?.revoke_token(&name)?, format_args!("revoked {name}"))
            }
        }
    }
}

impl Line for ridgetree::Token {
    fn rows(&self) -> Vec<Vec<String>> {
        let scopes: Vec<_> = self.scopes.iter().map(|scope| scope.name()).collect();
        vec![vec![
            self.name.clone(),
            scopes.join(","),
            self.created_at.clone(),
            self.revoked_at.clone().unwrap_or_default(),
        ]]
    }
}

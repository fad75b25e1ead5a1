//! The `secret` commands, which are the only way to store a value.

use std::io::{IsTerminal, Read};

use clap::Subcommand;
use serde_json::json;

use super::print::{Exit, Printer};
use crate::{
    error::{Code, Result},
    files,
    secrets::{Kind, Store, StoredSecret},
    settings::Settings,
};

const MAX_INPUT_BYTES: u64 = 10_000;

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a password or the key for one-time codes, which is asked for or read from standard input
    Set {
        name: String,
        /// The only site that may be given it, such as https://crm.example
        #[arg(long, value_name = "ORIGIN")]
        site: String,
        /// With a user, it also answers the site's HTTP authentication
        #[arg(long, conflicts_with = "totp")]
        user: Option<String>,
        /// The value is the key from which one-time codes are made
        #[arg(long)]
        totp: bool,
    },
    /// Show the names and sites of the stored secrets
    List,
    /// Forget a secret
    Remove { name: String },
}

fn read_value(secret: &StoredSecret) -> Result<String> {
    let unread = |cause| Code::IoError.because(format!("Cannot read the value: {cause}."));
    if std::io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Value of {} for {} (not shown): ", secret.name, secret.site))
            .map_err(unread);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes).map_err(unread)?;
    Ok(files::text_of(&bytes, "standard input".as_ref())?.trim_end_matches(['\r', '\n']).into())
}

pub fn run(command: SecretCommand, settings: &Settings, printer: Printer) -> Result<Exit> {
    let store = Store::of(&settings.places);
    Ok(match command {
        SecretCommand::Set { name, site, user, totp } => {
            let secret = StoredSecret::new(&name, &site, if totp { Kind::Totp } else { Kind::Password { user } })?;
            let (site, value) = (secret.site.clone(), read_value(&secret)?);
            let place = store.set(secret.with_value(value)?)?;
            printer.result(&json!({"name": name, "site": site, "store": place}), || {
                format!("{name} is stored for {site}, in {place}.")
            })
        }
        SecretCommand::List => {
            let secrets = store.list()?;
            let lines: Vec<_> = secrets.iter().map(|secret| format!("{} {}", secret.describe(), secret.site)).collect();
            printer.result(&json!({"secrets": secrets}), || {
                if lines.is_empty() { "No secret is stored.".into() } else { lines.join("\n") }
            })
        }
        SecretCommand::Remove { name } => {
            store.remove(&name)?;
            printer.result(&json!({"removed": name}), || format!("{name} is removed."))
        }
    })
}

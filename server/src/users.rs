//! `stoa user`: accounts from the terminal, for when the page cannot be reached. A running Stoa
//! follows at once.

use clap::Subcommand;
use stoa_engine::Engine;
use stoa_model::{Access, AuditEntry, Error, Grant, Member, OWNER, ProfileName, Result};

use crate::{errors, options::Options};

#[derive(Subcommand)]
pub enum UserCommand {
    /// List the members, and what each may do
    List,
    /// Add a member, and print their one-time link
    Invite {
        name: String,
        /// Such as work=chat. The levels are read, chat and manage
        #[arg(value_name = "PROFILE=LEVEL", value_parser = parse_grant)]
        grants: Vec<Grant>,
    },
    /// Give a member a profile, or change their level in it
    Grant {
        name: String,
        #[arg(value_name = "PROFILE=LEVEL", value_parser = parse_grant)]
        grant: Grant,
    },
    /// Take a profile away from a member
    Revoke { name: String, profile: ProfileName },
    /// Void someone's password, sign them out, and print a link to choose a new one. The owner's
    /// name is `owner`
    Reset { name: String },
    /// Sign someone out on every device
    SignOut { name: String },
    /// Remove a member, with their devices and API keys
    Remove { name: String },
    /// Print the end of the audit log
    Audit {
        #[arg(long, default_value_t = 50)]
        lines: u32,
    },
}

fn parse_grant(text: &str) -> Result<Grant, String> {
    let (profile, level) = text
        .split_once('=')
        .ok_or("write it as PROFILE=LEVEL, such as work=chat")?;
    let access = Access::grantable(level).ok_or("the level is read, chat or manage")?;
    let profile = profile.parse().map_err(|error: Error| error.message)?;
    Ok(Grant { profile, access })
}

pub async fn run(options: &Options, command: UserCommand) -> Result<()> {
    let settings = options.settings_in_use()?;
    let has_fixed_password = settings.credentials.password.is_some();
    let engine = Engine::open(settings)?;
    let owner = engine.local_caller().as_owner()?;
    let (host, port) = options.address()?;
    let print_link = |token: String| {
        println!(
            "http://{host}:{port}{}/join?token={token}",
            options.base_path
        );
        eprintln!(
            "The link works once, within a week. Behind a proxy, put its address in \
             place of this one."
        );
    };
    match command {
        UserCommand::List => {
            for member in owner.members().await? {
                print_member(&member);
            }
        }
        UserCommand::Invite { name, grants } => print_link(owner.invite(&name, &grants).await?),
        UserCommand::Grant { name, grant } => {
            owner
                .set_grant(&name, &grant.profile, Some(grant.access))
                .await?
        }
        UserCommand::Revoke { name, profile } => owner.set_grant(&name, &profile, None).await?,
        UserCommand::Reset { name } if has_fixed_password && name == OWNER => {
            owner.remove_own_ways_in().await?;
            println!(
                "The owner's passkeys and identities are removed, and their browsers signed out."
            );
            return Err(errors::owner_reset_with_fixed_password());
        }
        UserCommand::Reset { name } => print_link(owner.reset(&name).await?),
        UserCommand::SignOut { name } => owner.sign_out_everywhere(&name).await?,
        UserCommand::Remove { name } => owner.remove_member(&name).await?,
        UserCommand::Audit { lines } => {
            let entries = owner.audit_log(None, Some(lines)).await?;
            for entry in entries.iter().rev() {
                print_audit_entry(entry);
            }
        }
    }
    Ok(())
}

fn print_member(member: &Member) {
    let status = if member.joined { "" } else { " (invited)" };
    let grants: String = member
        .grants
        .iter()
        .map(|grant| format!(" {}={}", grant.profile, grant.access.as_str()))
        .collect();
    println!("{}{status}{grants}", member.name);
}

fn print_audit_entry(entry: &AuditEntry) {
    let at = jiff::Timestamp::from_second(entry.at as i64).unwrap_or_default();
    let profile = entry.profile.as_deref().unwrap_or_default();
    println!("{at}\t{}\t{profile}\t{}", entry.who, entry.what);
}

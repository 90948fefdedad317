//! A profile's MCP servers, plugins and messaging platforms. Their settings are saved as any other.

use stoa_i18n::phrase;
use stoa_model::{
    CatalogServer, Extensions, McpStatus, McpTest, Pairing, PairingChange, Platform, Result, Topic,
};

use crate::{
    profile::LockKey,
    scope::{Manage, Scope},
};

/// Connects to a server apart from the worker, and lists its tools.
pub async fn test_mcp_server(scope: &Scope<Manage>, name: &str) -> Result<McpTest> {
    scope.admin().await?.test_mcp_server(name).await
}

/// How the agent's own connections stand. The worker is started if need be.
pub async fn mcp_states(scope: &Scope<Manage>) -> Result<Vec<McpStatus>> {
    scope.worker().await?.mcp_states().await
}

/// Has the agent connect to its servers anew, as soon as none of its work is running.
pub async fn reconnect(scope: &Scope<Manage>) {
    scope.memory.supervisor.replace_when_idle().await;
    scope.announce(Topic::Profile);
}

pub async fn mcp_catalog(scope: &Scope<Manage>) -> Result<Vec<CatalogServer>> {
    scope.admin().await?.mcp_catalog().await
}

pub async fn extensions(scope: &Scope<Manage>) -> Result<Extensions> {
    scope.admin().await?.extensions().await
}

pub async fn platforms(scope: &Scope<Manage>) -> Result<Vec<Platform>> {
    scope.admin().await?.platforms().await
}

pub async fn pairing(scope: &Scope<Manage>) -> Result<Pairing> {
    scope.admin().await?.pairing().await
}

pub async fn change_pairing(scope: &Scope<Manage>, change: &PairingChange) -> Result<()> {
    let _lock = scope.lock(LockKey::Writes).await;
    scope.admin().await?.change_pairing(change).await?;
    scope.announce(Topic::Profile);
    let entry = match change {
        PairingChange::Approve { platform, .. } => {
            phrase!("Approved a pairing on {platform}", platform)
        }
        PairingChange::Revoke { platform, user_id } => {
            phrase!("Unpaired {user} on {platform}", platform, user = user_id)
        }
    };
    scope.audit(entry).await;
    Ok(())
}

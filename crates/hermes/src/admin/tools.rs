//! Skills, MCP servers, plugins, speech services and messaging platforms.

use serde_json::json;
use stoa_model::{
    CatalogServer, Extensions, McpTest, Pairing, PairingChange, Platform, Result, Skill, SpeechForm,
};

use super::Admin;
use crate::helper::HelperKind;

impl Admin<'_> {
    pub async fn skills(&self) -> Result<Vec<Skill>> {
        let files = ["config.yaml", ".env", "skills"];
        self.read("skill_list.list_all", json!({}), &files).await
    }

    /// Starts or calls a server, within the time that its settings give it.
    pub async fn test_mcp_server(&self, name: &str) -> Result<McpTest> {
        self.call_as(HelperKind::Slow, "mcp_servers.test", json!({"name": name}))
            .await
    }

    pub async fn mcp_catalog(&self) -> Result<Vec<CatalogServer>> {
        self.call("mcp_drafts.catalog", json!({})).await
    }

    pub async fn extensions(&self) -> Result<Extensions> {
        self.call("extensions.read", json!({})).await
    }

    pub async fn speech_forms(&self) -> Result<Vec<SpeechForm>> {
        let files = ["config.yaml", ".env"];
        self.read("speech.forms", json!({}), &files).await
    }

    pub async fn platforms(&self) -> Result<Vec<Platform>> {
        self.call("platforms.list_all", json!({})).await
    }

    pub async fn pairing(&self) -> Result<Pairing> {
        self.call("platforms.pairing", json!({})).await
    }

    pub async fn change_pairing(&self, change: &PairingChange) -> Result<()> {
        self.call("platforms.decide", json!(change)).await
    }
}

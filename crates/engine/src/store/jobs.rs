//! Which jobs deliver by push.

use stoa_model::Result;

use super::ProfileStore;

impl ProfileStore<'_> {
    pub fn pushed_jobs(&self) -> Result<Vec<String>> {
        let query = "SELECT job FROM pushed_jobs WHERE profile = ?1";
        self.store.all(query, [self.profile], |row| row.get(0))
    }

    pub fn add_pushed_job(&self, job: &str) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO pushed_jobs (profile, job) VALUES (?1, ?2)";
        self.store.change(insert, (self.profile, job))
    }

    pub fn remove_pushed_job(&self, job: &str) -> Result<()> {
        let delete = "DELETE FROM pushed_jobs WHERE profile = ?1 AND job = ?2";
        self.store.change(delete, (self.profile, job))
    }
}

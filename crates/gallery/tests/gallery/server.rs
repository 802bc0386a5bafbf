//! Galleries in PostgreSQL. `tests/cluster/run` starts a server and sets the variables.
//!
//! With `RIDGETREE_TEST_POSTGRES`, the URL of a database to fill, every test's gallery is a schema there. With
//! `RIDGETREE_TEST_SHARDS` too it has so many shards, whose replicas are called directly.

use std::{env, process::Command, sync::Arc};

use ridgetree::shards::{Messenger, Replica};
use ridgetree_postgres::{Credentials, PostgresStore};
use ridgetree_store::Shard;

use crate::*;

pub fn url() -> Option<String> {
    env::var("RIDGETREE_TEST_POSTGRES").ok()
}

pub fn shard_count() -> Option<u16> {
    env::var("RIDGETREE_TEST_SHARDS").ok().map(|count| count.parse().unwrap())
}

fn password() -> Option<String> {
    env::var_os("RIDGETREE_POSTGRES_PASSWORD_FILE").map(|file| fs::read_to_string(file).unwrap())
}

pub fn gallery_for(folder: &TempDir) -> Option<Gallery> {
    let schema = Schema::of(folder.path(), url()?);
    let count = shard_count();
    let (replicas, folders) = schema.replicas(count.unwrap_or(0));
    let gallery = schema.gallery(folder, move |request| {
        let _in_use = &folders;
        replicas.iter().map(|replica| replica.answer(request)).collect()
    });
    gallery.set_shards(count).unwrap();
    Some(gallery)
}

/// A store in a schema that is named after a temporary folder.
pub struct Schema {
    pub url: String,
    pub name: String,
}

impl Schema {
    /// For a test that needs a server.
    pub fn new() -> Option<(TempDir, Self)> {
        let Some(url) = url() else {
            eprintln!("skipped: RIDGETREE_TEST_POSTGRES is not set");
            return None;
        };
        let folder = TempDir::new().unwrap();
        let schema = Self::of(folder.path(), url);
        Some((folder, schema))
    }

    fn of(folder: &Path, url: String) -> Self {
        let hash = blake3::hash(folder.as_os_str().as_encoded_bytes());
        Self { url, name: format!("test_{}", &hash.to_hex()[..16]) }
    }

    /// It has not connected yet.
    pub fn bare_store(&self, parameters: &str) -> PostgresStore {
        let address = format!("{}?schema={}&{parameters}", self.url, self.name).parse().unwrap();
        PostgresStore::new(&address, Credentials { password: password(), tls: None })
    }

    pub fn store(&self) -> Arc<PostgresStore> {
        let store = self.bare_store("");
        store.create().unwrap();
        Arc::new(store)
    }

    /// A handle whose requests to the shards go to `ask`.
    pub fn gallery(
        &self,
        folder: &TempDir,
        ask: impl Fn(&[u8]) -> ridgetree::Result<Vec<Vec<u8>>> + Send + Sync + 'static,
    ) -> Gallery {
        Gallery::on_server(self.store(), Box::new(Direct(ask)), folder.path()).unwrap()
    }

    /// A handle that has no way to any shard.
    pub fn lone_gallery(&self, folder: &TempDir) -> Gallery {
        self.gallery(folder, |_| unreachable!())
    }

    /// A replica of each shard, and the folder that has theirs.
    pub fn replicas(&self, count: u16) -> (Arc<[Replica]>, TempDir) {
        let (store, folders) = (self.store(), TempDir::new().unwrap());
        let open = |shard: Shard| Replica::open(store.clone(), shard, &folders.path().join(shard.number().to_string()));
        (Shard::all(count).map(|shard| open(shard).unwrap()).collect(), folders)
    }

    /// Runs SQL in the schema, and gives what it prints.
    pub fn sql(&self, sql: &str) -> String {
        let sql = format!("SET search_path = {}; {sql}", self.name);
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--command", &sql, &self.url]);
        let ran = psql.envs(password().map(|password| ("PGPASSWORD", password))).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap().trim().to_owned()
    }

    /// Loses the enrolments after a change, as a restored backup or a standby that was behind would.
    pub fn rewind(&self, change: u64) {
        self.sql(&format!(
            "DELETE FROM prints WHERE id > {change}; DELETE FROM subjects WHERE id > {change};
             DELETE FROM commits WHERE last_change > {change}"
        ));
    }
}

struct Direct<F>(F);

impl<F: Fn(&[u8]) -> ridgetree::Result<Vec<Vec<u8>>> + Send + Sync> Messenger for Direct<F> {
    fn ask(&self, _: &str, _: u16, request: &[u8]) -> ridgetree::Result<Vec<Vec<u8>>> {
        self.0(request)
    }
}

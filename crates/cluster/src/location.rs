//! From a folder or a URL to a gallery.

use std::{ffi::OsStr, path::Path, sync::Arc};

use ridgetree::{Error, Gallery, Result, shards};
use ridgetree_postgres::{Address, Content, Credentials, PostgresStore};
use ridgetree_store::{Store, checksum};

use crate::{
    asking::Asker,
    environment::{POSTGRES, variable},
};

/// Opens the gallery in a folder, or at a `postgres://` URL.
pub fn open(location: impl AsRef<Path>) -> Result<Gallery> {
    let location = location.as_ref();
    address(location)?.map_or_else(|| Gallery::open(location), |address| on_server(&address, false))
}

/// As [`open`], first making the gallery if its folder or schema is missing or empty.
pub fn open_or_create(location: impl AsRef<Path>) -> Result<Gallery> {
    let location = location.as_ref();
    address(location)?.map_or_else(|| Gallery::open_or_create(location), |address| on_server(&address, true))
}

/// Whether a location is meant as a URL. So a mistyped one is refused, and not taken for a folder's name.
pub fn is_url(location: &Path) -> bool {
    location.to_string_lossy().contains("://")
}

/// Refuses a URL with a password in it, without quoting it.
pub fn refuse_password(text: &OsStr) -> Result<()> {
    let refusal = "a password in a URL shows in the list of processes: put it in RIDGETREE_POSTGRES_PASSWORD, or in \
                   a file that RIDGETREE_POSTGRES_PASSWORD_FILE names";
    if Address::has_password(&text.to_string_lossy()) { Err(Error::Parameter(refusal.into())) } else { Ok(()) }
}

/// `None` for a folder.
fn address(location: &Path) -> Result<Option<Address>> {
    refuse_password(location.as_os_str())?;
    is_url(location).then(|| location.to_string_lossy().parse().map_err(Error::Parameter)).transpose()
}

/// The address of a gallery that must be on a server.
pub(crate) fn server_address(location: &Path) -> Result<Address> {
    address(location)?.ok_or_else(|| Error::Parameter("only a gallery at a postgres:// URL has shards".into()))
}

/// It has not connected yet.
pub(crate) fn store_at(address: &Address) -> Result<Arc<PostgresStore>> {
    let password = POSTGRES.secret("PASSWORD")?.or_else(|| std::env::var("PGPASSWORD").ok());
    Ok(Arc::new(PostgresStore::new(address, Credentials { password, tls: POSTGRES.tls(address.encryption())? })))
}

/// Refuses a schema that holds no gallery.
pub(crate) fn require_gallery(store: &PostgresStore, address: &Address) -> Result<()> {
    match store.content()? {
        Content::Store => Ok(()),
        Content::Nothing => Err(Error::NoGallery(address.to_string().into())),
        Content::Other => Err(Error::Parameter(format!(
            "{address} holds other tables: a gallery needs a schema of its own, which ?schema=NAME names"
        ))),
    }
}

fn on_server(address: &Address, create: bool) -> Result<Gallery> {
    let (store, asker) = (store_at(address)?, Asker::new()?);
    if create && store.content()? == Content::Nothing {
        store.create()?;
    }
    require_gallery(&store, address)?;
    let caches = variable("RIDGETREE_CACHE").or_else(|| dirs::cache_dir().map(|folder| folder.join("ridgetree")));
    let caches = caches.ok_or_else(|| Error::Parameter("there is no home folder: set RIDGETREE_CACHE".into()))?;
    // A copy of a database has the same identity, and needs an index of its own.
    let (identity, url) = (shards::identity(&*store.read()?)?, checksum(&[], address.to_string().as_bytes()));
    Gallery::on_server(store, Box::new(asker), &caches.join(format!("{identity:016x}-{url:08x}")))
}

use std::io;

/// The result of any use of a store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a store could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("the store is damaged: {0}")]
    Damaged(String),
    #[error("the store has format {found}, which needs a newer ridgetree; this one reads format {newest}")]
    Newer { found: u32, newest: u32 },
    #[error("the store is read-only")]
    ReadOnly,
    #[error("another process has been writing to the store for too long")]
    Busy,
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    #[error("the store stopped answering during a commit, so the change may or may not stand: {0}")]
    InDoubt(String),
    #[error("the store could not be read or written: {0}")]
    Backend(Box<dyn std::error::Error + Send + Sync>),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Backend(error.into())
    }
}

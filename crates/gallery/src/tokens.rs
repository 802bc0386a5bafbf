//! The bearer tokens that a gallery's servers accept.
//!
//! Each is a setting under the hash of its secret, so every server of a gallery sees a revocation at its next request.
//! A secret is 256 random bits, which no search can find again from a hash, so the hash need not be a slow one.

use std::{fmt, io};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ridgetree_store::{Snapshot, Transaction, now};
use serde::{Deserialize, Serialize};

use crate::{Error, Gallery, Result, StoreError, error::damaged_store, report::date};

const SETTING_PREFIX: &str = "token.";

/// Lets people and secret scanners tell what they have found.
const SECRET_PREFIX: &str = "ridgetree_";
const SECRET_BYTES: usize = 32;

const MAX_NAME_LEN: usize = 64;

/// What a token may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TokenScope {
    /// Identify, verify and compare.
    Search,
    /// Add prints.
    Enroll,
    /// Everything.
    Admin,
}

impl TokenScope {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Search, Self::Enroll, Self::Admin];

    /// `search`, `enroll` or `admin`.
    pub fn name(self) -> &'static str {
        ["search", "enroll", "admin"][self as usize]
    }
}

/// What is known of a token, which is all but its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Token {
    /// What the audit log calls it. No later token can have the same name.
    pub name: String,
    /// What it may do.
    pub scopes: Vec<TokenScope>,
    /// When it was made, as in RFC 3339.
    pub created_at: String,
    /// When it was revoked.
    pub revoked_at: Option<String>,
}

impl Token {
    /// Whether it has this scope, or [`TokenScope::Admin`].
    pub fn allows(&self, scope: TokenScope) -> bool {
        self.scopes.contains(&scope) || self.scopes.contains(&TokenScope::Admin)
    }
}

/// The text that a client sends. It cannot be had again.
pub struct Secret(String);

impl Secret {
    /// The text.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}

#[doc(hidden)]
impl Gallery {
    /// The name of the token that [`Gallery::create_first_token`] makes.
    pub const FIRST_TOKEN: &str = "first";

    /// Makes a token under a name that none has had.
    pub fn create_token(&self, name: &str, scopes: &[TokenScope]) -> Result<Secret> {
        let plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.@".contains(letter));
        if !plain || !(1..=MAX_NAME_LEN).contains(&name.len()) {
            return Err(Error::Option { name: "a token's name", range: "1 to 64 of A-Z, a-z, 0-9, -, _, . and @" });
        } else if scopes.is_empty() {
            return Err(Error::Option { name: "a token's scopes", range: "at least one" });
        }
        let transaction = self.store.write()?;
        if stored(&*transaction, SETTING_PREFIX)?.iter().any(|(_, token)| token.name == name) {
            return Err(Error::TokenNameTaken(name.to_owned()));
        }
        issue(transaction, name, scopes)
    }

    /// Makes an admin token if the gallery has never had a token. Of several callers at once, one gets it.
    pub fn create_first_token(&self) -> Result<Option<Secret>> {
        // A read-only gallery that has a token is not asked to write.
        if !self.tokens()?.is_empty() {
            return Ok(None);
        }
        let transaction = self.store.write()?;
        let is_first = transaction.settings(SETTING_PREFIX)?.is_empty();
        is_first.then(|| issue(transaction, Self::FIRST_TOKEN, &[TokenScope::Admin])).transpose()
    }

    /// Every token, revoked ones too, the oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let stored = stored(&*self.store.read()?, SETTING_PREFIX)?;
        let mut tokens: Vec<Token> = stored.into_iter().map(|(_, token)| token).collect();
        tokens.sort_by(|a, b| (&a.created_at, &a.name).cmp(&(&b.created_at, &b.name)));
        Ok(tokens)
    }

    /// Makes a token useless for good.
    pub fn revoke_token(&self, name: &str) -> Result<Token> {
        let transaction = self.store.write()?;
        let found = stored(&*transaction, SETTING_PREFIX)?.into_iter().find(|(_, token)| token.name == name);
        let (key, mut token) = found.ok_or_else(|| Error::NoToken(name.to_owned()))?;
        token.revoked_at.get_or_insert_with(|| date(now()));
        save(transaction, &key, &token).map(|()| token)
    }

    /// The token that has this secret, unless it was revoked.
    pub fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        let found = stored(&*self.store.read()?, &key_of(secret))?.pop();
        Ok(found.map(|(_, token)| token).filter(|token| token.revoked_at.is_none()))
    }
}

fn key_of(secret: &str) -> String {
    format!("{SETTING_PREFIX}{}", blake3::hash(secret.as_bytes()))
}

/// The tokens whose keys start with `prefix`, with those keys.
fn stored(snapshot: &dyn Snapshot, prefix: &str) -> Result<Vec<(String, Token)>> {
    let parse = |text: &str| serde_json::from_str(text).map_err(|_| damaged_store("a token's record is malformed"));
    snapshot.settings(prefix)?.into_iter().map(|(key, text)| Ok((key, parse(&text)?))).collect()
}

fn issue(transaction: Box<dyn Transaction + '_>, name: &str, scopes: &[TokenScope]) -> Result<Secret> {
    let mut bytes = [0; SECRET_BYTES];
    getrandom::fill(&mut bytes).map_err(|cause| StoreError::from(io::Error::other(cause.to_string())))?;
    let secret = format!("{SECRET_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes));
    let scopes = TokenScope::ALL.into_iter().filter(|scope| scopes.contains(scope)).collect();
    let token = Token { name: name.to_owned(), scopes, created_at: date(now()), revoked_at: None };
    save(transaction, &key_of(&secret), &token).map(|()| Secret(secret))
}

fn save(mut transaction: Box<dyn Transaction + '_>, key: &str, token: &Token) -> Result<()> {
    transaction.set(key, Some(&serde_json::to_string(token).expect("it holds only text")))?;
    Ok(transaction.commit().map(drop)?)
}

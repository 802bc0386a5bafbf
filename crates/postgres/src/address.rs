//! A `postgres://` URL.

use std::{fmt, net::IpAddr, str::FromStr};

use percent_encoding::percent_decode_str;
use tokio_postgres::{Config, config::Host};

use crate::connection::causes;

const DEFAULT_SCHEMA: &str = "ridgetree";

/// PostgreSQL cuts longer names short.
const MAX_SCHEMA_LEN: usize = 63;

/// Where a store is: a libpq URL with no password, and with `schema` as a further parameter.
#[derive(Clone)]
pub struct Address {
    url: String,
    pub(crate) config: Config,
    pub(crate) schema: String,
    encryption: Encryption,
}

/// Whether a connection is to use TLS.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encryption {
    /// The address asks for it, or names another machine.
    Required,
    /// The address is on this machine, and says nothing.
    Optional,
    /// The address declines it.
    Declined,
}

impl Address {
    /// Whether a URL of any scheme holds a password, however badly it is escaped.
    pub fn has_password(text: &str) -> bool {
        let Some((_, rest)) = text.split_once("://") else { return false };
        let is_password = |key: &str| percent_decode_str(key).decode_utf8_lossy().to_lowercase().ends_with("password");
        rest.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
            || rest.split(['?', '&']).skip(1).any(|pair| pair.split_once('=').is_some_and(|(key, _)| is_password(key)))
    }

    /// Whether the connection is to use TLS.
    pub fn encryption(&self) -> Encryption {
        self.encryption
    }
}

/// Whether a host's name or address is this machine's own.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

impl FromStr for Address {
    type Err = String;

    /// An error never quotes the text.
    fn from_str(url: &str) -> Result<Self, String> {
        if Self::has_password(url) {
            return Err("a password in a URL shows in the list of processes".into());
        } else if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err("a gallery's URL starts with postgres://".into());
        }
        let (server, parameters) = url.split_once('?').unwrap_or((url, ""));
        let (mut schema, mut asked, mut others) = (DEFAULT_SCHEMA, None, Vec::new());
        for pair in parameters.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("schema", name)) => schema = name,
                Some(("sslmode", "disable")) => asked = Some(Encryption::Declined),
                Some(("sslmode", "require" | "verify-ca" | "verify-full")) => asked = Some(Encryption::Required),
                Some(("sslmode", _)) => return Err("sslmode is disable or verify-full".into()),
                _ => others.push(pair),
            }
        }
        let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        if !(1..=MAX_SCHEMA_LEN).contains(&schema.len()) || !schema.bytes().all(plain) {
            return Err(format!("a schema's name has up to {MAX_SCHEMA_LEN} small letters, digits and underscores"));
        }
        let config: Config = format!("{server}?{}", others.join("&")).parse().map_err(|error| causes(&error))?;
        if config.get_hosts().is_empty() {
            return Err("the URL names no host: write postgres://USER@HOST/DATABASE".into());
        }
        let is_far = |host: &Host| matches!(host, Host::Tcp(name) if !is_loopback(name));
        let far = config.get_hosts().iter().any(is_far) || !config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        let encryption = asked.unwrap_or(if far { Encryption::Required } else { Encryption::Optional });
        Ok(Self { url: url.to_owned(), config, schema: schema.to_owned(), encryption })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_is_reached_by_tls_unless_the_url_declines_it() {
        for (url, encryption) in [
            ("postgres://ann@db.example/people", Encryption::Required),
            ("postgres://localhost:1,db.example:2/people", Encryption::Required),
            ("postgres://localhost/people?hostaddr=192.0.2.1", Encryption::Required),
            ("postgres://db.example/people?sslmode=disable&schema=b", Encryption::Declined),
            ("postgresql://[::1]:5433/people", Encryption::Optional),
            ("postgres:///people?host=/run/postgresql", Encryption::Optional),
            ("postgres://127.0.0.1/people?sslmode=require", Encryption::Required),
        ] {
            assert_eq!(url.parse::<Address>().unwrap().encryption(), encryption, "{url}");
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_being_quoted() {
        for (url, cause) in [
            ("postgres://ann:secret@db/people", "password"),
            ("postgres://ann:se/cr?et@secret@db/people", "password"),
            ("postgres://db/people?user=ann&p%61ssword=secret", "password"),
            ("mysql://secret/people", "starts with postgres://"),
            ("postgres://db/people?schema=secret\"", "schema"),
            ("postgres://db/secret?sslmode=prefer", "sslmode"),
            ("postgres://db:secret/people", "port"),
            ("postgres:///secret", "no host"),
        ] {
            let error = url.parse::<Address>().err().unwrap();
            assert!(error.contains(cause) && !error.contains("secret"), "{url}: {error}");
        }
    }
}

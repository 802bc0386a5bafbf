//! Credentials and certificates. They come from the environment or from files, which no list of processes shows.

use std::{env, fmt::Display, fs, path::PathBuf};

use ridgetree::{Error, Result};
use ridgetree_postgres::Encryption;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

/// The variables of one server, by the start of their names.
#[derive(Clone, Copy)]
pub struct Variables(&'static str);

pub const POSTGRES: Variables = Variables("RIDGETREE_POSTGRES");
pub const NATS: Variables = Variables("RIDGETREE_NATS");

impl Variables {
    /// An error that names a variable, and never its value.
    pub fn refuse(self, name: &str, cause: impl Display) -> Error {
        Error::Parameter(format!("{}_{name}: {cause}", self.0))
    }

    pub fn text(self, name: &str) -> Result<Option<String>> {
        let text = |path: PathBuf| path.into_os_string().into_string().map_err(|_| self.refuse(name, "not UTF-8"));
        self.path(name).map(text).transpose()
    }

    /// The variable, or the content of the file that `NAME_FILE` names, without the end of its line.
    pub fn secret(self, name: &str) -> Result<Option<String>> {
        let file = format!("{name}_FILE");
        match (self.text(name)?, self.path(&file)) {
            (Some(_), Some(_)) => Err(self.refuse(&file, format_args!("set this or {}_{name}, not both", self.0))),
            (None, Some(path)) => {
                let text = fs::read_to_string(path).map_err(|cause| self.refuse(&file, cause))?;
                Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned()))
            }
            (text, None) => Ok(text),
        }
    }

    /// How to speak TLS, if the address or a variable asks for it. The server's certificate and name are always verified.
    pub fn tls(self, encryption: Encryption) -> Result<Option<ClientConfig>> {
        let (authorities, chain, key) = (self.certificates("CA")?, self.certificates("CERT")?, self.path("KEY"));
        let asked = authorities.is_some() || chain.is_some() || key.is_some();
        if encryption == Encryption::Declined || encryption == Encryption::Optional && !asked {
            return Ok(None);
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.unwrap_or_else(|| rustls_native_certs::load_native_certs().certs));
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it builds with a C compiler alone")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .expect("ring has them")
            .with_root_certificates(roots);
        Ok(Some(match (chain, key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(chain), Some(key)) => {
                // The parser's own message could quote the key.
                let key = PrivateKeyDer::from_pem_slice(&fs::read(key).map_err(|cause| self.refuse("KEY", cause))?);
                let key = key.map_err(|_| self.refuse("KEY", "the file holds no private key in PEM"))?;
                builder.with_client_auth_cert(chain, key).map_err(|cause| self.refuse("KEY", cause))?
            }
            _ => return Err(self.refuse("CERT", format_args!("set it and {}_KEY together", self.0))),
        }))
    }

    fn certificates(self, name: &str) -> Result<Option<Vec<CertificateDer<'static>>>> {
        let Some(path) = self.path(name) else { return Ok(None) };
        let pem = fs::read(path).map_err(|cause| self.refuse(name, cause))?;
        let all =
            CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().ok().filter(|all| !all.is_empty());
        all.map(Some).ok_or_else(|| self.refuse(name, "the file holds no certificate in PEM"))
    }

    fn path(self, name: &str) -> Option<PathBuf> {
        variable(&format!("{}_{name}", self.0))
    }
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

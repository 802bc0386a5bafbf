//! From PEM files to TLS.

use std::{path::Path, sync::Arc};

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::TlsAcceptor;

use crate::Error;

pub fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, Error> {
    let fault = |path: &Path, cause: &dyn ToString| Error::Tls { path: path.to_owned(), cause: cause.to_string() };
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.map_err(|cause| fault(certificate, &cause))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| fault(key, &cause))?;
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it builds with a C compiler alone")]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    Ok(Arc::new(config.map_err(|cause| fault(certificate, &cause))?).into())
}

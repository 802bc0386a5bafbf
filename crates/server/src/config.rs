//! A server's settings.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

/// A server's settings.
#[derive(Debug, Clone)]
pub struct Config {
    /// Where to listen. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// What protects the connections.
    pub transport: Transport,
    /// The file that says which token did what to which subject.
    pub audit_log: PathBuf,
    /// How many cores to keep busy.
    pub threads: usize,
    /// What requests may take.
    pub limits: Limits,
    /// Prints that the web page offers to try.
    pub samples: Vec<Sample>,
}

/// What protects the connections.
#[derive(Debug, Clone)]
pub enum Transport {
    /// They never leave the machine. Any other address is refused.
    Loopback,
    /// TLS.
    Tls {
        /// A PEM file of the certificate chain.
        certificate: PathBuf,
        /// A PEM file of its private key.
        key: PathBuf,
    },
    /// A proxy in front provides TLS.
    Proxy,
}

/// What requests may take.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The largest body, in MiB.
    pub body_mib: u16,
    /// The time for a request's head, for its body, for its wait in the queue, and for a connection to stay idle.
    pub timeout: Duration,
    /// How many requests may be under way at once.
    pub queue: u16,
}

impl Default for Limits {
    /// A ten-print card in WSQ has under 4 MiB, and 256 searches of a million prints take two cores about 2 seconds.
    fn default() -> Self {
        Self { body_mib: 32, timeout: Duration::from_secs(30), queue: 256 }
    }
}

impl Limits {
    pub(crate) fn body_bytes(&self) -> usize {
        usize::from(self.body_mib) << 20
    }
}

/// A print to try.
#[derive(Debug, Clone)]
pub struct Sample {
    /// Its file's name.
    pub name: String,
    /// Its picture.
    pub png: Vec<u8>,
}

//! The requests to stop: Ctrl-C, and a service manager's.

use std::io;

use tokio::signal;

#[cfg(unix)]
pub struct Signals(signal::unix::Signal, signal::unix::Signal);

#[cfg(windows)]
pub struct Signals(signal::windows::CtrlC, signal::windows::CtrlClose);

impl Signals {
    #[cfg(unix)]
    pub fn new() -> io::Result<Self> {
        use signal::unix::{SignalKind, signal};
        Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    #[cfg(windows)]
    pub fn new() -> io::Result<Self> {
        Ok(Self(signal::windows::ctrl_c()?, signal::windows::ctrl_close()?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

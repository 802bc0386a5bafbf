//! Parsers of the option values that several commands take.

use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ridgetree::SearchOptions;

/// One of a library's items, by the name and any help that `describe` gives it.
pub fn one_of<T: Copy + Send + Sync + 'static, V: Into<PossibleValue> + 'static>(
    items: &'static [T],
    describe: fn(T) -> V,
) -> impl TypedValueParser<Value = T> {
    let named = move |name: String| items.iter().copied().find(|&item| describe(item).into().matches(&name, true));
    PossibleValuesParser::new(items.iter().copied().map(describe))
        .try_map(move |name| named(name).ok_or("unknown name"))
}

/// A false match rate.
pub fn parse_rate(text: &str) -> Result<f64> {
    let rate = text.parse()?;
    ensure!(rate > 0.0 && rate < 1.0, "give a share above 0 and below 1, such as 0.001");
    Ok(rate)
}

pub fn parse_effort(text: &str) -> Result<f32> {
    let effort = text.parse()?;
    SearchOptions { effort, ..SearchOptions::default() }.check()?;
    Ok(effort)
}

pub fn parse_address(text: &str) -> Result<SocketAddr> {
    let address = text.to_socket_addrs().ok().and_then(|mut found| found.next());
    address.context("give an address and a port, such as 127.0.0.1:8080")
}

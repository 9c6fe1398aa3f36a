//! The list of a cluster's processes.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use hissho_base::{Result, bail, plural, text};

#[derive(Clone)]
pub struct Hosts {
    pub(super) addresses: Vec<String>,
    /// The index of this process.
    pub(super) own: usize,
}

impl Hosts {
    /// One `host:port` to a line. Blank lines and comments are not counted. `process` counts from 1.
    pub fn parse(name: &str, text: &str, process: usize) -> Result<Hosts> {
        let mut addresses = Vec::new();
        for (line, number) in text::plain(text).replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let address = line.split('#').next().unwrap_or_default().trim().to_owned();
            let is_host = |host: &str| !host.is_empty() && !host.contains(|it: char| it.is_whitespace() || it == '/');
            match address.rsplit_once(':') {
                _ if address.is_empty() => {}
                _ if addresses.contains(&address) => {
                    bail!("line {number} of `{name}` repeats `{address}`"; hint: "give each process a port of its own")
                }
                Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok_and(|port| port > 0) => {
                    addresses.push(address)
                }
                _ => {
                    bail!("line {number} of `{name}` is not `host:port`"; hint: "write one to a line, such as `10.0.0.2:7101`")
                }
            }
        }
        if !(1..=addresses.len()).contains(&process) {
            bail!("there is no process {process}: `{name}` lists {}", plural(addresses.len(), "host");
                hint: "`--process` counts the lines from 1");
        }
        Ok(Hosts { addresses, own: process - 1 })
    }

    pub(super) fn are_on_loopback(&self) -> bool {
        let is_loopback = |address: &String| {
            address.to_socket_addrs().is_ok_and(|mut all| all.all(|address| address.ip().is_loopback()))
        };
        self.addresses.iter().all(is_loopback)
    }

    /// On its own machine a name often stands for a loopback address, which no other could reach. So in a cluster of
    /// several machines, a name means every address.
    pub(super) fn listening_addresses(&self) -> io::Result<Vec<SocketAddr>> {
        let own = &self.addresses[self.own];
        let mut addresses: Vec<_> = own.to_socket_addrs()?.collect();
        if own.parse::<SocketAddr>().is_err() && !self.are_on_loopback() {
            addresses.sort_by_key(SocketAddr::is_ipv6);
            for address in &mut addresses {
                address.set_ip(if address.is_ipv4() {
                    Ipv4Addr::UNSPECIFIED.into()
                } else {
                    Ipv6Addr::UNSPECIFIED.into()
                });
            }
        }
        Ok(addresses)
    }

    pub(super) fn name(&self, process: usize) -> String {
        format!("process {} ({})", process + 1, self.addresses[process])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_listens_everywhere_only_where_other_machines_take_part() {
        let first = |text| Hosts::parse("hosts", text, 1).unwrap().listening_addresses().unwrap()[0].ip();
        assert!(first("localhost:7101\n192.0.2.1:7101").is_unspecified());
        assert!(first("localhost:7101\n127.0.0.1:7102").is_loopback());
        assert_eq!(first("192.0.2.2:7101\n192.0.2.1:7101").to_string(), "192.0.2.2");
    }
}

//! Makes the links: each process calls those before it, and waits for the calls of those after it.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use hissho_base::{Diagnostic, Result, bail, limits, mistake, watch};

use super::Hosts;
use super::cipher::{Cipher, Role, Secret};
use super::link::Link;

const PAUSE: Duration = Duration::from_millis(20);
const ONE_ATTEMPT: Duration = Duration::from_secs(1);
/// A listener may be busy with its own calls for so long.
const ONE_ANSWER: Duration = Duration::from_secs(3);

/// A peer that has shown that it holds the secret.
struct Peer {
    process: usize,
    /// How many processes it knows of.
    listed: usize,
    socket: TcpStream,
    ciphers: [Cipher; 2],
}

/// By process, with none for this one.
pub fn connect(hosts: &Hosts, secret: Option<&Secret>) -> Result<Vec<Option<Link>>> {
    let start = Instant::now();
    let count = hosts.addresses.len();
    let listener = listen(hosts).map_err(|error| {
        mistake!("cannot listen as {}: {error}", hosts.name(hosts.own))
            .hint("`--process` must name a line with an address of this machine and a free port")
    })?;

    let mut links: Vec<Option<Link>> = vec![None; count];
    let mut last_failure = None;
    while let Some(missing) = (0..count).find(|&process| process != hosts.own && links[process].is_none()) {
        watch::check()?;
        if start.elapsed() > limits::PEER_PATIENCE {
            return Err(not_joined(&hosts.name(missing), last_failure));
        }
        watch::set_stage(format!("waiting for {}", hosts.name(missing)));
        let socket = if missing < hosts.own { call(&hosts.addresses[missing]) } else { answer(&listener) };
        let role = if missing < hosts.own { Role::Caller } else { Role::Listener };
        match socket.and_then(|socket| greet(socket, hosts, secret, role)) {
            Ok(peer) if peer.listed != count || peer.process >= count || peer.process == hosts.own => {
                bail!("a process that calls itself number {} has another list of hosts", peer.process + 1)
            }
            Ok(Peer { process, socket, ciphers, .. }) => {
                links[process] = Link::new(hosts.name(process), socket, ciphers).ok()
            }
            // A stranger's call must not end the wait.
            Err(error) => {
                if error.kind() != io::ErrorKind::WouldBlock {
                    last_failure = Some(error);
                }
                std::thread::sleep(PAUSE);
            }
        }
    }
    watch::set_stage(String::new());
    Ok(links)
}

fn not_joined(name: &str, last_failure: Option<io::Error>) -> Diagnostic {
    let error = mistake!("{name} has not joined within {} seconds", limits::PEER_PATIENCE.as_secs())
        .hint("start each process with the same script, `--hosts` and `--secret`, and its own `--process`");
    match last_failure {
        Some(failure) if failure.kind() == io::ErrorKind::PermissionDenied => error.note("a peer had another secret"),
        Some(failure) => error.note(format!("the last attempt ended with: {failure}")),
        None => error,
    }
}

fn listen(hosts: &Hosts) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(&hosts.listening_addresses()?[..])?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

fn call(address: &str) -> io::Result<TcpStream> {
    let mut last_attempt = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        last_attempt = last_attempt.or_else(|_| TcpStream::connect_timeout(&address, ONE_ATTEMPT));
    }
    let socket = last_attempt?;
    // On one machine, a call to a port that nobody listens on can be given that very port, and reach itself.
    if socket.local_addr()? == socket.peer_addr()? {
        return Err(io::ErrorKind::NotConnected.into());
    }
    socket.set_read_timeout(Some(ONE_ANSWER))?;
    Ok(socket)
}

fn answer(listener: &TcpListener) -> io::Result<TcpStream> {
    let (socket, _) = listener.accept()?;
    socket.set_nonblocking(false)?;
    socket.set_read_timeout(Some(ONE_ATTEMPT))?;
    Ok(socket)
}

/// Both say how they mean to talk, agree on keys, and then say who they are. A recorded call fails at that last step.
fn greet(mut socket: TcpStream, hosts: &Hosts, secret: Option<&Secret>, role: Role) -> io::Result<Peer> {
    socket.set_nodelay(true)?;
    let hello = if secret.is_some() { b"hissho 2 noise" } else { b"hissho 2 plain" };
    let mut heard = [0; 14];
    socket.write_all(hello)?;
    socket.read_exact(&mut heard)?;
    if heard != *hello {
        return Err(io::Error::other("the peer is of another release, or only one of the two has `--secret`"));
    }

    let mut sealer = Cipher::agree(&socket, secret, role)?;
    let mut opener = sealer.clone();
    let own = [hosts.own, hosts.addresses.len()].map(|number| (number as u32).to_le_bytes());
    sealer.send(&socket, own.as_flattened())?;
    let said = opener.receive(&socket)?;
    let &[process, listed] = said.as_chunks().0 else { return Err(io::ErrorKind::InvalidData.into()) };
    let [process, listed] = [process, listed].map(|word| u32::from_le_bytes(word) as usize);
    Ok(Peer { process, listed, socket, ciphers: [sealer, opener] })
}

//! Admits only peers that hold the cluster's secret, and protects what they send, by the Noise protocol.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use hissho_base::{Result, bail};
use sha2::{Digest, Sha256};
use snow::{Builder, StatelessTransportState};

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
/// Whoever records a handshake can try secrets against it at leisure.
const SHORTEST_SECRET: usize = 16;
const TAG_BYTES: usize = 16;
/// Each of the two messages is a public key and a tag.
const HANDSHAKE_BYTES: usize = 32 + TAG_BYTES;
/// Noise allows no longer message.
pub const MOST_PLAIN_BYTES: usize = u16::MAX as usize - TAG_BYTES;

pub struct Secret([u8; 32]);

impl Secret {
    /// Space and line ends around it do not count.
    pub fn new(text: &str) -> Result<Secret> {
        if text.trim().chars().count() < SHORTEST_SECRET {
            bail!("a cluster's secret needs at least {SHORTEST_SECRET} characters";
                hint: "make one with `openssl rand -hex 32 > secret.txt`");
        }
        Ok(Secret(Sha256::digest(text.trim()).into()))
    }
}

/// One direction of a connection. Without keys, as on loopback, it leaves the bytes as they are.
#[derive(Clone, Default)]
pub struct Cipher {
    keys: Option<Arc<StatelessTransportState>>,
    nonce: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Caller,
    Listener,
}

fn refused(error: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, error.to_string())
}

impl Cipher {
    pub fn agree(mut socket: &TcpStream, secret: Option<&Secret>, role: Role) -> io::Result<Cipher> {
        let Some(secret) = secret else { return Ok(Cipher::default()) };
        let builder = Builder::new(PROTOCOL.parse().map_err(refused)?).psk(0, &secret.0).map_err(refused)?;
        let handshake = if role == Role::Caller { builder.build_initiator() } else { builder.build_responder() };
        let mut handshake = handshake.map_err(refused)?;
        let mut message = [0; HANDSHAKE_BYTES];
        while !handshake.is_handshake_finished() {
            if handshake.is_my_turn() {
                handshake.write_message(&[], &mut message).map_err(refused)?;
                socket.write_all(&message)?;
            } else {
                socket.read_exact(&mut message)?;
                handshake.read_message(&message, &mut []).map_err(refused)?;
            }
        }
        Ok(Cipher { keys: Some(handshake.into_stateless_transport_mode().map_err(refused)?.into()), nonce: 0 })
    }

    /// Writes one frame: its length in two bytes, and the message.
    pub fn send(&mut self, mut socket: impl Write, plain: &[u8]) -> io::Result<()> {
        let mut frame = vec![0; 2 + plain.len() + if self.keys.is_some() { TAG_BYTES } else { 0 }];
        let (head, body) = frame.split_at_mut(2);
        head.copy_from_slice(&(body.len() as u16).to_le_bytes());
        match &self.keys {
            Some(keys) => _ = keys.write_message(self.nonce, plain, body).map_err(refused)?,
            None => body.copy_from_slice(plain),
        }
        self.nonce += 1;
        socket.write_all(&frame)
    }

    /// Fails if the frame was changed, repeated or left out on its way.
    pub fn receive(&mut self, mut socket: impl Read) -> io::Result<Vec<u8>> {
        let mut head = [0; 2];
        socket.read_exact(&mut head)?;
        let mut body = vec![0; u16::from_le_bytes(head).into()];
        socket.read_exact(&mut body)?;
        let Some(keys) = &self.keys else { return Ok(body) };
        let mut plain = vec![0; body.len()];
        let length = keys.read_message(self.nonce, &body, &mut plain).map_err(refused)?;
        self.nonce += 1;
        plain.truncate(length);
        Ok(plain)
    }
}

//! The connection to one other process. It carries one stream of bytes after another, and between their pieces a
//! heartbeat, so that a machine that has lost its power is noticed too.

use std::io::{self, BufReader, Cursor, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use hissho_base::{Diagnostic, Result, bail, limits, mistake, watch};
use timely::communication::allocator::zero_copy::stream::Stream;

use super::cipher::{Cipher, MOST_PLAIN_BYTES};

const BEAT_INTERVAL: Duration = Duration::from_millis(500);
const MOST_IN_A_PIECE: usize = MOST_PLAIN_BYTES - 1;
/// Of what processes tell each other before they work.
const LONGEST_MESSAGE: usize = 64 << 20;

/// A piece is one frame: some bytes, and then their kind.
mod kind {
    pub const BEAT: u8 = 0;
    pub const DATA: u8 = 1;
    /// Of one stream.
    pub const END: u8 = 2;
    /// Why the process stops.
    pub const FAREWELL: u8 = 3;
}

#[derive(Clone)]
pub struct Link(Arc<Ends>);

struct Ends {
    name: String,
    socket: TcpStream,
    sealer: Mutex<Cipher>,
    reader: Mutex<Reader>,
    failure: OnceLock<Diagnostic>,
    /// Set once no worker is left that could see timely's thread end.
    is_given_up: OnceLock<()>,
    /// How many of timely's two streams are still open.
    open_streams: AtomicUsize,
}

struct Reader {
    socket: BufReader<TcpStream>,
    opener: Cipher,
    /// What is left of the current piece of data.
    data: Cursor<Vec<u8>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    /// `ciphers` are for sending and for receiving.
    pub fn new(name: String, socket: TcpStream, [sealer, opener]: [Cipher; 2]) -> io::Result<Link> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(limits::PEER_PATIENCE))?;
        let reader = Reader { socket: BufReader::new(socket.try_clone()?), opener, data: Cursor::default() };
        let ends = Arc::new(Ends {
            name,
            socket,
            sealer: sealer.into(),
            reader: reader.into(),
            failure: OnceLock::new(),
            is_given_up: OnceLock::new(),
            open_streams: 0.into(),
        });
        let beating = Arc::downgrade(&ends);
        std::thread::Builder::new().spawn(move || {
            while beating.upgrade().is_some_and(|ends| Link(ends).put(kind::BEAT, &[])) {
                std::thread::sleep(BEAT_INTERVAL);
            }
        })?;
        Ok(Link(ends))
    }

    /// Says whether it could. It is for the reader to find out why not, since a farewell may be waiting there.
    fn put(&self, kind: u8, bytes: &[u8]) -> bool {
        locked(&self.0.sealer).send(&self.0.socket, &[bytes, &[kind]].concat()).is_ok()
    }

    /// `None` for a heartbeat, and 0 at the end of a stream.
    fn next_piece(&self, buffer: &mut [u8]) -> Result<Option<usize>> {
        let name = &self.0.name;
        let lost = |error: io::Error| match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                mistake!("{name} has been silent for {} seconds", limits::PEER_PATIENCE.as_secs())
            }
            io::ErrorKind::PermissionDenied => mistake!("a message from {name} was changed on its way"),
            _ => mistake!("the connection to {name} was lost").note(error.to_string()),
        };
        let Reader { socket, opener, data } = &mut *locked(&self.0.reader);
        if data.position() == data.get_ref().len() as u64 {
            let mut piece = opener.receive(socket).map_err(lost)?;
            match piece.pop() {
                Some(kind::BEAT) => return Ok(None),
                Some(kind::END) => return Ok(Some(0)),
                Some(kind::DATA) if !piece.is_empty() => *data = Cursor::new(piece),
                Some(kind::FAREWELL) => {
                    return Err(mistake!("{name} has stopped: {}", String::from_utf8_lossy(&piece)));
                }
                _ => return Err(lost(io::ErrorKind::InvalidData.into())),
            }
        }
        data.read(buffer).map(Some).map_err(lost)
    }

    /// One whole stream.
    pub fn send(&self, bytes: &[u8]) {
        _ = bytes.chunks(MOST_IN_A_PIECE).all(|chunk| self.put(kind::DATA, chunk)) && self.put(kind::END, &[]);
    }

    pub fn receive(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut buffer = [0; 4096];
        loop {
            watch::check()?;
            match self.next_piece(&mut buffer)? {
                Some(0) => return Ok(bytes),
                _ if bytes.len() > LONGEST_MESSAGE => bail!("{} sends a message without end", self.0.name),
                length => bytes.extend(&buffer[..length.unwrap_or(0)]),
            }
        }
    }

    /// For timely, which carries one stream each way on it.
    pub fn lend(&self) -> Link {
        self.0.open_streams.store(2, SeqCst);
        self.clone()
    }

    pub fn is_lent(&self) -> bool {
        self.0.open_streams.load(SeqCst) > 0
    }

    /// What went wrong while it was lent.
    pub fn failure(&self) -> Option<Diagnostic> {
        self.0.failure.get().cloned()
    }

    /// Lets timely's thread end, once the link has failed or is closed.
    pub fn give_up(&self) {
        self.0.is_given_up.get_or_init(|| ());
    }

    /// Tells the peer why, unless a write that it does not take is in the way.
    pub fn close(&self, why: &str) {
        let attempts =
            (0..20).map(|_| self.0.sealer.try_lock().inspect_err(|_| std::thread::sleep(BEAT_INTERVAL / 50)));
        if let Some(mut sealer) = attempts.flatten().next() {
            let why = &why[..why.floor_char_boundary(MOST_IN_A_PIECE)];
            _ = self.0.socket.set_write_timeout(Some(BEAT_INTERVAL));
            _ = sealer.send(&self.0.socket, &[why.as_bytes(), &[kind::FAREWELL]].concat());
        }
        _ = self.0.socket.shutdown(Shutdown::Both);
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.next_piece(buffer) {
                Ok(None) => {}
                Ok(Some(length)) => {
                    self.0.open_streams.fetch_sub((length == 0).into(), SeqCst);
                    return Ok(length);
                }
                // Timely would panic at an error or an early end, and its workers with it. So its thread waits until they
                // have given up, and then unwinds without a word.
                Err(failure) => {
                    self.0.failure.get_or_init(|| failure);
                    self.0.is_given_up.wait();
                    std::panic::resume_unwind(Box::new(()));
                }
            }
        }
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.chunks(MOST_IN_A_PIECE).all(|chunk| self.put(kind::DATA, chunk));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Link> {
        Ok(self.clone())
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        self.put(kind::END, &[]);
        self.0.open_streams.fetch_sub(1, SeqCst);
        Ok(())
    }
}

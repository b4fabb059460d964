//! Unpacks a gzipped tar archive into memory.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use careen_limits::Limit;

use crate::tree::confined;
use crate::{Error, Memory};

/// Linux's own limit, past which neither Flux nor tar could write the file.
const MAX_PATH_BYTES: usize = 4096;

/// Inflating is quickest with room to write ahead, which a header or a small file does not give it.
const INFLATE_BYTES: usize = 64 << 10;

/// The limits on the bytes that an archive may unpack to.
#[derive(Debug, Clone, Copy)]
pub struct ArchiveLimits {
    file: Limit,
    total: Limit,
}

impl ArchiveLimits {
    /// Helm's own.
    pub const CHART: Self = Self { file: Limit::ChartFileBytes, total: Limit::ChartBytes };
    /// Flux sets none on a source. These only stop an archive made to fill memory.
    pub const SOURCE: Self = Self { file: Limit::FileBytes, total: Limit::SourceBytes };
}

/// The archive's plain files. Devices are left out, links show only in [`Files::links`](crate::Files::links), and a path that leaves the archive
/// is refused. `name` is for messages.
pub fn unpack(name: &str, gzipped: &[u8], limits: ArchiveLimits) -> Result<Memory, Error> {
    // The tar reader takes in long names by itself, so the stream is bounded too, with room for headers.
    let most = (limits.total.get() as u64).saturating_mul(2).max(1 << 20);
    let mut stream = flate2::bufread::MultiGzDecoder::new(gzipped).take(most);
    let unpacked = read_entries(
        name,
        Forward { stream: BufReader::with_capacity(INFLATE_BYTES, &mut stream), at: 0 },
        limits,
    );
    match stream.limit() {
        0 => Err(Error::TooLarge { path: name.to_owned(), why: limits.total.exceeded() }),
        _ => unpacked,
    }
}

fn read_entries(name: &str, stream: impl Read + Seek, limits: ArchiveLimits) -> Result<Memory, Error> {
    let unreadable = |reason: String| Error::Unreadable { path: name.to_owned(), reason };
    let broken = |error: io::Error| unreadable(error.to_string());
    let too_large = |why| Error::TooLarge { path: name.to_owned(), why };
    let (mut archive, mut tree, mut total) = (tar::Archive::new(stream), Memory::default(), 0_usize);
    for entry in archive.entries_with_seek().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let size = usize::try_from(entry.size()).unwrap_or(usize::MAX);
        total = total.saturating_add(size);
        limits.total.admit(total).map_err(too_large)?;
        if entry.header().entry_type().is_symlink()
            && let Some(target) = entry.link_name_bytes()
            && entry.path_bytes().len() <= MAX_PATH_BYTES
        {
            tree.insert_link(
                &String::from_utf8_lossy(&entry.path_bytes()),
                &String::from_utf8_lossy(&target),
            );
            tree.admit().map_err(too_large)?;
        }
        if !entry.header().entry_type().is_file() {
            continue;
        }
        if entry.path_bytes().len() > MAX_PATH_BYTES {
            return Err(unreadable("file name too long".to_owned()));
        }
        // Archives made on Windows may separate with backslashes.
        let path = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let within = || format!("{name}: {path}");
        limits.file.admit(size).map_err(|why| Error::TooLarge { path: within(), why })?;
        let inside = confined(&path).map_err(|_| Error::Outside(within()))?;
        let mut contents = Vec::with_capacity(size);
        if entry.read_to_end(&mut contents).map_err(broken)? < size {
            return Err(unreadable(format!("the archive ends inside {path}")));
        }
        tree.insert(&inside, contents);
        tree.admit().map_err(too_large)?;
    }
    Ok(tree)
}

/// A stream that can skip ahead. Without that, the tar reader clears a 32 KiB buffer for each entry.
struct Forward<R> {
    stream: R,
    at: u64,
}

impl<R: Read> Read for Forward<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&count| self.at += count as u64)
    }
}

impl<R: Read> Seek for Forward<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(ahead @ 0..) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        let ahead = ahead.unsigned_abs();
        if io::copy(&mut self.stream.by_ref().take(ahead), &mut io::sink())? < ahead {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.at += ahead;
        Ok(self.at)
    }
}

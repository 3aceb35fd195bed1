//! Reading files as people save them, and writing them whole or not at all.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

/// The file's text, with no byte-order mark and with `\n` line ends. `limit` is in bytes.
pub(crate) fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {} KiB", limit / 1024)));
    }
    let text = decode(bytes).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause + "; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let unit = match bytes.as_slice() {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                format!("line {} is not UTF-8", valid.split(|&byte| byte == b'\n').count())
            });
        }
    };
    let (pairs, odd) = bytes.as_chunks();
    let text = String::from_utf16(&pairs.iter().map(|&pair| unit(pair)).collect::<Vec<_>>());
    text.ok().filter(|_| odd.is_empty()).ok_or_else(|| "it is broken UTF-16".into())
}

/// Replaces the file in one step, so that a crash or a full disk leaves the old one. Makes its folders.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Opened by hand, so that it gets the usual permissions rather than private ones.
    let mut draft =
        tempfile::Builder::new().prefix(".retake-").suffix(".tmp").make_in(folder, |at| File::create_new(at))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    // Not every file system has locks, and this one only keeps `sweep` away.
    let _ = draft.as_file().try_lock();
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Removes the drafts that a killed process has left under a folder.  One that is being written is locked, or still empty.
pub(crate) fn sweep(folder: &Path) {
    let is_draft = |name: &str| name.starts_with(".retake-") && name.ends_with(".tmp");
    for entry in
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| is_draft(&it.file_name().to_string_lossy()))
    {
        let is_young = |found: fs::Metadata| {
            found.len() == 0 && found.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() < 2))
        };
        if File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok() && !draft.metadata().is_ok_and(is_young))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The project's `.retake` folder, for files that are never committed. Made on first use.
pub(crate) fn scratch(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join(".retake");
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        write_atomically(&ignore, b"*\n")?;
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> io::Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        write_atomically(&path, bytes).unwrap();
        read_text(&path, 32)
    }

    #[test]
    fn encodings_and_line_ends_read_alike() {
        let wide: Vec<u8> = "\u{feff}é\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["\u{feff}é\r\nb\r\n".as_bytes(), "é\rb\r".as_bytes(), &wide] {
            assert_eq!(read(bytes).unwrap(), "é\nb\n");
        }
    }

    #[test]
    fn what_cannot_be_read_says_why() {
        assert_eq!(read(b"a\ncaf\xe9").unwrap_err().to_string(), "line 2 is not UTF-8; save it as UTF-8");
        assert_eq!(read(&[b'a'; 33]).unwrap_err().kind(), ErrorKind::FileTooLarge);
    }

    #[test]
    fn a_rewrite_leaves_one_whole_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, b"the longer text").unwrap();
        write_atomically(&path, b"short").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"short");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

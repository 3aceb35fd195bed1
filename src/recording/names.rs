//! Which file a scenario is kept in. The answer depends on that scenario alone.

use std::path::{Component, Path};

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::project::suite::Scenario;

/// Holds the recordings of features that are not under the features folder.
pub(super) const ELSEWHERE: &str = "_elsewhere/";

/// In bytes, which leaves room for deep folders on Windows.
const LONGEST_SLUG: usize = 64;

/// A path from the recordings folder, with forward slashes. A proposal has the same key as its recording.
pub(super) type Key = String;

/// `features` is the features folder, as a path from the project's.
pub(super) fn key(features: &Path, scenario: &Scenario) -> Key {
    let feature = Path::new(&scenario.feature).with_extension("");
    let folder = match feature.strip_prefix(features).ok().filter(|inside| stays_inside(inside)) {
        Some(inside) => slashed(inside),
        None => format!("{ELSEWHERE}{}", stem(&scenario.feature)),
    };
    let twin = if scenario.twin == 0 { String::new() } else { format!("--{}", scenario.twin + 1) };
    format!("{folder}/{}{twin}.yaml", stem(&scenario.name))
}

pub(super) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_))) && path.file_name().is_some()
}

pub(super) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The slug alone when it spells the name out exactly, and otherwise with a hash of the name.
fn stem(name: &str) -> String {
    let name: String = name.nfc().collect();
    let slug = slug(&name);
    let mut spelled = slug.replace('-', " ");
    spelled.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    if name.is_ascii() && spelled == name && !is_reserved(&slug) {
        return slug;
    }
    format!("{slug}--{}", hash(name.as_bytes(), 4))
}

pub(crate) fn slug(name: &str) -> String {
    let lower = name.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    let slug = slug[..slug.floor_char_boundary(LONGEST_SLUG)].trim_end_matches('-');
    if slug.is_empty() { "unnamed".into() } else { slug.into() }
}

/// Windows keeps these for devices, whatever the extension.
fn is_reserved(slug: &str) -> bool {
    matches!(
        slug.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// The first `bytes` of its SHA-256, in hexadecimal.
pub(super) fn hash(content: &[u8], bytes: usize) -> String {
    Sha256::digest(content).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

/// Whether two names are one, however their accents are encoded.
pub(super) fn same(a: &str, b: &str) -> bool {
    a == b || a.nfc().eq(b.nfc())
}

/// The key of the second scenario of a name, given that of the first.
pub(super) fn second(first: &str) -> Key {
    format!("{}--2.yaml", first.trim_end_matches(".yaml"))
}

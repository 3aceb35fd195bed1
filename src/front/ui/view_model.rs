//! All that a dashboard shows, as one JSON object. A page gets the whole when it connects, then each change.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::body::Bytes;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::{broadcast, watch};

use super::locked;
use crate::{event::Outcome, report::html::Pictures};

/// PNGs by name.
type Album = HashMap<String, Arc<[u8]>>;

/// How many changes a page may fall behind before it is sent the whole again.
const BACKLOG: usize = 256;

pub(super) struct ViewModel {
    fields: Mutex<Map<String, Value>>,
    changes: broadcast::Sender<String>,
    /// The latest JPEG of the live page. A slow page skips frames.
    pub frame: watch::Sender<Bytes>,
    /// For each scenario's key, the pictures of its last run, by name.
    pictures: Mutex<HashMap<String, Album>>,
}

impl ViewModel {
    pub fn new() -> Self {
        Self {
            fields: Mutex::default(),
            changes: broadcast::Sender::new(BACKLOG),
            frame: watch::Sender::default(),
            pictures: Mutex::default(),
        }
    }

    /// The fields are described in `assets/state.d.ts`.
    pub fn set(&self, field: &str, value: impl Serialize) {
        let (value, mut fields) = (json!(value), locked(&self.fields));
        if fields.get(field).unwrap_or(&Value::Null) != &value {
            let _ = self.changes.send(json!({ field: value }).to_string());
            fields.insert(field.into(), value);
        }
    }

    pub fn clear(&self, field: &str) {
        self.set(field, Value::Null);
    }

    pub fn set_result(&self, key: &str, view: Value) {
        self.set(&format!("result:{key}"), view);
    }

    pub fn get(&self, field: &str) -> Value {
        locked(&self.fields).get(field).cloned().unwrap_or_default()
    }

    pub fn result(&self, key: &str) -> Value {
        self.get(&format!("result:{key}"))
    }

    pub fn forget_result(&self, key: &str) {
        self.set_result(key, Value::Null);
        locked(&self.pictures).remove(key);
    }

    /// Everything so far, and the changes from then on.
    pub fn follow(&self) -> (String, broadcast::Receiver<String>) {
        let fields = locked(&self.fields);
        (json!(*fields).to_string(), self.changes.subscribe())
    }

    /// An empty frame blanks the live view.
    pub fn show(&self, jpeg: Arc<[u8]>) {
        self.frame.send_replace(Bytes::from_owner(jpeg));
    }

    pub fn keep_pictures(&self, key: &str, outcome: &Outcome) -> Pictures {
        Pictures::of(outcome, |name, png| self.keep_picture(key, name, png.clone()))
    }

    /// Gives the picture's address, which differs between pictures so that a page never shows an old one.
    pub fn keep_picture(&self, key: &str, name: &str, picture: Arc<[u8]>) -> String {
        locked(&self.pictures).entry(key.into()).or_default().insert(name.into(), picture);
        format!("/pictures/{key}/{name}?{}", jiff::Timestamp::now().as_microsecond())
    }

    pub fn picture(&self, key: &str, name: &str) -> Option<Arc<[u8]>> {
        locked(&self.pictures).get(key)?.get(name).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gets_the_whole_and_then_only_real_changes() {
        let board = ViewModel::new();
        board.set("a", 1);
        let (whole, mut changes) = board.follow();
        board.set("a", 1);
        board.clear("never set");
        board.clear("a");
        assert_eq!(whole, r#"{"a":1}"#);
        assert_eq!(changes.try_recv().unwrap(), r#"{"a":null}"#);
        assert!(changes.is_empty());
    }
}

//! The small model that runs in-process, and says how close two texts are in meaning.

mod answer;
#[cfg(feature = "embedded")]
mod encoder;
mod hub;
#[cfg_attr(not(feature = "embedded"), path = "absent.rs")]
mod network;
#[cfg(all(test, feature = "embedded"))]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use indexmap::IndexSet;

use super::Error;
use super::meter::{Ledger, lock};
use super::settings::EmbeddedModels;
use hub::{Hub, ModelName};
use network::Embedder;

/// Why a model failed to load or run.
type Cause = Box<dyn std::error::Error + Send + Sync>;

type Embedding = Arc<[f32]>;

struct Loaded {
    network: Embedder,
    folder: PathBuf,
    /// Held while the network runs, so that no text is worked on twice.
    memory: Mutex<HashMap<String, Embedding>>,
}

impl Loaded {
    fn recall(&self, inputs: &[String], ledger: &Ledger) -> Result<Vec<Embedding>, Cause> {
        let mut memory = lock(&self.memory);
        let new: IndexSet<_> = inputs.iter().filter(|input| !memory.contains_key(*input)).cloned().collect();
        if !new.is_empty() {
            let new = Vec::from_iter(new);
            let start = Instant::now();
            let (outputs, tokens) = self.network.run(&new)?;
            ledger.call(tokens as u64, 0, start.elapsed());
            memory.extend(new.into_iter().zip(outputs));
        }
        Ok(inputs.iter().map(|input| memory[input].clone()).collect())
    }
}

/// The model is fetched and loaded on first use, once, even if that fails or the caller gives up.
pub(super) struct Embedded {
    name: ModelName,
    loading: Shared<BoxFuture<'static, Result<Arc<Loaded>, Error>>>,
}

impl Embedded {
    pub fn new(settings: &EmbeddedModels) -> Result<Self, Error> {
        let (name, local) = (ModelName::parse("similarity", &settings.similarity)?, settings.folder.clone());
        let model = name.clone();
        let loading = async move {
            let folder = match local {
                Some(local) => model.within(&local)?,
                None => Hub::from_env(|name| std::env::var(name).ok()).fetch(&model).await?,
            };
            blocking(folder.clone(), move || {
                Ok(Arc::new(Loaded { network: Embedder::load(&folder)?, folder, memory: Mutex::default() }))
            })
            .await
        };
        // As a task of its own, a download does not stall when the caller is cancelled.
        let path = PathBuf::from(name.to_string());
        let loading = async move {
            tokio::spawn(loading).await.unwrap_or_else(|panic| Err(Error::Model { path, cause: panic.to_string() }))
        };
        Ok(Self { name, loading: loading.boxed().shared() })
    }

    async fn get(&self, ledger: &Ledger) -> Result<Arc<Loaded>, Error> {
        if let Some(loaded) = self.loading.peek() {
            return loaded.clone();
        }
        let start = Instant::now();
        let loaded = self.loading.clone().await;
        ledger.meter().load_time += start.elapsed();
        loaded
    }

    pub async fn similarities(&self, query: &str, texts: &[String], ledger: &Ledger) -> Result<Vec<f32>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let inputs: Vec<String> = std::iter::once(query.to_owned()).chain(texts.iter().cloned()).collect();
        let (loaded, ledger) = (self.get(ledger).await?, ledger.clone());
        let vectors = blocking(loaded.folder.clone(), move || loaded.recall(&inputs, &ledger)).await?;
        let cosine = |vector: &Embedding| vector.iter().zip(vectors[0].iter()).map(|(a, b)| a * b).sum();
        Ok(vectors[1..].iter().map(cosine).collect())
    }

    pub async fn doctor(&self, ledger: &Ledger) -> (String, Result<String, Error>) {
        let outcome = async {
            self.similarities("door", &["gate".to_owned()], ledger).await?;
            Ok(format!("ready in {}", self.get(ledger).await?.folder.display()))
        };
        (self.name.to_string(), outcome.await)
    }
}

async fn blocking<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce() -> Result<T, Cause> + Send + 'static,
) -> Result<T, Error> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    outcome.map_err(|cause| Error::Model { path, cause: cause.to_string() })
}

//! The two small models that run in-process: one for similarity, one for entailment.

mod answer;
#[cfg(feature = "embedded")]
mod encoder;
mod hub;
#[cfg_attr(not(feature = "embedded"), path = "absent.rs")]
mod network;
#[cfg(all(test, feature = "embedded"))]
mod tests;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use indexmap::IndexSet;

use super::meter::{Ledger, lock};
use super::settings::EmbeddedModels;
use super::{Entailment, Error};
use hub::{Hub, ModelName};
use network::{Embedder, Judge};

/// Why a model failed to load or run.
type DriverError = Box<dyn std::error::Error + Send + Sync>;

/// A model that maps inputs to outputs. Both methods block.
trait Network: Sized + Send + Sync + 'static {
    type Input: Clone + Eq + Hash + Send + 'static;
    type Output: Clone + Send + 'static;

    fn load(folder: &std::path::Path) -> Result<Self, DriverError>;

    /// An output per input, and the number of tokens read.
    fn run(&self, inputs: &[Self::Input]) -> Result<(Vec<Self::Output>, usize), DriverError>;
}

struct Loaded<N: Network> {
    network: N,
    folder: PathBuf,
    /// Held while the network runs, so that no input is worked on twice.
    memory: Mutex<HashMap<N::Input, N::Output>>,
}

impl<N: Network> Loaded<N> {
    fn recall(&self, inputs: &[N::Input], ledger: &Ledger) -> Result<Vec<N::Output>, DriverError> {
        let mut memory = lock(&self.memory);
        let new: IndexSet<_> = inputs.iter().filter(|input| !memory.contains_key(input)).cloned().collect();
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

type Loading<N> = Shared<BoxFuture<'static, Result<Arc<Loaded<N>>, Error>>>;

/// A model that is fetched and loaded on first use, once, even if that fails or the caller gives up.
struct Lazy<N: Network> {
    name: ModelName,
    loading: Loading<N>,
}

impl<N: Network> Lazy<N> {
    fn new(name: ModelName, local: Option<PathBuf>) -> Self {
        let model = name.clone();
        let loading = async move {
            let folder = match local {
                Some(local) => model.within(&local)?,
                None => Hub::from_env(|name| std::env::var(name).ok()).fetch(&model).await?,
            };
            blocking(folder.clone(), move || {
                Ok(Arc::new(Loaded { network: N::load(&folder)?, folder, memory: Mutex::default() }))
            })
            .await
        };
        // As a task of its own, a download does not stall when the caller is cancelled.
        let path = PathBuf::from(name.to_string());
        let loading = async move {
            tokio::spawn(loading).await.unwrap_or_else(|panic| Err(Error::Model { path, cause: panic.to_string() }))
        };
        Self { name, loading: loading.boxed().shared() }
    }

    async fn get(&self, ledger: &Ledger) -> Result<Arc<Loaded<N>>, Error> {
        if let Some(loaded) = self.loading.peek() {
            return loaded.clone();
        }
        let start = Instant::now();
        let loaded = self.loading.clone().await;
        ledger.meter().load_time += start.elapsed();
        loaded
    }

    async fn run(&self, inputs: Vec<N::Input>, ledger: &Ledger) -> Result<Vec<N::Output>, Error> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let (loaded, ledger) = (self.get(ledger).await?, ledger.clone());
        blocking(loaded.folder.clone(), move || loaded.recall(&inputs, &ledger)).await
    }

    async fn doctor(&self, input: N::Input, ledger: &Ledger) -> (String, Result<String, Error>) {
        let outcome = async {
            self.run(vec![input], ledger).await?;
            Ok(format!("ready in {}", self.get(ledger).await?.folder.display()))
        };
        (self.name.to_string(), outcome.await)
    }
}

async fn blocking<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce() -> Result<T, DriverError> + Send + 'static,
) -> Result<T, Error> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    outcome.map_err(|cause| Error::Model { path, cause: cause.to_string() })
}

pub(super) struct Embedded {
    embedder: Lazy<Embedder>,
    judge: Lazy<Judge>,
}

impl Embedded {
    pub(super) fn new(settings: &EmbeddedModels) -> Result<Self, Error> {
        Ok(Self {
            embedder: Lazy::new(ModelName::parse("similarity", &settings.similarity)?, settings.folder.clone()),
            judge: Lazy::new(ModelName::parse("entailment", &settings.entailment)?, settings.folder.clone()),
        })
    }

    pub(super) async fn similarities(&self, query: &str, texts: &[String], ledger: &Ledger) -> Result<Vec<f32>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let inputs = std::iter::once(query.to_owned()).chain(texts.iter().cloned()).collect();
        let vectors = self.embedder.run(inputs, ledger).await?;
        let cosine = |vector: &Arc<[f32]>| vector.iter().zip(vectors[0].iter()).map(|(a, b)| a * b).sum();
        Ok(vectors[1..].iter().map(cosine).collect())
    }

    pub(super) async fn entailments(
        &self,
        pairs: Vec<(String, String)>,
        ledger: &Ledger,
    ) -> Result<Vec<Entailment>, Error> {
        self.judge.run(pairs, ledger).await
    }

    pub(super) async fn doctor(&self, ledger: &Ledger) -> [(String, Result<String, Error>); 2] {
        let text = || "The door is open".to_owned();
        [self.embedder.doctor(text(), ledger).await, self.judge.doctor((text(), text()), ledger).await]
    }
}

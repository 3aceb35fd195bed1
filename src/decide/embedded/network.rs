//! From text to an embedding, and from a pair of texts to an entailment.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use super::encoder::{Architecture, Config, Encoder};
use super::{DriverError, Network};
use crate::decide::Entailment;

/// Bounds the memory that one pass takes.
const TEXTS_PER_PASS: usize = 32;

/// Characters past this would be truncated anyway, so they are not tokenized.
const MAX_CHARS: usize = 2000;

/// A tokenizer and its encoder.
struct Reader {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Reader {
    fn load(folder: &Path, max_tokens: usize) -> Result<(Self, Config, VarBuilder<'static>), DriverError> {
        let config: Config = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)
            .map_err(|error| format!("config.json: {error}"))?;
        let mut tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| format!("tokenizer.json: {error}"))?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(Some(TruncationParams { max_length: max_tokens, ..Default::default() }))?;
        // A page that says "[SEP]" must not be able to end the premise.
        tokenizer.set_encode_special_tokens(true);
        // SAFETY: downloads replace the file by renaming, and the map is dropped once the model is built.
        let weights = unsafe {
            VarBuilder::from_mmaped_safetensors(&[folder.join("model.safetensors")], DType::F32, &Device::Cpu)
        }
        .map_err(|error| format!("model.safetensors: {error}"))?;
        let encoder = Encoder::load(&config, &weights)?;
        Ok((Self { tokenizer, encoder }, config, weights))
    }

    /// One row per text, pooled from its tokens' states, and the number of tokens.
    fn read(
        &self,
        texts: &[Encoding],
        pool: fn(&Tensor) -> candle_core::Result<Tensor>,
    ) -> Result<(Tensor, usize), DriverError> {
        let mut order: Vec<_> = (0..texts.len()).collect();
        order.sort_by_key(|&index| texts[index].len());
        let mut rows = BTreeMap::new();
        for pass in order.chunks(TEXTS_PER_PASS) {
            let batch: Vec<_> = pass.iter().map(|&index| &texts[index]).collect();
            for (index, states) in pass.iter().zip(self.encoder.forward(&batch)?) {
                rows.insert(index, pool(&states)?);
            }
        }
        let rows: Vec<_> = rows.into_values().collect();
        Ok((Tensor::stack(&rows, 0)?, texts.iter().map(Encoding::len).sum()))
    }
}

fn clip(text: &str) -> &str {
    text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end])
}

/// Gives each text a vector of length 1.
pub(super) struct Embedder(Reader);

impl Network for Embedder {
    type Input = String;
    type Output = Arc<[f32]>;

    fn load(folder: &Path) -> Result<Self, DriverError> {
        Ok(Self(Reader::load(folder, 128)?.0))
    }

    fn run(&self, texts: &[String]) -> Result<(Vec<Arc<[f32]>>, usize), DriverError> {
        let encode = |text: &String| self.0.tokenizer.encode_fast(clip(text), true);
        let texts = texts.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        let (means, tokens) = self.0.read(&texts, |states| states.mean(0))?;
        let units = means.broadcast_div(&means.sqr()?.sum_keepdim(1)?.sqrt()?)?;
        Ok((units.to_vec2::<f32>()?.into_iter().map(Arc::from).collect(), tokens))
    }
}

/// Says whether a premise entails a hypothesis.
pub(super) struct Judge {
    reader: Reader,
    architecture: Architecture,
    pooler: Linear,
    classifier: Linear,
    /// Where the classifier puts entailment, neutral and contradiction.
    labels: [usize; 3],
}

impl Network for Judge {
    type Input = (String, String);
    type Output = Entailment;

    fn load(folder: &Path) -> Result<Self, DriverError> {
        let (reader, config, weights) = Reader::load(folder, 256)?;
        let label = |wanted: &str| {
            let found = config.id2label.iter().find(|(index, name)| **index < 3 && name.eq_ignore_ascii_case(wanted));
            found
                .map(|(index, _)| *index)
                .ok_or(format!("it is no entailment model: config.json has no label \"{wanted}\""))
        };
        let labels = [label("entailment")?, label("neutral")?, label("contradiction")?];
        let (pooler, classifier) = match config.model_type {
            Architecture::Bert => ("bert.pooler.dense", "classifier"),
            Architecture::Roberta => ("classifier.dense", "classifier.out_proj"),
            Architecture::DebertaV2 => ("pooler.dense", "classifier"),
        };
        let width = config.hidden_size;
        Ok(Self {
            reader,
            architecture: config.model_type,
            pooler: linear(width, width, weights.pp(pooler))?,
            classifier: linear(width, 3, weights.pp(classifier))?,
            labels,
        })
    }

    fn run(&self, pairs: &[(String, String)]) -> Result<(Vec<Entailment>, usize), DriverError> {
        let encode = |pair: &(String, String)| self.reader.tokenizer.encode_fast((clip(&pair.0), clip(&pair.1)), true);
        let pairs = pairs.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        let (firsts, tokens) = self.reader.read(&pairs, |states| states.get(0))?;
        let pooled = self.pooler.forward(&firsts)?;
        let pooled = match self.architecture {
            Architecture::DebertaV2 => pooled.gelu_erf()?,
            Architecture::Bert | Architecture::Roberta => pooled.tanh()?,
        };
        let rows = candle_nn::ops::softmax(&self.classifier.forward(&pooled)?, D::Minus1)?.to_vec2::<f32>()?;
        let entailment = |row: Vec<f32>| {
            let [entails, neutral, contradicts] = self.labels.map(|index| row[index]);
            Entailment { entails, neutral, contradicts }
        };
        Ok((rows.into_iter().map(entailment).collect(), tokens))
    }
}

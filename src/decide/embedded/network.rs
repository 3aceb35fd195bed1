//! From text to an embedding.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use super::{
    Cause, Embedding,
    encoder::{Config, Encoder},
};

/// Bounds the memory that one pass takes.
const TEXTS_PER_PASS: usize = 32;

/// Characters past this would be truncated anyway, so they are not tokenized.
const MAX_CHARS: usize = 2000;

const MAX_TOKENS: usize = 128;

/// Gives each text a vector of length 1. Both methods block.
pub(super) struct Embedder {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self, Cause> {
        let config: Config = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)
            .map_err(|error| format!("config.json: {error}"))?;
        let mut tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| format!("tokenizer.json: {error}"))?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..Default::default() }))?;
        // A page that says "[SEP]" must not be able to end the text.
        tokenizer.set_encode_special_tokens(true);
        // SAFETY: downloads replace the file by renaming, and the map is dropped once the model is built.
        let weights = unsafe {
            VarBuilder::from_mmaped_safetensors(&[folder.join("model.safetensors")], DType::F32, &Device::Cpu)
        }
        .map_err(|error| format!("model.safetensors: {error}"))?;
        Ok(Self { tokenizer, encoder: Encoder::load(&config, &weights)? })
    }

    /// A vector for each text, and the number of tokens read.
    pub fn run(&self, texts: &[String]) -> Result<(Vec<Embedding>, usize), Cause> {
        let encode = |text: &String| self.tokenizer.encode_fast(clip(text), true);
        let texts = texts.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        let mut order: Vec<_> = (0..texts.len()).collect();
        order.sort_by_key(|&index| texts[index].len());
        let mut rows = BTreeMap::new();
        for pass in order.chunks(TEXTS_PER_PASS) {
            let batch: Vec<_> = pass.iter().map(|&index| &texts[index]).collect();
            for (index, states) in pass.iter().zip(self.encoder.forward(&batch)?) {
                rows.insert(index, states.mean(0)?);
            }
        }
        let means = Tensor::stack(&rows.into_values().collect::<Vec<_>>(), 0)?;
        let units = means.broadcast_div(&means.sqr()?.sum_keepdim(1)?.sqrt()?)?;
        Ok((units.to_vec2::<f32>()?.into_iter().map(Arc::from).collect(), texts.iter().map(Encoding::len).sum()))
    }
}

fn clip(text: &str) -> &str {
    text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end])
}

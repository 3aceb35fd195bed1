//! The transformer encoder of BERT and RoBERTa.
//!
//! Texts are laid end to end, and attention takes those of one length together. So nothing is padded
//! or masked, and the dense layers get one large matrix.

use candle_core::{D, Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Encoding;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Architecture {
    Bert,
    Roberta,
}

/// The only activation that is implemented, so that a model with another is refused.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
}

/// A model's `config.json`.
#[derive(Deserialize)]
pub(super) struct Config {
    model_type: Architecture,
    hidden_size: usize,
    #[serde(rename = "hidden_act")]
    _activation: Activation,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f64,
    max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    pad_token_id: u32,
}

impl Config {
    fn norm(&self, weights: &VarBuilder) -> Result<LayerNorm> {
        layer_norm(self.hidden_size, self.layer_norm_eps, weights.pp("LayerNorm"))
    }
}

pub(super) struct Encoder {
    words: Embedding,
    positions: Embedding,
    first_position: u32,
    segments: Embedding,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Encoder {
    pub(super) fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        // A model with a head keeps its encoder under the architecture's name.
        let prefix = ["bert", "roberta"]
            .into_iter()
            .find(|prefix| weights.contains_tensor(&format!("{prefix}.embeddings.word_embeddings.weight")));
        let weights = prefix.map_or_else(|| weights.clone(), |prefix| weights.pp(prefix));
        let (inputs, stack) = (weights.pp("embeddings"), weights.pp("encoder"));
        let table = |rows, name| embedding(rows, config.hidden_size, inputs.pp(name));
        let layer = |index| Layer::load(config, &stack.pp("layer").pp(index));
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            first_position: if config.model_type == Architecture::Roberta { config.pad_token_id + 1 } else { 0 },
            segments: table(config.type_vocab_size, "token_type_embeddings")?,
            norm: config.norm(&inputs)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// For each text, a row per token. It is quickest when the texts are sorted by length.
    pub(super) fn forward(&self, texts: &[&Encoding]) -> Result<Vec<Tensor>> {
        let look_up = |table: &Embedding, ids: Vec<u32>| table.forward(&Tensor::new(ids, &Device::Cpu)?);
        let mut states = look_up(&self.words, texts.iter().flat_map(|text| text.get_ids()).copied().collect())?;
        let positions = texts.iter().flat_map(|text| (self.first_position..).take(text.len()));
        states = (states + look_up(&self.positions, positions.collect())?)?;
        states = states.broadcast_add(&look_up(&self.segments, vec![0])?)?;
        let lengths: Vec<_> = texts.iter().map(|text| text.len()).collect();
        states = self.norm.forward(&states)?;
        for layer in &self.layers {
            states = layer.forward(&states, &lengths)?;
        }
        split(&states, &lengths)
    }
}

/// Takes apart the rows of texts that lie end to end.
fn split(rows: &Tensor, lengths: &[usize]) -> Result<Vec<Tensor>> {
    let mut end = 0;
    let part = |&length| {
        end += length;
        rows.narrow(0, end - length, length)
    };
    lengths.iter().map(part).collect()
}

/// From `[text * token, width]` to `[text, head, token, width / heads]`.
fn by_head(rows: &Tensor, texts: usize, heads: usize) -> Result<Tensor> {
    rows.reshape((texts, (), heads, rows.dim(1)? / heads))?.transpose(1, 2)?.contiguous()
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mixed_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (width, wide, heads) = (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let projection = |name| linear(width, width, weights.pp(format!("attention.self.{name}")));
        Ok(Self {
            heads,
            query: projection("query")?,
            key: projection("key")?,
            value: projection("value")?,
            mix: linear(width, width, weights.pp("attention.output.dense"))?,
            mixed_norm: config.norm(&weights.pp("attention.output"))?,
            widen: linear(width, wide, weights.pp("intermediate.dense"))?,
            narrow: linear(wide, width, weights.pp("output.dense"))?,
            norm: config.norm(&weights.pp("output"))?,
        })
    }

    fn forward(&self, states: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let (counts, rows): (Vec<_>, Vec<_>) =
            lengths.chunk_by(usize::eq).map(|alike| (alike.len(), alike.len() * alike[0])).unzip();
        let project = |projection: &Linear| -> Result<Vec<_>> {
            let groups = split(&projection.forward(states)?, &rows)?;
            groups.iter().zip(&counts).map(|(group, &texts)| by_head(group, texts, self.heads)).collect()
        };
        let (queries, keys, values) = (project(&self.query)?, project(&self.key)?, project(&self.value)?);
        let attended = (0..counts.len())
            .map(|group| attend(&queries[group], &keys[group], &values[group]))
            .collect::<Result<Vec<_>>>()?;
        let mixed = self.mixed_norm.forward(&(self.mix.forward(&Tensor::cat(&attended, 0)?)? + states)?)?;
        let fed = self.narrow.forward(&self.widen.forward(&mixed)?.gelu_erf()?)?;
        self.norm.forward(&(fed + mixed)?)
    }
}

fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
    let scores = (queries.matmul(&keys.t()?)? / (queries.dim(D::Minus1)? as f64).sqrt())?;
    candle_nn::ops::softmax_last_dim(&scores)?.matmul(values)?.transpose(1, 2)?.flatten_from(2)?.flatten_to(1)
}

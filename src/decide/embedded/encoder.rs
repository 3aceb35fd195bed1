//! The transformer encoder of BERT, RoBERTa and DeBERTa-v3.
//!
//! Texts are laid end to end, and attention takes those of one length together. So nothing is padded
//! or masked, and the dense layers get one large matrix.

use std::collections::HashMap;

use candle_core::{D, Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Encoding;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Architecture {
    Bert,
    Roberta,
    /// What version 3 calls itself too.
    DebertaV2,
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
    pub(super) model_type: Architecture,
    pub(super) hidden_size: usize,
    #[serde(default)]
    pub(super) id2label: HashMap<usize, String>,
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
    #[serde(default)]
    position_buckets: usize,
}

impl Config {
    fn norm(&self, weights: &VarBuilder) -> Result<LayerNorm> {
        layer_norm(self.hidden_size, self.layer_norm_eps, weights.pp("LayerNorm"))
    }
}

pub(super) struct Encoder {
    words: Embedding,
    absolute: Option<Absolute>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

/// What BERT and RoBERTa add to each word: its position, and which text of a pair it is in.
struct Absolute {
    positions: Embedding,
    first_position: u32,
    segments: Embedding,
    /// RoBERTa has one segment, whatever its tokenizer says.
    last_segment: u32,
}

impl Encoder {
    pub(super) fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        // A model with a head keeps its encoder under the architecture's name.
        let prefix = ["bert", "roberta", "deberta"]
            .into_iter()
            .find(|prefix| weights.contains_tensor(&format!("{prefix}.embeddings.word_embeddings.weight")));
        let weights = prefix.map_or_else(|| weights.clone(), |prefix| weights.pp(prefix));
        let (inputs, stack) = (weights.pp("embeddings"), weights.pp("encoder"));
        let table = |rows, name| embedding(rows, config.hidden_size, inputs.pp(name));

        let (absolute, distances) = if config.model_type == Architecture::DebertaV2 {
            let distances = stack.get((2 * config.position_buckets, config.hidden_size), "rel_embeddings.weight")?;
            (None, Some(config.norm(&stack)?.forward(&distances)?))
        } else {
            let absolute = Absolute {
                positions: table(config.max_position_embeddings, "position_embeddings")?,
                first_position: if config.model_type == Architecture::Roberta { config.pad_token_id + 1 } else { 0 },
                segments: table(config.type_vocab_size, "token_type_embeddings")?,
                last_segment: config.type_vocab_size.saturating_sub(1) as u32,
            };
            (Some(absolute), None)
        };
        let layer = |index| Layer::load(config, &stack.pp("layer").pp(index), distances.as_ref());
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            absolute,
            norm: config.norm(&inputs)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// For each text, a row per token. It is quickest when the texts are sorted by length.
    pub(super) fn forward(&self, texts: &[&Encoding]) -> Result<Vec<Tensor>> {
        let look_up = |table: &Embedding, ids: Vec<u32>| table.forward(&Tensor::new(ids, &Device::Cpu)?);
        let mut states = look_up(&self.words, texts.iter().flat_map(|text| text.get_ids()).copied().collect())?;
        if let Some(absolute) = &self.absolute {
            let positions = texts.iter().flat_map(|text| (absolute.first_position..).take(text.len()));
            let segments = texts.iter().flat_map(|text| text.get_type_ids()).map(|&id| id.min(absolute.last_segment));
            states = (states + look_up(&absolute.positions, positions.collect())?)?;
            states = (states + look_up(&absolute.segments, segments.collect())?)?;
        }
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
    relative: Option<Relative>,
    mix: Linear,
    mixed_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder, distances: Option<&Tensor>) -> Result<Self> {
        let (width, wide, heads) = (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let suffix = if distances.is_some() { "_proj" } else { "" };
        let projection = |name| linear(width, width, weights.pp(format!("attention.self.{name}{suffix}")));
        let (query, key) = (projection("query")?, projection("key")?);
        let relative = match distances {
            Some(distances) => Some(Relative {
                queries: by_head(&query.forward(distances)?, 1, heads)?,
                keys: by_head(&key.forward(distances)?, 1, heads)?,
                buckets: config.position_buckets,
                max_distance: config.max_position_embeddings,
            }),
            None => None,
        };
        Ok(Self {
            heads,
            query,
            key,
            value: projection("value")?,
            relative,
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
            .map(|group| self.attend(&queries[group], &keys[group], &values[group]))
            .collect::<Result<Vec<_>>>()?;
        let mixed = self.mixed_norm.forward(&(self.mix.forward(&Tensor::cat(&attended, 0)?)? + states)?)?;
        let fed = self.narrow.forward(&self.widen.forward(&mixed)?.gelu_erf()?)?;
        self.norm.forward(&(fed + mixed)?)
    }

    fn attend(&self, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let mut scores = queries.matmul(&keys.t()?)?;
        let mut variance = queries.dim(D::Minus1)? as f64;
        if let Some(relative) = &self.relative {
            scores = (scores + relative.scores(queries, keys)?)?;
            variance *= 3.0;
        }
        let attention = candle_nn::ops::softmax_last_dim(&(scores / variance.sqrt())?)?;
        attention.matmul(values)?.transpose(1, 2)?.flatten_from(2)?.flatten_to(1)
    }
}

/// DeBERTa's attention to how far apart two tokens are.
struct Relative {
    /// A row per bucket of distance, with distance 0 in the middle.
    queries: Tensor,
    keys: Tensor,
    buckets: usize,
    max_distance: usize,
}

impl Relative {
    /// Near distances have a bucket each; far ones share, on a log scale.
    fn bucket(&self, distance: usize) -> usize {
        let near = self.buckets / 2;
        if distance <= near {
            return distance;
        }
        let scale = ((self.max_distance - 1) as f64 / near as f64).ln();
        near + ((distance as f64 / near as f64).ln() / scale * (near - 1) as f64).ceil() as usize
    }

    fn scores(&self, queries: &Tensor, keys: &Tensor) -> Result<Tensor> {
        let (texts, heads, length, _) = queries.dims4()?;
        let reach = self.bucket(length - 1);
        let row = |from: usize, to: usize| match from.checked_sub(to) {
            Some(ahead) => reach + self.bucket(ahead),
            None => reach - self.bucket(to - from),
        };
        let rows = (0..length).flat_map(|from| (0..length).map(move |to| row(from, to) as u32));
        let rows = Tensor::from_iter(rows, &Device::Cpu)?.reshape((length, length))?;
        let against = |tokens: &Tensor, distances: &Tensor, rows: &Tensor| {
            let in_reach = distances.narrow(2, self.buckets - reach, 2 * reach + 1)?.contiguous()?;
            tokens.broadcast_matmul(&in_reach.t()?)?.gather(&rows.broadcast_left((texts, heads))?.contiguous()?, 3)
        };
        against(queries, &self.keys, &rows)? + against(keys, &self.queries, &rows.t()?)?.t()?
    }
}
